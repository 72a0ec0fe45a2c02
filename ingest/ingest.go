// Package ingest turns what profilers wrote into an hpcq database.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/discover"
	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/replays"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/sources"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tables"
	"github.com/hpcq/hpcq/schemas"
)

// Options say how to ingest. The zero value is a careful, single-threaded ingest.
type Options struct {
	Force     bool // replace a database that exists
	Strict    bool // fail on any problem that affects figures
	KeepGoing bool // skip corrupt files instead of failing
	// ReplaceStale lets a part replace another part, but unlike Force leaves it alone if it is the same.
	ReplaceStale bool

	SearchPath  []string // further folders with binaries
	NoBinaries  bool     // name nothing from ELF files
	NoSources   bool
	SourceMoves []SourceMove
	Listings    []string // files with the SASS of sampled kernels, as nvdisasm or cuobjdump saves it

	// StepPattern, if not nil, matches the names of the ranges that are steps.
	// Its first group, if that is a number, is the step's.
	StepPattern   *regexp.Regexp
	GraphCaptures bool // load traces of graph capture beside the run's own
	// Steps, unless it is empty, lists the only steps to keep, as in "2" or "0-3,8".
	Steps string
	// Stdin is what the input "-" reads.
	Stdin io.Reader

	Threads int
	Memory  int64  // bytes; 0 for no limit
	TempDir string // "" for the system's

	// Progress, if not nil, is called as each phase begins.
	Progress func(Phase)

	part *schemas.Part // nil unless the database is one
}

// SourceMove says that the source files recorded below Old now lie below New.
type SourceMove struct{ Old, New string }

// Phase is a stage of an ingest.
type Phase struct {
	Name string
	// Total is the amount of work, in Unit; 0 if it is not known.
	Total int64
	Unit  string
	// Done returns the amount done so far. It may be called from any goroutine.
	Done func() int64
}

// Units of a Phase.
const (
	UnitBytes = "bytes"
	UnitRows  = "rows"
	UnitParts = "parts"
)

const (
	// workerBytes is about what one worker's buffers and caches can grow to.
	workerBytes = 64 << 20
	// spoolBytes keeps small runs away from the temporary folder.
	spoolBytes = 32 << 20
	// textBytes is for the distinct arguments of events.
	textBytes = 64 << 20
)

// Ingest reads inputs, which are files, folders or tar archives, and writes a
// database to dest, whole or not at all. It returns the problems that it met,
// with an error too if they are its cause.
func Ingest(ctx context.Context, inputs []string, dest string, options Options) (problems []schemas.Problem, err error) {
	if len(inputs) == 0 {
		return nil, errors.New("no input")
	}
	if options.Steps != "" {
		return keepSteps(ctx, dest, options, func(dir string, whole Options) ([]schemas.Problem, error) { return Ingest(ctx, inputs, dir, whole) })
	}
	if err := options.settle(); err != nil {
		return nil, err
	}
	staging, err := publish.Begin(filepath.Clean(dest), options.Force)
	if err != nil {
		return nil, err
	}
	defer staging.Discard()

	options.begin(Phase{Name: "finding inputs"})
	found, err := options.search().Find(ctx, inputs)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, found.Close()) }()
	if len(found.Runs) == 0 {
		return found.Problems, nothingFound(inputs)
	}

	err = options.withStore(func(store *sink.Store) error {
		skipped, err := read(ctx, found.Runs, store, options)
		if err == nil {
			known := slices.Concat(found.Problems, skipped, unreadFiles(found.Unread))
			problems, err = finish(ctx, found.Runs, store, known, options, writeTo(ctx, staging, options))
		}
		return err
	})
	if err != nil {
		return problems, err
	}
	return problems, staging.Commit(ctx)
}

func nothingFound(inputs []string) error {
	if info, err := os.Stat(inputs[0]); err == nil && len(inputs) == 1 && info.Mode().IsRegular() && info.Size() == 0 {
		return fmt.Errorf("%s: the file is empty", inputs[0])
	}
	return fmt.Errorf("%s: nothing here is in a format that hpcq reads, which are:\n  %s", strings.Join(inputs, ", "), strings.Join(Formats(), "\n  "))
}

func (o *Options) search() discover.Search {
	return discover.Search{
		Readers: readers, TempDir: o.TempDir, Stdin: o.Stdin,
		Options: sink.Options{SearchPath: o.SearchPath, NoBinaries: o.NoBinaries, StepPattern: o.StepPattern},
	}
}

