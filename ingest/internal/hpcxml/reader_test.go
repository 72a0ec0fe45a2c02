package hpcxml_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func problems(db *ingesttest.DB) (kinds []string) {
	for _, p := range ingesttest.Rows(db, schemas.Problems) {
		kinds = append(kinds, p.Kind)
	}
	return kinds
}

// profiles describes each profile by who it is, its CPU time and its spans.
func profiles(db *ingesttest.DB) (all []string) {
	totals, id := map[int32]float64{}, db.Metric(schemas.CPUTime).ID
	for _, cost := range ingesttest.Rows(db, schemas.Costs) {
		if cost.MetricID == id {
			totals[cost.ProfileID] += cost.Value / 1e3
		}
	}
	for _, p := range ingesttest.Rows(db, schemas.Profiles) {
		all = append(all, fmt.Sprintf("%s %d.%d %g", p.Kind, p.Rank.Value, p.Thread.Value+p.Stream.Value, totals[p.ID]))
	}
	for _, s := range ingesttest.Rows(db, schemas.Spans) {
		all[s.ProfileID] += fmt.Sprintf(" [%d-%d %s]", s.StartNS, s.EndNS, db.Path(s.CtxID))
	}
	return all
}

func TestSums(t *testing.T) {
	db := ingesttest.Ingest(t, edited(t))
	same(t, "CPU time", db.Costs(schemas.CPUTime), cpuTime)
	same(t, "launches", db.Costs(schemas.GPUKernelCount), map[string]float64{kernel: 2})
	same(t, "problems", problems(db), []string{sink.NoPerThreadCosts.Name})
	same(t, "format", ingesttest.Rows(db, schemas.Inputs)[0].Format, "hpcprof-xml")
	same(t, "description", db.Metric(schemas.CPUTime).Description, "time on a CPU")
	same(t, "metrics", len(ingesttest.Rows(db, schemas.Metrics)), 4)
	same(t, "formula", db.Metric("GKER:BLKS").Formula, "$gker_blks_acumu/$gpu_kernel_count")
	same(t, "costs of the formula", len(db.Costs("GKER:BLKS")), 0)

	frames := map[string]string{}
	for _, f := range ingesttest.Rows(db, schemas.Frames) {
		frames[f.Name] = fmt.Sprintf("%s %s %s:%d", f.Kind, f.Module, f.File, f.Line.Value)
	}
	for name, want := range map[string]string{
		"main": "function /bin/app /opt/app.c:7", "helper": "inlined /bin/app größe.h:1",
		"saxpy": "kernel gpubins/a.gpubin k.cu:3", "<T as U>::f<V>": "function /bin/app :0",
	} {
		same(t, name, frames[name], want)
	}
}

func TestThreadsLooseAndPacked(t *testing.T) {
	for name, packs := range map[string][]func(map[string]string){
		"loose": nil, "costs packed": {packCosts}, "traces packed": {packTraces}, "both packed": {packCosts, packTraces},
	} {
		t.Run(name, func(t *testing.T) {
			files := twoRanks()
			for _, pack := range packs {
				pack(files)
			}
			db := ingesttest.Ingest(t, write(t, files))
			same(t, "CPU time", db.Costs(schemas.CPUTime), cpuTime)
			same(t, "profiles", profiles(db), []string{"cpu 0.0 150 [20-40 main]", "cpu 1.0 850", "gpu 1.500 0 [10-20 " + kernel + "]"})
			same(t, "operation", ingesttest.Rows(db, schemas.GPUOps)[0].Kind, schemas.OpKernel)
			same(t, "costs of the formula", len(db.Costs("GKER:BLKS")), 0)
			same(t, "problems", problems(db), nil)
		})
	}
}

func TestTracesWithoutCostsInMicroseconds(t *testing.T) {
	db := ingesttest.Ingest(t, write(t, map[string]string{
		"experiment.xml":         strings.NewReplacer(` u="1000000000"`, "", `<M n="6" v="2"/><M n="7" v="128"/>`, "").Replace(experimentXML),
		stem(0, 1) + ".hpctrace": hpctrace(3, 1),
	}))
	same(t, "profiles", slices.Sorted(slices.Values(profiles(db))), []string{"cpu 0.0 1000", "cpu 0.1 0 [10000-20000 main]"})
	run := ingesttest.Rows(db, schemas.Runs)[0]
	same(t, "ranks and processes without MPI", [2]int32{run.Ranks, run.Processes}, [2]int32{0, 1})
}

func TestColumnsByThread(t *testing.T) {
	db := ingesttest.Ingest(t, edited(t, sumColumns, `
		<Metric i="2" n="CPUTIME (usec).[0,1] (I)" t="inclusive"/><Metric i="3" n="CPUTIME (usec).[0,1] (E)" t="exclusive"/>
		<Metric i="4" n="CPUTIME (usec).[1,0]" v="raw" t="nil"/>
		<Metric i="5" v="derived" n="a"/><Metric i="6" v="derived" n="b"/><Metric i="7" v="derived" n="c"/>`))
	same(t, "profiles", profiles(db), []string{"cpu 0.1 1000", "cpu 1.0 77"})
	same(t, "problems", problems(db), nil)
}

func TestGroupsHaveColumnsOfTheirOwn(t *testing.T) {
	db := ingesttest.Ingest(t, write(t, map[string]string{
		"experiment.xml": strings.NewReplacer(`db-glob="*.`, `db-glob="1.*.`,
			"</MetricDBTable>", `<MetricDB n="other (E)" db-glob="2.*.metric-db" db-id="1"/></MetricDBTable>`).Replace(experimentXML),
		"1." + stem(0, 0) + ".metric-db": metricDB(map[int]float64{8: 1000}),
		"2." + stem(1, 0) + ".metric-db": metricDB(map[int]float64{13: 5}),
	}))
	same(t, "first group", db.Costs(schemas.CPUTime), map[string]float64{inLoop: 1e6})
	same(t, "second group", db.Costs("other"), map[string]float64{inHeader: 5})
}

func TestAsPeopleSaveIt(t *testing.T) {
	encode := func(to encoding.Encoding, label string) string {
		text, err := to.NewEncoder().String(strings.Replace(experimentXML, `?>`, ` encoding="`+label+`"?>`, 1))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"mark":        "\ufeff" + experimentXML,
		"CRLF":        strings.ReplaceAll(experimentXML, "\n", "\r\n"),
		"blank lines": "\n\n" + experimentXML + "\n\n",
		"UTF-16":      encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16"),
		"UTF-16BE":    encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16BE"),
		"Latin-1":     encode(charmap.ISO8859_1, "ISO-8859-1"),
		"stray byte":  strings.Replace(experimentXML, "k.cu", "k\xe4.cu", 1),
	} {
		t.Run(name, func(t *testing.T) {
			same(t, "CPU time", ingesttest.Ingest(t, write(t, map[string]string{"renamed": text})).Costs(schemas.CPUTime), cpuTime)
		})
	}
}
