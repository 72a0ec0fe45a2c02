package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

type fact struct{ Value, Label string }

// problemKind is the first few problems of one kind.
type problemKind struct {
	Name, Severity, Effect string
	Some                   []schemas.Problem
	More                   int
}

func byKind(problems []schemas.Problem) (kinds []problemKind) {
	for _, p := range problems {
		name := strings.ReplaceAll(p.Kind, "_", " ")
		i := slices.IndexFunc(kinds, func(k problemKind) bool { return k.Name == name })
		if i < 0 {
			i, kinds = len(kinds), append(kinds, problemKind{Name: name, Severity: p.Severity, Effect: p.Effect})
		}
		if k := &kinds[i]; len(k.Some) < maxProblemsOfKind {
			k.Some = append(k.Some, p)
		} else {
			k.More++
		}
	}
	return kinds
}

func (p *page) describe(s *report.Summary, profile *rundb.Profile) {
	selection := profile.Selection
	if selection.HasWindow() {
		p.Facts = append(p.Facts, fact{text.Duration(float64(selection.To - selection.From)), "window"})
	} else if s.ElapsedNS.Valid {
		p.Facts = append(p.Facts, fact{text.Duration(float64(s.ElapsedNS.Value)), "elapsed"})
	}
	if s.Steps > 0 {
		p.Facts = append(p.Facts, fact{text.Duration(float64(s.MedianStepNS.Value)), "median step on the CPU"})
	}
	const shownTotals = 4
	for _, m := range p.Data.Metrics[:min(len(p.Data.Metrics), shownTotals)] {
		p.Facts = append(p.Facts, fact{text.Quantity(m.Total, m.Unit), m.Name})
	}

	recorded := s.Members()
	if s.Steps > 0 {
		recorded += ", " + text.Count(s.Steps, "step")
	}
	p.Scope = []string{"Recorded: " + recorded + "."}
	if len(s.GPUModels) > 0 {
		p.Scope = append(p.Scope, "GPU: "+strings.Join(s.GPUModels, ", ")+".")
	}
	p.Scope = append(p.Scope, narrowing(s, profile)...)
}

// narrowing says which part of the run the figures are of.
func narrowing(s *report.Summary, profile *rundb.Profile) (sentences []string) {
	selection := profile.Selection
	add := func(holds bool, format string, args ...any) {
		if holds {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	since := func(time int64) string { return text.Duration(float64(time - profile.Run.StartNS.Value)) }
	add(len(selection.Ranks) > 0, "Only rank %s.", rundb.JoinRanges(selection.Ranks))
	add(s.OnlySteps != "", "Only step %s.", s.OnlySteps)
	add(selection.HasWindow(), "Only the time from %s to %s.", since(selection.From), since(selection.To))
	add(selection.Filter != "", "Costs are only those of call paths through “%s”.", selection.Filter)
	add(len(selection.Drop) > 0, "Costs leave out the call paths through “%s”.", strings.Join(selection.Drop, "”, “"))
	add(len(selection.Hide) > 0, "Hidden frames: “%s”.", strings.Join(selection.Hide, "”, “"))
	add(profile.HasBackward, "Backward GPU work is charged to its forward operator.")
	add(profile.Peers > 1, "Costs are summed over %s.", text.Count(profile.Peers, profile.Peer))
	add(profile.Hidden > 0, "Left out: %s.", text.Count(profile.Hidden, "idle thread"))
	return sentences
}
