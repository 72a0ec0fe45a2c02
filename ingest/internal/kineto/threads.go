package kineto

import (
	"cmp"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/eventcost"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// threads nests the events of a file's threads into call paths.
type threads struct {
	*file
	autograd
	nester      trace.Nester[openCall]
	launches    *spool.Sorter[launch] // by correlation
	stacks      map[spool.TextID][]sink.FrameRef
	allocations map[spool.TextID]*sink.MemoryEvent
	// costs holds each thread's own time and the GPU work that it launched, by its place.
	costs []eventcost.Profile
	event sink.Event

	lane  uint32
	place int // of the lane's profile; -1 until it has one
}

// openCall is a frame that is under way.
type openCall struct {
	ctx        cct.ID
	backward   int32               // number, from 1, of the innermost autograd node
	collective spool.TextID        // arguments of the innermost frame that describes one
	sequence   schemas.Null[int64] // of that node
	pythonID   schemas.Null[int64]
	inOperator bool
}

// launch is an API call that operations may refer to.
type launch struct {
	link, seq, start int64
	collective       spool.TextID
	ctx              cct.ID
	profile          int32
	backward         int32
	issuesWork       bool
}

// lostReturnSlack is how far a frame may outlast its caller by rounding alone.
const lostReturnSlack = 10_000

func newThreads(f *file) *threads {
	t := &threads{file: f, autograd: newAutograd(f), stacks: map[spool.TextID][]sink.FrameRef{}, allocations: map[spool.TextID]*sink.MemoryEvent{}, place: -1}
	t.launches = spool.NewSorter(f.scratch, f.memory/2, func(l *launch) spool.Key { return spool.Key{Value: l.link} }, earlierLaunch)
	t.nester.Closed = func(call *openCall, self int64) {
		if self > 0 {
			t.costs[t.place].At(call.ctx)[eventcost.WallTime] += float64(self)
		}
	}
	return t
}

func earlierLaunch(a, b *launch) int { return cmp.Compare(a.start, b.start) }

func (t *threads) nest() {
	for e := range t.calls.All(t.ctx) {
		if t.hasNoTime(e) {
			t.census.timeless++
			continue
		}
		recorded := e.start
		if !t.shift(e) {
			continue
		}
		if r := &t.rows[e.lane]; e.class == otherCall && (r.isDrawn || t.census.isPyTorch && !r.isPyTorch) {
			t.markInstead(e)
			continue
		}
		if e.lane != t.lane || t.place < 0 {
			t.nester.Finish()
			t.lane, t.place = e.lane, t.out.BeginProfile(t.identity(e.lane))
			t.costs = append(t.costs, eventcost.Profile{})
		}
		if e.class == allocation {
			t.addAllocation(e)
		} else {
			t.addCall(e, recorded)
		}
	}
	t.nester.Finish()
}

func (t *threads) parentOf(e *event) openCall {
	end := e.end
	if e.class == apiCall {
		end = e.start // it belongs to what was open when it began, however long it then blocks
	}
	if parent := t.nester.Parent(e.start, end); parent != nil {
		return *parent
	}
	return openCall{}
}

func (t *threads) addCall(e *event, recordedStart int64) {
	if e.class == pythonCall {
		t.cutAtCaller(e)
	}
	parent := t.parentOf(e)
	call := parent
	if e.traits&hasCallStack != 0 && !parent.inOperator && e.traits&isOperator != 0 {
		for _, frame := range t.callStack(e.args) {
			call.ctx = t.out.Child(call.ctx, frame)
		}
	}
	call.ctx, call.pythonID = t.out.Child(call.ctx, e.frame), e.number(slotPythonID)
	call.inOperator = parent.inOperator || e.traits&isOperator != 0
	if e.traits&hasCollective != 0 {
		call.collective = e.args
	}
	if t.observe(e, recordedStart, &parent, &call) {
		t.rows[e.lane].isDriver = true
	}
	t.nester.Push(e.start, e.end, call)

	t.event.Reset(e.start, e.end, call.ctx, "")
	e.describe(&t.event)
	seq := t.out.Event(&t.event)
	if e.traits&beginsCapture != 0 {
		t.census.captures++
	} else if e.traits&replaysGraph != 0 {
		t.census.replays++
	}
	if e.traits&hasCorrelation != 0 && (e.class == apiCall || e.class == otherCall) {
		t.launches.Add(&launch{e.link, seq, e.start, call.collective, call.ctx, int32(t.place), call.backward, e.traits&isLaunch != 0})
	}
}

// cutAtCaller ends a Python frame whose return was lost, and which therefore
// lasts until the profiler stops, with the frame that called it.
func (t *threads) cutAtCaller(e *event) {
	const lookUp = 64
	caller := e.number(slotPythonParentID)
	if !caller.Valid {
		return
	}
	end, found := t.nester.Innermost(lookUp, func(call *openCall) bool { return call.pythonID == caller })
	if found && end >= e.start && e.end > end+lostReturnSlack {
		e.end = end
		t.census.lostReturns++
	}
}

func (t *threads) callStack(args spool.TextID) []sink.FrameRef {
	frames, ok := t.stacks[args]
	if !ok {
		for _, frame := range stackFrames(t.argumentsOf(args).text("Call stack")) {
			frames = append(frames, t.out.Intern(frame))
		}
		tracing.Remember(t.stacks, args, frames)
	}
	return frames
}

func (f *file) argumentsOf(id spool.TextID) arguments {
	args, _ := parseArguments([]byte(f.out.Texts().Text(id)))
	return args
}

// writeCosts reports the threads' costs, once their GPU work is known.
func (t *threads) writeCosts() {
	for place, byContext := range t.costs {
		t.out.ResumeProfile(place)
		writeCosts(t.out, byContext)
	}
}
