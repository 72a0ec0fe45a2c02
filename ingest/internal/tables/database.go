// Package tables turns what the sinks have gathered into a database: it names
// addresses, gives everything its final id, and writes the tables. No id and no
// sum depends on the order in which anything was read.
package tables

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/sources"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

// Input is what a database is made from.
type Input struct {
	Store    *sink.Store
	Runs     []*sink.Gathered
	Problems []schemas.Problem // beside those of the runs
	Sources  *sources.Search   // nil keeps none
	Listings []string          // files of SASS
	Threads  int
}

// Database is a database with all its ids settled, ready to be written.
type Database struct {
	Input
	tree      *cct.Tree
	final     []cct.ID // for each provisional context that is used
	outline   cct.Outline
	metrics   []schemas.Metric
	metricIDs []int32 // for each provisional metric
	profiles  []*sink.Profile
	rows      []schemas.Profile // of profiles
	inputs    []schemas.Input
	described []describedInput
	steps     []schemas.Step
	modules   []schemas.Binary
	gpuCode   []schemas.GPUInstruction
	run       schemas.Run
	written   atomic.Int64
}

// Settle names and numbers everything.
func Settle(ctx context.Context, in Input) (*Database, error) {
	d := &Database{Input: in}
	for _, run := range in.Runs {
		d.Problems = append(d.Problems, run.Problems...)
		d.profiles = append(d.profiles, run.Profiles...)
	}
	if err := d.settleTree(ctx); err != nil {
		return nil, err
	}
	d.settleMetrics()
	d.settleProfiles()
	if err := d.settleActivity(); err != nil {
		return nil, err
	}
	d.settleRun()
	d.settleSteps()
	d.reportMissingRanks()
	sortProblems(d.Problems)
	return d, nil
}

// sortProblems puts warnings before notes, and the largest first within a kind.
func sortProblems(problems []schemas.Problem) {
	slices.SortFunc(problems, func(a, b schemas.Problem) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Detail, b.Detail))
	})
}

// Written returns how many of the costs and spans have been written. Any goroutine may call it.
func (d *Database) Written() int64 { return d.written.Load() }

// Work returns what Written will come to.
func (d *Database) Work() (rows int64) {
	for _, p := range d.profiles {
		rows += p.Spans
		for _, block := range p.Costs {
			rows += block.Count
		}
	}
	return rows
}

func (d *Database) writeDescriptions(ctx context.Context, files *fileSet) error {
	writeAll(files, schemas.Runs, []schemas.Run{d.run})
	writeAll(files, schemas.Inputs, d.inputs)
	writeAll(files, schemas.Profiles, d.rows)
	writeAll(files, schemas.Binaries, d.modules)
	writeAll(files, schemas.Problems, d.Problems)
	writeAll(files, schemas.Steps, d.steps)
	texts := create(files, schemas.Sources)
	if d.Sources == nil {
		return nil
	}
	search := *d.Sources
	search.Recorded = d.recordedSources()
	for _, run := range d.Runs {
		if when := runTime(run); when.After(search.RunTime) {
			search.RunTime = when
		}
	}
	return search.Find(ctx, d.tree.Frames(), func(source schemas.Source) {
		for _, run := range d.Runs {
			source.FoundAt = run.Run.Folder.Lasting(source.FoundAt)
		}
		texts.Append(source)
	})
}

// Times before the year 2000 count from a boot or from the start of a recording, and give no date.
const earliestDate = 946_684_800 * int64(time.Second)

// runTime is when a run ended. Copying resets the times of files, so a trace with dates knows better.
func runTime(run *sink.Gathered) time.Time {
	var end int64
	for _, p := range run.Profiles {
		end = max(end, p.End)
	}
	if end < earliestDate {
		return run.Written
	}
	return time.Unix(0, end)
}

// fileSet holds the files that one goroutine writes: one part of several tables.
type fileSet struct {
	staging *publish.Staging
	part    int
	closers []func() error
}

func create[Row any](files *fileSet, table schemas.TableOf[Row]) *parquetio.Writer[Row] {
	file, err := files.staging.Create(table.Name, files.part)
	if err != nil {
		files.closers = append(files.closers, func() error { return err })
		return parquetio.NewWriter(failing{err}, table)
	}
	w := parquetio.NewWriter(file, table)
	files.closers = append(files.closers, func() error {
		rows, err := w.Close()
		return cmp.Or(err, file.Finish(rows))
	})
	return w
}

func writeAll[Row any](files *fileSet, table schemas.TableOf[Row], rows []Row) {
	w := create(files, table)
	for _, row := range rows {
		w.Append(row)
	}
}

// close finishes the files unless err says that they are of no use.
func (files *fileSet) close(err error) error {
	for _, finish := range files.closers {
		if err != nil {
			break
		}
		err = finish()
	}
	return err
}

type failing struct{ err error }

func (f failing) Write([]byte) (int, error) { return 0, f.err }
