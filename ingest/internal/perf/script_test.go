package perf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/perf"
	"github.com/hpcq/hpcq/schemas"
)

func load(t *testing.T, text string) *ingesttest.DB {
	t.Helper()
	return ingesttest.Ingest(t, ingesttest.Files(t, "perf.txt", text))
}

// The figures of the recorded files are those of `perf report`.

func TestFramePointers(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Testdata("perf/frame-pointer.txt.gz"))
	ingesttest.Equal(t, "total", db.Metric("cpu_time").Total.Value, 807615224)
	ingesttest.Equal(t, "vcycle", db.Inclusive("cpu_time", "vcycle"), 382765528)
	ingesttest.Equal(t, "threads", db.ProfileNames(), []string{"pid 31968 thread 31968", "pid 31968 thread 31972", "pid 31971 thread 31971"})
	worker := ingesttest.Rows(db, schemas.Profiles)[1]
	ingesttest.Equal(t, "names", worker.Program+"/"+worker.RecordedName, "work/io worker 1")
	var samples int32
	for _, span := range ingesttest.Rows(db, schemas.Spans) {
		samples += span.Samples.Value
	}
	ingesttest.Equal(t, "samples in the timeline", samples, 403)
	ingesttest.Equal(t, "warnings", db.Warnings(), nil)
}

func TestInliningAndLines(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Testdata("perf/dwarf-inline.txt.gz"))
	kinds := map[string]string{}
	for _, f := range ingesttest.Rows(db, schemas.Frames) {
		kinds[f.Name] = f.Kind + " " + f.Module
	}
	ingesttest.Equal(t, "step", kinds["step"], "inlined /var/tmp/demo/work")
	ingesttest.Equal(t, "its line", kinds["work.c:17"], "line /var/tmp/demo/work")
	ingesttest.Equal(t, "what perf wrongly calls inlined", kinds["__libc_start_main_impl"], "function ")
	ingesttest.Equal(t, "cost of step", db.Inclusive("cpu_time", "step"), 723618000)
}

func TestTimeSinceBootDoesNotDateTheRun(t *testing.T) {
	home := ingesttest.Files(t, "old.c", "old", "edited.c", "edited")
	text := "app 7 5000.000001: 1000 cpu-clock:\n"
	for name, age := range map[string]time.Duration{"old.c": time.Hour, "edited.c": -time.Hour} {
		text += "\t10 f (/bin/app)\n  " + filepath.Join(home, name) + ":1\n"
		if err := os.Chtimes(filepath.Join(home, name), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	isNewer := map[string]bool{}
	for _, source := range ingesttest.Rows(load(t, text), schemas.Sources) {
		isNewer[source.Text] = source.NewerThanRun
	}
	ingesttest.Equal(t, "newer than the run", isNewer, map[string]bool{"old": false, "edited": true})
}

func TestTwoEventsWithoutStacks(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Testdata("perf/two-events-flat.txt.gz"))
	db.WantCosts("cpu_time", map[string]float64{"spin": 752e6})
	ingesttest.Equal(t, "page faults", db.Metric("page_faults").Total.Value, 129)
}

const chain = "\t  10 f(int (*)(char)) const+0x1a (/a b/app (deleted))\n\t  20 main (/a b/app (deleted))\n\n"

func TestHeaders(t *testing.T) {
	for header, want := range map[string]string{
		"app 12 1.5: 7 cycles:ppp: ":                              "thread 12 app: cycles 7 cycles",
		"pool 1: 2 11/12 [003] 1.500000001: 7 cpu_core/cycles/P:": "pid 11 thread 12 pool 1: 2: cycles 7 cycles",
		"java 12 [000] 1.5: cpu-clock:":                           "thread 12 java: cpu_clock 1 samples",
		"app 12 U 1.5: 7 task-clock/freq=99/u:":                   "thread 12 app: cpu_time 7 ns",
		"app 12 [1] 1.5: sched:sched_switch: a=b ==> c 2 3.5: d":  "thread 12 app: sched_sched_switch 1 samples",
		"app 12 1.5: 3 syscalls:sys_enter_read: fd: 0x3 (x)":      "thread 12 app: syscalls_sys_enter_read 3 count",
		":-1 -1 [001] 1.5: 7 instructions:u:":                     "thread -1 :-1: instructions 7 count",
		"#app 12 1.5:":                                            "thread 12 #app: samples 1 samples",
		"app 11/12":                                               "pid 11 thread 12 app: samples 1 samples",
		"app 12 7 cycles:":                                        "thread 12 app: cycles 7 cycles",
	} {
		db := load(t, header+"\n"+chain)
		p, m := ingesttest.Rows(db, schemas.Profiles)[0], ingesttest.Rows(db, schemas.Metrics)[0]
		got := fmt.Sprintf("%s %s: %s %v %s", strings.TrimPrefix(p.Name, "perf.txt "), p.RecordedName, m.Name, m.Total.Value, m.Unit)
		ingesttest.Equal(t, header, got, want)
		db.WantCosts(m.Name, map[string]float64{"main > f(int (*)(char)) const": m.Total.Value})
	}
}

func TestUnknownFrames(t *testing.T) {
	db := load(t, "a 1 1.0: 5 cycles:\n\t1f [unknown] (/lib/x.so)\n\t2 [unknown] ([unknown])\n\t3 [unknown] ([unknown])\n\t4 main (/a)\n\t7ff [unknown] ([stack])\n\n"+
		"a 1 2.0: 3 cycles:\n\n")
	db.WantCosts("cycles", map[string]float64{"<partial call paths> > main > <unknown> > x.so+0x1f": 5, "<unknown>": 3})
	db.WantProblem("unnamed_samples", "2 of 2 samples")
}

func TestTimeline(t *testing.T) {
	const reference = "# hostname : n7\n# cmdline : app --key=secret\n# reference time: 2026-01-01 00:00:00.0 = 1000.5 (TOD) = 0.500000000 (monotonic)\n"
	for _, event := range []string{"1000000 cpu-clock", "31337 cycles"} {
		text := reference
		for _, sample := range []string{"1.002 f", "1.001 f", "1.003 g", "1.004 g", "1.009 g"} {
			time, function, _ := strings.Cut(sample, " ")
			text += fmt.Sprintf("   cc1 1/1 %s: %s: abc %s (/a)\n", time, event, function)
		}
		db := load(t, text)
		var got []string
		for _, s := range ingesttest.Rows(db, schemas.Spans) {
			got = append(got, fmt.Sprint(db.Path(s.CtxID), " ", (s.StartNS-1001e9)/1e6, (s.EndNS-1001e9)/1e6, s.Samples.Value))
		}
		ingesttest.Equal(t, event, got, []string{"f 0 2 2", "g 2 4 2", "g 8 9 1"})
		ingesttest.Equal(t, "metadata", ingesttest.Rows(db, schemas.Inputs)[0].Metadata, `{"hostname":"n7"}`)
	}
}

const twoSamples = "app 1 1.0: 5 cycles:\n" + chain + "app 1 2.0: 5 cycles:\n" + chain

func TestIdleTaskIsLeftOutOfReports(t *testing.T) {
	db := load(t, "swapper 0 [001] 1.0: 5 cycles:\n"+chain+twoSamples)
	profiles := ingesttest.Rows(db, schemas.Profiles)
	ingesttest.Equal(t, "activity", profiles[0].Activity+" "+profiles[1].Activity, "waiting active")
}

func TestAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(twoSamples, "\n", "\r\n"), "no tabs": strings.ReplaceAll(twoSamples, "\t", "        "),
		"no last break": strings.TrimSpace(twoSamples), "no empty lines": strings.ReplaceAll(twoSamples, "\n\n", "\n"),
		"no indent or time": regexp.MustCompile(`\t +| \d\.0:`).ReplaceAllString(twoSamples, ""),
		"side events":       "app 1 0.5: PERF_RECORD_COMM: app:1/1\napp 1 0.6: PERF_RECORD_FORK(1:2):(1:1)\n" + twoSamples,
	} {
		db := load(t, text)
		ingesttest.Equal(t, name, db.Costs("cycles"), map[string]float64{"main > f(int (*)(char)) const": 10})
		ingesttest.Equal(t, name, len(ingesttest.Rows(db, schemas.Problems)), 0)
	}
}

