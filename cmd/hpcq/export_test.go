package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// hpcq runs a command line that must succeed, and returns its output.
func hpcq(t *testing.T, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(args, nil, &stdout, &stderr); status != exitDone {
		t.Fatalf("hpcq %s: status %d: %s", strings.Join(args, " "), status, &stderr)
	}
	return stdout.Bytes()
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return value
}

// ingested returns a database of an input, whose path is absolute or below testdata.
func ingested(t *testing.T, input string) string {
	t.Helper()
	if !filepath.IsAbs(input) {
		input = recorded(t, "..", input)
	}
	db := filepath.Join(t.TempDir(), "run.hpcq")
	hpcq(t, "ingest", input, "-o", db)
	return db
}

func exported(t *testing.T, db, name string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	hpcq(t, append([]string{"export", db, "-o", path}, flags...)...)
	return path
}

// figures returns the values of a query's columns name and value.
func figures(t *testing.T, db, sql string) map[string]float64 {
	t.Helper()
	byName := map[string]float64{}
	for _, row := range decode[[]struct {
		Name  string
		Value float64
	}](t, hpcq(t, "sql", db, sql, "--format", "json")) {
		byName[row.Name] = row.Value
	}
	return byName
}

func wantFigures(t *testing.T, what string, got, want map[string]float64) {
	t.Helper()
	if len(want) == 0 || len(got) != len(want) {
		t.Errorf("%s: got %d figures, want %d", what, len(got), len(want))
	}
	for name, value := range want {
		if found, ok := got[name]; !ok || math.Abs(found-value) > 0.5 {
			t.Errorf("%s: %s is %v, want %v", what, name, found, value)
		}
	}
}

func TestPprofTopAgreesWithTheFlatView(t *testing.T) {
	// This is what `go tool pprof` runs, built with the standard library that is in the cache already.
	pprof := filepath.Join(t.TempDir(), "pprof")
	if out, err := exec.Command("go", "build", "-o", pprof, "cmd/pprof").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	row := regexp.MustCompile(`(?m)^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+%  (.+)$`)
	for _, c := range [][]string{
		{"hpctoolkit/inlined-cxx/measurements"},
		{"hpctoolkit/recursion-retained/measurements"},
		{"hpctoolkit/mpi-late-rank/measurements", "--rank", "1-2", "--filter", "timestep"},
		{"pytorch/generated-gpu/trace.json", "--charge", "forward"},
		{"pytorch/ddp-two-ranks-cpu/traces", "--step", "2", "--hide", "forward"},
		{"pprof/cpu.pb.gz", "--drop", "main.assemble"},
	} {
		db, flags := ingested(t, c[0]), c[1:]
		want, got := map[string]float64{}, map[string]float64{}
		for _, r := range decode[struct {
			Rows []struct {
				Name                 string
				Exclusive, Inclusive float64
			}
		}](t, hpcq(t, append([]string{"report", db, "--view", "flat", "--threshold", "0", "--format", "json"}, flags...)...)).Rows {
			if r.Inclusive != 0 {
				want["flat "+r.Name], want["cum "+r.Name] = r.Exclusive, r.Inclusive
			}
		}
		top, err := exec.Command(pprof, "-top", "-nodefraction=0", "-unit=ns", exported(t, db, "x.pb.gz", flags...)).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range row.FindAllStringSubmatch(string(top), -1) {
			got["flat "+match[3]], _ = strconv.ParseFloat(match[1], 64)
			got["cum "+match[3]], _ = strconv.ParseFloat(match[2], 64)
		}
		wantFigures(t, c[0], got, want)
	}
}

const (
	totalsSQL    = "SELECT name, total AS value FROM metrics WHERE kind = 'cost' AND total IS NOT NULL"
	functionsSQL = "SELECT metric || ' ' || name AS name, sum(exclusive) AS value FROM functions WHERE exclusive <> 0 GROUP BY 1"
)

func TestExportsComeBack(t *testing.T) {
	for input, leading := range map[string]string{
		"hpctoolkit/opencl-two-queues/measurements": "gpu_kernel_time", "pytorch/generated-gpu/trace.json": "wall_time",
		"proton/generated.hatchet": "flops16", "pprof/heap.pb.gz": "alloc_space",
	} {
		db := ingested(t, input)
		totals, functions := figures(t, db, totalsSQL), figures(t, db, functionsSQL)
		for _, name := range []string{"x.pb.gz", "x.hatchet.gz"} {
			back := ingested(t, exported(t, db, name, "--all-threads", "--no-fold"))
			wantFigures(t, input+" as "+name, figures(t, back, totalsSQL), totals)
			wantFigures(t, input+" as "+name, figures(t, back, functionsSQL), functions)
		}
		back := ingested(t, exported(t, db, "x.folded", "--all-threads", "--metric", leading))
		wantFigures(t, input+" folded", figures(t, back, totalsSQL), map[string]float64{"samples": totals[leading]})
	}
}