func (o *Options) withStore(use func(*sink.Store) error) error {
	blocks := spool.New(o.TempDir, min(spoolBytes, o.Memory/8))
	defer blocks.Close()
	store := sink.NewStore(blocks)
	store.Texts = spool.NewTexts(o.TempDir, min(textBytes, o.Memory/8))
	defer store.Texts.Close()
	return use(store)
}

// finish does all that depends on more than one file, and hands the result to write.
func finish(ctx context.Context, runs []*sink.Run, store *sink.Store, known []schemas.Problem, options Options, write func(*tables.Database) error) ([]schemas.Problem, error) {
	in := tables.Input{Store: store, Listings: options.Listings, Threads: options.Threads, Sources: options.sourceSearch(runs)}
	var duplicates, asides []schemas.Problem
	in.Runs, duplicates = withoutDuplicates(store, runs)
	if !options.GraphCaptures {
		in.Runs, asides = withoutAsides(in.Runs)
	}
	if err := replays.Charge(ctx, store, in.Runs); err != nil {
		return nil, err
	}
	in.Problems = slices.Concat(known, duplicates, asides)

	options.begin(Phase{Name: "naming code"})
	db, err := tables.Settle(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := refuse(db.Problems, db.IsEmpty() && options.part == nil, options.Strict); err != nil {
		return db.Problems, err
	}
	if err := write(db); err != nil {
		return nil, err
	}
	return db.Problems, ctx.Err()
}

func writeTo(ctx context.Context, staging *publish.Staging, options Options) func(*tables.Database) error {
	return func(db *tables.Database) error {
		options.begin(Phase{Name: "writing", Total: db.Work(), Unit: UnitRows, Done: db.Written})
		return db.Write(ctx, staging)
	}
}

// ErrNothingLoaded says that the inputs were understood, but hold nothing.
var ErrNothingLoaded = errors.New("nothing could be loaded")

// refuse says why no database should be written, if there is a reason.
func refuse(problems []schemas.Problem, isEmpty, strict bool) error {
	first := "the input holds no profile and no event"
	isDamaged := len(problems) > 0 && problems[0].Severity == schemas.Warning
	if isDamaged {
		first = problems[0].File + ": " + problems[0].Detail
	}
	switch {
	case isEmpty:
		return fmt.Errorf("%w: %s", ErrNothingLoaded, first)
	case strict && isDamaged:
		return fmt.Errorf("--strict refuses an input with warnings: %s", first)
	}
	return nil
}

func unreadFiles(paths []string) []schemas.Problem {
	const listed = 3
	if len(paths) == 0 {
		return nil
	}
	detail := strings.Join(paths[:min(len(paths), listed)], ", ")
	if len(paths) > listed {
		detail += fmt.Sprintf(" and %d more", len(paths)-listed)
	}
	return []schemas.Problem{sink.UnreadFiles.Row("", int64(len(paths)), detail)}
}

// settle fills in defaults, and makes paths absolute so that the tables do not depend on the current folder.
func (o *Options) settle() (err error) {
	if o.Memory <= 0 {
		o.Memory = 1 << 62
	}
	o.Threads = int(max(min(int64(o.Threads), o.Memory/workerBytes), 1))
	for i := 0; err == nil && i < len(o.Listings); i++ { // they are read last, so a slip should not wait for that
		_, err = os.Stat(o.Listings[i])
	}
	o.SearchPath, o.SourceMoves = slices.Clone(o.SearchPath), slices.Clone(o.SourceMoves)
	for i := 0; err == nil && i < len(o.SearchPath); i++ {
		o.SearchPath[i], err = filepath.Abs(o.SearchPath[i])
	}
	for i := 0; err == nil && i < len(o.SourceMoves); i++ {
		o.SourceMoves[i].New, err = filepath.Abs(o.SourceMoves[i].New)
	}
	return err
}

func (o *Options) begin(phase Phase) {
	if o.Progress != nil {
		o.Progress(phase)
	}
}

// sourceSearch draws on every run that was found: a duplicate may have the copies.
func (o *Options) sourceSearch(runs []*sink.Run) *sources.Search {
	if o.NoSources {
		return nil
	}
	search := &sources.Search{}
	for _, move := range o.SourceMoves {
		search.Moves = append(search.Moves, sources.Move(move))
	}
	for _, run := range runs {
		if run.SourceRoot != "" {
			search.Roots = append(search.Roots, run.SourceRoot)
		}
		search.Beside = append(search.Beside, run.Folder.Beside...)
	}
	slices.Sort(search.Beside)
	search.Beside = slices.Compact(search.Beside)
	search.Beside = append(search.Beside, o.SearchPath...)
	return search
}
