package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/hpcq/hpcq"

// promisedGo lists what the packages outside internal/ export, from the compiler's own record of it.
func promisedGo(t *testing.T) (lines []string) {
	var public []string
	for _, line := range goList(t, "{{if .GoFiles}}{{.Name}} {{.ImportPath}}{{end}}", "-find", module+"/...") {
		if name, path, _ := strings.Cut(line, " "); name != "main" && !strings.Contains(path, "/internal/") {
			public = append(public, path)
		}
	}
	compiled := map[string]string{}
	for _, line := range goList(t, "{{.ImportPath}} {{.Export}}", append([]string{"-export", "-deps"}, public...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range public {
		p, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describeObject(object)...)
			}
		}
	}
	for _, line := range lines {
		if strings.Contains(line, "internal/") {
			t.Errorf("no other module can name a type in: %s", line)
		}
	}
	return lines
}

func goList(t *testing.T, format string, args ...string) []string {
	t.Helper()
	command := exec.Command("go", append([]string{"list", "-f", format}, args...)...)
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

func describeObject(object types.Object) []string {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		if name == "schemas.FormatVersion" { // the one constant that is meant to change
			return []string{name + " const"}
		}
		return []string{fmt.Sprintf("%s const %s = %s", name, typeText(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			return describeType(name, named)
		}
		return []string{name + " = " + typeText(types.Unalias(object.Type()))}
	default:
		return []string{name + " " + typeText(object.Type())}
	}
}

func describeType(name string, named *types.Named) (lines []string) {
	if fields, ok := named.Underlying().(*types.Struct); ok {
		lines = append(lines, name+typeParameters(named.TypeParams())+" struct")
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+typeText(field.Type()))
			}
		}
	} else {
		lines = append(lines, name+typeParameters(named.TypeParams())+" type "+typeText(named.Underlying()))
	}
	for method := range named.Methods() {
		if !method.Exported() {
			continue
		}
		lines = append(lines, name+"."+method.Name()+" method "+typeText(method.Type()))
		if _, isPointer := method.Signature().Recv().Type().(*types.Pointer); !isPointer {
			lines = append(lines, name+"."+method.Name()+" takes a value")
		}
	}
	return lines
}

// typeText leaves out the names of parameters, which may change.
func typeText(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(p *types.Package) string { return strings.TrimPrefix(p.Path(), module+"/") })
	}
	list := func(tuple *types.Tuple) string {
		var texts []string
		for variable := range tuple.Variables() {
			texts = append(texts, typeText(variable.Type()))
		}
		return "(" + strings.Join(texts, ", ") + ")"
	}
	text := "func" + typeParameters(signature.TypeParams()) + list(signature.Params())
	if signature.Variadic() {
		text += "..."
	}
	if signature.Results().Len() > 0 {
		text += " " + list(signature.Results())
	}
	return text
}

func typeParameters(list *types.TypeParamList) (text string) {
	for parameter := range list.TypeParams() {
		text += "[" + parameter.Obj().Name() + " " + typeText(parameter.Constraint()) + "]"
	}
	return text
}
