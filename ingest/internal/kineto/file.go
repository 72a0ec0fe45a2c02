package kineto

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/internal/limits"
)

// sortBytes is the most that the largest sort holds in memory. More would
// save little: merging spilled runs costs a tenth of reading the file.
const sortBytes = 48 << 20

// file is one trace on its way to the sink.
type file struct {
	ctx    context.Context
	folder *sink.Folder
	name   string
	out    *sink.Sink

	scratch   *spool.Spool
	memory    int64 // for the largest sort
	lanes     lanes
	calls     *spool.Sorter[event] // of threads, by time
	halves    *spool.Sorter[half]  // B and E events, by time
	ops       *spool.Sorter[event] // by correlation
	marks     *spool.Sorter[sink.Mark]
	counters  *spool.Sorter[sink.Counter]
	flows     *spool.Sorter[flow] // by thread and time
	byDetails *spool.List[event]  // see settleXLA

	rows         []row
	rowOf        []uint32 // for each of lanes, its place in rows plus 1
	threadNames  map[laneKey]string
	processNames map[string]string
	steps        []step
	census       census
	excess       error // the limit that it has passed

	header
}

// half is one end of a range, and the step that its beginning marks, if any.
type half struct {
	event
	step int32 // place in file.steps, plus 1
}

// census counts what the problems of a file are told by.
type census struct {
	first, last           int64 // of the starts after 0
	latest                int64
	isPyTorch             bool
	unknown               map[string]int64 // ranges by category
	skipped, negative     int64
	timeless, lostReturns int64
	lengthless            int64
	captures, replays     int64
}

func newFile(ctx context.Context, folder *sink.Folder, name string, out *sink.Sink) *file {
	share := out.Share()
	f := &file{
		ctx: ctx, folder: folder, name: name, out: out, scratch: spool.New(share.TempDir, 0), memory: min(sortBytes, share.Memory/8),
		lanes: lanes{ids: map[laneKey]uint32{}}, threadNames: map[laneKey]string{}, processNames: map[string]string{},
		census: census{first: math.MaxInt64, latest: math.MinInt64, unknown: map[string]int64{}},
	}
	f.calls = spool.NewSorter(f.scratch, f.memory, byLaneAndTime, outerFirst)
	f.halves = spool.NewSorter(f.scratch, f.memory/2, func(h *half) spool.Key { return spool.Key{Group: h.thread, Value: h.start} }, nil)
	f.ops = spool.NewSorter(f.scratch, f.memory/3, func(e *event) spool.Key { return spool.Key{Value: e.link} },
		func(a, b *event) int { return cmp.Compare(a.start, b.start) })
	f.marks = spool.NewSorter(f.scratch, f.memory/8, func(m *sink.Mark) spool.Key { return spool.Key{Value: m.StartNS} }, nil)
	f.counters = spool.NewSorter(f.scratch, f.memory/8, func(c *sink.Counter) spool.Key { return spool.Key{Value: c.TimeNS} }, nil)
	f.flows = spool.NewSorter(f.scratch, f.memory/8, func(w *flow) spool.Key { return spool.Key{Group: w.lane, Value: w.time} }, nil)
	f.byDetails = spool.NewList[event](f.scratch)
	return f
}

func (f *file) close() { _ = f.scratch.Close() } // it has no name, and all of it has been read

func byLaneAndTime(e *event) spool.Key { return spool.Key{Group: e.lane, Value: e.start} }

// outerFirst orders events that start together: the longer first, and of equal ones an API call last.
func outerFirst(a, b *event) int {
	inner := func(e *event) int {
		if e.class == apiCall || e.class == allocation {
			return int(e.class)
		}
		return 0
	}
	return cmp.Or(cmp.Compare(b.end, a.end), cmp.Compare(inner(a), inner(b)))
}

// gather takes the file's events, in its order.
func (f *file) gather(events []decoded) error {
	for i := range events {
		switch e := &events[i]; {
		case e.extra != nil && e.extra.timeless:
			f.census.skipped++
		case e.class <= syncRecord:
			var marked int32
			if e.lane = f.row(e.lane); i+1 < len(events) && events[i+1].class == stepRange {
				marked = f.addStep(events[i+1].extra.step, &e.event)
			}
			f.gatherRange(e, marked)
		case e.class == flowStart || e.class == flowEnd:
			f.flows.Add(&flow{time: e.start, id: e.link, lane: f.row(e.lane), isEnd: e.class == flowEnd})
		case e.class == counter:
			f.counters.Add(&e.extra.counter)
		case e.class == mark:
			f.marks.Add(&e.extra.mark)
		case e.class == threadName:
			f.threadNames[f.keyOf(e.lane)] = e.extra.text
		case e.class == processName:
			f.processNames[f.keyOf(e.lane).pid] = e.extra.text
		}
	}
	if len(f.steps) > limits.Steps {
		f.excess = fmt.Errorf("it has more than %d ranges that mark a step, which is hpcq's limit for one file", limits.Steps)
	} else if len(f.rows) > limits.Lanes {
		f.excess = fmt.Errorf("it has more than %d threads and streams, which is hpcq's limit for one file", limits.Lanes)
	}
	return f.excess
}

