package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// readSums takes the sums that ingest stored.
func (db *DB) readSums(ctx context.Context, p *Profile) error {
	for i := range p.Sums {
		id, totals := p.Sums[i].Metric.ID, cct.NewTotals(p.Tree.Tree)
		p.Sums[i].Totals = totals
		err := store.Each(ctx, db.store, schemas.OutlineCosts, ofMetric(id), func(row *schemas.OutlineCost) error {
			if row.NodeID < 0 || int(row.NodeID) >= len(totals.Self) {
				return store.ErrDangling
			}
			if row.MetricID == id && row.AllThreads == p.Selection.AllThreads {
				totals.Self[row.NodeID], totals.Peaks[row.NodeID] = row.Self, cct.Peak{Value: row.Peak, Peer: row.PeakPeer.Value}
			}
			return nil
		})
		if err != nil {
			return err
		}
		err = store.Each(ctx, db.store, schemas.OutlineFunctions, ofMetric(id), func(row *schemas.OutlineFunction) error {
			if row.FrameID < 0 || int(row.FrameID) >= len(totals.FunctionPeaks) {
				return store.ErrDangling
			}
			if row.MetricID == id && row.AllThreads == p.Selection.AllThreads {
				totals.FunctionPeaks[row.FrameID] = cct.Peak{Value: row.PeakExclusive, Peer: row.PeakPeer.Value}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func ofMetric(id int32) []parquetio.Range {
	return []parquetio.Range{{Column: "metric_id", Min: int64(id), Max: int64(id)}}
}
