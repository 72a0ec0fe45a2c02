package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/tables"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Excerpt writes to dest the part of a database that lies in options.Steps. GPU
// operations belong to the step that launched them, and the threads' spans are
// clipped to it. Costs and their summaries are computed anew; all ids but seq stay.
func Excerpt(ctx context.Context, database, dest string, options Options) error {
	return writeExcerpt(ctx, dest, options, func() (string, error) { return database, nil })
}

// keepSteps has the whole run written to a temporary database, and keeps its excerpt.
func keepSteps(ctx context.Context, dest string, options Options, write func(dir string, whole Options) ([]schemas.Problem, error)) (problems []schemas.Problem, err error) {
	dir, err := scratch.Temp(options.TempDir, "whole")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	whole := options
	whole.Steps = ""
	err = writeExcerpt(ctx, dest, options, func() (_ string, err error) {
		problems, err = write(dir, whole)
		return dir, err
	})
	return problems, err
}

func writeExcerpt(ctx context.Context, dest string, options Options, database func() (string, error)) error {
	steps, ok := numbers.Parse(options.Steps)
	if !ok {
		return fmt.Errorf("%q is no list of steps such as 2 or 0-3,8", options.Steps)
	}
	return rewrite(ctx, dest, options, database, func(whole *store.DB, staging *publish.Staging) error {
		options.begin(Phase{Name: "selecting steps"})
		return tables.WriteSteps(ctx, whole, steps, max(options.Threads, 1), staging)
	})
}

// Align writes to dest a copy of a database in which each rank's times are earlier by its offset, in ns.
func Align(ctx context.Context, database, dest string, offsets map[int32]int64, options Options) error {
	return rewrite(ctx, dest, options, func() (string, error) { return database, nil }, func(whole *store.DB, staging *publish.Staging) error {
		return tables.WriteAligned(ctx, whole, offsets, staging)
	})
}

// rewrite asks for the whole database only once it knows that dest can be written.
func rewrite(ctx context.Context, dest string, options Options, database func() (string, error), write func(*store.DB, *publish.Staging) error) error {
	staging, err := publish.Begin(filepath.Clean(dest), options.Force)
	if err != nil {
		return err
	}
	defer staging.Discard()
	dir, err := database()
	if err != nil {
		return err
	}
	whole, err := store.Open(dir)
	if err != nil {
		return err
	}
	defer whole.Close()
	if err := write(whole, staging); err != nil {
		return err
	}
	return staging.Commit(ctx)
}
