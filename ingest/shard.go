package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hpcq/hpcq/ingest/internal/discover"
	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// Shard is one of Count workers, from 0.
type Shard struct{ Index, Count int }

// MaxShards is the greatest Shard.Count.
const MaxShards = 1 << 16

func (s Shard) check() error {
	if s.Index < 0 || s.Index >= s.Count || s.Count > MaxShards {
		return fmt.Errorf("there is no shard %d of %d: they count from 0, and are at most %d", s.Index, s.Count, MaxShards)
	}
	return nil
}

// Part is Ingest for one shard's share of the inputs. It writes a database that Merge can join to those
// of the other shards. If that lies at dest already, it does nothing, unless options.Force says so.
func Part(ctx context.Context, inputs []string, dest string, shard Shard, options Options) (wrote bool, problems []schemas.Problem, err error) {
	switch {
	case len(inputs) == 0:
		return false, nil, errors.New("no input")
	case slices.ContainsFunc(inputs, discover.IsStream):
		return false, nil, errors.New("a stream can be read by one process only: save it to a file to shard it")
	case options.Steps != "":
		return false, nil, errors.New("steps are chosen when the parts are merged")
	}
	if err := errors.Join(shard.check(), options.settle()); err != nil {
		return false, nil, err
	}
	options.begin(Phase{Name: "finding inputs"})
	found, err := options.search().Find(ctx, inputs)
	if err != nil {
		return false, nil, err
	}
	defer func() { err = errors.Join(err, found.Close()) }()
	if len(found.Runs) == 0 {
		return false, found.Problems, nothingFound(inputs)
	}
	runs, part := shareOf(ctx, found.Runs, shard, options)
	if ctx.Err() != nil {
		return false, nil, ctx.Err()
	}
	dest = filepath.Clean(dest)
	if isDone, err := options.inspectPart(dest, part); isDone || err != nil {
		return false, nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return false, nil, err
	}
	problems, err = writePart(ctx, dest, part, found, options, func(store *sink.Store) ([]*sink.Run, partNote, error) {
		skipped, err := read(ctx, slices.DeleteFunc(slices.Clone(runs), isNil), store, options)
		return runs, partNote{settingsOf(options), slices.Concat(found.Problems, unreadFiles(found.Unread)), skipped}, err
	})
	recordOutcome(dest, part, err)
	return err == nil, problems, err
}

func isNil(run *sink.Run) bool { return run == nil }

// inspectPart says whether dest is the wanted part already, and else makes sure that it may be replaced.
func (o *Options) inspectPart(dest string, wanted schemas.Part) (isDone bool, err error) {
	manifest, err := schemas.ReadManifest(dest)
	if err != nil || manifest.Part == nil || o.Force {
		return false, nil // publish knows what to say of these
	}
	switch there := manifest.Part; {
	case there.Ingest == wanted.Ingest && there.Of == wanted.Of && there.Shards == wanted.Shards:
		o.Force = true
		scratch.Sweep(filepath.Dir(dest)) // the run that wrote it may have been killed afterwards
		scratch.Sweep(dest)
		return there.Files == wanted.Files && isWhole(dest, there), nil
	case o.ReplaceStale:
		o.Force = true
		return false, nil
	case there.Ingest == wanted.Ingest && there.Of == wanted.Of:
		return false, fmt.Errorf("%s holds %s, and this is shard %s: give each a name of its own, as with -o 'parts/{shard}.hpcq'", dest, shardsOf(there), wanted.Shards)
	default:
		return false, fmt.Errorf("%s holds %s of an ingest with other files, options or shards: pass --force to replace it", dest, shardsOf(there))
	}
}

// writePart saves what fill gathers as a snapshot, and makes the part's tables of that, as a merge will.
func writePart(ctx context.Context, dest string, part schemas.Part, found *discover.Found, options Options, fill func(*sink.Store) ([]*sink.Run, partNote, error)) (problems []schemas.Problem, err error) {
	staging, err := publish.Begin(dest, options.Force)
	if err != nil {
		return nil, err
	}
	defer staging.Discard()
	var snapshot *publish.File
	err = options.withStore(func(store *sink.Store) error {
		runs, note, err := fill(store)
		if err != nil {
			return err
		}
		options.begin(Phase{Name: "saving the part"})
		if snapshot, err = staging.CreatePart(part); err != nil {
			return err
		}
		if err := store.Save(ctx, snapshot, runs, note); err != nil {
			return err
		}
		return snapshot.Finish(0)
	})
	if err != nil {
		return nil, err
	}
	options.part = &part
	problems, err = settleSnapshots(ctx, []string{snapshot.Path()}, found, options, writeTo(ctx, staging, options))
	if err != nil {
		return problems, err
	}
	return problems, staging.Commit(ctx)
}
