package hpcrun

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
)

// A GPU instruction sample says which launch it belongs to, but not how the
// device got to it. Its call paths are rebuilt from the static call graph: a
// function's samples are shared among its call sites in proportion to the
// samples on those call instructions.

// sampleValue is a value on a node directly below a kernel placeholder.
type sampleValue struct {
	launch, place int32
	metric        int
	value         float64
}

// samplePart is what a metric contributes to the rebuilding.
type samplePart uint8

const (
	weighsCalls samplePart = iota + 1
	countsLaunches
	countsSampledLaunches
)

var sampleParts = map[string]samplePart{
	"GINS": weighsCalls, "GCYCLES": weighsCalls, "GKER:COUNT": countsLaunches, "GKER:SAMPLED_COUNT": countsSampledLaunches,
}

// placeSamples reports the values that were held back, launch by launch and module by module.
func (t *threadTree) placeSamples(ctx context.Context, file string) {
	group := func(a, b sampleValue) int {
		return cmp.Or(cmp.Compare(a.launch, b.launch), cmp.Compare(t.nodes[a.place].module, t.nodes[b.place].module))
	}
	slices.SortStableFunc(t.samples, group)
	var unplaced, trimmed int64
	for rest := t.samples; len(rest) > 0 && ctx.Err() == nil; {
		n := 1
		for n < len(rest) && group(rest[0], rest[n]) == 0 {
			n++
		}
		l := launch{tree: t, values: rest[:n], module: t.modules.byID[t.nodes[rest[0].place].module]}
		l.place(ctx)
		unplaced, trimmed, rest = unplaced+l.unplaced, trimmed+l.trimmed, rest[n:]
	}
	if unplaced > 0 {
		t.out.Problem(sink.UnplacedCosts, file, unplaced, "%d values lie in device functions that no launched kernel is known to call", unplaced)
	}
	if trimmed > 0 {
		t.out.Problem(sink.TrimmedPaths, file, trimmed, "%d device functions have more than %d call paths", trimmed, limits.DevicePaths)
	}
}

// launch is the values of one module below one kernel placeholder.
type launch struct {
	tree   *threadTree
	module *module
	values []sampleValue

	graph   *callGraph
	kernels map[int32]*kernel
	weights map[uint64]float64   // by address
	paths   map[int32][]callPath // by function

	unplaced, trimmed int64
}

type kernel struct{ launches, sampledLaunches float64 }

// callPath is one way to reach a function.
type callPath struct {
	caller cct.ID
	role   sink.Role
	share  float64 // of the function's samples
	boost  float64 // makes up for the launches that were not sampled
}

func (l *launch) place(ctx context.Context) {
	t := l.tree
	if slices.ContainsFunc(l.values, l.isSample) {
		l.survey(ctx)
	}
	for _, v := range l.values {
		ip := t.nodes[v.place].ip
		var paths []callPath
		if l.isSample(v) && l.graph != nil {
			if function, ok := l.graph.FunctionAt(ip); ok {
				if paths = l.pathsTo(function); paths == nil && l.graph.callers != nil {
					l.unplaced++
				}
			}
		}
		if paths == nil {
			t.add(v.place, v.metric, v.value)
		}
		for _, p := range paths {
			role := p.role | sink.Instruction
			if t.metrics.columns[v.metric].toFunction {
				role = p.role | sink.WholeFunction
			}
			t.metrics.Add(t.out, l.module.context(t.out, p.caller, ip, role), v.metric, v.value*p.share*p.boost)
		}
	}
}

func (l *launch) isSample(v sampleValue) bool { return l.tree.nodes[v.place].flags&isFlat != 0 }

// survey finds the kernels that were launched and the weights of the call sites.
func (l *launch) survey(ctx context.Context) {
	if l.graph = l.module.callGraph(ctx); l.graph == nil {
		return
	}
	l.kernels, l.weights, l.paths = map[int32]*kernel{}, map[uint64]float64{}, map[int32][]callPath{}
	for _, v := range l.values {
		ip, part := l.tree.nodes[v.place].ip, l.tree.metrics.columns[v.metric].part
		if part == weighsCalls && v.value > 0 {
			l.weights[ip] += v.value
		}
		if l.isSample(v) {
			continue
		}
		if function, ok := l.graph.FunctionAt(ip); ok {
			k := cmp.Or(l.kernels[function], &kernel{})
			l.kernels[function] = k
			switch part {
			case countsLaunches:
				k.launches += v.value
			case countsSampledLaunches:
				k.sampledLaunches += v.value
			}
		}
	}
}

// pathsTo returns the ways from a launched kernel to function; nil if there is none.
func (l *launch) pathsTo(function int32) []callPath {
	paths, known := l.paths[function]
	if known {
		return paths
	}
	if k := l.kernels[function]; k != nil {
		paths = []callPath{{caller: l.tree.context(l.values[0].launch), role: sink.Kernel, share: 1, boost: 1}}
		if k.sampledLaunches > 0 && k.launches > 0 {
			paths[0].boost = k.launches / k.sampledLaunches
		}
	} else if l.graph.callers != nil {
		paths = l.pathsThroughCallers(function)
	}
	l.paths[function] = paths
	return paths
}

func (l *launch) pathsThroughCallers(function int32) (paths []callPath) {
	var live, total float64
	for _, site := range l.graph.callers[function] {
		if l.pathsTo(site.Caller) != nil {
			live, total = live+1, total+l.weights[site.Address]
		}
	}
	type candidate struct {
		callPath
		address uint64
	}
	var candidates []candidate
	for _, site := range l.graph.callers[function] {
		part := 1 / live
		if total > 0 {
			part = l.weights[site.Address] / total
		}
		for _, p := range l.paths[site.Caller] {
			if p.share *= part; part > 0 {
				candidates = append(candidates, candidate{p, site.Address})
			}
		}
	}
	kept := 1.0
	if len(candidates) > limits.DevicePaths {
		l.trimmed++
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.share, a.share) })
		candidates, kept = candidates[:limits.DevicePaths], 0
		for _, c := range candidates {
			kept += c.share
		}
	}
	for _, c := range candidates {
		paths = append(paths, callPath{caller: l.module.context(l.tree.out, c.caller, c.address, c.role), share: c.share / kept, boost: c.boost})
	}
	return paths
}
