package kineto

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/symbols"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
)

var (
	objectAddress = regexp.MustCompile(` at 0x[0-9a-fA-F]+`)
	graphHash     = regexp.MustCompile(`(CompiledFxGraph) \w+`)
	operatorID    = regexp.MustCompile(`, (seq|op_id) ?= ?-?\d+`)
	pythonFrame   = regexp.MustCompile(`^(.+)\((\d{1,9})\): .+$|^\$(.+):(\d{1,9}) \S+$`)
	// Old writers call everything an operator.
	oldAnnotation = regexp.MustCompile(`#|^(nccl|gloo|mpi):[^:]`)
)

// frameOf returns the frame of an event, without what changes from call to call.
func frameOf(c class, name string) (cct.Frame, traits) {
	if name == "" {
		return cct.Placeholder(cct.Unknown), 0
	}
	f := cct.Frame{Kind: cct.KindAnnotation, RawName: objectAddress.ReplaceAllString(name, "")}
	var t traits
	switch c {
	case kernel:
		return cct.Frame{Kind: cct.KindKernel, Name: symbols.Demangle(name), RawName: name}, 0
	case memcpy, memset, syncRecord:
		return cct.Placeholder(name), 0
	case apiCall:
		f.Kind = cct.KindGPUAPI
		if tracing.IsLaunch(name) {
			if t = isLaunch; strings.Contains(name, "GraphLaunch") {
				t |= replaysGraph
			}
		} else if strings.Contains(name, "StreamBeginCapture") {
			t = beginsCapture
		}
	case operator:
		if !oldAnnotation.MatchString(name) {
			f.Kind, f.RawName, t = cct.KindOperator, operatorID.ReplaceAllString(f.RawName, ""), isOperator
		}
		if strings.HasPrefix(name, "autograd::engine::evaluate_function") || name == "torch::autograd::AccumulateGrad" {
			t |= isBackward
		}
	case pythonCall:
		f.Kind = cct.KindPython
		if strings.Contains(name, "method run_backward of") {
			t = callsBackward
		}
	case otherCall:
		if name[0] == '$' { // as JAX marks Python's frames
			f.Kind = cct.KindPython
		}
	}
	if f.Kind == cct.KindPython {
		f.File, f.Line = placeOf(name)
	}
	if step, ok := parseStep(name); ok {
		f.Kind, f.RawName, t = cct.KindAnnotation, step.frame, isStep
	}
	f.RawName = graphHash.ReplaceAllString(f.RawName, "$1")
	f.Name = f.RawName
	return f, t
}

// placeOf reads "train.py(12): step" and "$train.py:12 step".
func placeOf(name string) (file string, line int32) {
	match := pythonFrame.FindStringSubmatch(name)
	if match == nil {
		return "", 0
	}
	number, _ := strconv.Atoi(match[2] + match[4]) // the pattern admits only numbers that fit
	return match[1] + match[3], int32(number)
}

// stackFrames turns the "Call stack" of old writers, innermost first, into
// frames, outermost first. Its lines are the ones being run.
func stackFrames(stack string) (frames []cct.Frame) {
	for _, entry := range slices.Backward(strings.Split(stack, ";")) {
		if entry = objectAddress.ReplaceAllString(strings.TrimSpace(entry), ""); entry == "" {
			continue
		}
		f := cct.Frame{Kind: cct.KindPython, Name: entry, RawName: entry}
		file, line := placeOf(entry)
		if _, function, ok := strings.Cut(entry, "): "); ok && line > 0 {
			f.Name, f.File = file+": "+function, file
			f.RawName = f.Name
			frames = append(frames, f, cct.Line("", file, line))
		} else {
			frames = append(frames, f)
		}
	}
	return frames
}
