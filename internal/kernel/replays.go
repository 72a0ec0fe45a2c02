package kernel

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/gpus"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// replay is a launch whose counters were measured.
type replay struct {
	schemas.KernelReplay
	values map[string]float64 // by the names in wantedValues
	limits map[string]int64
	// idle has its idle samples by reason; nil if they were not exported.
	idle map[string]float64
}

// wantedValues gives a name to the metrics of a raw page and the labels of a details page.
var wantedValues = map[string]string{
	"device__attribute_multiprocessor_count": "multiprocessors", "launch__sm_count": "multiprocessors", "# sms": "multiprocessors",
	"sm__warps_active.avg.per_cycle_active": "warps", "achieved active warps per sm": "warps",
	"device__attribute_max_warps_per_multiprocessor": "most warps",
	"sm__cycles_active.avg":                          "active", "sm active cycles": "active", "sm__cycles_elapsed.avg": "elapsed", "elapsed cycles": "elapsed",
	"memory_l2_theoretical_sectors_global": "sectors", "memory_l2_theoretical_sectors_global_ideal": "ideal sectors",
	"memory_l1_wavefronts_shared": "wavefronts", "memory_l1_wavefronts_shared_ideal": "ideal wavefronts",
}

var wantedLimits = map[string]string{
	"launch__occupancy_limit_blocks": gpus.ByBlocks, "block limit sm": gpus.ByBlocks,
	"launch__occupancy_limit_registers": gpus.ByRegisters, "block limit registers": gpus.ByRegisters,
	"launch__occupancy_limit_shared_mem": gpus.BySharedMemory, "block limit shared mem": gpus.BySharedMemory,
	"launch__occupancy_limit_warps": gpus.ByWarps, "block limit warps": gpus.ByWarps,
	"launch__occupancy_limit_barriers": "barriers", "block limit barriers": "barriers",
}

// rawReasons are those that a raw page spells otherwise than the metrics stall_REASON.
var rawReasons = map[string]string{"no_instructions": "no_instruction", "sleeping": "sleep", "dispatch_stall": "dispatch", "gmma": "warpgroup_arrive"}

func (l *loader) readReplays(ctx context.Context) error {
	err := store.Each(ctx, l.DB, schemas.KernelReplays, nil, func(row *schemas.KernelReplay) error {
		r, d := &replay{KernelReplay: *row, values: map[string]float64{}, limits: map[string]int64{}}, l.named(row.Kernel)
		l.replays, d.replays = append(l.replays, r), append(d.replays, r)
		return nil
	})
	if err != nil {
		return err
	}
	readers := map[string]func(*replay, float64){}
	return store.Each(ctx, l.DB, schemas.ReplayMetrics, nil, func(m *schemas.ReplayMetric) error {
		if m.ReplayID < 0 || int(m.ReplayID) >= len(l.replays) {
			return store.ErrDangling
		}
		read, ok := readers[m.Name]
		if !ok {
			read = readerOf(strings.ToLower(m.Name))
			readers[m.Name] = read
		}
		if read != nil && m.Value.Valid {
			read(l.replays[m.ReplayID], m.Value.Value)
		}
		return nil
	})
}

// readerOf returns nil for a metric that no brief needs.
func readerOf(metric string) func(*replay, float64) {
	reason, isStall := strings.CutPrefix(metric, "smsp__pcsamp_warps_issue_stalled_")
	switch reason, isIdle := strings.CutSuffix(reason, "_not_issued"); {
	case wantedValues[metric] != "":
		return func(r *replay, value float64) { r.values[wantedValues[metric]] = value }
	case wantedLimits[metric] != "":
		return func(r *replay, value float64) { r.limits[wantedLimits[metric]] = int64(value) }
	case isStall && isIdle:
		return func(r *replay, value float64) {
			if r.idle == nil {
				r.idle = map[string]float64{}
			}
			r.idle[cmp.Or(rawReasons[reason], reason)] = value
		}
	}
	return nil
}

func (r *replay) value(name string) schemas.Null[float64] {
	value, ok := r.values[name]
	return schemas.Null[float64]{Value: value, Valid: ok}
}

