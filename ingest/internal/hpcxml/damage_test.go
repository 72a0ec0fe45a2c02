package hpcxml_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/hpcxml"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

func TestDamageIsRefused(t *testing.T) {
	for want, pair := range map[string][2]string{
		"line 1: the file is empty":                      {experimentXML, ""},
		"line 49: the file is cut short":                 {"</HPCToolkitExperiment>\n", ""},
		`line 6: version "4.0" is not supported`:         {`version="2.2"`, `version="4.0"`},
		`line 1: the encoding "EBCDIC" is not supported`: {`?>`, ` encoding="EBCDIC"?>`},
		"line 38: it is not well-formed XML":             {"</L>", "</C>"},
		`line 35: the value "7,7" is not a number`:       {`<M n="3" v="100"/>`, `<M n="3" v="7,7"/>`},
		`line 35: a value is of metric "44"`:             {`<M n="4"`, `<M n="44"`},
		`line 33: PF has n="99", which no table`:         {`i="6" n="2"`, `i="6" n="99"`},
		"line 49: it holds no call path profile":         {"SecCallPathProfileData", "SecFlatProfileData"},
		"line 49: it holds a second call path profile":   {"</SecCallPathProfile>", "<SecCallPathProfileData/></SecCallPathProfile>"},
		`line 22: traces of "7" ticks a second are not`:  {`u="1000000000"`, `u="7"`},
	} {
		if _, err := ingesttest.Try(t, ingest.Options{Threads: 1}, edited(t, pair[:]...)); err == nil || !strings.Contains(err.Error(), "experiment.xml: "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDamageIsReported(t *testing.T) {
	costs, trace := "1."+stem(0, 0)+".metric-db", stem(0, 0)+".hpctrace"
	cut := func(name string, bytes int) func(map[string]string) {
		return func(files map[string]string) { files[name] = files[name][:len(files[name])-bytes] }
	}
	for name, c := range map[string]struct {
		harm  []func(map[string]string)
		want  *sink.ProblemKind
		total float64
		spans int
	}{
		"cut costs":        {[]func(map[string]string){cut(costs, 9)}, sink.CorruptFile, 850, 2},
		"lost costs":       {[]func(map[string]string){func(f map[string]string) { delete(f, costs) }}, sink.CorruptFile, 850, 2},
		"foreign costs":    {[]func(map[string]string){func(f map[string]string) { f[costs] = f[costs][:27] + "\x05" + f[costs][28:] }}, sink.CorruptFile, 850, 2},
		"cut trace":        {[]func(map[string]string){cut(trace, 5)}, sink.CutTrace, 1000, 2},
		"cut packed trace": {[]func(map[string]string){packTraces, cut("experiment.mt", 8+24)}, sink.CutTrace, 1000, 1},
	} {
		t.Run(name, func(t *testing.T) {
			files := twoRanks()
			for _, harm := range c.harm {
				harm(files)
			}
			db := ingesttest.Ingest(t, write(t, files))
			same(t, "problems", problems(db), []string{c.want.Name})
			same(t, "CPU time", db.Metric(schemas.CPUTime).Total.Value, c.total*1e3)
			same(t, "spans", len(ingesttest.Rows(db, schemas.Spans)), c.spans)
		})
	}
}

func TestPrunedCostsStayInTheTotal(t *testing.T) {
	db := ingesttest.Ingest(t, edited(t, `v="1000"`, `v="1250"`))
	same(t, "unplaced", db.Costs(schemas.CPUTime)[cct.Unknown], 250e3)
	same(t, "problems", len(db.Problems(sink.UnplacedCosts.Name)), 1)
}

func TestDeepRecursion(t *testing.T) {
	const depth = limits.CallDepth - 10
	statement := `<S i="26" l="0"><M n="2" v="400"/><M n="3" v="400"/></S>`
	db := ingesttest.Ingest(t, edited(t, statement, strings.Repeat(`<C><PF n="2">`, depth)+statement+strings.Repeat("</PF></C>", depth)))
	var deepest int32
	for _, c := range ingesttest.Rows(db, schemas.Contexts) {
		deepest = max(deepest, c.Depth)
	}
	same(t, "depth", deepest, depth+2)
}

var placed = regexp.MustCompile(`^line \d+: `)

func fuzzFile(f *testing.F, files map[string]string, name string) {
	f.Add([]byte(files[name]))
	path, names := write(f, files), slices.Collect(maps.Keys(files))
	f.Fuzz(func(t *testing.T, data []byte) {
		folder := sink.NewFolder(path, names, func(string) bool { return true })
		if err := os.WriteFile(folder.Join(name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		run := hpcxml.Reader{}.Claim(folder)
		if run == nil {
			return
		}
		refused, err := sink.NewStore(spool.New(path, 1<<30)).NewSink().Do(t.Context(), run, 0)
		if err != nil || refused != nil && (name != "experiment.xml" || !placed.MatchString(refused.Error())) {
			t.Errorf("%v; %v", refused, err)
		}
	})
}

func FuzzExperiment(f *testing.F) { fuzzFile(f, twoRanks(), "experiment.xml") }
func FuzzMetricDB(f *testing.F)   { fuzzFile(f, twoRanks(), "1."+stem(0, 0)+".metric-db") }

func FuzzPacked(f *testing.F) {
	files := twoRanks()
	packTraces(files)
	fuzzFile(f, files, "experiment.mt")
}
