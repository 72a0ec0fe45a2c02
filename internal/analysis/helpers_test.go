package analysis_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "cache")
	if err != nil || os.Setenv("HPCQ_CACHE", cache) != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

// trace is a generated PyTorch trace of one rank. Its times are in µs from origin.
type trace struct {
	rank, origin int
	events       []string
}

func (t *trace) add(category, name string, tid, start, end int, args string) {
	t.events = append(t.events, fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":1,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}`,
		category, name, tid, 1_000_000+t.origin+start, end-start, args))
}

func (t *trace) call(name string, start, end int) { t.add("cpu_op", name, 1, start, end, "") }

// api adds a runtime call to a thread, and returns its correlation.
func (t *trace) api(tid int, name string, start, end int) int {
	t.add("cuda_runtime", name, tid, start, end, fmt.Sprintf(`"correlation":%d`, len(t.events)+1))
	return len(t.events)
}

// launch takes 10 µs on the main thread.
func (t *trace) launch(start int) int { return t.api(1, "cudaLaunchKernel", start, start+10) }

func (t *trace) onGPU(category, name string, stream, start, end, correlation int) {
	t.add(category, name, stream, start, end, fmt.Sprintf(`"device":0,"stream":%d,"correlation":%d`, stream, correlation))
}

func (t *trace) kernel(name string, stream, start, end, correlation int) {
	t.onGPU("kernel", name, stream, start, end, correlation)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, traces ...*trace) *rundb.DB {
	t.Helper()
	dir := t.TempDir()
	for i, tr := range traces {
		text := fmt.Sprintf(`{"distributedInfo":{"rank":%d},"deviceProperties":[{"id":0,"name":"NVIDIA H100 80GB HBM3"}],"traceEvents":[%s]}`, tr.rank, strings.Join(tr.events, ",\n"))
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".json")), []byte(text), 0o666))
	}
	return open(t, dir)
}

func open(t *testing.T, input string) *rundb.DB {
	t.Helper()
	dir := t.TempDir()
	_, err := ingest.Ingest(t.Context(), []string{input}, dir, ingest.Options{Threads: 2})
	must(t, err)
	db, err := rundb.Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func results[Row any](t *testing.T, db *rundb.DB, table schemas.TableOf[Row]) []Row {
	t.Helper()
	rows, err := rundb.Results(t.Context(), db, table)
	must(t, err)
	return rows
}

// nameOf returns the last two names of a context's path.
func nameOf(t *testing.T, db *rundb.DB, id int32) string {
	tree, err := db.Tree()
	must(t, err)
	var names []string
	for _, step := range tree.Path(cct.ID(id)) {
		names = append(names, tree.Frame(step).Name)
	}
	return strings.Join(names[max(len(names)-2, 0):], ">")
}

// want compares lines in any order.
func want(t *testing.T, what string, got []string, lines ...string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(lines))) {
		t.Errorf("%s:\n  %s\nwant:\n  %s", what, strings.Join(got, "\n  "), strings.Join(lines, "\n  "))
	}
}

func describeParts(t *testing.T, db *rundb.DB, parts []schemas.CriticalPart) (lines []string) {
	for _, p := range parts {
		lines = append(lines, fmt.Sprintf("%s %s %d", p.Kind, nameOf(t, db, p.CtxID), p.NS/1000))
	}
	return lines
}

// wantBalanced checks what must add up in any run.
func wantBalanced(t *testing.T, db *rundb.DB) {
	t.Helper()
	var idle int64
	for _, b := range slices.Concat(results(t, db, schemas.Breakdowns), results(t, db, schemas.StepBreakdowns)) {
		if b.ComputeNS+b.ExposedCommNS+b.ExposedCopyNS != b.BusyNS || b.HostWaitNS+b.KernelWaitNS+b.OtherWaitNS != b.IdleNS || b.BusyNS+b.IdleNS > b.SpanNS {
			t.Errorf("the breakdown %+v does not add up", b)
		}
		if !b.Step.Valid {
			idle += b.IdleNS
		}
	}
	for _, b := range results(t, db, schemas.Blames) {
		if idle -= b.GPUIdleNS; b.GPUStarvedNS > b.GPUIdleNS || b.GPUStarvedNS < 0 {
			t.Errorf("%+v is starved for longer than it is idle", b)
		}
	}
	if idle != 0 {
		t.Errorf("%d ns of idleness are not blamed", idle)
	}

	type stepKey struct{ rank, step int64 }
	left := map[stepKey]int64{}
	steps, err := rundb.ReadAll(t.Context(), db, schemas.Steps)
	must(t, err)
	for _, s := range steps {
		left[stepKey{int64(s.Rank.Value), s.Step}] += max(s.EndNS, s.GPUEndNS.Value) - s.StartNS
	}
	for _, p := range results(t, db, schemas.StepCriticalPaths) {
		left[stepKey{int64(p.Rank.Value), p.Step.Value}] -= p.NS
	}
	for key, ns := range left {
		if ns != 0 {
			t.Errorf("the critical path of %+v lacks %d ns", key, ns)
		}
	}
}