func (r *replay) launch() Launch {
	return Launch{r.Grid, r.Block, r.Blocks.Value, r.BlockThreads.Value, r.Registers.Value, r.SharedMemory}
}

// settleReplays takes means over the measured launches, weighted by their time, and returns their shapes.
func (d *draft) settleReplays() []Shape {
	meanOf := func(of func(*replay) schemas.Null[float64]) schemas.Null[float64] {
		var m mean
		for _, r := range d.replays {
			m.add(of(r), float64(max(r.DurationNS.Value, 1)))
		}
		return m.value()
	}
	d.Replays = len(d.replays)
	d.Throughput = Throughput{
		meanOf(func(r *replay) schemas.Null[float64] { return r.ComputePercent }),
		meanOf(func(r *replay) schemas.Null[float64] { return r.MemoryPercent }),
		meanOf(func(r *replay) schemas.Null[float64] { return r.DRAMPercent }),
	}
	d.Occupancy.Achieved = meanOf(func(r *replay) schemas.Null[float64] { return r.Occupancy })
	d.Occupancy.Possible = meanOf(func(r *replay) schemas.Null[float64] { return r.PossibleOccupancy })

	measured, typical := shapes{}, d.replays[0]
	var duration mean
	var active, elapsed float64
	for _, r := range d.replays {
		measured.add(r.launch(), 1, r.DurationNS.Value)
		duration.add(schemas.Null[float64]{Value: float64(r.DurationNS.Value), Valid: r.DurationNS.Valid}, 1)
		if r.values["active"] > 0 && r.values["elapsed"] > 0 {
			active, elapsed = active+r.values["active"], elapsed+r.values["elapsed"]
		}
	}
	sorted := measured.sorted()
	if len(sorted) > 0 {
		typical = d.replays[slices.IndexFunc(d.replays, func(r *replay) bool { return r.launch() == sorted[0].Launch })]
	}
	d.Occupancy.LimitedBy = tightest(typical.limits)
	d.Device = Device{
		cmp.Or(typical.DeviceName, d.Device.Name), cmp.Or(typical.ComputeCapability, d.Device.ComputeCapability),
		cmp.Or(int64(typical.values["multiprocessors"]), d.Device.Multiprocessors),
	}

	m := &d.model
	unit, _ := gpus.MultiprocessorOf(d.Device.ComputeCapability)
	m.Launches, m.MeanNS = max(d.Launches.Value, int64(len(d.replays))), duration.value().Value
	m.Blocks, m.BlockThreads, m.Multiprocessors = typical.Blocks.Value, typical.BlockThreads.Value, d.Device.Multiprocessors
	m.MostWarps = cmp.Or(typical.values["most warps"], float64(unit.Warps))
	m.Warps = cmp.Or(meanOf(func(r *replay) schemas.Null[float64] { return r.value("warps") }).Value, d.Occupancy.Achieved.Value/100*m.MostWarps)
	if m.PeakShare = max(d.Throughput.Compute.Value, d.Throughput.Memory.Value) / 100; elapsed > 0 {
		m.BusyShare = active / elapsed
	}
	return sorted
}

// addTotals gives the point that stands for a whole kernel the idle samples and the traffic of its launches.
func (d *draft) addTotals(p *stalls.Point) {
	idle := map[string]float64{}
	for _, r := range d.replays {
		for reason, n := range r.idle {
			idle[reason] += n
		}
		addTraffic(&p.Global, whole(r.value("sectors")), whole(r.value("ideal sectors")))
		addTraffic(&p.Shared, whole(r.value("wavefronts")), whole(r.value("ideal wavefronts")))
	}
	for i := range p.Stalls {
		p.Stalls[i].Idle = min(idle[p.Stalls[i].Reason], p.Stalls[i].All)
	}
	d.model.LacksIdle = len(idle) == 0
}

func whole(n schemas.Null[float64]) schemas.Null[int64] {
	return schemas.Null[int64]{Value: int64(n.Value), Valid: n.Valid}
}

func addTraffic(t *stalls.Traffic, actual, ideal schemas.Null[int64]) {
	if actual.Valid && ideal.Valid {
		*t = stalls.Traffic{Actual: t.Actual + actual.Value, Ideal: t.Ideal + ideal.Value, IsKnown: true}
	}
}
