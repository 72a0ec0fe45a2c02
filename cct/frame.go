// Package cct holds calling-context trees: their frames, their construction,
// their canonical numbering, and the sums of costs over them.
package cct

import (
	"cmp"
	"path"
	"strconv"
)

// Kind says what a frame stands for.
type Kind string

// The kinds of frame. Loops, lines and instructions lie inside a function.
const (
	KindRoot        Kind = "root"
	KindFunction    Kind = "function"
	KindInlined     Kind = "inlined"
	KindPython      Kind = "python"
	KindOperator    Kind = "operator"
	KindAnnotation  Kind = "annotation"
	KindGPUAPI      Kind = "gpu_api"
	KindKernel      Kind = "kernel"
	KindPlaceholder Kind = "placeholder"
	KindLoop        Kind = "loop"
	KindLine        Kind = "line"
	KindInstruction Kind = "instruction"
)

// InsideFunction reports whether frames of this kind are a part of the
// function above them rather than a callee.
func (k Kind) InsideFunction() bool {
	return k == KindLoop || k == KindLine || k == KindInstruction
}

// Known reports whether k is one of the kinds above.
func (k Kind) Known() bool {
	switch k {
	case KindRoot, KindFunction, KindInlined, KindPython, KindOperator, KindAnnotation, KindGPUAPI, KindKernel, KindPlaceholder:
		return true
	default:
		return k.InsideFunction()
	}
}

// Names of the placeholders that mean the same in every input format.
const (
	PartialPaths = "<partial call paths>"
	Unknown      = "<unknown>"
	Unlinked     = "<unlinked>"
	GPUKernel    = "<gpu kernel>"
)

// Frame is one step of a call path. All its fields are its identity; an empty
// string or a zero line is unknown.
type Frame struct {
	Kind       Kind
	Name       string // demangled and whole
	RawName    string // as the input spells it
	Module     string
	File       string
	Line       int32
	HasAddress bool // only unnamed code and instructions have one
	Address    uint64
}

var rootFrame = Frame{Kind: KindRoot, Name: "<root>", RawName: "<root>"}

// Placeholder returns the frame that stands for something other than code.
func Placeholder(name string) Frame {
	return Frame{Kind: KindPlaceholder, Name: name, RawName: name}
}

// Unnamed returns the function frame of an address that nothing names.
func Unnamed(module string, address uint64) Frame {
	return addressFrame(KindFunction, module, address)
}

// Instruction returns the frame of one instruction of GPU code.
func Instruction(module string, address uint64) Frame {
	return addressFrame(KindInstruction, module, address)
}

// Line returns the frame of a source line.
func Line(module, file string, line int32) Frame {
	return sourceFrame(KindLine, "", module, file, line)
}

// Loop returns the frame of the loop headed at a source line.
func Loop(module, file string, line int32) Frame {
	return sourceFrame(KindLoop, "loop at ", module, file, line)
}

// IsUnnamed reports whether f is code known by its address alone.
func (f Frame) IsUnnamed() bool {
	return f.HasAddress && f.Kind != KindInstruction
}

func addressFrame(kind Kind, module string, address uint64) Frame {
	name := baseName(module) + "+0x" + strconv.FormatUint(address, 16)
	return Frame{Kind: kind, Name: name, RawName: name, Module: module, HasAddress: true, Address: address}
}

func sourceFrame(kind Kind, prefix, module, file string, line int32) Frame {
	name := prefix + baseName(file) + ":" + strconv.Itoa(int(line))
	return Frame{Kind: kind, Name: name, RawName: name, Module: module, File: file, Line: line}
}

func baseName(file string) string {
	if file == "" {
		return "?"
	}
	return path.Base(file)
}

// compareFrames is the order that gives frames their ids.
func compareFrames(a, b *Frame) int {
	if c := cmp.Compare(a.Kind, b.Kind); c != 0 {
		return c
	}
	if c := cmp.Compare(a.Module, b.Module); c != 0 {
		return c
	}
	if c := cmp.Compare(a.Address, b.Address); c != 0 {
		return c
	}
	return cmp.Or(
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.RawName, b.RawName),
		cmp.Compare(falseFirst(a.HasAddress), falseFirst(b.HasAddress)),
	)
}

func falseFirst(b bool) int {
	if b {
		return 1
	}
	return 0
}
