package query_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/query"
)

// sqlFixture is a session with its database and its folder for temporary files.
type sqlFixture struct {
	*query.Session
	db  *query.DB
	tmp string
}

func ingestForSQL(t testing.TB, run, dir string) {
	t.Helper()
	input := filepath.Join("../testdata/hpctoolkit", run, "measurements")
	if _, err := ingest.Ingest(t.Context(), []string{input}, dir, ingest.Options{Threads: 1, Force: true}); err != nil {
		t.Fatal(err)
	}
}

func newSQLFixture(t *testing.T) sqlFixture {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "db")
	ingestForSQL(t, "recursion", dir)
	return openSQLFixture(t, dir, 64<<20)
}

func openSQLFixture(t testing.TB, dir string, memory int64) sqlFixture {
	t.Helper()
	db, err := query.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	tmp := t.TempDir()
	session, err := query.NewSession(t.Context(), db, query.SessionOptions{Threads: 1, Memory: memory, TempDir: tmp})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return sqlFixture{session, db, tmp}
}

// first returns the first value of a result and reads no further.
func (f sqlFixture) first(ctx context.Context, sql string) (value string, err error) {
	err = f.Run(ctx, sql, func(rows array.RecordReader) error {
		if rows.Next() {
			value = strings.Clone(rows.RecordBatch().Column(0).ValueStr(0))
		}
		return nil
	})
	return value, err
}

func (f sqlFixture) expect(t testing.TB, sql, want string) {
	t.Helper()
	if got, err := f.first(t.Context(), sql); got != want || err != nil {
		t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
	}
}

func TestSessionWritesNothing(t *testing.T) {
	f := newSQLFixture(t)
	stored := filepath.Join(f.db.Dir(), f.db.Manifest().Tables["costs"][0].Path)
	places := strings.NewReplacer("STORED", "'"+stored+"'", "NEW", "'"+filepath.Join(f.tmp, "new")+"'", "OVERWRITE", "(FORMAT parquet, USE_TMP_FILE false)")
	for sql, want := range map[string]string{
		"COPY run TO STORED OVERWRITE":                                               "-o FILE",
		"SELECT 1; /* x */ cOpY run TO NEW":                                          "-o FILE",
		"\u00a0COPY\u200brun TO STORED OVERWRITE":                                    "-o FILE",
		"EXPLAIN ANALYZE COPY run TO STORED OVERWRITE":                               "-o FILE",
		"EXPLAIN (ANALYZE, FORMAT json) COPY run TO STORED OVERWRITE":                "-o FILE",
		"EXPLAIN ANALYZE EXPLAIN ANALYZE COPY run TO STORED OVERWRITE":               "",
		"WITH c AS (COPY run TO STORED OVERWRITE) FROM c":                            "-o FILE",
		"WITH c AS MATERIALIZED ( -- x\nCOPY (SELECT 1) TO STORED OVERWRITE) FROM c": "-o FILE",
		"CREATE TABLE t AS WITH c AS (COPY run TO STORED OVERWRITE) FROM c":          "-o FILE",
		"COPY (PIVOT run ON peer USING count(*)) TO STORED OVERWRITE":                "-o FILE",
		"PREPARE p AS COPY run TO STORED OVERWRITE":                                  "CREATE MACRO",
		"EXPORT DATABASE NEW":                                                        "-o FILE",
		"ATTACH NEW AS x":                                                            "--with",
		"IMPORT DATABASE NEW":                                                        "--with",
		"CREATE PERSISTENT SECRET s (TYPE http)":                                     "not allowed",
		"INSTALL httpfs":                                                             "built in",
		"LOAD httpfs":                                                                "built in",
		"UPDATE EXTENSIONS":                                                          "built in",
		"SET enable_external_access = true":                                          "--memory",
		"EXPLAIN ANALYZE SET threads = 9":                                            "--memory",
		"PRAGMA profiling_output = NEW":                                              "--memory",
		"CALL enable_logging(storage_path = NEW)":                                    "not allowed",
		`FROM system.main."enable_profiling"(save_location = NEW)`:                   "EXPLAIN ANALYZE",
		"FROM query('SELECT 1')":                                                     "write the query itself",
		"FROM json_execute_serialized_sql(json_serialize_sql('SELECT 1'))":           "write the query itself",
		"FROM read_text('session_test.go')":                                          "--with",
		"SELECT 1\x00; COPY run TO NEW":                                              "not UTF-8 text",
	} {
		if _, err := f.first(t.Context(), places.Replace(sql)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", sql, err, want)
		}
	}
	if faults, err := f.db.Check(t.Context()); len(faults) > 0 || err != nil {
		t.Errorf("the database changed: %v, %v", faults, err)
	}
	if written, _ := filepath.Glob(filepath.Join(f.tmp, "new*")); written != nil {
		t.Errorf("written: %v", written)
	}
	f.expect(t, "SELECT current_setting('autoload_known_extensions') OR current_setting('autoinstall_known_extensions')", "false")
}

