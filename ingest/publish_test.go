package ingest_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

func ingestTo(ctx context.Context, dest, recorded string, force bool) error {
	_, err := ingest.Ingest(ctx, []string{ingesttest.Recorded(recorded, "measurements")}, dest, ingest.Options{Force: force, NoBinaries: true})
	return err
}

func open(t *testing.T, dir string) *store.DB {
	t.Helper()
	db, err := store.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// programOf checks a whole database and returns what it measured.
func programOf(t *testing.T, db *store.DB) string {
	t.Helper()
	faults, err := db.Check(t.Context())
	must(t, err)
	ingesttest.Equal(t, "faults", faults, nil)
	rows, err := store.ReadAll(t.Context(), db, schemas.Runs)
	must(t, err)
	return rows[0].Program
}

func TestForceReplacesADatabaseUnderItsReader(t *testing.T) {
	dest := t.TempDir() // an empty folder will do
	must(t, ingestTo(t.Context(), dest, "recursion", false))
	must(t, os.WriteFile(dest+"/notes.txt", []byte("mine"), 0o666))
	reader, before := open(t, dest), contents(t, dest)

	wantError(t, ingestTo(t.Context(), dest, "inlined-cxx", false), "pass --force")
	wantError(t, ingestTo(t.Context(), dest, "absent", true), "no such file")
	must(t, ingestTo(t.Context(), dest, "recursion", true))
	ingesttest.Equal(t, "files", contents(t, dest), before)

	must(t, ingestTo(t.Context(), dest, "inlined-cxx", true))
	ingesttest.Equal(t, "the old reader's program", programOf(t, reader), "recursion")
	ingesttest.Equal(t, "a new reader's program", programOf(t, open(t, dest)), "inlined")
	ingesttest.Equal(t, "number of files", len(contents(t, dest)), len(before))
	ingesttest.Equal(t, "the user's file", string(read(t, dest+"/notes.txt")), "mine")

	must(t, os.Truncate(dest+"/manifest.json", 100))
	must(t, ingestTo(t.Context(), dest, "recursion", true))
	ingesttest.Equal(t, "files after damage", contents(t, dest), before)
}

func TestRivalIngestsLeaveOneWholeDatabase(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "db")
	var group errgroup.Group
	for _, name := range []string{"recursion", "inlined-cxx", "partial-unwinds"} {
		group.Go(func() error { return ingestTo(t.Context(), dest, name, true) })
	}
	must(t, group.Wait())
	if program := programOf(t, open(t, dest)); !slices.Contains([]string{"recursion", "inlined", "awkward"}, program) {
		t.Errorf("the program is %q", program)
	}
}

func TestWhatIsNoDatabaseIsNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/manifest.json", []byte(`{"format": "web app"}`), 0o666))
	must(t, os.Symlink("absent", dir+"/link"))
	for _, dest := range []string{dir, dir + "/manifest.json", dir + "/link"} {
		wantError(t, ingestTo(t.Context(), dest, "recursion", true), "is not an hpcq database")
	}
	wantError(t, ingestTo(t.Context(), dir+"/absent/db", "recursion", true), "cannot write to")
	ingesttest.Equal(t, "files", contents(t, dir), []string{"link", "manifest.json"})
}

func TestUmaskIsHonoured(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o007))
	dest := filepath.Join(t.TempDir(), "db")
	must(t, ingestTo(t.Context(), dest, "recursion", false))
	for _, name := range append(contents(t, dest), ".") {
		info, err := os.Stat(filepath.Join(dest, name))
		must(t, err)
		ingesttest.Equal(t, name, info.Mode().Perm(), map[bool]fs.FileMode{true: 0o770, false: 0o660}[info.IsDir()])
	}
}

// The less memory there is, the earlier comes the first spill, which fails.
func TestASpillThatFailsLosesNothingInSilence(t *testing.T) {
	for _, name := range []string{"pytorch/generated-gpu", "pytorch/jax-cpu", "perf", "proton", "triton-viz/add.tvz", "kernel/pages", "hpctoolkit/recursion/measurements"} {
		for _, memory := range []int64{1 << 6, 1 << 12, 1 << 16, 1 << 20} {
			dir := t.TempDir()
			options := ingest.Options{Memory: memory, TempDir: dir + "/absent", KeepGoing: true, NoBinaries: true}
			_, err := ingest.Ingest(t.Context(), []string{ingesttest.Testdata(name)}, dir+"/db", options)
			wantError(t, err, "choose another folder with --tmp")
			ingesttest.Equal(t, "what is left", contents(t, dir), nil)
		}
	}
}