func TestProblems(t *testing.T) {
	db := load(t, "Warning:\n"+twoSamples+"app 1 2.5: PERF_RECORD_LOST lost 42\napp 1 3.0: 5 cycles:\n\t10 f (/a)\n\t20 mai")
	ingesttest.Equal(t, "without the sample that was cut", db.Metric("cycles").Total.Value, 10)
	db.WantProblem("skipped_lines", `line 1: "Warning:"`)
	db.WantProblem("lost_samples", "42 samples")
	db.WantProblem("cut_text", "line 13")
}

func TestRankComesFromAnotherProfiler(t *testing.T) {
	const trace = `{"distributedInfo":{"rank":3},"host_name":"n7","traceEvents":[{"ph":"X","cat":"cpu_op","name":"mm","pid":1,"tid":1,"ts":5,"dur":2}]}`
	db := ingesttest.Ingest(t, ingesttest.Files(t, "t.json", trace, "p", "# hostname : n7\napp 1/1 1.0: 5 cycles:\n"+chain))
	ingesttest.Equal(t, "profiles", db.ProfileNames(), []string{"rank 3 thread 1", "rank 3 thread 1"})
	ingesttest.Equal(t, "both", db.Metric("cycles").Total.Value+db.Metric("wall_time").Total.Value, 2005)
}

func FuzzScript(f *testing.F) {
	ingesttest.Fuzz(f, perf.ScriptReader{}, "perf.txt", twoSamples, "a 1/2 [0] 1.5: 9223372036854775807 cpu-clock:\n\t1 f+0x1\n  a.c:3 (inlined)\n\t1 g (/a)\n  ??:0\n")
}

func BenchmarkScript(b *testing.B) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "solver 100/%d [003] %d.%06d:    1001001 cpu-clock: \n", 100+i%8, 500+i/1000, i%1000*1000)
		for depth := 20; depth > 0; depth-- {
			fmt.Fprintf(&text, "\t%16x mesh::refine_%d+0x%x (/opt/app/lib/libmesh.so)\n", 0x1000*depth+i%97, depth*100+i%600/(1+600/depth/depth)%3, i%97)
		}
		text.WriteString("\n")
	}
	dir := ingesttest.Files(b, "perf.txt", text.String())
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if _, err := ingest.Ingest(b.Context(), []string{dir}, b.TempDir()+"/db", ingest.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
