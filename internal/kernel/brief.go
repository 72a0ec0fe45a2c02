// Package kernel gathers what a database knows of each GPU kernel, from any profiler: its launches,
// what bounds it and, if it was sampled, which lines and instructions are to blame and what would help.
package kernel

import (
	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/schemas"
)

// Brief is what is known of the kernels with one name. Shares are from 0 to 1, and lists begin with the greatest.
type Brief struct {
	Name      string `json:"name"`
	ShortName string `json:"short_name"`
	// CtxID is its costliest context.
	CtxID    cct.ID              `json:"ctx_id"`
	Launches schemas.Null[int64] `json:"launches"`
	TotalNS  schemas.Null[int64] `json:"total_ns"`
	// Share is of the time of all kernels.
	Share schemas.Null[float64] `json:"share"`
	// Replays counts the launches whose counters were measured.
	Replays int      `json:"replays"`
	Callers []Caller `json:"callers,omitempty"`

	Device Device `json:"device,omitzero"`
	// Shapes are the costliest of ShapeCount.
	Shapes     []Shape    `json:"shapes,omitempty"`
	ShapeCount int        `json:"shape_count"`
	Occupancy  Occupancy  `json:"occupancy"`
	Throughput Throughput `json:"throughput"`
	// Bound is "latency", "memory" or "compute"; empty without throughputs.
	Bound string `json:"bound,omitempty"`

	Samples    float64 `json:"samples"`
	SampleUnit string  `json:"sample_unit,omitempty"`
	Stalls     []Stall `json:"stalls,omitempty"`
	// Lines and Blame are the greatest few.
	Lines []Line `json:"lines,omitempty"`
	Blame []Wait `json:"blame,omitempty"`
	// Mix has the rows of schemas.InstructionMix.
	Mix        []schemas.MixShare      `json:"mix,omitempty"`
	Advice     []Advice                `json:"advice,omitempty"`
	NotChecked []schemas.UncheckedRule `json:"not_checked,omitempty"`
	// Notes say what the figures rest on, and what would add to them.
	Notes []string `json:"notes,omitempty"`

	contexts  []cct.ID
	functions []*stalls.Function
	blame     []schemas.StallEdge
	sources   map[string][]string
}

// Caller is a call path that launches a kernel.
type Caller struct {
	CtxID   cct.ID `json:"ctx_id"`
	Path    string `json:"path"`
	TotalNS int64  `json:"total_ns"`
}

// Device is the GPU that a kernel ran on.
type Device struct {
	Name              string `json:"name,omitempty"`
	ComputeCapability string `json:"compute_capability,omitempty"`
	Multiprocessors   int64  `json:"multiprocessors,omitempty"`
}

// Shape is one way in which a kernel was launched. From HPCToolkit it holds means.
type Shape struct {
	Launch
	Launches int64 `json:"launches"`
	TotalNS  int64 `json:"total_ns"`
}

// Launch is the size of one. What is not known is empty or 0.
type Launch struct {
	Grid         string              `json:"grid,omitempty"`
	Block        string              `json:"block,omitempty"`
	Blocks       int64               `json:"blocks,omitempty"`
	BlockThreads int64               `json:"block_threads,omitempty"`
	Registers    int64               `json:"registers,omitempty"`
	SharedMemory schemas.Null[int64] `json:"shared_memory_bytes"`
}

// Occupancy is the active warps, in percent of the most that a multiprocessor holds.
type Occupancy struct {
	Achieved schemas.Null[float64] `json:"achieved_percent"`
	// Estimated is what a tracing profiler works out from the launch.
	Estimated schemas.Null[float64] `json:"estimated_percent"`
	Possible  schemas.Null[float64] `json:"possible_percent"`
	LimitedBy []string              `json:"limited_by,omitempty"`
}

// Throughput is in percent of the peak.
type Throughput struct {
	Compute schemas.Null[float64] `json:"compute_percent"`
	Memory  schemas.Null[float64] `json:"memory_percent"`
	DRAM    schemas.Null[float64] `json:"dram_percent"`
}

// Stall is the samples with one reason.
type Stall struct {
	Reason  string  `json:"reason"`
	Samples float64 `json:"samples"`
	Share   float64 `json:"share"`
}

// Place is where in a kernel's code something is.
type Place struct {
	Function string              `json:"function"`
	Loop     string              `json:"loop,omitempty"`
	File     string              `json:"file,omitempty"`
	Line     int32               `json:"line,omitempty"`
	Offset   schemas.Null[int64] `json:"offset"`
	SASS     string              `json:"sass,omitempty"`
}

// Line is a source line, with the shares of the samples that were taken on it and that it is to blame for.
type Line struct {
	File    string  `json:"file"`
	Line    int32   `json:"line"`
	Text    string  `json:"text,omitempty"`
	Sampled float64 `json:"sampled"`
	Blamed  float64 `json:"blamed"`
	// Reason is the commonest of the stalls that it is to blame for.
	Reason string `json:"reason,omitempty"`
}

// Wait is a share of the samples in which one instruction waited for another.
type Wait struct {
	Source   Place        `json:"source"`
	Stalled  Place        `json:"stalled"`
	Reason   string       `json:"reason"`
	Cause    stalls.Cause `json:"cause"`
	Distance float64      `json:"distance"`
	Samples  float64      `json:"samples"`
	Share    float64      `json:"share"`
}

// Advice is what an optimisation would gain. Those of one kernel overlap, except in Own.
type Advice struct {
	Rule    string  `json:"rule"`
	Title   string  `json:"title"`
	Speedup float64 `json:"speedup"`
	// Estimate is one of the values of schemas.Finding.Estimate.
	Estimate string  `json:"estimate"`
	Matched  float64 `json:"matched"`
	// Own is the share of the time that it saves and no advice on a deeper cause does.
	Own      float64  `json:"own"`
	Evidence string   `json:"evidence"`
	Caveats  []string `json:"caveats,omitempty"`
	Fix      string   `json:"fix"`
	Regions  []Region `json:"regions,omitempty"`
}

// Region is a line, loop or function, with the speedup of changing it alone. Its place is the one that gains most.
type Region struct {
	Scope string `json:"scope"`
	Name  string `json:"name"`
	Place
	Speedup float64 `json:"speedup"`
	Matched float64 `json:"matched"`
}
