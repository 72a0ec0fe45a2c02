package hpcprof_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/hpcprof"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func spans(db *ingesttest.DB) (all []string) {
	for _, s := range ingesttest.Rows(db, schemas.Spans) {
		all = append(all, fmt.Sprintf("%d %d-%d %s x%d", s.ProfileID, s.StartNS, s.EndNS, db.Path(s.CtxID), s.Samples.Value))
	}
	return all
}

func TestRecordedDatabases(t *testing.T) {
	folders, err := filepath.Glob(ingesttest.Recorded("*", "database"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no databases: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(filepath.Dir(folder)), func(t *testing.T) {
			var want struct {
				Totals, Partial map[string]float64
				Threads         int32 `json:"cpu_threads"`
				Streams         int32 `json:"gpu_streams"`
				Samples         int32 `json:"trace_samples"`
				Functions       []struct {
					Name, Metric string
					Inclusive    float64
				}
			}
			text, err := os.ReadFile(filepath.Join(folder, "../expected.json"))
			if err != nil {
				t.Fatal(err)
			}
			if err := json.Unmarshal(text, &want); err != nil {
				t.Fatal(err)
			}
			db := ingesttest.Ingest(t, folder)
			below := func(frame, metric string) (sum float64) {
				for path, cost := range db.Costs(metric) {
					if frame == "" || strings.Contains(" > "+path+" > ", " > "+frame+" > ") {
						sum += cost
					}
				}
				return sum * db.Metric(metric).SourceScale
			}
			for metric, total := range want.Totals {
				near(t, metric, below("", metric), total)
			}
			for metric, partial := range want.Partial {
				near(t, "partial "+metric, below(cct.PartialPaths, metric), partial)
			}
			for _, f := range want.Functions {
				near(t, f.Name, below(f.Name, f.Metric), f.Inclusive)
			}
			var samples int32
			for _, span := range ingesttest.Rows(db, schemas.Spans) {
				samples += span.Samples.Value
			}
			run := ingesttest.Rows(db, schemas.Runs)[0]
			same(t, "threads, streams and samples", [3]int32{run.Threads, run.Streams, samples}, [3]int32{want.Threads, want.Streams, want.Samples})
			same(t, "format", ingesttest.Rows(db, schemas.Inputs)[0].Format, "hpcprof")
			for _, problem := range ingesttest.Rows(db, schemas.Problems) {
				if problem.Kind != sink.ClippedOperations.Name {
					t.Errorf("problem: %+v", problem)
				}
			}
		})
	}
}

func TestCopiedSourcesKeepTheirRecordedPaths(t *testing.T) {
	sources := ingesttest.Rows(ingesttest.Ingest(t, ingesttest.Recorded("recursion", "database", "meta.db")), schemas.Sources)
	if len(sources) != 1 || sources[0].File != "/opt/demo/recursion/recursion.c" || !strings.Contains(sources[0].Text, "fib") {
		t.Errorf("sources: %.200v", fmt.Sprint(sources))
	}
}

func TestOutlinedBodyReplacesItsWrapper(t *testing.T) {
	costs := ingesttest.Ingest(t, ingesttest.Recorded("openmp-imbalance", "database")).Costs(schemas.WallTime)
	paths := strings.Join(slices.Collect(maps.Keys(costs)), "\n")
	if !strings.Contains(paths, "GOMP_parallel > step._omp_fn.0 > ") || strings.Contains(paths, "step > step._omp_fn.0") {
		t.Errorf("paths:\n%s", paths)
	}
}

