package advise

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/schemas"
)

const (
	// insideKernels stands for all optimisers in a run that has no samples of kernels.
	insideKernels = "kernel-stalls"
	// The hottest so many sampled kernels get at most so many findings each, of at least this speedup.
	mostKernels, mostPerKernel, leastSpeedup = 10, 3, 1.05
)

// CountRules returns how many rules there are for a run, checked or not.
func CountRules(notChecked []schemas.UncheckedRule) int {
	if slices.ContainsFunc(notChecked, func(r schemas.UncheckedRule) bool { return r.Rule == insideKernels }) {
		return len(Rules) + 1
	}
	return len(Rules) + len(stalls.Optimisers)
}

// Excuses reports whether a run with this unchecked rule could not have had the finding.
func Excuses(unchecked schemas.UncheckedRule, f schemas.Finding) bool {
	return unchecked.Rule == f.Rule || unchecked.Rule == insideKernels && f.Speedup.Valid
}

// sampledKernels turns the advice on kernels into findings. They come after all rules, and share the time that those leave.
type sampledKernels struct {
	all       []*sampledKernel
	byContext map[cct.ID]*sampledKernel
	findings  []schemas.Finding
}

type sampledKernel struct {
	*kernel.Brief
	number int // in the list of all kernels
	// free is the time in which it ran alone and lost nothing else, and longest is its longest launch; both from traces.
	free    int64
	longest group
}

func findSampledKernels(ctx context.Context, run *activity.Run) (*sampledKernels, error) {
	s := &sampledKernels{byContext: map[cct.ID]*sampledKernel{}}
	if !kernel.HasSamples(run) {
		return s, nil
	}
	briefs, err := kernel.Briefs(ctx, run)
	for i, b := range briefs {
		if b.Samples > 0 && len(s.all) < mostKernels {
			k := &sampledKernel{Brief: b, number: i + 1}
			s.all = append(s.all, k)
			for _, id := range b.Contexts() {
				s.byContext[id] = k
			}
		}
	}
	return s, err
}

// add takes the launches of a scene, once the rules have had theirs.
func (s *sampledKernels) add(in *scene) {
	for i := 0; len(s.all) > 0 && i < len(in.Ops); i++ {
		op := &in.Ops[i]
		k := s.byContext[in.Tree.Function(op.Ctx)]
		if k == nil || op.Kind != schemas.OpKernel {
			continue
		}
		for _, alone := range in.alone(op) {
			for _, free := range in.unclaimed.Touching(alone) {
				k.free += free.Clip(alone).Len()
			}
		}
		if op.Len() > k.longest.worst.Len() {
			k.longest.worst, k.longest.rank, k.longest.step = siteOf(op), in.Rank, in.stepAround(siteOf(op))
		}
	}
}

func (s *sampledKernels) settle(a *adviser) {
	for _, k := range s.all {
		found := 0
		for _, advice := range k.Advice {
			if found < mostPerKernel && advice.Speedup >= leastSpeedup && advice.Own >= leastShare {
				s.findings, found = append(s.findings, k.describe(a, advice)), found+1
			}
		}
	}
}

func (k *sampledKernel) describe(a *adviser, advice kernel.Advice) schemas.Finding {
	f := schemas.Finding{
		Rule: advice.Rule, Title: advice.Title, Path: a.Tree.PathText(k.CtxID), ShortPath: a.names.shortPath(k.CtxID), CtxID: int32(k.CtxID),
		Estimate: advice.Estimate, Speedup: schemas.Some(advice.Speedup), Count: max(k.Launches.Value, 1), Places: int32(max(len(k.Contexts()), 1)),
		Evidence: advice.Evidence, Fix: advice.Fix, Command: fmt.Sprint("hpcq kernel DB ", k.number),
	}
	if where := advice.Where(); where != "" {
		f.Evidence += " Changing one place alone: " + where + "."
	}
	f.Evidence = strings.TrimSpace(f.Evidence + " " + advice.Caveat())
	if f.File, f.Line = a.names.source(k.CtxID); len(advice.Regions) > 0 && advice.Regions[0].Line > 0 {
		f.File, f.Line = advice.Regions[0].File, schemas.Some(advice.Regions[0].Line)
	}
	lost, processes := int64(advice.Own*float64(k.TotalNS.Value)), int(a.Run.Run.Processes)
	if at := k.longest.worst; at.profile.Valid {
		lost, processes = int64(advice.Own*float64(k.free)), a.processes
		a.unclaimed -= lost
		f.Rank, f.Step, f.StartNS, f.EndNS = k.longest.rank, k.longest.step, schemas.Some(at.Start), schemas.Some(at.End)
		if f.ProfileID, f.Seq = at.profile, schemas.Some(at.seq); lost > 0 {
			f.Share = schemas.Some(float64(lost) / float64(a.examined))
		}
	}
	if lost > 0 {
		f.LostNS = schemas.Some(lost / int64(max(processes, 1)))
	}
	return f
}

func (s *sampledKernels) notChecked() (rows []schemas.UncheckedRule) {
	if len(s.all) == 0 {
		return []schemas.UncheckedRule{{Rule: insideKernels, Reason: "the warps of no kernel were sampled"}}
	}
	for _, o := range stalls.Optimisers {
		var t tally
		for _, k := range s.all {
			if at := slices.IndexFunc(k.NotChecked, func(r schemas.UncheckedRule) bool { return r.Rule == o.ID }); at >= 0 {
				t.skip(k.NotChecked[at].Reason)
			}
		}
		if t.skipped == len(s.all) {
			rows = append(rows, schemas.UncheckedRule{Rule: o.ID, Reason: t.reason})
		} else if t.skipped > 0 {
			rows = append(rows, schemas.UncheckedRule{Rule: o.ID, Reason: fmt.Sprintf("in %d of %d kernels, %s", t.skipped, len(s.all), t.reason)})
		}
	}
	return rows
}