func TestPprofKeepsLines(t *testing.T) {
	const lines = "SELECT function || ':' || line AS name, inclusive AS value FROM lines"
	db := ingested(t, "hpctoolkit/inlined-cxx/measurements")
	wantFigures(t, "lines", figures(t, ingested(t, exported(t, db, "x.pb.gz")), lines), figures(t, db, lines))
}

func TestSpeedscope(t *testing.T) {
	db := ingested(t, "pytorch/generated-gpu/trace.json")
	file := decode[struct {
		Shared   struct{ Frames []struct{ Name string } }
		Profiles []struct {
			Name     string
			Samples  [][]int
			Weights  []float64
			EndValue float64
		}
	}](t, hpcq(t, "export", db, "--format", "speedscope", "--no-fold"))
	totals, functions := map[string]float64{}, map[string]float64{}
	for _, p := range file.Profiles {
		totals[p.Name] = p.EndValue
		for i, stack := range p.Samples {
			functions[p.Name+" "+file.Shared.Frames[stack[len(stack)-1]].Name] += p.Weights[i]
		}
	}
	wantFigures(t, "totals", totals, figures(t, db, totalsSQL))
	wantFigures(t, "functions", functions, figures(t, db, functionsSQL))
}

func TestChromeTraceComesBack(t *testing.T) {
	const paths = "SELECT metric || ' ' || path AS name, inclusive AS value FROM tree"
	for _, input := range []string{"pytorch/generated-gpu/trace.json", "pytorch/ddp-two-ranks-cpu/traces"} {
		db := ingested(t, input)
		wantFigures(t, input, figures(t, ingested(t, exported(t, db, "x.json.gz", "--all-threads")), paths), figures(t, db, paths))
	}

	// Samples become calls, and a window cuts them where SQL does.
	db := ingested(t, "hpctoolkit/mpi-late-rank/measurements")
	back := ingested(t, exported(t, db, "x.json", "--rank", "2", "--from", "300ms", "--to", "700ms"))
	wantFigures(t, "samples", figures(t, back, "SELECT path AS name, exclusive AS value FROM tree WHERE exclusive > 0"), figures(t, db, `
		SELECT ctx_path(ctx_id) AS name, sum(least(s.end_ns, r.start_ns + 700_000_000) - greatest(s.start_ns, r.start_ns + 300_000_000)) AS value
		FROM slices s JOIN profiles p USING (profile_id), run r
		WHERE rank = 2 AND activity = 'active' AND s.end_ns > r.start_ns + 300_000_000 AND s.start_ns < r.start_ns + 700_000_000 GROUP BY 1`))
}

type chromeEvent struct {
	Ph, Cat, Name string
	PID, TID, ID  int
	TS, Dur       float64
	Args          map[string]any
}

func TestArrowsJoinLaunchesAndOperations(t *testing.T) {
	db := ingested(t, "pytorch/generated-gpu/trace.json")
	// The window opens between the first kernel's launch and its end.
	events := decode[struct{ TraceEvents []chromeEvent }](t, hpcq(t, "export", db, "--format", "chrome", "--from", "100us", "--to", "1ms")).TraceEvents
	ends := map[int][]chromeEvent{}
	for _, end := range events {
		if i := slices.IndexFunc(events, func(e chromeEvent) bool {
			return e.Ph == "X" && e.PID == end.PID && e.TID == end.TID && e.TS == end.TS && (e.Cat == "cuda_runtime") == (end.Ph == "s")
		}); i >= 0 && end.Cat == "ac2g" {
			ends[end.ID] = append(ends[end.ID], events[i])
		}
	}
	want := figures(t, db, "SELECT 'n' AS name, count(*) AS value FROM gpu_ops, run WHERE launch_ns - run.start_ns BETWEEN 100_000 AND 1_000_000")
	wantFigures(t, "arrows", map[string]float64{"n": float64(len(ends))}, want)
	for id, pair := range ends {
		if len(pair) != 2 || pair[0].Args["correlation"] == nil || pair[0].Args["correlation"] != pair[1].Args["correlation"] {
			t.Errorf("arrow %d joins %+v", id, pair)
		}
	}
	first := events[slices.IndexFunc(events, func(e chromeEvent) bool { return e.Cat == "kernel" })]
	if callers, _ := first.Args["launched by"].(string); first.TS != 101 || !strings.HasSuffix(callers, "> cudaLaunchKernel") {
		t.Errorf("the kernel that was launched before the window is %+v", first)
	}
}

