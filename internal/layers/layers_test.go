// Package layers holds the test that imports go the way that docs/architecture.md says.
package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module = "github.com/hpcq/hpcq/"
	arrow  = `github.com/apache/arrow-go`
	duckDB = `github.com/duckdb`
	own    = `cct|trace|schemas|ingest|query|tui|internal|cmd|bench`
)

// Each pattern matches a package with all below it.
var rules = []struct {
	name             string
	packages, except string
	// They import none of these, nor, if isDeep, does any package of the project that they build on.
	never, but string
	isDeep     bool
}{
	{name: "schemas and cct build on nothing", packages: `schemas|cct`, never: own},
	{name: "trace builds on cct", packages: `trace`, never: own, but: `cct`},
	{name: "the sink knows no reader", packages: `ingest/internal/sink`, never: own, but: `schemas|cct|trace|ingest/internal/spool|internal/(limits|text)`},
	{
		name: "readers know nothing of storage", packages: `ingest/internal`, except: `ingest/internal/(tables|fixture|ingesttest)`,
		never: `ingest$|ingest/internal/tables|internal/(parquetio|store)|` + arrow + `/v\d+/parquet|` + duckDB, isDeep: true,
	},
	{name: "only schemas shows ingest Arrow", packages: `ingest`, never: arrow},
	{name: "ingest reads no database through query", packages: `ingest`, never: `query|internal/rundb|` + duckDB, isDeep: true},
	{name: "reports need no DuckDB", packages: `internal/(rundb|report|diff|picture)`, never: `query|` + duckDB, isDeep: true},
	{name: "query neither ingests nor presents", packages: `query|internal/rundb`, never: `ingest|internal/(report|output|diff)`, isDeep: true},
	{name: "predictions need no database", packages: `internal/predict`, except: `internal/predict/databases`, never: `query|internal/(rundb|store)`, isDeep: true},
	{name: "one package speaks to DuckDB", packages: own, except: `query/internal/duck|bench`, never: duckDB},
	{name: "the terminal UI reads through typed queries", packages: `tui`, except: `tui/internal/uitest`, never: `ingest|internal/(parquetio|store)`},
	{name: "only programs use the terminal UI", packages: own, except: `tui|cmd|bench`, never: `tui`},
}

// matcher returns a test for the packages that a pattern matches and its exceptions do not.
func matcher(pattern, except string) func(name string) bool {
	compile := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)(/|$)`) }
	in, out := compile(pattern), compile(except)
	return func(name string) bool { return in.MatchString(name) && !out.MatchString(name) }
}

// parse returns the files at and below a folder by their paths, less the tests.
func parse(t *testing.T, dir string, mode parser.Mode) map[string]*ast.File {
	t.Helper()
	tree, files := os.DirFS("../.."), map[string]*ast.File{}
	err := fs.WalkDir(tree, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			files[name], err = parser.ParseFile(token.NewFileSet(), "../../"+name, nil, mode|parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files in %s: %v", len(files), dir, err)
	}
	return files
}

// graph gives what each package imports. The project's own are named by their folders.
type graph map[string][]string

func importsOf(files map[string]*ast.File) graph {
	g := graph{}
	for name, file := range files {
		imports := g[path.Dir(name)]
		for _, spec := range file.Imports {
			imports = append(imports, strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
		}
		slices.Sort(imports)
		g[path.Dir(name)] = slices.Compact(imports)
	}
	return g
}

// reach returns a chain of imports to each package that one imports or, if isDeep, builds on.
func (g graph) reach(from string, isDeep bool) map[string]string {
	chains := map[string]string{from: from}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g[queue[0]] {
			if chains[next] != "" {
				continue
			}
			if chains[next] = chains[queue[0]] + " -> " + next; isDeep {
				queue = append(queue, next)
			}
		}
	}
	delete(chains, from)
	return chains
}

func TestImportsGoOneWay(t *testing.T) {
	g := importsOf(parse(t, ".", parser.ImportsOnly))
	for _, rule := range rules {
		isBound, isBarred := matcher(rule.packages, rule.except), matcher(rule.never, rule.but)
		packages := slices.DeleteFunc(slices.Sorted(maps.Keys(g)), func(name string) bool { return !isBound(name) })
		if len(packages) == 0 {
			t.Errorf("%s: there is no such package", rule.name)
		}
		for _, name := range packages {
			for other, chain := range g.reach(name, rule.isDeep) {
				if isBarred(other) {
					t.Errorf("%s, but %s", rule.name, chain)
				}
			}
		}
	}
}

func TestNoReaderImportsAnother(t *testing.T) {
	files := parse(t, "ingest", parser.ImportsOnly)
	listed := importsOf(map[string]*ast.File{"ingest/readers.go": files["ingest/readers.go"]})["ingest"]
	isReader := matcher(`ingest/internal`, `ingest/internal/(sink|discover)`)
	readers := slices.DeleteFunc(listed, func(name string) bool { return !isReader(name) })
	if len(readers) < 2 {
		t.Fatalf("the readers are %v", readers)
	}
	g := importsOf(files)
	for _, reader := range readers {
		for other, chain := range g.reach(reader, true) {
			if slices.Contains(readers, other) {
				t.Errorf("what two readers share belongs in a package of its own: %s", chain)
			}
		}
	}
}

func TestTheTerminalUIHoldsNoSQL(t *testing.T) {
	sql := regexp.MustCompile(`\b(SELECT|FROM|WHERE|CREATE)\s`)
	for name, file := range parse(t, "tui", 0) {
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				if text, _ := strconv.Unquote(literal.Value); sql.MatchString(text) {
					t.Errorf("%s holds %s", name, literal.Value)
				}
			}
		}
	}
}
