package analysis

import (
	"iter"
	"sort"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/ledger"
)

// runningOps finds operations by time, stream by stream.
type runningOps struct {
	ops     []activity.Op
	streams [][]int32 // places in ops, by start
	reach   []int64   // by place: the latest end on its stream so far
}

func newRunningOps(r *activity.Recording) runningOps {
	var streams ledger.Ledger[int32, []int32]
	reach := make([]int64, len(r.Ops))
	for i := range r.Ops {
		op := &r.Ops[i]
		if reach[i] = op.End; op.Previous >= 0 {
			reach[i] = max(op.End, reach[op.Previous])
		}
		stream := streams.At(op.Profile, nil)
		*stream = append(*stream, int32(i))
	}
	return runningOps{r.Ops, streams.Rows, reach}
}

// during yields the operations that overlap an interval.
func (o runningOps) during(i interval.Interval) iter.Seq[*activity.Op] {
	return func(yield func(*activity.Op) bool) {
		for _, stream := range o.streams {
			first := sort.Search(len(stream), func(k int) bool { return o.reach[stream[k]] > i.Start })
			for k := first; k < len(stream) && o.ops[stream[k]].Start < i.End; k++ {
				if op := &o.ops[stream[k]]; op.End > i.Start && !yield(op) {
					return
				}
			}
		}
	}
}

// lastBefore returns, of each stream's last operation to start before a time, the one that ends latest and is admitted.
func (o runningOps) lastBefore(time int64, admits func(*activity.Op) bool) (best *activity.Op) {
	const lookBack = 2 // the last may still be running, and the one before be the awaited one
	for _, stream := range o.streams {
		after := sort.Search(len(stream), func(k int) bool { return o.ops[stream[k]].Start >= time })
		for _, place := range stream[max(after-lookBack, 0):after] {
			if op := &o.ops[place]; (best == nil || op.End > best.End) && admits(op) {
				best = op
			}
		}
	}
	return best
}
