package analysis

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/schemas"
)

// shortGap is the most that a GPU takes between two operations that are both queued.
const shortGap = 30_000

type deviceKey struct {
	process int
	device  schemas.Null[int32]
	part    schemas.Null[int64] // a step or a stream
}

func breakdown(ctx context.Context, run *activity.Run, out Output) error {
	var whole, bySteps ledger.Ledger[deviceKey, schemas.Breakdown]
	var gaps ledger.Ledger[deviceKey, schemas.StreamGap]
	err := run.Each(ctx, func(r *activity.Recording) error {
		for _, d := range r.Devices {
			key, blank := deviceKey{process: r.Process, device: d.Number}, schemas.Breakdown{Rank: r.Rank, Device: d.Number}
			addBreakdown(whole.At(key, blank), r, d, d.Ops)
			var steps ledger.Ledger[schemas.Null[int64], []int32]
			for _, place := range d.Ops {
				op := &r.Ops[place]
				if op.Step.Valid {
					places := steps.At(op.Step, nil)
					*places = append(*places, place)
				}
				key.part = run.Profiles[op.Profile].Stream
				row := gaps.At(key, schemas.StreamGap{Rank: r.Rank, Device: d.Number, Stream: key.part})
				if row.Operations++; op.Previous >= 0 {
					gap := interval.Interval{Start: r.Ops[op.Previous].End, End: op.Start}
					*causeOf(gap, op, &row.HostWaitNS, &row.KernelWaitNS, &row.OtherWaitNS) += gap.End - gap.Start
				}
			}
			for _, places := range steps.Rows {
				key.part = r.Ops[places[0]].Step
				blank.Step = key.part
				addBreakdown(bySteps.At(key, blank), r, d, places)
			}
		}
		return nil
	})
	slices.SortStableFunc(gaps.Rows, func(a, b schemas.StreamGap) int {
		return cmp.Or(cmp.Compare(a.Rank.Value, b.Rank.Value), cmp.Compare(a.Device.Value, b.Device.Value), cmp.Compare(a.Stream.Value, b.Stream.Value))
	})
	return cmp.Or(err, Put(out, schemas.Breakdowns, whole.Rows), Put(out, schemas.StepBreakdowns, bySteps.Rows), Put(out, schemas.StreamGaps, gaps.Rows))
}

// causeOf chooses the sum for a gap, by the operation that ends it.
func causeOf(gap interval.Interval, next *activity.Op, host, kernel, other *int64) *int64 {
	switch {
	case next.Thread != nil && next.Launch().Start > gap.Start:
		return host
	case gap.Len() < shortGap:
		return kernel
	}
	return other
}

// addBreakdown adds the figures of some of a device's operations, which come by start.
func addBreakdown(row *schemas.Breakdown, r *activity.Recording, d activity.Device, places []int32) {
	of := func(classes ...activity.Class) int64 {
		return r.Union(places, func(op *activity.Op) bool { return slices.Contains(classes, op.Class) }).Len()
	}
	span := r.Ops[places[0]].Interval
	for _, place := range places {
		span.End = max(span.End, r.Ops[place].End)
	}
	busy, compute, kernels := r.Union(places, nil).Len(), of(activity.Compute), of(activity.Compute, activity.Communication)
	row.SpanNS, row.BusyNS, row.ComputeNS = row.SpanNS+span.Len(), row.BusyNS+busy, row.ComputeNS+compute
	row.CommNS, row.ExposedCommNS = row.CommNS+of(activity.Communication), row.ExposedCommNS+kernels-compute
	row.CopyNS, row.ExposedCopyNS = row.CopyNS+of(activity.Copy), row.ExposedCopyNS+busy-kernels
	for _, gap := range d.Idle.Touching(span) {
		row.IdleNS += gap.Clip(span).Len()
		*causeOf(gap, opAfter(r, d, gap), &row.HostWaitNS, &row.KernelWaitNS, &row.OtherWaitNS) += gap.Clip(span).Len()
	}
}

// opAfter returns the operation that ends a gap of a device.
func opAfter(r *activity.Recording, d activity.Device, gap interval.Interval) *activity.Op {
	return &r.Ops[d.Ops[sort.Search(len(d.Ops)-1, func(i int) bool { return r.Ops[d.Ops[i]].Start >= gap.End })]]
}
