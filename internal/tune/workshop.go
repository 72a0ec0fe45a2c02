package tune

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

const scratchPrefix = "hpcq-tune-"

// workshop builds and runs versions, each in a copy of its own.
type workshop struct {
	config   *Config
	ingest   ingest.Options
	scratch  string
	snapshot *tree
	made     int
}

// build is a version that has passed its check.
type build struct {
	version
	dir string
}

// newPath returns paths of one length, as even that of the environment can change a program's speed.
func (w *workshop) newPath() string {
	w.made++
	return filepath.Join(w.scratch, fmt.Sprintf("%07d", w.made))
}

func discard(dir string) { _ = os.RemoveAll(dir) } // what is left goes with the scratch folder

func (w *workshop) checkOut(ctx context.Context, v version) (string, error) {
	dir := w.newPath()
	if err := w.snapshot.copyTo(ctx, dir); err != nil {
		return "", err
	}
	return dir, v.writeTo(dir)
}

// environment lets commands find hpcq, and keeps what a killed one leaves within the scratch folder.
func (w *workshop) environment(v version, more ...string) []string {
	path := os.Getenv("PATH")
	if self, err := os.Executable(); err == nil {
		path += string(os.PathListSeparator) + filepath.Dir(self)
	}
	return slices.Concat([]string{"PATH=" + path, "TMPDIR=" + w.scratch}, v.environment(), more)
}

// build builds and checks a version.
func (w *workshop) build(ctx context.Context, v version) (*build, error) {
	dir, err := w.checkOut(ctx, v)
	for _, c := range []command{{name: "build", script: w.config.Build, failure: schemas.Broken}, {name: "check", script: w.config.Check, failure: schemas.Wrong}} {
		if c.dir, c.environment, c.timeout = dir, w.environment(v), w.config.Timeout; err == nil && c.script != "" {
			_, err = c.run(ctx)
		}
	}
	if err != nil {
		discard(dir)
		return nil, err
	}
	return &build{v, dir}, nil
}

// measure runs a build once and opens what that left.
func (w *workshop) measure(ctx context.Context, b *build) (*rundb.DB, error) {
	out, dest := w.newPath(), w.newPath()
	if err := os.Mkdir(out, 0o777); err != nil {
		return nil, err
	}
	defer discard(out)
	c := command{name: "measure", script: w.config.Measure, dir: b.dir, environment: w.environment(b.version, "HPCQ_OUT="+out), timeout: w.config.Timeout, failure: schemas.Broken}
	log, err := c.run(ctx)
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(out) // a failure shows as nothing
	switch ready := store.Find(out); {
	case len(entries) == 0:
		return nil, rejection{schemas.Broken, "measure left nothing in the folder $HPCQ_OUT", log}
	case len(ready) > 1:
		return nil, rejection{schemas.Broken, fmt.Sprintf("measure left %d databases in the folder $HPCQ_OUT, and a run must be one", len(ready)), log}
	case len(ready) == 1:
		err = os.Rename(ready[0], dest)
	default:
		if _, err = ingest.Ingest(ctx, []string{out}, dest, w.ingest); err != nil && ctx.Err() == nil {
			return nil, rejection{schemas.Broken, "what measure left cannot be ingested: " + err.Error(), log}
		}
	}
	if err != nil {
		return nil, err
	}
	db, err := rundb.Open(dest)
	if err != nil {
		return nil, rejection{schemas.Broken, "what measure left cannot be opened: " + err.Error(), log}
	}
	return db, nil
}

func release(runs ...diff.Input) {
	for _, run := range runs {
		_ = run.DB.Close() // it was only read
		discard(run.DB.Dir())
	}
}

// newSeries judges pairs of runs by the config's metric and filter.
func (w *workshop) newSeries(level float64) *diff.Series {
	selection := w.config.selection()
	selection.Filter = w.config.Filter
	return &diff.Series{Options: diff.Options{Selection: selection, Paired: true, Level: level}}
}

// compare rejects runs that show no time.
func compare(ctx context.Context, series *diff.Series, before, after []diff.Input) (*diff.Comparison, error) {
	c, err := series.Compare(ctx, before, after)
	if err == nil && c.Total.After <= 0 {
		err = fmt.Errorf("it has no %s where that is measured", diff.BasisWords(c.Basis))
	}
	if err != nil && ctx.Err() == nil {
		return nil, rejection{schemas.Broken, "its profile cannot be judged: " + err.Error(), ""}
	}
	return c, errors.Join(err, ctx.Err())
}
