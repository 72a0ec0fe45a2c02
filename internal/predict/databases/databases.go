// Package databases turns hpcq databases into rows of a history or of jobs.
package databases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/stats"
	"github.com/hpcq/hpcq/schemas"
)

// Features are those of each row.
var Features = []string{"ranks", predict.MatmulShare, predict.KernelShare, "communication_share", "copy_share", "idle_share"}

// Row describes a run by its steps a second, but does not name its workload. If hardware is "", the run must name it.
// A run without steps has a throughput of 0.
func Row(ctx context.Context, db *rundb.DB, hardware string) (row predict.Row, err error) {
	run, err := db.Run(ctx)
	if err != nil {
		return row, err
	}
	if row.Throughput, err = stepsPerSecond(ctx, db); err != nil {
		return row, err
	}
	if row.Hardware = hardware; hardware == "" {
		if row.Hardware, err = deviceName(ctx, db); err != nil && row.Throughput > 0 {
			return row, err
		}
	}
	shares, err := timeShares(ctx, db)
	row.Features = append([]predict.Value{predict.Number(float64(max(run.WorldSize.Value, run.Ranks, 1)))}, shares...)
	return row, err
}

// stepsPerSecond goes by the median step, so that warming up and a step that the profiler cut short do not count.
func stepsPerSecond(ctx context.Context, db *rundb.DB) (float64, error) {
	steps, err := rundb.ReadAll(ctx, db, schemas.Steps)
	if err != nil {
		return 0, err
	}
	slices.SortStableFunc(steps, func(a, b schemas.Step) int {
		return cmp.Or(cmp.Compare(a.InputID, b.InputID), cmp.Compare(a.Rank.Value, b.Rank.Value), cmp.Compare(a.StartNS, b.StartNS))
	})
	endOf := func(s schemas.Step) int64 { return max(s.EndNS, s.GPUEndNS.Value) }
	var following, first []float64
	for i, step := range steps {
		// Where the GPU lags, steps overlap; the pace is that at which they end.
		if before := steps[max(i-1, 0)]; before.InputID == step.InputID && before.Rank == step.Rank && before.Step+1 == step.Step && endOf(step) > endOf(before) {
			following = append(following, float64(endOf(step)-endOf(before)))
		} else if endOf(step) > step.StartNS {
			first = append(first, float64(endOf(step)-step.StartNS))
		}
	}
	if len(following) <= len(first) {
		following = append(following, first...)
	}
	if len(following) == 0 {
		return 0, nil
	}
	return 1e9 / stats.Median(following), nil
}

// deviceName returns the model of the GPUs that did work.
func deviceName(ctx context.Context, db *rundb.DB) (string, error) {
	profiles, err := rundb.ReadAll(ctx, db, schemas.Profiles)
	devices, devicesErr := rundb.ReadAll(ctx, db, schemas.Devices)
	if err := cmp.Or(err, devicesErr); err != nil {
		return "", err
	}
	isUsed := map[[2]int32]bool{}
	for _, p := range profiles {
		if p.Kind == schemas.GPU {
			isUsed[[2]int32{p.InputID, p.Device.Value}] = true
		}
	}
	if len(isUsed) == 0 {
		return "cpu", nil
	}
	used, present := map[string]bool{}, map[string]bool{}
	for _, d := range devices {
		if d.Name != "" {
			if present[d.Name] = true; isUsed[[2]int32{d.InputID, d.Device}] {
				used[d.Name] = true
			}
		}
	}
	if len(used) == 0 { // AMD's traces number their GPUs in two ways
		used = present
	}
	switch names := slices.Sorted(maps.Keys(used)); len(names) {
	case 0:
		return "", errors.New("it does not name its GPU; write WORKLOAD@HARDWARE= before its path")
	case 1:
		return names[0], nil
	default:
		return "", fmt.Errorf("it ran on %s; to name that mix, write WORKLOAD@HARDWARE= before its path", strings.Join(names, " and "))
	}
}

// timeShares follows Features, from the second on. They add up to 1; a run without GPU work has none.
func timeShares(ctx context.Context, db *rundb.DB) (shares []predict.Value, err error) {
	devices, err := rundb.Results(ctx, db, schemas.Breakdowns)
	matmul, matmulErr := matmulPart(ctx, db)
	var span, compute, communication, copies, idle float64
	for _, d := range devices {
		span, compute, idle = span+float64(d.SpanNS), compute+float64(d.ComputeNS), idle+float64(d.IdleNS)
		communication, copies = communication+float64(d.ExposedCommNS), copies+float64(d.ExposedCopyNS)
	}
	if span > 0 {
		for _, time := range []float64{compute * matmul, compute * (1 - matmul), communication, copies, idle} {
			shares = append(shares, predict.Number(time/span))
		}
	}
	return shares, cmp.Or(err, matmulErr)
}

// matmulKernel matches the libraries' products, convolutions and fused attention.
var matmulKernel = regexp.MustCompile(`(?i)gemm|matmul|[xw]mma|cutlass|nvjet|^cijk_|_b?mm(_|$)|scudnn|conv(olve|olution|\dd|_)|[wd]grad|fprop|winograd|flash_?(fwd|bwd|att)|fmha|attn_(fwd|bwd)`)

// matmulPart returns their share in the time of the kernels that compute.
func matmulPart(ctx context.Context, db *rundb.DB) (float64, error) {
	metrics, metricsErr := rundb.ReadAll(ctx, db, schemas.Metrics)
	costs, costsErr := rundb.ReadAll(ctx, db, schemas.FunctionCosts)
	tree, treeErr := db.Tree()
	place := slices.IndexFunc(metrics, func(m schemas.Metric) bool { return m.Name == schemas.GPUKernelTime })
	if err := cmp.Or(metricsErr, costsErr, treeErr); err != nil || place < 0 {
		return 0, err
	}
	var matmul, all float64
	for _, cost := range costs {
		if cost.MetricID != metrics[place].ID || cost.FrameID < 0 || int(cost.FrameID) >= len(tree.Frames()) {
			continue
		}
		if f := &tree.Frames()[cost.FrameID]; f.Kind == cct.KindKernel && !activity.IsCollectiveKernel(f.Name) {
			if all += cost.Inclusive; matmulKernel.MatchString(f.Name) {
				matmul += cost.Inclusive
			}
		}
	}
	return matmul / max(all, 1), nil
}
