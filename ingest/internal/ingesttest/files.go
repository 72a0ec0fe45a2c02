package ingesttest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hpcq/hpcq/internal/checkout"
	"github.com/hpcq/hpcq/schemas"
)

// Testdata returns the path of one of the project's own files.
func Testdata(path string) string { return checkout.Testdata(path) }

// Files writes pairs of a path and its content to a new folder, which it returns.
func Files(t testing.TB, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Inclusive returns a metric's cost in the functions of a name, with their callees.
func (db *DB) Inclusive(metric, function string) (total float64) {
	db.t.Helper()
	id, frames := db.Metric(metric).ID, db.Tree.Frames()
	for _, row := range Rows(db, schemas.FunctionCosts) {
		if row.MetricID == id && frames[row.FrameID].Name == function {
			total += row.Inclusive
		}
	}
	return total
}

// ProfileNames returns the labels of the profiles, in their order.
func (db *DB) ProfileNames() (names []string) {
	db.t.Helper()
	for _, p := range Rows(db, schemas.Profiles) {
		names = append(names, p.Name)
	}
	return names
}
