package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/schemas"
)

type place struct {
	profile int32
	ctx     cct.ID
}

type blames struct {
	ledger.Ledger[place, schemas.Blame]
}

func (b *blames) of(s activity.Slice) *schemas.Blame {
	return b.At(place{s.Profile, s.Ctx}, schemas.Blame{ProfileID: s.Profile, CtxID: int32(s.Ctx)})
}

func idle(ctx context.Context, run *activity.Run, out Output) error {
	var b blames
	err := run.Each(ctx, func(r *activity.Recording) error {
		if len(r.Ops) > 0 {
			b.blameIdleness(r)
			b.blameWaits(r)
		}
		return nil
	})
	slices.SortFunc(b.Rows, func(x, y schemas.Blame) int {
		return cmp.Or(cmp.Compare(x.ProfileID, y.ProfileID), cmp.Compare(x.CtxID, y.CtxID))
	})
	return cmp.Or(err, Put(out, schemas.Blames, b.Rows))
}

// blameIdleness charges each idle instant to the thread that launches the next operation. Where
// that is unknown, the threads that launch any share it. Where they show nothing, the root has it.
func (b *blames) blameIdleness(r *activity.Recording) {
	driving := r.Driving()
	nobody := activity.Slice{Profile: r.Owner()}
	anyIssues := slices.ContainsFunc(r.Threads, func(t *activity.Thread) bool { return t.IssuesGPUWork })
	sampled := slices.DeleteFunc(slices.Clone(r.Threads), func(t *activity.Thread) bool {
		return len(t.Calls) > 0 || anyIssues && !t.IssuesGPUWork || !anyIssues && t.Profile.Activity != schemas.Active
	})
	for _, d := range r.Devices {
		for _, gap := range d.Idle {
			next, launched := opAfter(r, d, gap), gap.End
			var suspects []activity.Slices // each has what those before it leave
			if next.Thread != nil {
				launched, suspects = next.Launch().End, []activity.Slices{r.LineOf(next.Thread, driving), driving}
			} else if r.Main != nil && len(r.Main.Calls) > 0 {
				suspects = []activity.Slices{driving}
			}
			charge := func(s activity.Slice, during interval.Interval, share, of int) {
				row := b.of(s)
				row.GPUIdleNS += portion(during.Len(), share, of)
				row.GPUStarvedNS += portion(min(during.Len(), max(launched-during.Start, 0)), share, of)
			}
			left := interval.Set{gap}
			for _, line := range suspects {
				left = shareOut(left, func(part interval.Interval) activity.Slices { return line.Touching(part) }, charge)
			}
			left = shareOut(left, func(part interval.Interval) (running activity.Slices) {
				for _, t := range sampled {
					running = append(running, t.Slices.Touching(part)...)
				}
				return running
			}, charge)
			for _, part := range left {
				charge(nobody, part, 0, 1)
			}
		}
	}
}

// blameWaits charges each instant of a wait to the operations under way that it may be for.
func (b *blames) blameWaits(r *activity.Recording) {
	ops := newRunningOps(r)
	for _, t := range r.Threads {
		for _, wait := range t.Waits {
			left := shareOut(interval.Set{wait.Interval}, func(interval.Interval) (running activity.Slices) {
				for op := range ops.during(wait.Interval) {
					if isAwaited(op, wait) {
						running = append(running, activity.Slice{Interval: op.Interval, Ctx: op.Ctx, Profile: wait.Profile})
					}
				}
				return running
			}, func(s activity.Slice, during interval.Interval, share, of int) {
				b.of(s).CPUWaitNS += portion(during.Len(), share, of)
			})
			if left.Len() > 0 {
				b.of(wait.Slice).CPUWaitNS += left.Len()
			}
		}
	}
}

// clockSlack is how far a GPU's times may be off from its CPU's.
const clockSlack = 20_000

// isAwaited reports whether a wait may be for an operation: one that outlasts it was not waited for.
func isAwaited(op *activity.Op, wait activity.Wait) bool {
	isSampled := op.Thread == nil // a sample's end is not the wait's
	return (wait.Stream == activity.AnyStream || wait.Stream == op.Profile) && (isSampled || op.End <= wait.End+clockSlack && op.Launch().Start <= wait.End)
}

// portion returns one of several shares of ns that add up to it exactly.
func portion(ns int64, share, of int) int64 { return (ns + int64(of-1-share)) / int64(of) }

// shareOut gives each instant of a set to the slices that cover it, and returns the time that none does.
func shareOut(set interval.Set, find func(interval.Interval) activity.Slices, charge func(s activity.Slice, during interval.Interval, share, of int)) (left interval.Set) {
	byStart := func(a, b activity.Slice) int { return cmp.Compare(a.Start, b.Start) }
	for _, part := range set {
		coming := find(part)
		if !slices.IsSortedFunc(coming, byStart) {
			slices.SortStableFunc(coming, byStart)
		}
		var open activity.Slices
		for now := part.Start; now < part.End; {
			for ; len(coming) > 0 && coming[0].Start <= now; coming = coming[1:] {
				open = append(open, coming[0])
			}
			open = slices.DeleteFunc(open, func(s activity.Slice) bool { return s.End <= now })
			during := interval.Interval{Start: now, End: part.End}
			if len(coming) > 0 {
				during.End = min(during.End, coming[0].Start)
			}
			for _, s := range open {
				during.End = min(during.End, s.End)
			}
			for i, s := range open {
				charge(s, during, i, len(open))
			}
			if now = during.End; len(open) == 0 {
				left = append(left, during)
			}
		}
	}
	return left
}
