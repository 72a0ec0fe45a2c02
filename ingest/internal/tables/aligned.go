package tables

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// aligned is a finished database with an offset taken off each rank's times.
type aligned struct {
	*excerpt
	offsets            map[int32]int64 // by rank
	byProfile, byInput map[int32]int64
	byProcess          map[recordedProcess]int64
}

// recordedProcess is a process as counters and marks name it.
type recordedProcess struct {
	input int32
	pid   string
}

func (a aligned) offsetOf(input int32, pid string) int64 {
	if offset, ok := a.byProcess[recordedProcess{input, pid}]; ok {
		return offset
	}
	return a.byInput[input]
}

// WriteAligned writes a copy of whole in which each rank's times are earlier by its offset.
func WriteAligned(ctx context.Context, whole *store.DB, offsets map[int32]int64, staging *publish.Staging) error {
	a := aligned{&excerpt{Database: &Database{}, whole: whole}, offsets, map[int32]int64{}, map[int32]int64{}, map[recordedProcess]int64{}}
	if err := a.load(ctx); err != nil {
		return err
	}
	for id := range a.rows {
		if p := &a.rows[id]; p.Rank.Valid {
			a.byProfile[p.ID], a.byInput[p.InputID] = offsets[p.Rank.Value], offsets[p.Rank.Value]
			if p.PID.Valid {
				a.byProcess[recordedProcess{p.InputID, strconv.FormatInt(p.PID.Value, 10)}] = offsets[p.Rank.Value]
			}
			shift(a.byProfile[p.ID], &p.StartNS.Value, &p.EndNS.Value)
		}
	}
	files := &fileSet{staging: staging}
	a.writeWindows(files)
	err := cmp.Or(a.measure(ctx), a.writeLanesOf(ctx, files, a.eachSpan), a.writeTimes(ctx, files))
	rewritten := []*schemas.Table{
		schemas.Runs.Table, schemas.Inputs.Table, schemas.Profiles.Table, schemas.Spans.Table, schemas.EventSlices.Table, schemas.Timeline.Table,
		schemas.GPUOps.Table, schemas.Steps.Table, schemas.MemoryEvents.Table, schemas.Counters.Table, schemas.Marks.Table,
	}
	return files.close(cmp.Or(err, a.copyTables(files, slices.DeleteFunc(schemas.Tables(), func(t *schemas.Table) bool { return slices.Contains(rewritten, t) }))))
}

func shift(offset int64, times ...*int64) {
	for _, time := range times {
		*time -= offset
	}
}

// writeWindows gives an input that holds several ranks the window of their profiles.
func (a aligned) writeWindows(files *fileSet) {
	var unknown schemas.Null[int64]
	for id := range a.inputs {
		a.inputs[id].StartNS, a.inputs[id].EndNS = unknown, unknown
	}
	for _, p := range a.rows {
		if in := &a.inputs[p.InputID]; p.StartNS.Valid {
			widen(&in.StartNS, &in.EndNS, window{p.StartNS.Value, p.EndNS.Value})
		}
	}
	var windows []interval.Interval
	a.run.StartNS, a.run.EndNS = unknown, unknown
	for _, in := range a.inputs {
		if w := (window{in.StartNS.Value, in.EndNS.Value}); in.StartNS.Valid {
			windows = append(windows, w.interval())
			widen(&a.run.StartNS, &a.run.EndNS, w)
		}
	}
	if len(windows) > 0 {
		a.run.ElapsedNS = schemas.Some(interval.Union(windows).Len())
	}
	writeAll(files, schemas.Runs, []schemas.Run{a.run})
	writeAll(files, schemas.Inputs, a.inputs)
	writeAll(files, schemas.Profiles, a.rows)
}

func (a aligned) eachSpan(ctx context.Context, visit func(schemas.Span)) error {
	return store.Each(ctx, a.whole, schemas.Spans, nil, func(span *schemas.Span) error {
		if !isPlace(span.ProfileID, len(a.rows)) || !isPlace(span.CtxID, a.tree.Len()) {
			return store.ErrDangling
		}
		shift(a.byProfile[span.ProfileID], &span.StartNS, &span.EndNS)
		visit(*span)
		return nil
	})
}

func (a aligned) measure(ctx context.Context) error {
	return cmp.Or(
		a.eachSpan(ctx, func(span schemas.Span) { a.lanes[span.ProfileID].take(span.Seq, span.StartNS, span.EndNS) }),
		store.Each(ctx, a.whole, schemas.GPUOps, nil, func(op *schemas.GPUOp) error {
			if op.Kind == schemas.OpSync && isPlace(op.ProfileID, len(a.lanes)) {
				a.lanes[op.ProfileID].syncs.add(op.Seq, op.Seq)
			}
			return nil
		}))
}

func (a aligned) writeTimes(ctx context.Context, files *fileSet) error {
	return cmp.Or(
		writeShifted(ctx, a, files, schemas.GPUOps, func(op *schemas.GPUOp) {
			shift(a.byProfile[op.ProfileID], &op.StartNS, &op.EndNS, &op.LaunchNS.Value)
		}),
		writeShifted(ctx, a, files, schemas.Steps, func(s *schemas.Step) {
			if s.Rank.Valid {
				shift(a.offsets[s.Rank.Value], &s.StartNS, &s.EndNS, &s.GPUStartNS.Value, &s.GPUEndNS.Value)
			}
		}),
		writeShifted(ctx, a, files, schemas.MemoryEvents, func(e *schemas.MemoryEvent) { shift(a.byProfile[e.ProfileID], &e.TimeNS) }),
		writeShifted(ctx, a, files, schemas.Counters, func(c *schemas.Counter) { shift(a.offsetOf(c.InputID, c.PID), &c.TimeNS) }),
		writeShifted(ctx, a, files, schemas.Marks, func(m *schemas.Mark) { shift(a.offsetOf(m.InputID, m.PID), &m.StartNS, &m.EndNS.Value) }),
	)
}

func writeShifted[Row any](ctx context.Context, a aligned, files *fileSet, table schemas.TableOf[Row], change func(*Row)) error {
	return writeKept(ctx, a.excerpt, files, table, func(row *Row) bool {
		change(row)
		return true
	})
}
