package analysis

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// flopMetrics gives the precision of each metric in which a program can declare flops.
var flopMetrics = map[string]string{"flops": "", "flops8": "fp8", "flops16": "fp16", "flops32": "fp32", "flops64": "fp64"}

// rooflineOfScopes has a row for each name whose contexts declare flops or bytes, with all that lies below
// them. The peaks are those that ingest computed the ideal times with.
func rooflineOfScopes(ctx context.Context, run *activity.Run) ([]schemas.Roofline, error) {
	isAmount := func(m schemas.Metric) bool {
		_, isFlops := flopMetrics[m.Name]
		return m.Total.Valid && (isFlops || m.Name == "bytes")
	}
	if !slices.ContainsFunc(run.Metrics, isAmount) {
		return nil, nil
	}
	inclusive, declares := map[string]map[cct.ID]float64{}, map[cct.ID]bool{}
	err := store.Each(ctx, run.DB, schemas.ContextCosts, nil, func(c *schemas.ContextCost) error {
		if !run.HasContext(c.CtxID) || c.MetricID < 0 || int(c.MetricID) >= len(run.Metrics) {
			return store.ErrDangling
		}
		m := run.Metrics[c.MetricID]
		if inclusive[m.Name] == nil {
			inclusive[m.Name] = map[cct.ID]float64{}
		}
		if inclusive[m.Name][cct.ID(c.CtxID)] = c.Inclusive; c.Self != 0 && isAmount(m) {
			declares[cct.ID(c.CtxID)] = true
		}
		return nil
	})
	var places ledger.Ledger[string, []cct.ID]
	for _, id := range slices.Sorted(maps.Keys(declares)) {
		if ids := places.At(run.Tree.Frame(id).Name, nil); len(*ids) == 0 || id > run.Tree.Last((*ids)[len(*ids)-1]) {
			*ids = append(*ids, id)
		}
	}
	var rows []schemas.Roofline
	for _, ids := range places.Rows {
		sum := func(metric string) (total float64) {
			for _, id := range ids {
				total += inclusive[metric][id]
			}
			return total
		}
		row := schemas.Roofline{
			Name: run.Tree.Frame(ids[0]).Name, CtxID: int32(ids[0]), Calls: int64(sum(schemas.GPUKernelCount)),
			TimeNS: int64(math.Round(sum(schemas.GPUKernelTime))), Bytes: sum("bytes"),
		}
		most := 0.0
		for _, metric := range slices.Sorted(maps.Keys(flopMetrics)) {
			// Plain flops stand beside those of a width as their sum, or in their place.
			if flops := sum(metric); metric != "flops" && flops > 0 {
				if row.Flops += flops; flops > most {
					row.Precision, most = flopMetrics[metric], flops
				}
			}
		}
		if row.Flops == 0 {
			row.Flops = sum("flops")
		}
		if ideal := sum("ideal_compute_time"); ideal > 0 {
			row.PeakTFlops = ifPositive(row.Flops / ideal / 1e3)
		}
		if ideal := sum("ideal_memory_time"); ideal > 0 {
			row.PeakGB = ifPositive(row.Bytes / ideal)
		}
		rows = append(rows, row)
	}
	return rows, err
}