// arrowRows counts the rows of some tables in an export.
func arrowRows(t *testing.T, dir string, tables ...string) map[string]float64 {
	t.Helper()
	counts := map[string]float64{}
	for _, table := range tables {
		content, err := os.ReadFile(filepath.Join(dir, table+".arrow"))
		if err != nil {
			t.Fatal(err)
		}
		file, err := ipc.NewFileReader(bytes.NewReader(content))
		for i := 0; err == nil && i < file.NumRecords(); i++ {
			var batch arrow.RecordBatch
			if batch, err = file.RecordBatch(i); err == nil {
				counts[table] += float64(batch.NumRows())
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return counts
}

func TestArrowPartsTheRanksOfOneInput(t *testing.T) {
	oneProcess, err := os.ReadFile(recorded(t, "..", "nsys", "generated.sqlite.sql"))
	if err != nil {
		t.Fatal(err)
	}
	const another = `
		INSERT INTO NVTX_EVENTS SELECT start, end, eventType, text, globalTid + (1 << 24), NULL, NULL FROM NVTX_EVENTS;
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY SELECT start, end, 1, streamId, correlationId, globalPid + (1 << 24), bytes, copyKind FROM CUPTI_ACTIVITY_KIND_MEMCPY;`
	content := withSQLite(t, nil, func(db *sql.DB) {
		if _, err := db.ExecContext(t.Context(), string(oneProcess)+another); err != nil {
			t.Fatal(err)
		}
	})
	db := ingested(t, written(t, "two.sqlite", string(content)))
	wantFigures(t, "all", arrowRows(t, exported(t, db, "x.arrow"), "inputs", "steps"), map[string]float64{"inputs": 1, "steps": 2})
	wantFigures(t, "rank 1", arrowRows(t, exported(t, db, "x.arrow", "--rank", "1"), "inputs", "steps"), map[string]float64{"inputs": 1, "steps": 1})
}

func TestArrowHoldsTheChosenRows(t *testing.T) {
	db := ingested(t, "pytorch/ddp-two-ranks-cpu/traces")
	rows := func(flags ...string) map[string]float64 {
		return arrowRows(t, exported(t, db, "x.arrow", flags...), "spans", "span_args", "memory_events", "inputs", "contexts")
	}
	const counts = `
		WITH p AS (FROM profiles WHERE rank IN (%s)), w AS (SELECT start_ns + %s AS until FROM run),
		     s AS (FROM spans SEMI JOIN p USING (profile_id) WHERE start_ns < (FROM w))
		SELECT 'spans' AS name, count(*) AS value FROM s
		UNION ALL SELECT 'span_args', count(*) FROM span_args JOIN s USING (profile_id, seq)
		UNION ALL SELECT 'memory_events', count(*) FROM memory_events JOIN p USING (profile_id) WHERE time_ns < (FROM w)
		UNION ALL SELECT 'inputs', count(DISTINCT input_id) FROM p
		UNION ALL SELECT 'contexts', count(*) FROM contexts`
	wantFigures(t, "all", rows(), figures(t, db, fmt.Sprintf(counts, "0, 1", "1e15")))
	wantFigures(t, "a part", rows("--rank", "1", "--to", "30ms"), figures(t, db, fmt.Sprintf(counts, "1", "30_000_000")))

	const onPaths = `
		WITH tops AS (FROM contexts JOIN frames USING (frame_id) WHERE name = 'aten::linear'),
		     kept AS (SELECT ctx_id FROM contexts c WHERE %s EXISTS (FROM tops t WHERE c.ctx_id BETWEEN t.ctx_id AND t.last_id)),
		     s AS (FROM spans SEMI JOIN kept USING (ctx_id))
		SELECT 'spans' AS name, count(*) AS value FROM s
		UNION ALL SELECT 'span_args', count(*) FROM span_args JOIN s USING (profile_id, seq)
		UNION ALL SELECT 'memory_events', count(*) FROM memory_events WHERE ctx_id IS NULL OR ctx_id IN (FROM kept)
		UNION ALL SELECT 'inputs', count(*) FROM inputs
		UNION ALL SELECT 'contexts', count(*) FROM contexts`
	wantFigures(t, "--filter", rows("--filter", "aten::linear"), figures(t, db, fmt.Sprintf(onPaths, "")))
	wantFigures(t, "--drop", rows("--drop", "aten::linear"), figures(t, db, fmt.Sprintf(onPaths, "NOT")))
}

func TestRecipeForPolars(t *testing.T) {
	python := os.Getenv("HPCQ_TEST_PYTHON")
	if python == "" {
		t.Skip("HPCQ_TEST_PYTHON names no Python with Polars")
	}
	page, err := os.ReadFile("../../docs/export.md")
	if err != nil {
		t.Fatal(err)
	}
	db := ingested(t, "pytorch/generated-gpu/trace.json")
	hpcq(t, "export", db, "-o", filepath.Join(filepath.Dir(db), "run.arrow"))
	recipe := exec.Command(python, "-c", regexp.MustCompile("(?s)```python\n(.*?)```").FindStringSubmatch(string(page))[1])
	recipe.Dir = filepath.Dir(db)
	got, err := recipe.CombinedOutput()
	var want string
	for _, row := range decode[[]struct{ Line string }](t, hpcq(t, "sql", db, "SELECT total_ns || ' ns  ' || name AS line FROM kernels ORDER BY total_ns DESC, name LIMIT 2", "--format", "json")) {
		want += row.Line + "\n"
	}
	if err != nil || string(got) != want+want {
		t.Errorf("%v: got\n%s\nwant twice\n%s", err, got, want)
	}
}
