// Package ingesttest lets a reader's tests run a whole ingest and look at the
// tables, without linking DuckDB. Import it from an external test package.
package ingesttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/checkout"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// DB is a database that a test has made and that has passed `hpcq check`.
type DB struct {
	*store.DB
	t    testing.TB
	Tree *cct.Tree
}

// Recorded returns the path of a file or folder of the project's recorded runs.
func Recorded(parts ...string) string {
	return checkout.Testdata("hpctoolkit", filepath.Join(parts...))
}

// Copy returns a scratch copy of a folder.
func Copy(t testing.TB, folder string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), filepath.Base(folder))
	if err := os.CopyFS(to, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	return to
}

// Try ingests inputs and returns the database, or the ingest's error.
func Try(t testing.TB, options ingest.Options, inputs ...string) (*DB, error) {
	t.Helper()
	dest := filepath.Join(t.TempDir(), "test.hpcq")
	if _, err := ingest.Ingest(t.Context(), inputs, dest, options); err != nil {
		if left, _ := os.ReadDir(filepath.Dir(dest)); len(left) > 0 {
			t.Errorf("the failed ingest left %s behind", left[0].Name())
		}
		return nil, err
	}
	opened, err := store.Open(dest)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	if faults, err := opened.Check(t.Context()); err != nil || len(faults) > 0 {
		t.Fatalf("the database is not valid: %v %v", faults, err)
	}
	tree, err := opened.Tree()
	if err != nil {
		t.Fatal(err)
	}
	return &DB{opened, t, tree}, nil
}

// Ingest is Try with the usual options, for inputs that must load.
func Ingest(t testing.TB, inputs ...string) *DB {
	t.Helper()
	db, err := Try(t, ingest.Options{Threads: 2}, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// Rows returns all rows of a table.
func Rows[Row any](db *DB, table schemas.TableOf[Row]) []Row {
	db.t.Helper()
	rows, err := store.ReadAll(db.t.Context(), db.DB, table)
	if err != nil {
		db.t.Fatal(err)
	}
	return rows
}

// Path returns the names of all frames from below the root down to a context,
// loops and lines included, joined by " > ".
func (db *DB) Path(ctx int32) string {
	var names []string
	for id := cct.ID(ctx); id != cct.Root; id = db.Tree.Parent(id) {
		names = append([]string{db.Tree.Frame(id).Name}, names...)
	}
	return strings.Join(names, " > ")
}

// Metric returns the metric with a name or source name.
func (db *DB) Metric(name string) schemas.Metric {
	db.t.Helper()
	for _, m := range Rows(db, schemas.Metrics) {
		if m.Name == name || m.SourceName == name {
			return m
		}
	}
	db.t.Fatalf("there is no metric %q", name)
	return schemas.Metric{}
}

// Costs returns a metric's costs by Path, summed over profiles.
func (db *DB) Costs(metric string) map[string]float64 {
	db.t.Helper()
	id, costs := db.Metric(metric).ID, map[string]float64{}
	for _, cost := range Rows(db, schemas.Costs) {
		if cost.MetricID == id {
			costs[db.Path(cost.CtxID)] += cost.Value
		}
	}
	return costs
}

// Problems returns the problems of a kind.
func (db *DB) Problems(kind string) (found []schemas.Problem) {
	db.t.Helper()
	for _, p := range Rows(db, schemas.Problems) {
		if p.Kind == kind {
			found = append(found, p)
		}
	}
	return found
}
