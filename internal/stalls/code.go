// Package stalls moves the samples of a GPU kernel from the instructions that waited to those that made
// them wait, and estimates what known optimisations would gain. The method is that of GPA (Zhou, Meng,
// Sai and Mellor-Crummey, CGO 2021). It knows nothing of databases.
package stalls

import (
	"fmt"
	"path"

	"github.com/hpcq/hpcq/internal/sass"
	"github.com/hpcq/hpcq/schemas"
)

// Function is the code of a kernel, or of a device function, with its samples.
type Function struct {
	Name, ShortName string
	IsDevice        bool
	// Size counts its instructions; 0 if that is not known.
	Size   int
	Points []*Point
	Loops  []*Loop // inner before outer
	// Edges are set by Blame. They hold every sample once.
	Edges []*Edge

	flow *sass.Flow // nil without text
}

// Point is the finest place that samples are known for: an instruction, else a line, else the whole function.
type Point struct {
	Offset schemas.Null[int64]
	File   string
	Line   int32
	Loop   *Loop // the innermost
	// Inlined names the innermost inlined function that it comes from.
	Inlined string
	// Part is the offset of the function that holds it, where a profiler lists a kernel and its callees as one.
	Part int64

	Text    string
	SASS    *sass.Instruction // nil without text
	Control schemas.Null[int32]
	Stalls  []Stall
	Counts
}

// Counts are what Nsight Compute counts for an instruction, or for a whole kernel.
type Counts struct {
	Executed, Threads, Enabled, Divergent schemas.Null[int64]
	Global, Shared                        Traffic
}

// Traffic is a number of sectors or wavefronts, beside the least that would have done.
type Traffic struct {
	Actual, Ideal int64
	IsKnown       bool
}

// Efficiency is ideal over actual; 1 without traffic.
func (t Traffic) Efficiency() float64 {
	if t.Actual <= 0 || t.Ideal <= 0 {
		return 1
	}
	return min(float64(t.Ideal)/float64(t.Actual), 1)
}

// Samples are counted twice: all, and those from cycles in which the scheduler issued nothing.
type Samples struct{ All, Idle float64 }

// Add adds to s.
func (s *Samples) Add(other Samples) { s.All, s.Idle = s.All+other.All, s.Idle+other.Idle }

// Times returns a share of s.
func (s Samples) Times(share float64) Samples { return Samples{s.All * share, s.Idle * share} }

// Stall is a point's samples with one reason.
type Stall struct {
	Reason string
	Samples
}

// AddStall adds samples to the point.
func (p *Point) AddStall(reason string, samples Samples) {
	for i := range p.Stalls {
		if p.Stalls[i].Reason == reason {
			p.Stalls[i].Add(samples)
			return
		}
	}
	p.Stalls = append(p.Stalls, Stall{reason, samples})
}

// Total returns the samples of all reasons.
func (p *Point) Total() (total Samples) {
	for _, s := range p.Stalls {
		total.Add(s.Samples)
	}
	return total
}

func (p *Point) control() (bits sass.ControlBits, ok bool) {
	return sass.ControlBits(p.Control.Value), p.Control.Valid
}

func sourceOf(file string, line int32) string {
	if line <= 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(file), line)
}

// Loop is known from the control flow, which gives it an offset, or else from the profiler.
type Loop struct {
	Parent *Loop
	Offset schemas.Null[int64] // of its head
	File   string
	Line   int32
}

// Name says where the loop is.
func (l *Loop) Name() string {
	switch source := sourceOf(l.File, l.Line); {
	case source != "" && l.Offset.Valid:
		return fmt.Sprintf("loop at %s (%#x)", source, l.Offset.Value)
	case source != "":
		return "loop at " + source
	case l.Offset.Valid:
		return fmt.Sprintf("loop at %#x", l.Offset.Value)
	}
	return "loop at an unknown line"
}

// HasText reports whether the function's instructions are known.
func (f *Function) HasText() bool { return f.flow != nil }

// Disassemble reads the Text of all points, which must be instructions in order, and finds their loops.
// Branches must name offsets.
func (f *Function) Disassemble() {
	code, addresses := make([]*sass.Instruction, len(f.Points)), make([]int64, len(f.Points))
	for at, p := range f.Points {
		p.SASS = sass.Parse(p.Text)
		code[at], addresses[at] = p.SASS, p.Offset.Value
	}
	f.flow, f.Size = sass.NewFlow(code, addresses), len(code)
	f.Loops = make([]*Loop, len(f.flow.Loops))
	for id := len(f.Loops) - 1; id >= 0; id-- {
		found := f.flow.Loops[id]
		latch := f.Points[found.Latch]
		if f.Loops[id] = (&Loop{Offset: f.Points[found.Head].Offset, File: latch.File, Line: latch.Line}); found.Parent != sass.NoLoop {
			f.Loops[id].Parent = f.Loops[found.Parent]
		}
	}
	entries, part := f.flow.Entries[1:], int64(0)
	for at, p := range f.Points {
		if len(entries) > 0 && int(entries[0]) == at {
			entries, part = entries[1:], p.Offset.Value
		}
		if p.Part, p.Loop = part, nil; f.flow.Loop[at] != sass.NoLoop {
			p.Loop = f.Loops[f.flow.Loop[at]]
		}
	}
}

// NameAt names the function that holds a point.
func (f *Function) NameAt(p *Point) string {
	if p.Part == 0 {
		return f.ShortName
	}
	return fmt.Sprintf("%s+%#x", f.ShortName, p.Part)
}
