package advise

import (
	"context"
	"fmt"
	"math"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/analysis"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var straggler = &Rule{
	ID: "straggler", Title: "The others wait for one rank or thread",
	Detects: "one is last at collectives, or waits least at MPI calls or OpenMP barriers",
	Loses:   "the others' mean extra wait, less what compute hides", Estimate: schemas.About,
	Fix:      "Share the work of this call path evenly, or take it off the late one. If the work is even, look at that node.",
	checkRun: checkStraggler, see: always("hpcq analyze DB stragglers"),
}

func checkStraggler(ctx context.Context, a *adviser, t *tally) error {
	if a.Run.Run.Ranks < 2 && !a.HasAny(activity.WaitsInOpenMP) {
		t.skip("the run has neither several ranks nor OpenMP threads")
		return nil
	} else if !a.HasAny(activity.Communicates | activity.HostCollective | activity.WaitsInMPI | activity.WaitsInOpenMP) {
		t.skip("no collectives or barriers were recorded")
		return nil
	}
	late, err := analysis.Stragglers(ctx, a.Run)
	if err != nil {
		return err
	}
	worst := map[*group]schemas.Straggler{}
	if a.processes == 0 { // without a trace, nothing has counted them
		a.processes = len(a.Processes())
	}
	for _, l := range late {
		lost := l.LostNS
		if l.At != schemas.AtOpenMP {
			lost *= int64(a.processes)
		}
		lost = a.takeOverWait(lost, l.At == schemas.AtCollectives && a.HasAny(activity.Communicates))
		id := cct.ID(l.WaitCtxID)
		if l.CauseCtxID.Valid {
			id = cct.ID(l.CauseCtxID.Value)
		}
		g := t.group(id)
		if g.lost, g.count = g.lost+lost, g.count+max(l.Times.Value, 1); lost > g.worstLost {
			g.worstLost, g.rank, worst[g] = lost, l.Rank, l
			g.evidence = fmt.Sprintf("The others wait for %s in %s.", l.Name, a.names.short(cct.ID(l.WaitCtxID)))
			if l.CauseCtxID.Valid {
				g.evidence += fmt.Sprintf(" It spends %s more than they do in %s.", text.Duration(l.ExcessNS), a.names.short(id))
			}
		}
	}
	return a.locateStragglers(ctx, worst)
}

// locateStragglers gives each group the longest span that its late rank or thread has there, within the steps if it has any.
func (a *adviser) locateStragglers(ctx context.Context, worst map[*group]schemas.Straggler) error {
	suspects, wanted := map[int32][]*group{}, parquetio.Range{Column: "profile_id", Min: math.MaxInt32}
	for g, late := range worst {
		for _, p := range a.Profiles {
			if g.lost > 0 && p.Rank == late.Rank && (late.At != schemas.AtOpenMP || p.Thread == late.Thread && p.Name == late.Name) {
				suspects[p.ID] = append(suspects[p.ID], g)
				wanted.Min, wanted.Max = min(wanted.Min, int64(p.ID)), max(wanted.Max, int64(p.ID))
			}
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	steps := map[schemas.Null[int32]][]schemas.Step{}
	for _, s := range a.Steps {
		steps[s.Rank] = append(steps[s.Rank], s)
	}
	return store.Each(ctx, a.DB, schemas.Spans, []parquetio.Range{wanted}, func(span *schemas.Span) error {
		at := site{interval.Interval{Start: span.StartNS, End: span.EndNS}, cct.ID(span.CtxID), schemas.Some(span.ProfileID), span.Seq}
		for _, g := range suspects[span.ProfileID] {
			if at.Len() > g.worst.Len() && g.ctx <= at.ctx && at.ctx <= a.Tree.Last(g.ctx) {
				p := &a.Profiles[span.ProfileID]
				if step := stepOfSpan(steps[p.Rank], span, p.Kind == schemas.GPU); step.Valid || steps[p.Rank] == nil {
					g.worst, g.step = at, step
				}
			}
		}
		return nil
	})
}

// stepOfSpan returns the first of a rank's steps that is under way, on the span's side, when it begins.
func stepOfSpan(steps []schemas.Step, span *schemas.Span, isOnGPU bool) schemas.Null[int64] {
	for _, s := range steps {
		end := s.EndNS
		if isOnGPU {
			end = s.GPUEndNS.Value
		}
		if s.StartNS <= span.StartNS && span.StartNS < end {
			return schemas.Some(s.Step)
		}
	}
	return schemas.Null[int64]{}
}

// takeOverWait returns how much of a wait is lost, and takes that from the rules that have it as a symptom.
// A wait in a kernel is lost only where it is exposed; one on the CPU may also be time that no rule has.
func (a *adviser) takeOverWait(wait int64, inKernels bool) (lost int64) {
	if inKernels {
		return a.tallies[exposedCommunication].cede(wait)
	} else if a.examined == 0 {
		return wait
	}
	for _, symptom := range []*Rule{glooOnGPUs, lowUse, longGap} {
		lost += a.tallies[symptom].cede(wait - lost)
	}
	fresh := min(wait-lost, a.unclaimed)
	a.unclaimed -= fresh
	return lost + fresh
}

// cede gives up to some time away, from each group in proportion, and returns how much.
func (t *tally) cede(most int64) (given int64) {
	total := t.lost()
	for _, g := range t.groups {
		part := g.lost
		if most < total {
			part = int64(float64(g.lost) * float64(most) / float64(total))
		}
		g.lost, given = g.lost-part, given+part
	}
	t.ceded += given
	return given
}
