package main

import (
	"context"
	"errors"
	"os"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/cache"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// open opens a database or, through the cache, a raw input; under --step, only those steps of it.
func (a *app) open(ctx context.Context, path string) (*rundb.DB, error) {
	return a.openPart(ctx, path, a.steps.String())
}

// openPart is open with other steps than --step gives; "" for all.
func (a *app) openPart(ctx context.Context, path, steps string) (*rundb.DB, error) {
	db, err := a.openDerived(ctx, path, steps)
	if err == nil && len(a.reading.listings) > 0 {
		if err = db.UseListings(ctx, a.reading.listings); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return db, err
}

// openDerived opens the database that the flags make of path.
func (a *app) openDerived(ctx context.Context, path, steps string) (db *rundb.DB, err error) {
	if ingest.IsStream(path) {
		if a.reading.alignsClocks {
			return nil, usageErrorf("--align-clocks needs files or a database: ingest the stream first")
		}
		return a.reading.applyTo(a.openStream(ctx, path, steps))
	}
	if db, err = a.reading.applyTo(a.openWhole(ctx, path)); err != nil {
		return nil, err
	} else if err := a.spareFilesOf(ctx, path, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if a.reading.alignsClocks {
		defer db.Close()
		db, err = a.reading.applyTo(a.openAligned(ctx, path, db))
		path += " --align-clocks"
	}
	if err == nil && steps != "" {
		defer db.Close()
		db, err = a.reading.applyTo(a.openSteps(ctx, path, db))
	}
	return db, err
}

// openWhole is open, whatever --step says.
func (a *app) openWhole(ctx context.Context, path string) (*rundb.DB, error) {
	db, err := rundb.Open(path)
	if !errors.Is(err, schemas.ErrNotDatabase) {
		return db, err
	}
	if ingest.IsStream(path) {
		return a.openStream(ctx, path, "")
	}
	databases, err := cache.Default()
	if err != nil {
		return nil, err
	}
	dir, err := databases.Database(path, func(dest string) error {
		return a.ingest(ctx, []string{path}, dest, ingest.Options{Force: true})
	})
	if err != nil {
		return nil, err
	}
	return rundb.Open(dir)
}

// openStream ingests what can be read only once. An open database needs no name, so none is left.
func (a *app) openStream(ctx context.Context, input, steps string) (*rundb.DB, error) {
	dir, err := scratch.Temp(a.limits.TempDir, "database")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := a.ingest(ctx, []string{input}, dir, ingest.Options{Steps: steps}); err != nil {
		return nil, err
	}
	return rundb.Open(dir)
}
