package rundb

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Costs carry no time, so those of a window are taken from the traces.

// traceMetrics returns the metrics that the traces give: wall_time, and those of single GPU operations.
func (db *DB) traceMetrics(metrics []schemas.Metric) (given []schemas.Metric) {
	spans, operations := db.Manifest().Rows(schemas.Spans.Name), db.Manifest().Rows(schemas.GPUOps.Name)
	if spans > operations {
		wall := schemas.Metric{ID: int32(len(metrics)), Kind: schemas.CostMetric, Total: schemas.Some(1.0)}
		for _, m := range metricset.FirstNamed(metrics, schemas.WallTime, schemas.CPUTime) {
			wall.SourceName, wall.Total = m.SourceName, cmp.Or(m.Total, wall.Total) // so that the same side leads
		}
		wall.Name, wall.Unit, wall.Description = schemas.WallTime, schemas.Nanoseconds, "Time in the threads' traces."
		given = append(given, wall)
	}
	for _, m := range metrics {
		switch m.Name {
		case schemas.GPUKernelTime, schemas.GPUKernelCount, schemas.GPUCopyTime, schemas.GPUMemsetTime, schemas.GPUGraphTime:
			if operations > 0 {
				given = append(given, m)
			}
		}
	}
	return given
}

// overlap returns how much of start..end lies in the window.
func (s Selection) overlap(start, end int64) int64 { return max(min(end, s.To)-max(start, s.From), 0) }

// costOf returns what an operation adds to a metric. It counts in the window in which it starts.
func (s Selection) costOf(op *schemas.GPUOp, metric string) float64 {
	if !s.HasWindow() {
		return op.Cost(metric)
	} else if metric == schemas.GPUKernelCount && (op.StartNS < s.From || op.StartNS >= s.To) {
		return 0
	}
	clipped := schemas.GPUOp{Kind: op.Kind, EndNS: s.overlap(op.StartNS, op.EndNS)}
	return clipped.Cost(metric)
}

func (s *selected) eachInWindow(ctx context.Context, metric schemas.Metric, visit func(*schemas.Cost) error) error {
	window := s.profile.Selection
	begun := parquetio.Range{Column: "start_ns", Min: math.MinInt64, Max: window.To}
	unended := parquetio.Range{Column: "end_ns", Min: window.From, Max: math.MaxInt64}
	// Summed first, as the rows of one peer lie in several tables and streams.
	sums := map[costPlace]float64{}
	onThread := func(profile, id int32, start, end int64) {
		if ns := window.overlap(start, end); ns > 0 && profile >= 0 && int(profile) < len(s.profiles) && s.profiles[profile].Kind == schemas.CPU {
			sums[costPlace{profile, id}] += float64(ns)
		}
	}
	var err error
	if metric.Name == schemas.WallTime {
		err = cmp.Or(
			store.Each(ctx, s.db.store, schemas.Spans, []parquetio.Range{s.ids, begun, unended}, func(span *schemas.Span) error {
				if span.Samples.Valid {
					onThread(span.ProfileID, span.CtxID, span.StartNS, span.EndNS)
				}
				return nil
			}),
			store.Each(ctx, s.db.store, schemas.EventSlices, []parquetio.Range{s.ids, begun}, func(slice *schemas.EventSlice) error {
				onThread(slice.ProfileID, slice.CtxID, slice.StartNS, slice.StartNS+slice.DurationNS)
				return nil
			}))
	} else {
		err = store.Each(ctx, s.db.store, schemas.GPUOps, []parquetio.Range{begun, unended}, func(op *schemas.GPUOp) error {
			if value := window.costOf(op, metric.Name); value != 0 {
				sums[costPlace{cmp.Or(op.LaunchProfileID, schemas.Some(op.ProfileID)).Value, op.CtxID}] += value
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	for _, place := range slices.SortedFunc(maps.Keys(sums), func(a, b costPlace) int {
		return cmp.Or(cmp.Compare(a.profile, b.profile), cmp.Compare(a.ctx, b.ctx))
	}) {
		if err := visit(&schemas.Cost{CtxID: place.ctx, ProfileID: place.profile, MetricID: metric.ID, Value: sums[place]}); err != nil {
			return err
		}
	}
	return nil
}