func TestOffloading(t *testing.T) {
	const kernel = "main > <gpu kernel> > saxpy"
	for _, inclusiveOnly := range []bool{false, true} {
		g := offloading()
		g.inclusiveOnly = inclusiveOnly
		db := ingesttest.Ingest(t, write(t, g.files()))
		same(t, "CPU time", db.Costs(schemas.CPUTime), map[string]float64{
			"main > loop at app.c:9 > app.c:10":                       1e8,
			"main > loop at app.c:9 > app.c:10 > helper > inline.h:2": 2e8,
			"<partial call paths> > <unknown> > libx.so+0x40":         4e8,
		})
		same(t, "kernel time", db.Costs(schemas.GPUKernelTime), map[string]float64{kernel: 5e8})
		same(t, "samples", db.Costs(schemas.GPUSamples), map[string]float64{
			kernel + " > k.cu:5 > a.gpubin+0x110": 70, kernel + " > k.cu:5 > a.gpubin+0x120": 10, kernel + " > k.cu:5 > device": 20,
		})
		same(t, "spans", spans(db), []string{
			"0 110-130 main x2", "0 140-150 <partial call paths> > <unknown> > libx.so+0x40 x2",
			"1 200-210 main > <gpu copyin> x1", "1 220-250 " + kernel + " x1",
		})
		ops := ingesttest.Rows(db, schemas.GPUOps)
		same(t, "operations", [2]schemas.OpKind{ops[0].Kind, ops[1].Kind}, [2]schemas.OpKind{schemas.OpCopy, schemas.OpKernel})

		frames := map[string]string{}
		for _, f := range ingesttest.Rows(db, schemas.Frames) {
			frames[f.Name] = f.Kind + " " + f.Module + " " + f.File
		}
		for name, want := range map[string]string{
			"saxpy": "kernel gpubins/a.gpubin ", "device": "function gpubins/a.gpubin ",
			"helper": "inlined /bin/app inline.h", "app.c:10": "line /bin/app /opt/app.c",
		} {
			same(t, name, frames[name], want)
		}
		stream := ingesttest.Rows(db, schemas.Profiles)[1]
		same(t, "stream", fmt.Sprintln(stream.Kind, stream.Host, stream.Rank.Value, stream.Stream.Value), "gpu 00000abc 3 7\n")
		same(t, "formula", db.Metric("GKER:SREG").Formula, "$gker_thr_sreg_acumu/$gpu_kernel_count")
		same(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), 0)
	}
}

func TestMetricsAreThoseOfTheMeasurements(t *testing.T) {
	metrics := func(input string) map[string]schemas.Metric {
		byName := map[string]schemas.Metric{}
		for _, m := range ingesttest.Rows(ingesttest.Ingest(t, ingesttest.Recorded("opencl-two-queues", input)), schemas.Metrics) {
			m.Period, m.Total.Value = schemas.Null[int64]{}, math.Round(m.Total.Value) // a database has no periods
			if strings.HasSuffix(m.SourceName, "_ACUMU") || strings.Contains(m.SourceName, "_ACUMU ") {
				m.Description = "" // nor a word on hidden metrics
			}
			byName[m.Name] = m
		}
		return byName
	}
	got, want := metrics("database"), metrics("measurements")
	same(t, "number of metrics", len(got), len(want))
	for name := range want {
		same(t, name, got[name], want[name])
	}
}

func TestPythonModuleLevelCode(t *testing.T) {
	work := call("train", "<logical python>")
	g := &generated{
		metrics: []string{"X"},
		entries: []*context{entry(1, &context{relation: 1, kind: 2, file: "/w/run.py", line: 4, children: []*context{work}})},
		threads: []thread{{costs: map[*context][]float64{work: {1}}}},
	}
	db := ingesttest.Ingest(t, write(t, g.files()))
	same(t, "costs", db.Costs("X"), map[string]float64{"run.py > run.py:4 > train": 1})
	same(t, "kinds", [2]cct.Kind{db.Tree.Frame(1).Kind, db.Tree.Frame(3).Kind}, [2]cct.Kind{cct.KindPython, cct.KindPython})
}

func TestSummaryIsReadOnlyIfThereIsNothingElse(t *testing.T) {
	g := offloading()
	g.summaryOnly = true
	db := ingesttest.Ingest(t, write(t, g.files()))
	near(t, "CPU time", db.Metric(schemas.CPUTime).Total.Value, 7e8)
	same(t, "notes", len(db.Problems(sink.NoPerThreadCosts.Name)), 1)
}

