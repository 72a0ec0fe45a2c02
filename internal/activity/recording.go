package activity

import (
	"math"
	"sort"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/schemas"
)

// Recording is what one rank, or one process without a rank, did in one capture window.
type Recording struct {
	interval.Interval
	// Process is its place in Run.Processes; the recordings of one process come together, in order.
	Process int
	Rank    schemas.Null[int32]
	Steps   []schemas.Step // in order
	Threads []*Thread
	// Main is the thread that drives the others. It is nil only if there are none.
	Main *Thread
	// Ops holds all operations but syncs and allocations, by start.
	Ops     []Op
	Devices []Device
}

// Thread is a CPU thread.
type Thread struct {
	Profile *schemas.Profile
	// Calls is indexed by seq. It is empty for a sampled thread.
	Calls  []Call
	Slices Slices
	Waits  []Wait // in order
	// IsAutograd marks a thread that only runs backward work for Main.
	IsAutograd    bool
	IssuesGPUWork bool
}

// Call is a recorded call.
type Call struct {
	interval.Interval
	Ctx cct.ID
}

// Slice is a time in which a context is the innermost of a thread.
type Slice struct {
	interval.Interval
	Ctx     cct.ID
	Profile int32
}

// Slices are in order and do not overlap.
type Slices []Slice

// Touching returns the slices that overlap an interval, whole.
func (s Slices) Touching(i interval.Interval) Slices {
	if i.Len() == 0 {
		return nil
	}
	s = s[sort.Search(len(s), func(k int) bool { return s[k].End > i.Start }):]
	return s[:sort.Search(len(s), func(k int) bool { return s[k].Start >= i.End })]
}

// Wait is a call that returns only once some GPU work has ended.
type Wait struct {
	Slice
	// Stream is the profile of the stream that it waits for, or AnyStream if that is all or unknown.
	Stream int32
}

// AnyStream stands in place of a stream's profile.
const AnyStream = -1

// Class is what an operation counts as.
type Class uint8

// The classes. A graph replay that was recorded whole is Compute, and a memset is Copy.
const (
	Compute Class = iota
	Communication
	Copy
)

// Op is a GPU operation.
type Op struct {
	interval.Interval
	Seq     int64
	Step    schemas.Null[int64]
	Bytes   int64 // 0 if unknown
	Ctx     cct.ID
	Profile int32
	// Previous is the place in Ops of the one before it on its stream, or -1.
	Previous int32
	// Thread launched it, in its call LaunchSeq. It is nil if no launch is known.
	Thread    *Thread
	LaunchSeq int32
	Class     Class
	Kind      schemas.OpKind
}

// Launch returns the call that launched an operation that has a Thread.
func (op *Op) Launch() Call { return op.Thread.Calls[op.LaunchSeq] }

// Device is one GPU's share of a recording.
type Device struct {
	Number schemas.Null[int32]
	Ops    []int32 // places in Recording.Ops, by start
	// Span runs from the first start to the last end. Busy and Idle share it out.
	Span       interval.Interval
	Busy, Idle interval.Set
}

// Union returns the time in which any of some operations runs.
func (r *Recording) Union(places []int32, admits func(*Op) bool) interval.Set {
	var all []interval.Interval
	for _, place := range places {
		if op := &r.Ops[place]; admits == nil || admits(op) {
			all = append(all, op.Interval)
		}
	}
	return interval.Union(all)
}

// StepPlace returns the place in Steps of the one that is under way on the CPU at a time, or -1.
func (r *Recording) StepPlace(time int64) int {
	if i := sort.Search(len(r.Steps), func(i int) bool { return r.Steps[i].StartNS > time }) - 1; i >= 0 && time < r.Steps[i].EndNS {
		return i
	}
	return -1
}

// StepAt returns the number of that step.
func (r *Recording) StepAt(time int64) schemas.Null[int64] {
	if i := r.StepPlace(time); i >= 0 {
		return schemas.Some(r.Steps[i].Step)
	}
	return schemas.Null[int64]{}
}

// Driving returns what the program's own line of control does over time: Main's
// slices, and in their place those of the autograd threads while they work for it.
func (r *Recording) Driving() (slices Slices) {
	if r.Main != nil {
		slices = r.Main.Slices
	}
	for _, t := range r.Threads {
		if t.IsAutograd {
			slices = overlay(slices, t.Slices)
		}
	}
	return slices
}

func overlay(below, above Slices) Slices {
	merged := make(Slices, 0, len(below)+2*len(above)) // each one above may split one below
	done := int64(math.MinInt64)
	fill := func(until int64) {
		for ; len(below) > 0 && below[0].Start < until; below = below[1:] {
			part := below[0]
			if part.Interval = part.Clip(interval.Interval{Start: done, End: until}); part.Len() > 0 {
				merged = append(merged, part)
			}
			if below[0].End > until {
				return
			}
		}
	}
	for _, s := range above {
		fill(s.Start)
		merged, done = append(merged, s), s.End
	}
	fill(math.MaxInt64)
	return merged
}

// LineOf returns the line of control that a thread belongs to, given what Driving returned.
func (r *Recording) LineOf(t *Thread, driving Slices) Slices {
	if t == r.Main || t.IsAutograd {
		return driving
	}
	return t.Slices
}

// Owner returns the profile that stands for the whole recording: Main's, or else its first stream.
func (r *Recording) Owner() int32 {
	if r.Main != nil {
		return r.Main.Profile.ID
	}
	return r.Ops[0].Profile
}
