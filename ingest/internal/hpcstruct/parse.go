package hpcstruct

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/hpctoolkit"
	"github.com/hpcq/hpcq/internal/limits"
)

// ModuleOf returns the path, as frames show it, of the module that a file describes.
func ModuleOf(in io.Reader) (string, error) {
	decoder := hpctoolkit.NewXMLDecoder(io.LimitReader(in, 1<<20))
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return "", errors.New("it describes no module")
		} else if err != nil {
			return "", err
		}
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "LM" {
			return hpctoolkit.ModulePath(attribute(element, "n")), nil
		}
	}
}

// state is what an element passes on to those inside it.
type state struct {
	inModule bool
	file     string
	scope    int32
	// In an outer A element, which gives the place of a call but is no frame itself.
	atCallSite bool
	callLine   int32
}

type parser struct {
	*Structure
	open    []state
	strings map[string]string
	found   bool // the module's element
}

// Parse reads the structure of module, which is the path that its frames get.
func Parse(ctx context.Context, in io.Reader, module string) (*Structure, error) {
	p := parser{Structure: &Structure{module: module}, open: []state{{scope: noScope}}, strings: map[string]string{}}
	decoder := hpctoolkit.NewXMLDecoder(in)
	for count := 0; ; count++ {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && len(p.open) == 1 {
			if !p.found { // as when hpcstruct was killed before it wrote anything
				return nil, errors.New("it does not describe the module")
			}
			p.ranges = disjoint(p.ranges)
			return p.Structure, nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = p.start(token)
		case xml.EndElement:
			p.open = p.open[:max(len(p.open)-1, 1)]
		}
		if count%4096 == 0 && err == nil {
			err = ctx.Err()
		}
		if _, hasLine := errors.AsType[*xml.SyntaxError](err); hasLine {
			return nil, err
		} else if errors.Is(err, io.EOF) {
			err = errors.New("the file ends inside an element")
		}
		if err != nil {
			line, _ := decoder.InputPos()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (p *parser) start(element xml.StartElement) (err error) {
	if len(p.open) > limits.StructureNesting {
		return fmt.Errorf("elements nest more than %d deep", limits.StructureNesting)
	}
	outer := p.open[len(p.open)-1]
	s := state{inModule: outer.inModule, file: outer.file, scope: outer.scope}
	line64, _ := strconv.ParseInt(attribute(element, "l"), 10, 32) // an unreadable line is an unknown one
	line := int32(max(line64, 0))

	switch name := element.Name.Local; {
	case name == "LM":
		s.inModule = hpctoolkit.ModulePath(attribute(element, "n")) == p.module
		p.found = p.found || s.inModule
	case !s.inModule:
	case name == "F":
		s.file = p.file(attribute(element, "n"))
	case name == "P":
		err = p.startFunction(&s, element, line)
	case s.scope == noScope:
	case name == "L":
		if file := attribute(element, "f"); file != "" {
			s.file = p.file(file)
		}
		s.scope = p.nest(s.scope, cct.Loop(p.module, s.file, line))
	case name == "A" && !outer.atCallSite:
		s.file, s.atCallSite, s.callLine = p.file(attribute(element, "f")), true, line
	case name == "A":
		if outer.file != "" && outer.callLine > 0 {
			s.scope = p.nest(s.scope, cct.Line(p.module, outer.file, outer.callLine))
		}
		s.file = p.file(attribute(element, "f"))
		s.scope = p.nest(s.scope, p.function(cct.KindInlined, element, s.file, line))
	case name == "S" || name == "C":
		err = p.addStatement(s, element, line)
	}
	p.open = append(p.open, s)
	return err
}

func (p *parser) startFunction(s *state, element xml.StartElement, line int32) error {
	var entry uint64
	err := eachRange(attribute(element, "v"), func(start, _ uint64) { entry = start })
	s.scope = int32(len(p.scopes))
	p.scopes = append(p.scopes, scope{p.function(cct.KindFunction, element, s.file, line), noScope, int32(len(p.functions))})
	p.functions = append(p.functions, function{entry, p.gpuSymbol(element)})
	return err
}

// gpuSymbol keeps no symbols of the CPU's code, which are many and of no use.
func (p *parser) gpuSymbol(element xml.StartElement) string {
	if !hpctoolkit.IsGPUBinary(p.module) {
		return ""
	}
	return attribute(element, "ln")
}

// function leaves demangling to Chain, as few of a module's functions are ever asked for.
func (p *parser) function(kind cct.Kind, element xml.StartElement, file string, line int32) cct.Frame {
	return cct.Frame{Kind: kind, RawName: p.intern(attribute(element, "n")), Module: p.module, File: file, Line: line}
}

func withDemangledName(f cct.Frame) cct.Frame {
	if f.Kind.InsideFunction() {
		return f
	}
	return hpctoolkit.Function(f.Kind, f.RawName, f.Module, f.File, f.Line)
}

func (p *parser) nest(parent int32, frame cct.Frame) int32 {
	p.scopes = append(p.scopes, scope{frame, parent, p.scopes[parent].function})
	return int32(len(p.scopes) - 1)
}

func (p *parser) addStatement(s state, element xml.StartElement, line int32) error {
	first := len(p.ranges)
	err := eachRange(attribute(element, "v"), func(start, end uint64) {
		p.ranges = append(p.ranges, addressRange{start, end, s.file, s.scope, line})
	})
	if target := attribute(element, "t"); err == nil && target != "" && len(p.ranges) > first {
		c := call{caller: p.scopes[s.scope].function, address: p.ranges[first].start}
		c.target, err = parseAddress(target)
		p.calls = append(p.calls, c)
	}
	return err
}

func (p *parser) file(name string) string { return p.intern(hpctoolkit.SourceFile(name)) }

func (p *parser) intern(text string) string {
	if known, ok := p.strings[text]; ok {
		return known
	}
	p.strings[text] = text
	return text
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// eachRange visits the ranges of "{[0x10-0x20) [0x30-0x40)}" that are not empty.
func eachRange(set string, visit func(start, end uint64)) error {
	for field := range strings.FieldsSeq(strings.Trim(set, "{}")) {
		from, to, _ := strings.Cut(strings.Trim(field, "[)"), "-")
		start, err := parseAddress(from)
		if err != nil {
			return err
		}
		end, err := parseAddress(to)
		if err != nil {
			return err
		}
		if start < end {
			visit(start, end)
		}
	}
	return nil
}

func parseAddress(text string) (uint64, error) {
	address, err := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not an address", text)
	}
	return address, nil
}
