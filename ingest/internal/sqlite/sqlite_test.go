package sqlite_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/sqlite"
)

func write(t testing.TB, statements ...string) string {
	return filepath.Join(ingesttest.Files(t, "a.db", fixture.SQLite(t, statements...)), "a.db")
}

func open(ctx context.Context, t testing.TB, path string) *sqlite.File {
	t.Helper()
	f, err := sqlite.Open(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func all(f *sqlite.File, q sqlite.Query, columns int) (rows []string, err error) {
	err = f.Select(q).Each(func(r *sqlite.Rows) {
		for i := range columns {
			rows = append(rows, r.String(i))
		}
	})
	return rows, err
}

const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestNothingInTheFileIsRun(t *testing.T) {
	f := open(t.Context(), t, write(t, "CREATE VIEW endless AS "+counting+"SELECT i FROM n", "CREATE VIRTUAL TABLE module USING fts5(i)",
		`CREATE TABLE "odd "" name" (i, computed AS (i + 1)); INSERT INTO "odd "" name" VALUES (7)`))
	ingesttest.Equal(t, "a view and a virtual table", []bool{f.Has("endless"), f.Has("module")}, []bool{false, false})
	got, err := all(f, sqlite.Query{Table: `odd " name`, Columns: []string{"I", "computed?"}}, 2)
	ingesttest.Equal(t, "the row", []any{got, err}, []any{[]string{"7", ""}, nil})
}

func TestJoin(t *testing.T) {
	f := open(t.Context(), t, write(t, "CREATE TABLE a (n, other); INSERT INTO a VALUES (2, 5), (1, 6)", "CREATE TABLE b AS SELECT 5 AS id, 'five' AS name",
		"CREATE TABLE same AS "+counting+"SELECT 1 AS id FROM n LIMIT 1000"))
	got, err := all(f, sqlite.Query{Table: "a", Columns: []string{"n"}, Order: []string{"n"}, JoinOn: "other", Join: &sqlite.Query{Table: "b", Columns: []string{"name"}}}, 2)
	ingesttest.Equal(t, "rows", []any{got, err}, []any{[]string{"1", "", "2", "five"}, nil})
	_, err = all(f, sqlite.Query{Table: "same", Columns: []string{"id"}, JoinOn: "id", Join: &sqlite.Query{Table: "same"}}, 0)
	if err == nil || !strings.Contains(err.Error(), "cannot hold so many rows") {
		t.Errorf("a join of repeated ids gave %v", err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := open(ctx, t, write(t, "CREATE TABLE a AS "+counting+"SELECT i FROM n LIMIT 10000"))
	if err := f.Scan("a", []string{"i"}, func(*sqlite.Rows) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkScan(b *testing.B) {
	columns := strings.Fields("a b c d e f g h")
	path := write(b, "CREATE TABLE t AS "+counting+"SELECT i * 999 AS "+strings.Join(columns, ", i * 999 AS ")+" FROM n LIMIT 100000")
	values := make([]int64, len(columns))
	b.Run("direct", func(b *testing.B) {
		f := open(b.Context(), b, path)
		for b.Loop() {
			_ = f.Scan("t", columns, func(r *sqlite.Rows) {
				for i := range values {
					values[i] = r.Int(i)
				}
			})
		}
	})
	b.Run("driver", func(b *testing.B) {
		db, _ := sql.Open("sqlite", path) // Query reports what this could
		defer db.Close()
		var targets []any
		for i := range values {
			targets = append(targets, &values[i])
		}
		for b.Loop() {
			rows, err := db.Query("SELECT * FROM t")
			for err == nil && rows.Next() {
				err = rows.Scan(targets...)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
