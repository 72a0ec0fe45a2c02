package kernel

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/gpus"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

const (
	mostShapes = 5
	// busyPercent of a peak is what a kernel must reach somewhere not to be bound by latency.
	busyPercent = 60
	warpSize    = 32
)

// shapes tallies a kernel's launches.
type shapes map[Launch]*Shape

func (all shapes) add(launch Launch, launches, ns int64) {
	if launch == (Launch{}) {
		return
	} else if all[launch] == nil {
		all[launch] = &Shape{Launch: launch}
	}
	all[launch].Launches, all[launch].TotalNS = all[launch].Launches+launches, all[launch].TotalNS+ns
}

func (all shapes) sorted() (sorted []Shape) {
	for _, s := range all {
		sorted = append(sorted, *s)
	}
	slices.SortFunc(sorted, func(a, b Shape) int {
		if order := cmp.Or(cmp.Compare(b.TotalNS, a.TotalNS), cmp.Compare(b.Launches, a.Launches)); order != 0 {
			return order
		}
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
	return sorted
}

// axes is the size of a grid or block.
type axes [3]schemas.Null[int64]

type spelt struct {
	text    string
	product int64
}

func (a axes) spell() spelt {
	if a[0].Value <= 0 {
		return spelt{}
	}
	x, y, z := a[0].Value, max(a[1].Value, 1), max(a[2].Value, 1)
	return spelt{fmt.Sprintf("(%d, %d, %d)", x, y, z), int64(min(float64(x)*float64(y)*float64(z), 1<<62))}
}

// readOperations takes the kernels of the traces.
func (l *loader) readOperations(ctx context.Context) error {
	models, err := l.Models(ctx)
	if err != nil {
		return err
	}
	spellings := map[axes]spelt{}
	spell := func(a axes) spelt {
		if _, ok := spellings[a]; !ok {
			spellings[a] = a.spell()
		}
		return spellings[a]
	}
	return store.Each(ctx, l.DB, schemas.GPUOps, nil, func(op *schemas.GPUOp) error {
		if op.Kind != schemas.OpKernel {
			return nil
		} else if !l.HasContext(op.CtxID) || op.ProfileID < 0 || int(op.ProfileID) >= len(l.Profiles) {
			return store.ErrDangling
		}
		id, ns := l.Tree.Function(cct.ID(op.CtxID)), op.EndNS-op.StartNS
		d, grid, block := l.at(id), spell(axes{op.GridX, op.GridY, op.GridZ}), spell(axes{op.BlockX, op.BlockY, op.BlockZ})
		if d.tracedLaunches++; d.tracedLaunches == 1 {
			stream := &l.Profiles[op.ProfileID]
			d.Device = deviceOf(models.Of(stream.InputID, stream.Device.Value))
		}
		d.tracedTimes[id] += float64(ns)
		d.traced.add(Launch{grid.text, block.text, grid.product, block.product, int64(op.Registers.Value), op.SharedMemory}, 1, ns)
		if op.Occupancy.Value > 0 { // PyTorch writes 0 where its calculator refuses a launch, as one with much shared memory
			d.estimated.add(op.Occupancy, float64(max(ns, 1)))
		}
		return nil
	})
}

// AMD's GPUs have a compute capability too, which means something else.
var isAMD = regexp.MustCompile(`(?i)AMD|Instinct|Radeon|gfx\d|"(warpSize|wave_front_size)": ?64`)

func deviceOf(found schemas.Device) Device {
	device := Device{Name: found.Name, Multiprocessors: int64(found.Multiprocessors.Value)}
	if found.ComputeMajor.Valid && !isAMD.MatchString(found.Name+found.Properties) {
		device.ComputeCapability = fmt.Sprint(found.ComputeMajor.Value, ".", found.ComputeMinor.Value)
	}
	return device
}

// settleLaunch takes a kernel's shapes and occupancy from the profiler that knows most.
func (d *draft) settleLaunch() {
	all := d.traced.sorted()
	if len(d.replays) > 0 {
		if measured := d.settleReplays(); len(all) == 0 {
			all = measured
		}
	} else if summed := d.settleSums(); len(all) == 0 {
		all = summed
	}
	d.Shapes, d.ShapeCount, d.Occupancy.Estimated = first(all, mostShapes), len(all), d.estimated.value()
	if unit, ok := gpus.MultiprocessorOf(d.Device.ComputeCapability); ok && !d.Occupancy.Possible.Valid && len(all) > 0 && all[0].BlockThreads > 0 && all[0].Registers > 0 {
		limits := unit.Limits(all[0].BlockThreads, all[0].Registers, all[0].SharedMemory.Value)
		warps := slices.Min(slices.Collect(maps.Values(limits))) * ((all[0].BlockThreads + warpSize - 1) / warpSize)
		if warps > 0 {
			d.Occupancy.Possible, d.Occupancy.LimitedBy = schemas.Some(100*float64(warps)/float64(unit.Warps)), tightest(limits)
		}
	}
	if d.Occupancy.Possible.Value >= 100 {
		d.Occupancy.LimitedBy = nil
	}
	switch t := d.Throughput; {
	case max(t.Compute.Value, t.Memory.Value) < busyPercent:
		if t.Compute.Valid && t.Memory.Valid {
			d.Bound = "latency"
		}
	case t.Memory.Value > t.Compute.Value:
		d.Bound = "memory"
	default:
		d.Bound = "compute"
	}
}

// tightest returns the resources that leave room for the fewest blocks.
func tightest(limits map[string]int64) []string {
	if len(limits) == 0 {
		return nil
	}
	least := slices.Min(slices.Collect(maps.Values(limits)))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(limits)), func(name string) bool { return limits[name] != least })
}

// settleSums reads HPCToolkit's sums over launches, under the names of either generation.
func (d *draft) settleSums() []Shape {
	launches := d.sums[schemas.GPUKernelCount]
	if launches == 0 {
		return nil
	}
	meanOf := func(names ...string) (sum float64) {
		for _, name := range names {
			sum += d.sums["gker_"+name]
		}
		return sum / launches
	}
	whole := func(names ...string) int64 { return int64(math.Round(meanOf(names...))) }
	launch := Launch{
		Blocks: whole("blks_acumu", "blks_avg_acumu"), BlockThreads: whole("blk_thr_acumu"),
		Registers: cmp.Or(whole("thr_reg_acumu", "thr_vreg_acumu"), whole("thr_sreg_acumu")),
	}
	if launch.BlockThreads > 0 {
		launch.SharedMemory = schemas.Some(whole("stmem_acumu_bytes", "dymem_acumu_bytes"))
	}
	m := &d.model
	m.Launches, m.MeanNS, m.Blocks, m.BlockThreads = d.Launches.Value, float64(d.TotalNS.Value)/launches, launch.Blocks, launch.BlockThreads
	m.Warps, m.MostWarps, m.WarpsAreLimit = meanOf("fgp_act_acumu", "warp_act_acumu"), meanOf("fgp_max_acumu", "warp_avl_acumu"), true
	if m.Warps > 0 && m.MostWarps > 0 {
		d.Occupancy.Possible = schemas.Some(100 * m.Warps / m.MostWarps)
	}
	if expected := d.sums["gsamp_exp"]; expected > 0 {
		m.BusyShare = d.sums["gsamp_tot"] / expected
	}
	summed := shapes{}
	summed.add(launch, d.Launches.Value, d.TotalNS.Value)
	return summed.sorted()
}
