package tables

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// excerpt is the part of a finished database that lies in some of its steps.
// It keeps every id but seq, so it is a database like any other.
type excerpt struct {
	*Database
	whole   *store.DB
	wanted  numbers.Set
	windows []map[schemas.Null[int32]][]window // by input, and by rank as one input may hold several
	lanes   []lane                             // by profile
	// costs holds what is left of each metric, by profile and context.
	costs []map[int32]map[cct.ID]float64
}

// WriteSteps writes a database that holds only the wanted steps of whole.
func WriteSteps(ctx context.Context, whole *store.DB, wanted numbers.Set, threads int, staging *publish.Staging) error {
	x := &excerpt{Database: &Database{}, whole: whole, wanted: wanted}
	for _, settle := range []func(context.Context) error{x.load, x.chooseSteps, x.chooseOperations, x.measureLanes} {
		if err := settle(ctx); err != nil {
			return err
		}
	}
	x.settleWindows()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for _, fill := range []func(context.Context, *fileSet) error{
		x.writeSpanArgs, x.writeLanes, x.writeOperations, x.writeMoments, x.writeRemainingCosts, x.writeUnchanged,
	} {
		group.Go(func() error {
			files := &fileSet{staging: staging}
			return files.close(fill(ctx, files))
		})
	}
	return group.Wait()
}

// load reads the tables that do not grow with the length of the run.
func (x *excerpt) load(ctx context.Context) error {
	var runs []schemas.Run
	var errs [7]error
	runs, errs[0] = store.ReadAll(ctx, x.whole, schemas.Runs)
	x.inputs, errs[1] = store.ReadAll(ctx, x.whole, schemas.Inputs)
	x.rows, errs[2] = store.ReadAll(ctx, x.whole, schemas.Profiles)
	x.metrics, errs[3] = store.ReadAll(ctx, x.whole, schemas.Metrics)
	x.tree, errs[4] = x.whole.Tree()
	x.outline, errs[5] = x.whole.Outline()
	x.outline.Node, errs[6] = x.whole.Nodes()
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if len(runs) != 1 || slices.ContainsFunc(x.rows, func(p schemas.Profile) bool { return !isPlace(p.InputID, len(x.inputs)) }) {
		return store.ErrDangling
	}
	x.run, x.lanes = runs[0], make([]lane, len(x.rows))
	for id := range x.metrics {
		x.metrics[id].Total = schemas.Null[float64]{}
		x.costs = append(x.costs, map[int32]map[cct.ID]float64{})
	}
	return nil
}

func isPlace(id int32, rows int) bool { return id >= 0 && int(id) < rows }

func (x *excerpt) charge(metric int, profile int32, ctx cct.ID, value float64) {
	if metric < 0 || value == 0 {
		return
	}
	if x.costs[metric][profile] == nil {
		x.costs[metric][profile] = map[cct.ID]float64{}
	}
	x.costs[metric][profile][ctx] += value
}

func (x *excerpt) writeRemainingCosts(ctx context.Context, files *fileSet) error {
	byMetric := make([][]holding, len(x.metrics))
	for metric, byProfile := range x.costs {
		for _, profile := range slices.Sorted(maps.Keys(byProfile)) {
			h := holding{profile: profile}
			for _, id := range slices.Sorted(maps.Keys(byProfile[profile])) {
				if value := byProfile[profile][id]; value != 0 {
					h.settled = append(h.settled, sink.Cost{Ctx: id, Value: value})
				}
			}
			if delete(byProfile, profile); h.settled != nil {
				byMetric[metric] = append(byMetric[metric], h)
			}
		}
	}
	return x.writeHoldings(ctx, files, nil, byMetric)
}

// writeUnchanged writes the descriptions, and copies the tables that know nothing of time.
func (x *excerpt) writeUnchanged(_ context.Context, files *fileSet) error {
	writeAll(files, schemas.Runs, []schemas.Run{x.run})
	writeAll(files, schemas.Inputs, x.inputs)
	writeAll(files, schemas.Profiles, x.rows)
	writeAll(files, schemas.Steps, x.steps)
	return x.copyTables(files, append(slices.Concat(schemas.ReplayTables(), schemas.ValueTables()),
		schemas.Frames.Table, schemas.Contexts.Table, schemas.Outline.Table, schemas.Devices.Table,
		schemas.Binaries.Table, schemas.Sources.Table, schemas.Problems.Table, schemas.GPUCode.Table, schemas.Listings.Table,
	))
}

func (x *excerpt) copyTables(files *fileSet, tables []*schemas.Table) error {
	for _, table := range tables {
		for part, from := range x.whole.Manifest().Tables[table.Name] {
			to, err := files.staging.Create(table.Name, part)
			if err != nil {
				return err
			}
			_, err = io.Copy(to, io.NewSectionReader(x.whole.File(from), 0, from.Bytes))
			if err = cmp.Or(err, to.Finish(from.Rows)); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeKept copies the rows of a table that keep accepts; it may change them.
func writeKept[Row any](ctx context.Context, x *excerpt, files *fileSet, table schemas.TableOf[Row], keep func(*Row) bool) error {
	w := create(files, table)
	return store.Each(ctx, x.whole, table, nil, func(row *Row) error {
		if keep(row) {
			w.Append(*row)
		}
		return w.Err()
	})
}

// writeMoments writes the tables whose rows belong to the step in which they begin.
func (x *excerpt) writeMoments(ctx context.Context, files *fileSet) error {
	return cmp.Or(
		writeKept(ctx, x, files, schemas.MemoryEvents, func(e *schemas.MemoryEvent) bool {
			return isPlace(e.ProfileID, len(x.rows)) && x.inStep(x.rows[e.ProfileID].InputID, e.TimeNS)
		}),
		writeKept(ctx, x, files, schemas.Counters, func(c *schemas.Counter) bool { return x.inStep(c.InputID, c.TimeNS) }),
		writeKept(ctx, x, files, schemas.Marks, func(m *schemas.Mark) bool { return x.inStep(m.InputID, m.StartNS) }),
	)
}
