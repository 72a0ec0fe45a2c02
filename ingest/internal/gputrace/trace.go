// Package gputrace makes profiles of what a GPU profiler records: it nests each
// thread's ranges and API calls into call paths, hangs GPU operations below the
// calls that launched them, charges their costs and gives them their steps.
//
// Records may come in any order. They pass through three sorts, which spill
// when they must: by thread and time, by correlation, and by stream and time.
package gputrace

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/internal/limits"
)

// sortBytes is the most that one sort holds in memory.
const sortBytes = 32 << 20

// Trace is one recording on its way to the sink. It must be closed.
type Trace struct {
	// Base is added to every time, to make it count from the Unix epoch.
	Base int64
	// CountsFromBoot says that nothing can have begun at the time 0.
	CountsFromBoot bool

	ctx     context.Context
	out     *sink.Sink
	file    string
	options sink.Options
	scratch *spool.Spool
	memory  int64

	lanes
	names
	stacks
	calls   *spool.Sorter[call]
	ops     *spool.Sorter[operation]
	marks   *spool.Sorter[sink.Mark]
	endless *spool.List[call]
	steps   []step
	latest  int64

	skipped, negative, timeless int64
	hasLaunches                 bool
}

// New begins the trace of a job, whose problems name file.
func New(ctx context.Context, folder *sink.Folder, file string, out *sink.Sink) *Trace {
	share := out.Share()
	t := &Trace{
		ctx: ctx, out: out, file: file, options: folder.Options, latest: math.MinInt64,
		scratch: spool.New(share.TempDir, 0), memory: min(sortBytes, share.Memory/8),
		lanes: lanes{ids: map[laneKey]Lane{}}, names: newNames(), stacks: newStacks(),
	}
	t.calls = spool.NewSorter(t.scratch, t.memory, func(c *call) spool.Key { return spool.Key{Group: uint32(c.lane), Value: c.start} }, outerFirst)
	t.ops = spool.NewSorter(t.scratch, t.memory, func(o *operation) spool.Key { return t.correlationKey(o.lane, o.correlation) },
		func(a, b *operation) int { return cmp.Compare(a.start, b.start) })
	t.marks = spool.NewSorter(t.scratch, t.memory/8, func(m *sink.Mark) spool.Key { return spool.Key{Value: m.StartNS} }, nil)
	t.endless = spool.NewList[call](t.scratch)
	return t
}

// Close frees the trace's temporary file, which has no name and has been read.
func (t *Trace) Close() { _ = t.scratch.Close() }

// Correlations count anew in each process.
func (t *Trace) correlationKey(lane Lane, correlation int64) spool.Key {
	return spool.Key{Group: t.all[lane].process.number, Value: correlation}
}

// interval puts a record's times on the run's clock. It reports false if they are no times.
func (t *Trace) interval(start, end int64) (_, _ int64, ok bool) {
	const half = sink.MaxTime / 2
	if min(start, end) <= -half || max(start, end) >= sink.MaxTime-t.Base {
		t.skipped++
		return 0, 0, false
	}
	if end < start {
		end = start
		t.negative++
	}
	t.latest = max(t.latest, end+t.Base)
	return start + t.Base, end + t.Base, true
}

// Skip counts a record that has no time.
func (t *Trace) Skip() { t.skipped++ }

// Err says which limit the trace has passed, if any. Readers ask after each record.
func (t *Trace) Err() error {
	switch {
	case len(t.all) > limits.Lanes:
		return fmt.Errorf("there are more than %d threads and streams, which is hpcq's limit for one file", limits.Lanes)
	case len(t.steps) > limits.Steps:
		return fmt.Errorf("more than %d ranges mark a step, which is hpcq's limit for one file", limits.Steps)
	}
	return nil
}

// Finish reports everything to the sink. describe is called first, unless there is nothing to report.
func (t *Trace) Finish(describe func(*sink.Input)) error {
	if err := t.Err(); err != nil {
		return err
	}
	t.closeEndless()
	if t.calls.Len()+t.ops.Len()+t.marks.Len() == 0 {
		t.out.Problem(sink.CutProfile, t.file, 1, "it holds no event")
	} else {
		describe(t.out.Input())
		threads := t.nest()
		t.chooseSteps()
		streams := t.link(threads.launches)
		streams.write()
		t.writeCosts()
		for mark := range t.marks.All(t.ctx) {
			t.out.Mark(*mark)
		}
		t.out.Fail(cmp.Or(t.calls.Err(), t.ops.Err(), t.marks.Err(), threads.launches.Err(), streams.placed.Err()))
	}
	t.Count(sink.SkippedEvents, t.skipped, "event", "without a usable time")
	t.Count(sink.NegativeDurations, t.negative, "event", "ending before the start")
	t.Count(sink.TimelessEvents, t.timeless, "GPU operation", "with the time 0")
	return t.ctx.Err()
}

// Count reports a problem that concerns n things, if there are any.
func (t *Trace) Count(kind *sink.ProblemKind, n int64, noun, what string) {
	t.out.Count(kind, t.file, n, noun, what)
}