func (f *file) addStep(s step, e *event) int32 {
	s.StartNS, s.EndNS, s.lane = e.start, max(e.end, e.start), e.lane
	f.steps = append(f.steps, s)
	return int32(len(f.steps))
}

func (f *file) gatherRange(e *decoded, marked int32) {
	c := &f.census
	if e.end < e.start {
		e.end = e.start
		c.negative++
	} else if e.traits&lacksLength != 0 {
		c.lengthless++
	}
	if c.latest = max(c.latest, e.end); e.start > 0 {
		c.first, c.last = min(c.first, e.start), max(c.last, e.start)
	}
	if e.traits&(isBegin|isEnd|isByDetails) != 0 {
		e.thread = f.row(e.thread)
	}
	if r := &f.rows[e.lane]; e.traits&isEnd == 0 && !e.class.isOperation() {
		if r.events++; e.class != otherCall && e.class != allocation {
			r.isPyTorch, c.isPyTorch = true, true
		} else if e.extra != nil && (len(c.unknown) < 100 || c.unknown[e.extra.text] > 0) {
			c.unknown[e.extra.text]++
		}
	}
	if e.traits&(isBegin|isEnd) != 0 {
		f.halves.Add(&half{e.event, marked})
	} else {
		f.add(&e.event)
	}
}

func (f *file) add(e *event) {
	switch {
	case !e.class.isOperation():
		f.calls.Add(e)
	case e.traits&isByDetails != 0:
		f.byDetails.Append(*e)
	default:
		f.ops.Add(e)
	}
}

// hasNoTime reports whether an event's time is the 0 that PyTorch writes for one that it
// lost. Other traces, and some of PyTorch's, count from 0: there the next events are near.
func (f *file) hasNoTime(e *event) bool {
	const farStart, farGap = 1e9, 10e6
	c := &f.census
	if e.start > 0 || !c.isPyTorch && !e.class.isOperation() || c.first > c.last {
		return false
	}
	return c.first > c.last-c.first && (c.first > farStart || c.first-e.end > farGap) || e.class.isOperation() && e.start == 0 && e.end == 0
}

// shift adds the file's base time to an event. It reports false if that is beyond any date.
func (f *file) shift(e *event) bool {
	e.start, e.end = e.start+f.base, e.end+f.base
	if e.end >= sink.MaxTime || e.end < e.start {
		f.census.skipped++
		return false
	}
	return true
}

// assemble makes profiles of what has been gathered.
func (f *file) assemble(head arguments) error {
	if f.calls.Len()+f.halves.Len()+f.ops.Len()+f.byDetails.Len()+f.marks.Len()+f.counters.Len() == 0 {
		f.out.Problem(sink.CutProfile, f.name, 1, "it holds no event")
		f.reportCensus()
		return nil
	}
	f.readHeader(head)
	f.pairHalves()
	f.settleXLA()
	f.chooseProcess()
	steps := f.chooseSteps()
	threads := newThreads(f)
	threads.nest()
	threads.findForwards()
	streams := newStreams(f, threads, steps)
	streams.link()
	streams.write()
	threads.writeCosts()

	in := f.out.Input()
	in.Steps, in.Grafts, in.Aside = steps, threads.grafts(), f.captureReason(len(steps) > 0)
	f.writeMarks()
	f.reportCensus()
	f.out.Fail(cmp.Or(f.calls.Err(), f.halves.Err(), f.ops.Err(), f.marks.Err(), f.counters.Err(), f.flows.Err(),
		threads.launches.Err(), threads.ties.Err(), threads.moments.Err(), streams.linked.Err()))
	return f.ctx.Err()
}

// chooseProcess takes the process with the busiest thread for the one that the streams belong to.
func (f *file) chooseProcess() {
	var most int64
	for _, r := range f.rows {
		pid := integer(r.pid)
		if r.events > 0 && !r.isDrawn && pid.Valid && (r.events > most || r.events == most && pid.Value < f.pid.Value) {
			f.pid, most = pid, r.events
		}
	}
}
