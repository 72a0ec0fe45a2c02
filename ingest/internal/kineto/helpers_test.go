package kineto_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/schemas"
)

// Generated traces have their times in µs, and their main thread is 1 of process 1.

const testdata = "../../../testdata"

// on is a range on a thread. args are members of a JSON object.
func on(tid int, cat, name string, ts, dur int, args ...string) string {
	return fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":1,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}`, cat, name, tid, ts, dur, strings.Join(args, ","))
}

func op(name string, ts, dur int, args ...string) string {
	return on(1, "cpu_op", name, ts, dur, args...)
}
func note(name string, ts, dur int) string { return on(1, "user_annotation", name, ts, dur) }

func python(name string, ts, dur int, args ...string) string {
	return on(1, "python_function", name, ts, dur, args...)
}

func correlation(id int) string { return fmt.Sprintf(`"correlation":%d`, id) }

func call(tid int, name string, ts, id int) string {
	return on(tid, "cuda_runtime", name, ts, 1, correlation(id))
}

func launch(ts, id int) string { return call(1, "cudaLaunchKernel", ts, id) }

func onGPU(cat, name string, ts, dur, id int, args ...string) string {
	return on(7, cat, name, ts, dur, append(args, `"device":0,"stream":7`, correlation(id))...)
}

func kernel(name string, ts, dur, id int) string { return onGPU("kernel", name, ts, dur, id) }

func traceOf(events ...string) string { return traceWith("", events...) }

// traceWith puts members, each with a comma before it, after the events.
func traceWith(members string, events ...string) string {
	return `{"traceEvents":[` + strings.Join(events, ",\n") + `]` + members + `}`
}

var folder = ingesttest.Files

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadWith(t testing.TB, options ingest.Options, input string) *ingesttest.DB {
	t.Helper()
	db, err := ingesttest.Try(t, options, input)
	must(t, err)
	return db
}

func load(t testing.TB, text string) *ingesttest.DB {
	t.Helper()
	return ingesttest.Ingest(t, folder(t, "trace.json", text))
}

// describe returns a line for each row of a table.
func describe[Row any](db *ingesttest.DB, table schemas.TableOf[Row], line func(Row) string) (lines []string) {
	for _, row := range ingesttest.Rows(db, table) {
		lines = append(lines, line(row))
	}
	return lines
}

// spans returns "path start+length", in µs, by profile and time.
func spans(db *ingesttest.DB) []string {
	return describe(db, schemas.Spans, func(s schemas.Span) string {
		return fmt.Sprintf("%s %d+%d", db.Path(s.CtxID), s.StartNS/1000, (s.EndNS-s.StartNS)/1000)
	})
}

func problems(db *ingesttest.DB) []string {
	return describe(db, schemas.Problems, func(p schemas.Problem) string { return fmt.Sprintf("%s %d", p.Kind, p.Count) })
}

// shown spells NULL as "-".
func shown[T int32 | int64 | float64](values ...schemas.Null[T]) string {
	words := make([]string, len(values))
	for i, n := range values {
		if words[i] = "-"; n.Valid {
			words[i] = fmt.Sprint(n.Value)
		}
	}
	return strings.Join(words, " ")
}

func want(t testing.TB, what string, got []string, lines ...string) {
	t.Helper()
	if !slices.Equal(got, lines) {
		t.Errorf("%s:\n  %s\nwant:\n  %s", what, strings.Join(got, "\n  "), strings.Join(lines, "\n  "))
	}
}

// wantSame compares the files of all tables but those that name the inputs.
func wantSame(t testing.TB, what string, got, other *ingesttest.DB) {
	t.Helper()
	sameContent := func(a, b schemas.File) bool { return a.SHA256 == b.SHA256 }
	for table, files := range other.Manifest().Tables {
		if table != "inputs" && table != "problems" && !slices.EqualFunc(got.Manifest().Tables[table], files, sameContent) {
			t.Errorf("%s: table %s differs", what, table)
		}
	}
	want(t, what+": problems", problems(got), problems(other)...)
}