// Own costs come back from the stored sums, and rounding makes no new ones.
func TestOwnCostsOfRandomTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	root := call("f", "/bin/app")
	all, paths := []*context{root}, map[*context]string{root: "f"}
	costs, want := map[*context][]float64{}, map[string]float64{}
	for i := range uint32(2000) {
		parent := all[random.IntN(len(all))]
		child, name := loop("a.c", i+1), fmt.Sprintf("loop at a.c:%d", i+1)
		if random.IntN(4) == 0 {
			name = fmt.Sprint("f", i)
			child = call(name, "/bin/app")
		}
		parent.children, all, paths[child] = append(parent.children, child), append(all, child), paths[parent]+" > "+name
		if random.IntN(3) == 0 {
			sample := &context{kind: 3, unlisted: true}
			child.children, costs[sample] = append(child.children, sample), []float64{0.01 + random.Float64()}
			want[paths[child]] = costs[sample][0]
		}
	}
	g := &generated{metrics: []string{"X"}, entries: []*context{entry(2, root)}, threads: []thread{{costs: costs}}}
	got := ingesttest.Ingest(t, write(t, g.files())).Costs("X")
	same(t, "number of costs", len(got), len(want))
	for path, cost := range want {
		near(t, path, got[path], cost)
	}
}

func TestTooDeepATreeIsRefusedInEveryJob(t *testing.T) {
	leaf := call("f", "/bin/app")
	top := leaf
	for range limits.CallDepth {
		top = call("f", "/bin/app", top)
	}
	g := &generated{metrics: []string{"X"}, entries: []*context{entry(1, top)}}
	for rank := range uint32(2) {
		g.threads = append(g.threads, thread{rank: rank, costs: map[*context][]float64{leaf: {1}}, trace: slices.Repeat([]record{{1, leaf}}, 200_000)})
	}
	// With the third, which is shorter, the second of two jobs has a profile.
	g.threads = append(g.threads, thread{rank: 2, costs: map[*context][]float64{leaf: {1}}})
	if _, err := ingesttest.Try(t, ingest.Options{KeepGoing: true}, write(t, g.files())); err == nil || !strings.Contains(err.Error(), "more than 10000 frames") {
		t.Errorf("want the database refused for its depth, got %v", err)
	}
}

func TestBigDatabaseIsSplitAndReadAlike(t *testing.T) {
	const ranks, records = 40, 20000
	work := call("work", "/bin/app")
	g := &generated{metrics: []string{"X"}, entries: []*context{entry(1, work)}}
	for rank := range uint32(ranks) {
		trace := make([]record, records)
		for i := range trace {
			trace[i] = record{uint64(i + 1), work}
		}
		g.threads = append(g.threads, thread{rank: ranks - 1 - rank, costs: map[*context][]float64{work: {float64(ranks - rank)}}, trace: trace})
	}
	files := g.files()
	folder := write(t, files)
	run := hpcprof.Reader{}.Claim(sink.NewFolder(folder, slices.Collect(maps.Keys(files)), func(string) bool { return true }))
	if len(run.Jobs) < 3 {
		t.Fatalf("%d jobs", len(run.Jobs))
	}
	ingesttest.WantSameWhenSharded(t, folder)
	for _, threads := range []int{1, 3} {
		db, err := ingesttest.Try(t, ingest.Options{Threads: threads}, folder)
		if err != nil {
			t.Fatal(err)
		}
		costs, got := ingesttest.Rows(db, schemas.Costs), spans(db)
		if len(costs) != ranks || len(got) != ranks {
			t.Fatalf("%d costs and %d spans", len(costs), len(got))
		}
		for rank := range ranks {
			same(t, "cost", costs[rank].Value, float64(rank+1))
			same(t, "span", got[rank], fmt.Sprintf("%d 1-%d work x%d", rank, records, records))
		}
	}
}