func TestSessionSurvivesReplacement(t *testing.T) {
	f := newSQLFixture(t)
	f.expect(t, "SELECT program FROM run", "recursion")
	ingestForSQL(t, "mpi-late-rank", f.db.Dir())
	f.expect(t, "SELECT program FROM run", "recursion")
	f.expect(t, "SELECT path FROM paths('fib') ORDER BY path", "main > fib")
}

func TestSessionSaysThatItsDatabaseWasMoved(t *testing.T) {
	f := newSQLFixture(t)
	if err := os.Rename(f.db.Dir(), f.db.Dir()+"-moved"); err != nil {
		t.Fatal(err)
	}
	if _, err := f.first(t.Context(), "FROM spans"); err == nil || !strings.Contains(err.Error(), f.db.Dir()) || !strings.Contains(err.Error(), "was moved") {
		t.Errorf("got %v", err)
	}
}

func TestSessionStreams(t *testing.T) {
	f := newSQLFixture(t)
	f.expect(t, "FROM range(1000000000000000)", "0")
	f.expect(t, "SELECT 1", "1")
}

func TestSessionOutlivesCancellation(t *testing.T) {
	f := newSQLFixture(t)
	f.expect(t, "CREATE TEMP TABLE kept AS SELECT 7", "")
	const endless = "SELECT sum(range) AS total FROM range(1000000000000000)"
	for _, delay := range []time.Duration{0, time.Millisecond, 50 * time.Millisecond} {
		for _, sql := range []string{endless, "CREATE TABLE never AS " + endless, "PIVOT (" + endless + ") ON total"} {
			ctx, cancel := context.WithTimeout(t.Context(), delay)
			_, err := f.first(ctx, sql)
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v", sql, err)
			}
			f.expect(t, "FROM kept", "7")
		}
	}
}

func TestSessionObeysLimitsAndClearsUp(t *testing.T) {
	f := newSQLFixture(t)
	f.expect(t, "SELECT current_setting('threads') || ' ' || current_setting('memory_limit')", "1 64.0 MiB")
	f.expect(t, "CREATE TEMP TABLE large AS SELECT hash(range) FROM range(12000000)", "")
	if spilled, _ := filepath.Glob(filepath.Join(f.tmp, "*/*/*")); spilled == nil {
		t.Error("nothing was spilled to the folder that was given")
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(f.tmp); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

// With the frames damaged, the tree cannot load, so whatever works did not need it.
func TestSessionLoadsTheTreeOnlyForPaths(t *testing.T) {
	f := newSQLFixture(t)
	frames := f.db.Manifest().Tables["frames"][0]
	f.expect(t, "CREATE TABLE whole AS FROM frames; CREATE OR REPLACE VIEW hpcq.frames AS FROM whole", "")
	if err := os.WriteFile(filepath.Join(f.db.Dir(), frames.Path), make([]byte, frames.Bytes), 0o600); err != nil {
		t.Fatal(err)
	}
	f.expect(t, "SELECT name FROM tree ORDER BY exclusive DESC", "fib")
	if _, err := f.first(t.Context(), "SELECT path FROM tree"); err == nil || !strings.Contains(err.Error(), frames.Path) {
		t.Errorf("got %v, want the damaged file's name", err)
	}
}

func TestSessionNamesADamagedFile(t *testing.T) {
	f := newSQLFixture(t)
	spans := f.db.Manifest().Tables["spans"][0]
	if err := os.WriteFile(filepath.Join(f.db.Dir(), spans.Path), make([]byte, spans.Bytes), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := f.first(t.Context(), "FROM slices"); err == nil || !strings.Contains(err.Error(), spans.Path) {
		t.Errorf("got %v, want the damaged file's name", err)
	}
	f.expect(t, "SELECT program FROM run", "recursion")
}
