package gputrace

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/symbols"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// Name is what a call or an operation is called.
type Name struct {
	frame    sink.FrameRef
	isLaunch bool // an API call that is expected to issue GPU work
}

type rangeName struct {
	frame  sink.FrameRef
	isStep bool
	number int64 // of the step
}

type names struct {
	ranges  map[string]rangeName
	details map[Details]Arguments
}

func newNames() names { return names{map[string]rangeName{}, map[Details]Arguments{}} }

// API names a call of a GPU runtime or driver. Like Kernel and Placeholder, it is slow: keep the result.
func (t *Trace) API(name string) Name {
	return Name{t.intern(cct.Frame{Kind: cct.KindGPUAPI, Name: name, RawName: name}), tracing.IsLaunch(name)}
}

// Kernel names a kernel, given what the input calls it and the same without any decoration.
func (t *Trace) Kernel(recorded, plain string) Name {
	if plain == "" {
		return t.Placeholder(cct.GPUKernel)
	}
	return Name{frame: t.intern(cct.Frame{Kind: cct.KindKernel, Name: symbols.Demangle(plain), RawName: recorded})}
}

// Placeholder names an operation that is no kernel.
func (t *Trace) Placeholder(name string) Name { return Name{frame: t.intern(cct.Placeholder(name))} }

func (t *Trace) intern(frame cct.Frame) sink.FrameRef {
	if frame.Name == "" {
		frame = cct.Placeholder(cct.Unknown)
	}
	return t.out.Intern(sink.CleanFrame(frame))
}

func (t *Trace) rangeName(text []byte) rangeName {
	if known, ok := t.ranges[string(text)]; ok {
		return known
	}
	name := string(text)
	frame := cct.Frame{Kind: cct.KindAnnotation, Name: name}
	var result rangeName
	if shown, number, ok := tracing.MatchStep(cmp.Or(t.options.StepPattern, tracing.ProfilerStep), name); ok {
		frame.Name, result = shown, rangeName{isStep: true, number: number}
	} else if strings.HasPrefix(name, "aten::") || strings.HasPrefix(name, "autograd::") {
		frame.Kind = cct.KindOperator
	}
	frame.RawName = frame.Name
	result.frame = t.intern(frame)
	return tracing.Remember(t.ranges, name, result)
}

// torchSuffix is what PyTorch's emit_nvtx appends to a name: ", seq = 4, op_id = 17, sizes = [[8], []]".
type torchSuffix struct {
	sequence schemas.Null[int64]
	shapes   []byte
}

// cutTorchSuffix parts a range's text into what recurs and what changes from call to call.
func cutTorchSuffix(text []byte) (name []byte, suffix torchSuffix) {
	name = text
	for rest := text; ; {
		at := bytes.Index(rest, []byte(", "))
		if at < 0 {
			return name, suffix
		}
		rest = rest[at+2:]
		if value, ok := bytes.CutPrefix(rest, []byte("seq = ")); ok {
			digits, _, _ := bytes.Cut(value, []byte(","))
			if number, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
				suffix.sequence = schemas.Some(number)
			}
		} else if value, ok := bytes.CutPrefix(rest, []byte("sizes = ")); ok {
			suffix.shapes, _, _ = bytes.Cut(value, []byte(", input_op_ids"))
			return name[:min(len(name), len(text)-len(rest)-2)], suffix
		} else if !bytes.HasPrefix(rest, []byte("op_id = ")) {
			continue
		}
		name = name[:min(len(name), len(text)-len(rest)-2)]
	}
}
