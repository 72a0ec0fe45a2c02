package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/hpcq/hpcq/ingest/internal/discover"
	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/tables"
	"github.com/hpcq/hpcq/schemas"
)

// Merge writes to dest the database that Ingest would have made of the inputs of parts, which are parts or
// folders of them. It takes the options that decide what the tables hold from the parts, and what
// MergeShare has written for dest.
func Merge(ctx context.Context, parts []string, dest string, options Options) (problems []schemas.Problem, err error) {
	if options.Steps != "" {
		return keepSteps(ctx, dest, options, func(dir string, whole Options) ([]schemas.Problem, error) { return merge(ctx, parts, dir, dest, whole) })
	}
	return merge(ctx, parts, dest, dest, options)
}

// merge is Merge with the pieces of another destination.
func merge(ctx context.Context, paths []string, dest, piecesOf string, options Options) (problems []schemas.Problem, err error) {
	parts, _, err := findParts(paths, false)
	if err = errors.Join(err, options.settle()); err != nil {
		return nil, err
	}
	staging, err := publish.Begin(filepath.Clean(dest), options.Force)
	if err != nil {
		return nil, err
	}
	defer staging.Discard()
	written := piecesFor(piecesOf, parts)
	if problems, err = written.assemble(ctx, staging, options); errors.Is(err, errPiecesMissing) {
		problems, err = settleParts(ctx, parts, options, func(db *tables.Database) error { return written.complete(ctx, db, staging, options) })
	}
	if err != nil {
		return problems, err
	}
	if err := staging.Commit(ctx); err != nil {
		return problems, err
	}
	written.remove()
	return problems, nil
}

// MergeStage is Merge for some of an ingest's parts. The result is a part that stands for them.
func MergeStage(ctx context.Context, paths []string, dest string, options Options) (problems []schemas.Problem, err error) {
	parts, together, err := findParts(paths, true)
	if err = errors.Join(err, options.settle()); err != nil {
		return nil, err
	}
	dest, together.Files = filepath.Clean(dest), digestOf(parts)
	if isDone, err := options.inspectPart(dest, together); isDone || err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return nil, err
	}
	found := options.search().Again()
	defer func() { err = errors.Join(err, found.Close()) }()
	return writePart(ctx, dest, together, found, options, func(store *sink.Store) ([]*sink.Run, partNote, error) {
		return loadSnapshots(ctx, snapshotsOf(parts), store, found, options)
	})
}

// CheckParts says what Merge would have against parts, short of reading them.
func CheckParts(paths []string) error {
	_, _, err := findParts(paths, false)
	return err
}

func snapshotsOf(parts []givenPart) (paths []string) {
	for _, p := range parts {
		paths = append(paths, p.snapshot())
	}
	return paths
}

func settleParts(ctx context.Context, parts []givenPart, options Options, write func(*tables.Database) error) ([]schemas.Problem, error) {
	found := options.search().Again()
	problems, err := settleSnapshots(ctx, snapshotsOf(parts), found, options, write)
	return problems, errors.Join(err, found.Close())
}

// settleSnapshots is the second half of an ingest, with snapshots in place of the first.
func settleSnapshots(ctx context.Context, paths []string, found *discover.Found, options Options, write func(*tables.Database) error) (problems []schemas.Problem, err error) {
	err = options.withStore(func(store *sink.Store) error {
		runs, note, err := loadSnapshots(ctx, paths, store, found, options)
		if err != nil {
			return err
		}
		note.Settings.applyTo(&options)
		runs = slices.DeleteFunc(runs, isNil)
		for _, run := range runs {
			run.Folder.Options = options.search().Options
		}
		known := slices.Concat(note.Searched, note.Skipped)
		if options.part != nil {
			known = append(known, sink.PartOfRun.Row("", 1, "this database holds "+shardsOf(options.part)))
		}
		problems, err = finish(ctx, runs, store, known, options, write)
		return err
	})
	return problems, err
}

func loadSnapshots(ctx context.Context, paths []string, store *sink.Store, found *discover.Found, options Options) (_ []*sink.Run, all partNote, _ error) {
	var loaded atomic.Int64
	options.begin(Phase{Name: "reading parts", Total: int64(len(paths)), Unit: UnitParts, Done: loaded.Load})
	loader := store.NewLoader(func(run *sink.Run, hasModules bool) error {
		if hasModules || run.SourceRoot != "" || run.Folder.Unpacked != "" && fileExists(run.Folder.Archive) {
			return found.Reach(ctx, run)
		}
		return nil
	})
	isSkipped := map[schemas.Problem]bool{} // shards that share a file share its fault
	for i, path := range paths {
		var note partNote
		err := loader.Load(path, &note)
		if made := note.Settings.Version; made != version() && made != "" {
			err = fmt.Errorf("%s was made by hpcq %s, and this is %s: merge it with that, or run its shard again", filepath.Dir(filepath.Dir(path)), made, version())
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, all, err
		}
		if loaded.Add(1); i == 0 {
			all.Settings, all.Searched = note.Settings, note.Searched
		}
		for _, problem := range note.Skipped {
			if !isSkipped[problem] {
				all.Skipped, isSkipped[problem] = append(all.Skipped, problem), true
			}
		}
	}
	return loader.Runs, all, nil
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
