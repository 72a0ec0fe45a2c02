package gputrace

import (
	"cmp"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/eventcost"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// threads nests the records of each thread into call paths.
type threads struct {
	*Trace
	nester   trace.Nester[openCall]
	launches *spool.Sorter[launch]
	current  *lane
	event    sink.Event
}

// openCall is a frame that is under way.
type openCall struct {
	ctx, inRange cct.ID // the latter is the innermost range, below which native stacks hang
	end          int64
	correlation  int64
}

// launch is a call that operations may refer to.
type launch struct {
	correlation, seq, start int64
	ctx                     cct.ID
	lane                    Lane
	expectsWork             bool
}

func (t *Trace) nest() *threads {
	n := &threads{Trace: t}
	n.launches = spool.NewSorter(t.scratch, t.memory, func(l *launch) spool.Key { return t.correlationKey(l.lane, l.correlation) },
		func(a, b *launch) int { return cmp.Compare(a.start, b.start) })
	n.nester.Closed = func(call *openCall, self int64) {
		if self > 0 {
			n.current.costs.At(call.ctx)[eventcost.WallTime] += float64(self)
		}
	}
	var twin call // waits for the call's other record, which begins within it
	hasTwin := false
	for c := range t.calls.All(t.ctx) {
		if hasTwin && (c.class != sample || c.lane != twin.lane || c.start >= twin.end) {
			if hasTwin = false; c.class == apiCall && c.lane == twin.lane && c.correlation == twin.correlation {
				c.stack = twin.stack
			} else {
				n.add(&twin)
			}
		}
		if c.class == twinCall {
			twin, hasTwin = *c, true
		} else {
			n.add(c)
		}
	}
	if hasTwin {
		n.add(&twin)
	}
	n.nester.Finish()
	return n
}

func (n *threads) add(c *call) {
	if l := &n.all[c.lane]; l != n.current {
		n.nester.Finish()
		n.current = l
		l.open(n.out)
	}
	// Only a nested range may end what is open. A call belongs to where it began, however long it then blocks.
	reach := c.start
	if c.class == nestedRange {
		reach = c.end
	}
	var parent openCall
	open := n.nester.Parent(c.start, reach)
	if open != nil {
		parent = *open
	}
	switch {
	case c.class == sample:
		n.current.costs.At(n.contextOf(parent.inRange, c.stack))[eventcost.Samples]++
	case c.class == looseRange && open != nil && c.end > parent.end:
		n.mark(c.lane, c.start, schemas.Some(c.end), []byte(n.out.FrameOf(c.frame).Name))
	default:
		n.push(c, parent)
	}
}

func (n *threads) push(c *call, parent openCall) {
	self := openCall{ctx: parent.ctx, inRange: parent.inRange, end: c.end, correlation: c.correlation}
	if c.stack != 0 && parent.ctx == parent.inRange { // the stack of a call within a call would repeat the outer one's
		self.ctx = n.contextOf(self.ctx, c.stack)
	}
	if self.ctx = n.out.Child(self.ctx, c.frame); c.class <= nestedRange {
		self.inRange = self.ctx
	}
	n.nester.Push(c.start, c.end, self)

	e := &n.event
	e.Reset(c.start, c.end, self.ctx, "")
	describe(e, c.correlation, c.arguments)
	if c.sequence >= 0 {
		e.Set(sink.SequenceNumber, c.sequence)
	}
	seq := n.out.Event(e)
	// A runtime call may share its correlation with the driver call that it makes.
	if c.correlation != 0 && c.correlation != parent.correlation {
		n.launches.Add(&launch{c.correlation, seq, c.start, self.ctx, c.lane, c.isLaunch})
	}
}

func describe(e *sink.Event, correlation int64, arguments Arguments) {
	if correlation != 0 {
		e.Set(sink.Correlation, correlation)
	}
	if arguments != 0 {
		e.Set(sink.Args, int64(arguments))
	}
}
