package activity

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/schemas"
)

// finish works out what the rows of a recording only imply.
func (l *loader) finish(r *Recording) {
	slices.SortStableFunc(r.Steps, func(a, b schemas.Step) int { return cmp.Compare(a.StartNS, b.StartNS) })
	slices.SortFunc(r.Ops, func(a, b Op) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Profile, b.Profile), cmp.Compare(a.Seq, b.Seq))
	})
	l.groupOps(r)
	r.Threads = slices.DeleteFunc(r.Threads, func(t *Thread) bool { return len(t.Slices)+len(t.Calls) == 0 })
	for _, t := range r.Threads {
		l.findWaits(t)
	}
	l.findMain(r)
}

func (l *loader) groupOps(r *Recording) {
	latest, devices := map[int32]int32{}, map[schemas.Null[int32]]*Device{}
	for i := range r.Ops {
		op := &r.Ops[i]
		op.Previous, latest[op.Profile] = latest[op.Profile]-1, int32(i)+1
		number := l.Profiles[op.Profile].Device
		if devices[number] == nil {
			devices[number] = &Device{Number: number, Span: op.Interval}
		}
		d := devices[number]
		d.Ops, d.Span.End = append(d.Ops, int32(i)), max(d.Span.End, op.End)
		// A copy tells the stream of its call, and shows an asynchronous one to have waited for it.
		if op.Kind == schemas.OpCopy && op.Thread != nil && (op.End <= op.Launch().End || !l.Is(op.Launch().Ctx, mayBlock)) {
			l.waitedFor[launchKey{op.Thread, op.LaunchSeq}] = op.Profile
		}
	}
	for _, d := range devices {
		d.Busy = r.Union(d.Ops, nil)
		d.Idle = interval.Union([]interval.Interval{d.Span}).Without(d.Busy)
		r.Devices = append(r.Devices, *d)
	}
	slices.SortFunc(r.Devices, func(a, b Device) int { return cmp.Compare(a.Ops[0], b.Ops[0]) })
	slices.SortStableFunc(r.Devices, func(a, b Device) int { return cmp.Compare(a.Number.Value, b.Number.Value) })
}

func (l *loader) findWaits(t *Thread) {
	busyUntil := int64(math.MinInt64)
	for seq, call := range t.Calls {
		if !l.Is(call.Ctx, waitsForGPU|mayBlock) || call.Start < busyUntil || call.Len() == 0 {
			continue
		}
		stream, isKnown := l.waitedFor[launchKey{t, int32(seq)}]
		if !isKnown {
			stream = AnyStream
		}
		if isKnown || l.Is(call.Ctx, waitsForGPU) {
			t.Waits, busyUntil = append(t.Waits, Wait{Slice{call.Interval, call.Ctx, t.Profile.ID}, stream}), call.End
		}
	}
	for i := 0; len(t.Calls) == 0 && i < len(t.Slices); i++ {
		s := t.Slices[i]
		if !l.Is(s.Ctx, waitsForGPU) {
			continue
		}
		s.Ctx = l.Outermost(s.Ctx, waitsForGPU)
		if last := len(t.Waits) - 1; last >= 0 && t.Waits[last].End == s.Start && t.Waits[last].Ctx == s.Ctx {
			t.Waits[last].End = s.End
		} else {
			t.Waits = append(t.Waits, Wait{s, AnyStream})
		}
	}
}

// Outermost returns the first of the run of contexts with a trait that ends in id.
func (r *Run) Outermost(id cct.ID, trait Trait) cct.ID {
	for id != cct.Root && r.Is(r.Tree.Parent(id), trait) {
		id = r.Tree.Parent(id)
	}
	return id
}

// findMain takes the thread that runs the steps; else the one with most launches; else the first that does not only wait.
func (l *loader) findMain(r *Recording) {
	launches := map[*Thread]int{}
	for _, t := range r.Threads {
		if t.IssuesGPUWork {
			launches[t]++
		}
	}
	for i := range r.Ops {
		launches[r.Ops[i].Thread]++
	}
	score := map[*Thread][3]int{}
	for _, t := range r.Threads {
		var runsSteps, isActive int
		var backward, other int64
		for _, call := range t.Calls {
			if len(r.Steps) > 0 && call.Start == r.Steps[0].StartNS && call.End == r.Steps[0].EndNS {
				runsSteps = 1
			}
			if l.Tree.Depth(call.Ctx) == 1 && l.Is(call.Ctx, InBackward) {
				backward += call.Len()
			} else if l.Tree.Depth(call.Ctx) == 1 {
				other += call.Len()
			}
		}
		if t.IsAutograd = runsSteps == 0 && backward > other; t.Profile.Activity == schemas.Active && !t.IsAutograd {
			isActive = 1
		}
		score[t] = [3]int{runsSteps, isActive, launches[t]}
	}
	if len(r.Threads) > 0 {
		r.Main = slices.MaxFunc(r.Threads, func(a, b *Thread) int {
			x, y := score[a], score[b]
			return cmp.Or(slices.Compare(x[:], y[:]), cmp.Compare(len(a.Calls), len(b.Calls)))
		})
		r.Main.IsAutograd = false
	}
}
