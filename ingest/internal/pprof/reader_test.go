package pprof_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/pprof"
	"github.com/hpcq/hpcq/schemas"
)

// The figures of the recorded files are those of `go tool pprof -top` and `-tags`.

func TestCPU(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Testdata("pprof/cpu.pb.gz"))
	cpu := db.Metric("cpu")
	ingesttest.Equal(t, "metric", []any{cpu.Name, cpu.Total.Value, cpu.Period.Value}, []any{"cpu_time", 1.21e9, int64(1e7)})
	for function, want := range map[string]float64{"main.vcycle": 7e8, "main.smooth": 6.9e8, "main.spin": 1.2e9} {
		ingesttest.Equal(t, function, db.Inclusive("cpu_time", function), want)
	}
	profiles, byLabel := ingesttest.Rows(db, schemas.Profiles), map[string]float64{}
	for _, row := range ingesttest.Rows(db, schemas.ProfileCosts) {
		if row.MetricID == cpu.ID {
			byLabel[profiles[row.ProfileID].RecordedName] = row.Value
		}
	}
	ingesttest.Equal(t, "by label", byLabel, map[string]float64{"phase=solve": 7e8, "phase=assemble": 3.4e8, "phase=io": 1.7e8})
	ingesttest.Equal(t, "labels are no threads", ingesttest.Rows(db, schemas.Runs)[0].Threads, 1)
}

func TestHeap(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Testdata("pprof/heap.pb.gz"))
	ingesttest.Equal(t, "unit", db.Metric("inuse_space").Unit, schemas.Bytes)
	ingesttest.Equal(t, "in use", db.Metric("inuse_space").Total.Value, 13645302)
	ingesttest.Equal(t, "allocated", db.Inclusive("alloc_space", "compress/flate.NewWriter"), 1196032)
}

func generated() string {
	lib := &profile.Mapping{ID: 1, Start: 0x7000, Limit: 0x9000, Offset: 0x100, File: "/lib/libx.so"}
	outer := &profile.Function{ID: 1, Name: "_Z5outerv", Filename: "a.cc"}
	inner := &profile.Function{ID: 2, Name: "inner", Filename: "a.h"}
	named := &profile.Location{ID: 1, Line: []profile.Line{{Function: inner, Line: 2}, {Function: outer, Line: 9}}}
	bare := &profile.Location{ID: 2, Mapping: lib, Address: 0x7010}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "wall", Unit: "microseconds"}, {Type: "Wall", Unit: "seconds"}},
		Mapping:    []*profile.Mapping{lib}, Function: []*profile.Function{outer, inner}, Location: []*profile.Location{named, bare},
		Sample: []*profile.Sample{
			{Location: []*profile.Location{bare, named}, Value: []int64{5, 0}, NumLabel: map[string][]int64{"pid": {7}, "tid": {8}}},
			{Location: []*profile.Location{named}, Value: []int64{-2, 1}},
			{Value: []int64{1, 0}},
		},
	}
	var out bytes.Buffer
	_ = p.WriteUncompressed(&out)
	return out.String()
}

func TestUnitsInliningAndBareAddresses(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Files(t, "p", generated()))
	const path = "outer() > a.cc:9 > inner > a.h:2"
	db.WantCosts("wall_time", map[string]float64{path + " > libx.so+0x110": 5000, path: -2000, "": 1000})
	db.WantCosts("Wall", map[string]float64{path: 1e9})
	db.WantProblem("unnamed_samples", "1 stack in code without a name")
	ingesttest.Equal(t, "profiles", db.ProfileNames(), []string{"pid 7 thread 8", "p all threads"})
}

func TestProgramIsTheFirstMappingUnlessALibrary(t *testing.T) {
	for file, want := range map[string]string{"/home/j.soto/app": "app", "/bin/heat.solver": "heat.solver", "/lib/libx.so": "", "/lib/libx.so.6": ""} {
		p := &profile.Profile{
			SampleType: []*profile.ValueType{{Type: "cpu", Unit: "ns"}}, Mapping: []*profile.Mapping{{ID: 1, File: file}}, Sample: []*profile.Sample{{Value: []int64{1}}},
		}
		var out bytes.Buffer
		if err := p.WriteUncompressed(&out); err != nil {
			t.Fatal(err)
		}
		db := ingesttest.Ingest(t, ingesttest.Files(t, "p", out.String()))
		ingesttest.Equal(t, "program of "+file, ingesttest.Rows(db, schemas.Profiles)[0].Program, want)
	}
}

func TestGperftools(t *testing.T) {
	var content []byte
	for _, word := range []uint64{0, 3, 0, 10000, 0 /* a sample: */, 4, 1, 0x401010 /* the end: */, 0, 1, 0} {
		content = binary.LittleEndian.AppendUint64(content, word)
	}
	db := ingesttest.Ingest(t, ingesttest.Files(t, "prof", string(content)+"00400000-00402000 r-xp 00000000 08:01 1 /bin/app\n"))
	db.WantCosts("cpu_time", map[string]float64{"app+0x1010": 4e7})
}

func TestRefusals(t *testing.T) {
	whole := generated()
	for content, want := range map[string]string{
		whole[:len(whole)-9]:                    "p: the pprof profile is damaged or cut short",
		strings.Repeat("\x0a\x02\x40\x01", 200): "nothing here is in a format", // as a Perfetto trace begins
	} {
		if _, err := ingesttest.Try(t, ingest.Options{}, ingesttest.Files(t, "p", content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzProfile(f *testing.F) {
	ingesttest.Fuzz(f, pprof.Reader{}, "p", generated(), "goroutine profile: total 1\n1 @ 0x10 0x20\n")
}
