package cct

import (
	"regexp"
	"slices"
	"strings"
)

const modulePrefix = "nn.Module: "

var instanceNumber = regexp.MustCompile(`_\d+$`)

func isModule(f Frame) bool { return f.Kind == KindPython && strings.HasPrefix(f.Name, modulePrefix) }

// FoldFrames returns frames as an outline has them: a module without the number of its instance.
func FoldFrames(frames []Frame) []Frame {
	if !slices.ContainsFunc(frames, isModule) {
		return frames
	}
	folded := slices.Clone(frames)
	for i, f := range folded {
		if isModule(f) {
			folded[i].Name = instanceNumber.ReplaceAllString(f.Name, "")
			folded[i].RawName = folded[i].Name
		}
	}
	return folded
}

var (
	frameworkFile = regexp.MustCompile(`(^|/)(torch|triton|jax/_src)/|(^|/)(contextlib|functools|runpy)\.py$|^<frozen |^<eval_with_key>`)
	// passesOn matches the functions of a framework that only call what they were given.
	passesOn = regexp.MustCompile(`^(__call__|forward|apply|_?(call|run|compiled?)_\w+|\w*(wrap|inner|decorat)\w*|_?fn|[fg]|run)$`)
)

// wrappers returns a test for the Python frames that say nothing of the user's
// program: a framework's workings below the function that was called in it, and
// the built-ins through which Python calls on.
func (t *Tree) wrappers() func(ID) bool {
	type traits struct{ inFramework, passesOn, isBuiltin bool }
	byFrame := make([]traits, len(t.frames))
	for id, f := range t.frames {
		if f.Kind == KindPython {
			inFramework := frameworkFile.MatchString(f.File)
			byFrame[id] = traits{inFramework, inFramework && passesOn.MatchString(pythonFunction(f.Name)), strings.HasPrefix(f.Name, "<built-in ")}
		}
	}
	// inside marks the contexts below a framework function that is shown, with no user code between.
	inside := make([]bool, t.Len())
	for id := Root + 1; int(id) < t.Len(); id++ {
		f, above := byFrame[t.frame[id]], inside[t.parent[id]]
		inside[id] = f.inFramework && (above || !f.passesOn) || above && (f.isBuiltin || isDetail(t.Frame(id)))
	}
	return func(id ID) bool {
		f, above := byFrame[t.frame[id]], inside[t.parent[id]]
		return f.passesOn || f.inFramework && above || f.isBuiltin && t.last[id] > id
	}
}

// pythonFunction returns "step" for "torch/optim/sgd.py(104): step" and "$sgd.py:104 step".
func pythonFunction(name string) string {
	if _, function, ok := strings.Cut(name, ": "); ok && !strings.HasPrefix(name, modulePrefix) {
		return function
	}
	if strings.HasPrefix(name, "$") {
		return name[strings.LastIndexByte(name, ' ')+1:]
	}
	return name
}

var builtin = regexp.MustCompile(`^<built-in (?:method (\S+) of (\S+) object|function (\S+))>$`)

// shortPythonName drops the file from a function, which screens show beside it.
func shortPythonName(name string) string {
	if module, ok := strings.CutPrefix(name, modulePrefix); ok {
		return module
	}
	match := builtin.FindStringSubmatch(name)
	switch {
	case match == nil:
		return pythonFunction(name)
	case match[2] == "" || match[2] == "type" || match[2] == "PyCapsule" || strings.HasPrefix(match[2], "pybind11"):
		return match[1] + match[3]
	default:
		return match[2][strings.LastIndexByte(match[2], '.')+1:] + "." + match[1]
	}
}
