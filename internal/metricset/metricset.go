// Package metricset chooses among a run's metrics, alike for ingest and for queries.
package metricset

import (
	"slices"

	"github.com/hpcq/hpcq/schemas"
)

// The GPU dominates if kernels take this much of the run. Recording every call,
// as PyTorch's profiler does, makes the CPU's side many times slower than it is.
const (
	gpuShare           = 0.5
	gpuShareAmongCalls = 0.05
)

// Default returns the metrics that are shown unless others are asked for: first GPU time where the GPU dominates,
// else CPU or wall time; then the other side's. GPU samples go with GPU time. It returns none if nothing has a cost.
func Default(run schemas.Run, metrics []schemas.Metric) []schemas.Metric {
	metrics = slices.DeleteFunc(slices.Clone(metrics), func(m schemas.Metric) bool { return !m.Total.Valid })
	cpu := FirstNamed(metrics, schemas.CPUTime, schemas.WallTime, "cycles")
	gpu := FirstNamed(metrics, schemas.GPUKernelTime, schemas.GPUGraphTime, schemas.GPUSamples, schemas.GPUCopyTime)
	// Kernels that ran in whole graphs are in no other figure, and may be nearly all.
	if graphs := FirstNamed(metrics, schemas.GPUGraphTime); len(graphs) > 0 && gpu[0].Name == schemas.GPUKernelTime {
		if gpu = slices.Concat(gpu, graphs); graphs[0].Total.Value > gpu[0].Total.Value {
			slices.Reverse(gpu)
		}
	}
	if len(cpu)+len(gpu) == 0 {
		if heap := FirstNamed(metrics, "inuse_space", "alloc_space"); heap != nil {
			return heap
		}
		for _, unit := range []string{schemas.Cycles, schemas.Nanoseconds, schemas.Samples} {
			if i := slices.IndexFunc(metrics, func(m schemas.Metric) bool { return m.Unit == unit }); i >= 0 {
				return metrics[i : i+1]
			}
		}
		return metrics[:min(len(metrics), 1)]
	}
	if len(gpu) > 0 && gpu[0].Name != schemas.GPUSamples { // only samples see into a kernel
		gpu = slices.Concat(gpu, FirstNamed(metrics, schemas.GPUSamples))
	}
	if len(cpu) > 0 && len(gpu) > 0 && gpu[0].Unit == schemas.Nanoseconds {
		// What all processes had to spend, as far as can be told.
		available := float64(run.ElapsedNS.Value) * float64(max(run.Ranks, 1))
		if available == 0 && cpu[0].Unit == schemas.Nanoseconds {
			available = cpu[0].Total.Value * float64(run.Processes) / float64(max(run.Threads, 1))
		}
		needed := gpuShare
		if cpu[0].SourceName == "" { // derived from events
			needed = gpuShareAmongCalls
		}
		if available > 0 && gpu[0].Total.Value >= needed*available {
			return slices.Concat(gpu, cpu)
		}
	}
	return slices.Concat(cpu, gpu)
}

// FirstNamed returns the one metric with the first of the names that any has, or none.
func FirstNamed(metrics []schemas.Metric, names ...string) []schemas.Metric {
	for _, name := range names {
		if i := slices.IndexFunc(metrics, func(m schemas.Metric) bool { return m.Name == name }); i >= 0 {
			return metrics[i : i+1]
		}
	}
	return nil
}
