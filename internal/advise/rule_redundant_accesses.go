package advise

import (
	"fmt"

	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var (
	redundantLoads = valueRule(Rule{
		ID: "redundant-loads", Title: "Threads load what they have loaded before",
		Detects: "5% of a kernel's accesses are temporally redundant loads",
		Fix:     "Keep the value in a variable: load it before the loop or the call, or declare the pointers restrict, so that the compiler may.",
	}, temporalClues(schemas.Load))
	redundantStores = valueRule(Rule{
		ID: "redundant-stores", Title: "Threads store what they have stored before",
		Detects: "5% of them are temporally redundant stores",
		Fix:     "Keep the value in a variable, and store it once after the loop.",
	}, temporalClues(schemas.Store))
	repeatedValue = valueRule(Rule{
		ID: "repeated-value", Title: "An instruction mostly moves one value",
		Detects: "over half the accesses of an instruction have one value, and no pattern of its array says so",
		Fix:     "Pass the value as an argument or a constant, or treat it as a special case.",
	}, spatialClues)
)

// lineKey stands for the instructions of one line that do the same to an object, in all inputs.
type lineKey struct {
	ctx               int32
	object, operation string
}

// temporalByLine sums the temporal redundancy of an operation's sites, in the order in which their lines first come.
func temporalByLine(sites []schemas.SiteRedundancy, operation string) []schemas.SiteRedundancy {
	var sums ledger.Ledger[lineKey, schemas.SiteRedundancy]
	for _, s := range sites {
		if s.Operation == operation && s.Temporal > 0 {
			blank := s
			blank.Temporal = 0
			sums.At(lineKey{s.CtxID, s.Object, s.Operation}, blank).Temporal += s.Temporal
		}
	}
	return sums.Rows
}

func temporalClues(operation string) func(*adviser) []clue {
	return func(a *adviser) (clues []clue) {
		const least = 0.05
		all, redundant := map[int32]int64{}, map[int32]int64{}
		for _, s := range a.simulation.Sites {
			if all[s.KernelCtxID] += s.Accesses; s.Operation == operation {
				redundant[s.KernelCtxID] += s.Temporal
			}
		}
		for _, s := range temporalByLine(a.simulation.Sites, operation) {
			if n := redundant[s.KernelCtxID]; n >= leastAccesses && float64(n) >= least*float64(all[s.KernelCtxID]) {
				clues = append(clues, clue{s.KernelCtxID, s.CtxID, s.Temporal, s.Temporal, fmt.Sprintf("%s %s%s repeat one%s (%s of the kernel's accesses)",
					text.Integer(s.Temporal), accessesOf(operation, s.Object), onLine(s.Line), onLine(s.EarlierLine), wholePercent(s.Temporal, all[s.KernelCtxID]))})
			}
		}
		return clues
	}
}

func spatialClues(a *adviser) (clues []clue) {
	explained := map[lineKey]bool{}
	for _, p := range a.simulation.Patterns {
		if p.Pattern == schemas.SingleZero || p.Pattern == schemas.SingleValue || p.Pattern == schemas.FrequentValues {
			explained[lineKey{p.CtxID, p.Object, p.Operation}] = true
		}
	}
	for _, s := range a.simulation.Sites {
		if s.Spatial >= leastAccesses && 2*s.Spatial > s.Accesses && !explained[lineKey{s.KernelCtxID, s.Object, s.Operation}] {
			clues = append(clues, clue{s.KernelCtxID, s.CtxID, s.Spatial, s.Spatial,
				fmt.Sprintf("%s of %s %s%s have the value %s", wholePercent(s.Spatial, s.Accesses), text.Integer(s.Accesses), accessesOf(s.Operation, s.Object), onLine(s.Line), s.TopValue)})
		}
	}
	return clues
}
