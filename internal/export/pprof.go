package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/google/pprof/profile"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

// wordyUnits are units as pprof and speedscope spell them.
var wordyUnits = map[string]string{schemas.Nanoseconds: "nanoseconds", schemas.Bytes: "bytes"}

func writePprof(ctx context.Context, out *bufio.Writer, source Source) (Result, error) {
	p, err := source.profile(ctx, everyMetric)
	if err != nil {
		return Result{}, err
	}
	var all paths
	if all.Tree, all.self, err = source.DB.WithLines(ctx, p); err != nil {
		return Result{}, err
	}
	b := pprofBuilder{
		tree: all.Tree, mappings: map[string]*profile.Mapping{}, functions: map[cct.FrameID]*profile.Function{}, locations: map[place]*profile.Location{},
		Profile: &profile.Profile{DefaultSampleType: p.Sums[0].Metric.Name, TimeNanos: p.Run.StartNS.Value, DurationNanos: p.Run.ElapsedNS.Value},
	}
	if s := source.Selection; s.HasWindow() {
		b.TimeNanos, b.DurationNanos = s.From, s.To-s.From
	}
	for _, sums := range p.Sums {
		all.metrics = append(all.metrics, sums.Metric)
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: sums.Metric.Name, Unit: cmp.Or(wordyUnits[sums.Metric.Unit], sums.Metric.Unit)})
		if total := sums.Inclusive[cct.Root]; math.Abs(total) >= math.MaxInt64 {
			return Result{}, fmt.Errorf("the total of %s, %g, is too great for pprof's integers: choose other metrics with --metric", sums.Metric.Name, total)
		}
	}
	// pprof takes the first mapping for the program.
	if i := slices.IndexFunc(all.Frames(), func(f cct.Frame) bool { return f.Module != "" && path.Base(f.Module) == p.Run.Program }); i >= 0 {
		b.mapping(all.Frames()[i].Module)
	} else {
		b.mapping("")
	}

	b.calls = make([]call, all.Len())
	if _, err := all.each(ctx, func(id cct.ID, _ []cct.ID) { b.locate(id) }); err != nil {
		return Result{}, err
	} else if err := b.WriteUncompressed(out); err != nil {
		return Result{}, err
	}
	count, err := b.writeSamples(ctx, out, all)
	return pathsResult(p, count, all.metrics), err
}

// writeSamples appends them to the message one at a time, as all stacks together grow with the square of the depth.
func (b *pprofBuilder) writeSamples(ctx context.Context, out *bufio.Writer, all paths) (count int, _ error) {
	const sampleField, stackField, valuesField = 2, 1, 2
	field := func(to []byte, number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), content)
	}
	rounders := make([]rounder, len(all.self))
	var stack, values, sample, framed []byte
	return all.each(ctx, func(id cct.ID, _ []cct.ID) {
		stack, values = stack[:0], values[:0]
		for at := id; b.calls[at].location != 0; at = b.calls[at].caller {
			stack = protowire.AppendVarint(stack, b.calls[at].location)
		}
		for i, self := range all.self {
			values = protowire.AppendVarint(values, uint64(int64(rounders[i].round(self[id]))))
		}
		sample = field(field(sample[:0], stackField, stack), valuesField, values)
		framed = field(framed[:0], sampleField, sample)
		_, _ = out.Write(framed) // a failure is kept for Flush
	})
}

// place is a function, and the line that it is at.
type place struct {
	function cct.FrameID
	line     int32
}

type pprofBuilder struct {
	*profile.Profile
	tree      *cct.Tree
	mappings  map[string]*profile.Mapping
	functions map[cct.FrameID]*profile.Function
	locations map[place]*profile.Location
	calls     []call // by node
}

// call is the innermost location of a node's stack, 0 for none, and the node at which the stack goes on.
type call struct {
	location uint64
	caller   cct.ID
}

// locate gives a node and its callers their locations.
func (b *pprofBuilder) locate(id cct.ID) {
	for id != cct.Root && b.calls[id].location == 0 {
		var line *cct.Frame
		function := id
		for ; b.tree.Frame(function).Kind.InsideFunction(); function = b.tree.Parent(function) {
			if f := b.tree.Frame(function); f.Kind == cct.KindLine && line == nil {
				line = f
			}
		}
		if function == cct.Root {
			return
		}
		at := place{function: b.tree.FrameID(function)}
		if line != nil && line.File == b.tree.Frame(function).File { // pprof knows one file for each function
			at.line = line.Line
		}
		b.calls[id] = call{b.location(at).ID, b.tree.Parent(function)}
		id = b.calls[id].caller
	}
}

func (b *pprofBuilder) location(at place) *profile.Location {
	location := b.locations[at]
	if location == nil {
		location = &profile.Location{
			ID: uint64(len(b.Location) + 1), Mapping: b.mapping(b.tree.Frames()[at.function].Module),
			Line: []profile.Line{{Function: b.function(at.function), Line: int64(at.line)}},
		}
		b.locations[at], b.Location = location, append(b.Location, location)
	}
	return location
}

func (b *pprofBuilder) function(id cct.FrameID) *profile.Function {
	function := b.functions[id]
	if function == nil {
		f := &b.tree.Frames()[id]
		function = &profile.Function{ID: uint64(len(b.Function) + 1), Name: f.Name, Filename: f.File, StartLine: int64(f.Line)}
		// Where the two are equal, pprof cuts a name down as if it had demangled it, and overloads merge.
		if f.RawName != f.Name {
			function.SystemName = f.RawName
		}
		b.functions[id], b.Function = function, append(b.Function, function)
	}
	return function
}

func (b *pprofBuilder) mapping(module string) *profile.Mapping {
	m := b.mappings[module]
	if m == nil {
		// These claims keep pprof from naming the code anew.
		m = &profile.Mapping{ID: uint64(len(b.Mapping) + 1), File: module, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
		b.mappings[module], b.Mapping = m, append(b.Mapping, m)
	}
	return m
}
