package rundb

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpcq/hpcq/schemas"
)

// computedMetric is a metric whose costs an analysis gives.
type computedMetric struct {
	name, description string
	needs             *schemas.Table // to have rows
	costs             costSource
}

// costSource returns costs in the order of profiles, without a metric.
type costSource func(context.Context, *DB) ([]schemas.Cost, error)

var computedMetrics = []computedMetric{
	{schemas.GPUIdleBlame, "Time that a GPU was idle while this ran", schemas.GPUOps.Table, blamed(func(b schemas.Blame) int64 { return b.GPUIdleNS })},
	{schemas.GPUStarvedBlame, "The part of gpu_idle_blame before the next launch", schemas.GPUOps.Table, blamed(func(b schemas.Blame) int64 { return b.GPUStarvedNS })},
	{schemas.CPUWaitBlame, "Time that a thread waited for this GPU work", schemas.GPUOps.Table, blamed(func(b schemas.Blame) int64 { return b.CPUWaitNS })},
	{schemas.CriticalPathTime, "Time on each rank's critical path", schemas.Spans.Table, func(ctx context.Context, db *DB) ([]schemas.Cost, error) {
		parts, err := Results(ctx, db, schemas.CriticalPaths)
		return costsOfParts(parts), err
	}},
}

func blamed(value func(schemas.Blame) int64) costSource {
	return func(ctx context.Context, db *DB) (costs []schemas.Cost, _ error) {
		blames, err := Results(ctx, db, schemas.Blames)
		for _, b := range blames {
			costs = append(costs, schemas.Cost{CtxID: b.CtxID, ProfileID: b.ProfileID, Value: float64(value(b))})
		}
		return costs, err
	}
}

func costsOfParts(parts []schemas.CriticalPart) (costs []schemas.Cost) {
	for _, part := range parts {
		costs = append(costs, schemas.Cost{CtxID: part.CtxID, ProfileID: part.ProfileID, Value: float64(part.NS)})
	}
	slices.SortStableFunc(costs, func(a, b schemas.Cost) int { return cmp.Compare(a.ProfileID, b.ProfileID) })
	return costs
}

// offerComputed adds the metrics that analyses can give for this run. Their totals are not known, and stand as 0.
func (db *DB) offerComputed(p *Profile, firstID int32) {
	p.computed = map[int32]costSource{}
	for _, c := range computedMetrics {
		if db.Manifest().Rows(c.needs.Name) > 0 {
			id := firstID + int32(len(p.Computed))
			p.computed[id] = c.costs
			p.Computed = append(p.Computed, schemas.Metric{
				ID: id, Name: c.name, Unit: schemas.Nanoseconds, Kind: schemas.CostMetric, Description: c.description, Total: schemas.Some(0.0),
			})
		}
	}
}

// ProfileOfPath sums parts of critical paths, which need not be those of whole recordings, as the metric critical_path_time.
func (db *DB) ProfileOfPath(ctx context.Context, parts []schemas.CriticalPart, selection Selection) (*Profile, error) {
	selection.Metrics = []string{schemas.CriticalPathTime}
	p, err := db.startProfile(ctx, selection)
	if err != nil {
		return nil, err
	}
	p.computed[p.Sums[0].Metric.ID] = func(context.Context, *DB) ([]schemas.Cost, error) { return costsOfParts(parts), nil }
	return p, db.finishProfile(ctx, p)
}
