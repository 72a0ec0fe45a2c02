package valuefile

import (
	"math"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/symbols"
	"github.com/hpcq/hpcq/internal/element"
	"github.com/hpcq/hpcq/schemas"
)

const (
	deepestInstruction = 256
	deepestPath        = 4096
	largestObject      = 1 << 48
)

func (r *reader) module() {
	if b := (build{path: r.name(), buildID: r.name(), folder: r.file.Folder}); r.err == nil {
		r.modules = append(r.modules, r.file.Out.Module(string(b.recipe()), b.declaration()))
	}
}

func (r *reader) callPath() {
	call, at := r.name(), cct.Root
	for range r.number("the depth of a call path", deepestPath) {
		module, offset := r.reference("module", len(r.modules)), r.varint()
		if r.err != nil {
			return
		}
		at = r.file.Out.Address(at, r.modules[module], offset, 0)
	}
	if call != "" {
		at = r.file.Out.Frame(at, cct.Frame{Kind: cct.KindGPUAPI, Name: call, RawName: call})
	}
	r.paths = append(r.paths, at)
}

type sourceFile struct {
	name  string
	lines []string
}

func (r *reader) sourceFile() {
	name, text := strings.ToValidUTF8(r.name(), "\uFFFD"), r.text(longestText)
	if r.files = append(r.files, sourceFile{name, strings.Split(text, "\n")}); text != "" {
		r.recording.Sources = append(r.recording.Sources, schemas.Source{File: name, Text: text})
	}
}

// location reads a file and a line in it. The text is empty if the file's is.
func (r *reader) location() (file string, line int32, text string) {
	number, line := r.reference("file", len(r.files)), int32(r.number("a line", math.MaxInt32))
	if r.err != nil {
		return "", 0, ""
	} else if lines := r.files[number].lines; line > 0 && int(line) <= len(lines) {
		text = lines[line-1]
	}
	return r.files[number].name, line, text
}

// instruction is a load or a store, in whatever launch.
type instruction struct {
	operation, source string
	element.Type
	frames []cct.Frame // below the kernel
}

func (r *reader) instruction() {
	in := instruction{operation: []string{schemas.Load, schemas.Store}[r.number("the operation", 1)]}
	if in.Class, in.Width = element.Class(r.number("the class", int64(element.Float))), int(r.number("the width", 8)); !in.IsValid() {
		r.fail("there is no type %v", in.Type)
	}
	for depth := range r.number("the depth of an instruction", deepestInstruction) {
		name, kind := r.name(), []cct.Kind{cct.KindFunction, cct.KindInlined}[r.number("the mark of inlining", 1)]
		file, line, text := r.location()
		if in.source = text; depth > 0 {
			in.frames = append(in.frames, cct.Frame{Kind: kind, Name: symbols.Demangle(name), RawName: name, File: file})
		}
		if line > 0 {
			in.frames = append(in.frames, cct.Line("", file, line))
		}
	}
	r.instructions = append(r.instructions, in)
}

func (r *reader) object() {
	object := schemas.Object{Space: []string{schemas.GlobalSpace, schemas.LocalSpace}[r.number("the space", 1)]}
	object.Bytes, object.Name = r.number("the size of an object", largestObject), r.name()
	if path := r.reference("call path", len(r.paths)+1); path > 0 {
		object.CtxID = schemas.Some(int32(r.file.Out.Frame(r.paths[path-1], cct.Placeholder("<gpu alloc>"))))
	}
	if r.err == nil {
		r.recording.Object(object)
	}
}
