package diff

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/rundb"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("HPCQ_CACHE", "/dev/null/none")
	os.Exit(m.Run())
}

// open ingests a path, which unless absolute lies below the project's testdata.
func open(t *testing.T, path string) []Input {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join("../../testdata", path)
	}
	dest := filepath.Join(t.TempDir(), "db")
	if _, err := ingest.Ingest(t.Context(), []string{path}, dest, ingest.Options{NoBinaries: true}); err != nil {
		t.Fatal(err)
	}
	db, err := rundb.Open(dest)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return []Input{{Name: filepath.Base(path), DB: db}}
}

func ofFiles(t *testing.T, contents ...string) []Input {
	t.Helper()
	dir := t.TempDir()
	for i, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("file", i)), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return open(t, dir)
}

func stacks(t *testing.T, lines ...string) []Input { return ofFiles(t, strings.Join(lines, "\n")+"\n") }

// job describes a generated PyTorch trace. Each launch is "range;operator;kernel µs", with any number of ranges and operators.
type job struct {
	ranks, steps int
	device       string
	shape        int
	stall, gap   int // µs of the CPU alone, in each step and after it
	launches     []string
}

func launches(t *testing.T, lines ...string) []Input { return job{launches: lines}.open(t) }

func (j job) open(t *testing.T) []Input {
	type event = map[string]any
	var files []string
	for rank := range max(j.ranks, 1) {
		var events []event
		add := func(category, name string, tid, from, to int, args event) {
			events = append(events, event{"ph": "X", "cat": category, "name": name, "pid": map[int]int{1: 100 + rank}[tid], "tid": tid, "ts": from, "dur": to - from, "args": args})
		}
		now := 1000
		for step := range max(j.steps, 1) {
			start := now
			if now += j.stall; j.stall > 0 {
				add("user_annotation", "load", 1, start+1, now, event{})
			}
			for _, launch := range j.launches {
				cut := strings.LastIndexByte(launch, ' ')
				names, length := strings.Split(launch[:cut], ";"), 0
				if _, err := fmt.Sscan(launch[cut:], &length); err != nil {
					t.Fatal(err)
				}
				id := event{"correlation": len(events) + 1, "stream": 7, "device": 0}
				for depth, name := range names[:len(names)-1] {
					category := "user_annotation"
					if strings.Contains(name, "::") {
						category = "cpu_op"
					} else if strings.Contains(name, ".py(") {
						category = "python_function"
					}
					add(category, name, 1, now+1+depth, now+19-depth, event{"Input Dims": [][]int{{j.shape + 1}}})
				}
				add("cuda_runtime", "cudaLaunchKernel", 1, now+9, now+11, id)
				add("kernel", names[len(names)-1], 7, now+20, now+20+length, id)
				now += 20 + length
			}
			if j.steps > 0 {
				add("user_annotation", fmt.Sprint("ProfilerStep#", step), 1, start, now, event{})
			}
			now += j.gap
		}
		file, err := json.Marshal(event{
			"schemaVersion": 1, "distributedInfo": event{"rank": rank, "world_size": max(j.ranks, 1)},
			"deviceProperties": []event{{"id": 0, "name": j.device}}, "traceEvents": events,
		})
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, string(file))
	}
	return ofFiles(t, files...)
}

func by(metric string) Options { return Options{Selection: rundb.Selection{Metrics: []string{metric}}} }

// compare also holds every comparison to its sums.
func compare(t *testing.T, before, after []Input, options Options) *Comparison {
	t.Helper()
	c, err := Compare(t.Context(), before, after, options)
	if err != nil {
		t.Fatal(err)
	}
	total := c.MetricTotal()
	leading, rest := c.Leading(3)
	for name, changes := range map[string][]Change{"all": c.Changes(), "leading": append(leading, Change{Pair: rest})} {
		var sum float64
		for _, change := range changes {
			sum += change.Change()
		}
		if math.Abs(sum-total.Change()) > 1e-9*max(total.Before, total.After) {
			t.Errorf("%s changes sum to %g, but the total went %+v", name, sum, total)
		}
	}
	return c
}

func wantChanges(t *testing.T, c *Comparison, changes []Change, want ...string) {
	t.Helper()
	var got []string
	for _, change := range changes {
		got = append(got, fmt.Sprintf("%s: %g %g %s", c.Tree().PathText(change.Node), change.Before, change.After, change.Status))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
