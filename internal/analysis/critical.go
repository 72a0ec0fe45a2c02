package analysis

import (
	"cmp"
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/schemas"
)

type partKey struct {
	process int
	step    schemas.Null[int64]
	ctx     cct.ID
	kind    string
}

// parts sums critical paths by call path.
type parts struct {
	ledger.Ledger[partKey, schemas.CriticalPart]
}

func (p *parts) add(w *walker, step schemas.Null[int64], window interval.Interval, end position) {
	blank := schemas.CriticalPart{Rank: w.Rank, ProfileID: w.Owner(), Step: step}
	w.walk(window, end, func(kind string, ctx cct.ID, ns int64) {
		blank.CtxID, blank.Kind = int32(ctx), kind
		p.At(partKey{w.Process, step, ctx, kind}, blank).NS += ns
	})
}

func criticalPaths(ctx context.Context, run *activity.Run, out Output) error {
	var whole, bySteps parts
	err := run.Each(ctx, func(r *activity.Recording) error {
		w := newWalker(r)
		whole.add(w, schemas.Null[int64]{}, r.Interval, w.endOf(r.Interval))
		last := map[int64]*activity.Op{}
		for i := range r.Ops {
			if op := &r.Ops[i]; op.Step.Valid && (last[op.Step.Value] == nil || op.End > last[op.Step.Value].End) {
				last[op.Step.Value] = op
			}
		}
		for _, step := range r.Steps {
			window, end := interval.Interval{Start: step.StartNS, End: step.EndNS}, position{thread: r.Main}
			if op := last[step.Step]; op != nil && op.End > window.End {
				window.End, end = op.End, position{op: op}
			}
			bySteps.add(w, schemas.Some(step.Step), window, end)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return nil
	})
	return cmp.Or(err, Put(out, schemas.CriticalPaths, whole.Rows), Put(out, schemas.StepCriticalPaths, bySteps.Rows))
}

// CriticalPathIn returns each rank's critical path through the recorded part of a window.
func CriticalPathIn(ctx context.Context, run *activity.Run, window interval.Interval) ([]schemas.CriticalPart, error) {
	var found parts
	err := run.Each(ctx, func(r *activity.Recording) error {
		if part := window.Clip(r.Interval); part.Len() > 0 {
			w := newWalker(r)
			found.add(w, schemas.Null[int64]{}, part, w.endOf(part))
		}
		return nil
	})
	return found.Rows, err
}
