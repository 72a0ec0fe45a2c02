package folded_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/folded"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

const stacks = "main;solve;f(int, char) 3\nmain;_Z2iov;read_[k] 2\nmain;solve;f(int, char) 1.5\nmain 4\n"

var costs = map[string]float64{"main > solve > f(int, char)": 4.5, "main > io() > read": 2, "main": 4}

func load(t *testing.T, files ...string) *ingesttest.DB {
	t.Helper()
	return ingesttest.Ingest(t, ingesttest.Files(t, files...))
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestRecorded(t *testing.T) {
	db := ingesttest.Ingest(t, ingesttest.Testdata("perf/stacks.folded"))
	ingesttest.Equal(t, "total", db.Metric("samples").Total.Value, 403)
	ingesttest.Equal(t, "recursive vcycle", db.Inclusive("samples", "vcycle"), 191)
}

func TestAsPeopleSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stacks)
	for name, content := range map[string]string{
		"clean": stacks, "mark": "\xef\xbb\xbf" + stacks, "UTF-16": wide, "gzip": packed(stacks), "comment": "# by hand\n\n" + stacks,
		"CRLF": strings.ReplaceAll(stacks, "\n", "\r\n"), "CR": strings.ReplaceAll(stacks, "\n", "\r"),
		"no last break": strings.TrimSpace(stacks), "trailing space": strings.ReplaceAll(stacks, "\n", " \t\n"),
	} {
		t.Run(name, func(t *testing.T) {
			db := load(t, "out.txt", content)
			db.WantCosts("samples", costs)
			ingesttest.Equal(t, "warnings", db.Warnings(), nil)
		})
	}
}

func TestPythonFramesHaveLines(t *testing.T) {
	db := load(t, "spy", "<module> (a.py:9);step (a.py:3) 2\n<module> (a.py:9);step (a.py:4) 5\n")
	db.WantCosts("samples", map[string]float64{"a.py: <module> > a.py:9 > a.py: step > a.py:3": 2, "a.py: <module> > a.py:9 > a.py: step > a.py:4": 5})
}

func TestProcessesAndThreadsOfPySpyAreNoFrames(t *testing.T) {
	db := load(t, "spy", `process 7:"python -c 'a; b'";f (a.py) 2
process 7:"python -c 'a; b'";process 9:"python w.py";thread (0x1F): Worker-1;f (a.py) 5
`)
	db.WantCosts("samples", map[string]float64{"a.py: f": 7})
	ingesttest.Equal(t, "profiles", db.ProfileNames(), []string{"pid 7 all threads", "pid 9 thread 31"})
}

func TestFilesAreProcessesAndCopiesLoadOnce(t *testing.T) {
	// a and b agree in their paths and their total.
	db := load(t, "a", "m;f 1\nm;g 2\n", "b", "m;f 2\nm;g 1\n", "copy", packed("m;f 1\nm;g 2\n"))
	db.WantCosts("samples", map[string]float64{"m > f": 3, "m > g": 3})
	db.WantProblem("duplicate_run", "copy: it is the same run as a")
	ingesttest.Equal(t, "processes", ingesttest.Rows(db, schemas.Runs)[0].Processes, 2)

	db = load(t, "rank_0/out", stacks, "out-rank12.folded", stacks)
	ingesttest.Equal(t, "profiles", db.ProfileNames(), []string{"rank 0 all threads", "rank 12 all threads"})
}

func TestProblems(t *testing.T) {
	db := load(t, "x", "Sampling 100 times a second.\n"+stacks+"main;sol")
	db.WantCosts("samples", costs)
	db.WantProblem("skipped_lines", `line 1: "Sampling 100 times`)
	db.WantProblem("cut_text", "line 6")

	var long strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&long, "main;f%d 1000\n", i)
	}
	whole := packed(long.String())
	db = load(t, "x.gz", whole[:len(whole)/2])
	db.WantProblem("cut_text", "breaks off")
	for path, value := range db.Costs("samples") {
		ingesttest.Equal(t, path, value, 1000)
	}

	load(t, "diff", "a;b 1 2\na;c 0 5\n").WantProblem("two_counts", "2 lines")
	load(t, "ok", stacks, "empty.folded", "").WantProblem("cut_profile", "empty.folded")
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"epoch 1 loss 0.5\nepoch 2 loss 0.25\n":        "folded stacks ('main;solve 42')",
		"name;count\nsolve;3\n":                        "nothing here is in a format",
		stacks + strings.Repeat("x", limits.LineBytes): "line 5 is longer than 16 MiB",
	} {
		if _, err := ingesttest.Try(t, ingest.Options{}, ingesttest.Files(t, "x", content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzFolded(f *testing.F) {
	ingesttest.Fuzz(f, folded.Reader{}, "x.folded", stacks, "a (b.py:1);[unknown];c_[i] -1e300\r;; 1\r")
}
