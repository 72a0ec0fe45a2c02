package kineto

import (
	"cmp"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
)

// With GPUs, backward operators run on a thread of autograd's own. This file
// ties each to its forward operator, and the thread to the frame that waits for it.

// flow is one end of an arrow from a forward operator to a backward node.
type flow struct {
	time, id int64 // as recorded
	lane     uint32
	isEnd    bool
}

type autograd struct {
	nextFlow func() *flow
	ahead    *flow
	here     [2]flow // the latest start and end that have been passed
	hasFlow  [2]bool

	ties     *spool.Sorter[tie] // by kind and number, then time
	moments  *spool.Sorter[moment]
	nodes    int32
	hasTops  bool
	forwards []cct.ID // for each node; the root if none is known
}

// tie is a forward operator or a backward node, under a number that the two share.
type tie struct {
	number, start int64
	kind          uint32
	node          int32 // 0 for a forward operator
	ctx           cct.ID
}

// Kinds of tie, the surer last: each thread counts its own sequence numbers.
const (
	bySequence = iota
	byFlow
)

// moment is a backward node at the top of its thread, or a frame that may wait for one.
type moment struct {
	start, end int64
	ctx        cct.ID
	lane       uint32
	isTop      bool
}

func newAutograd(f *file) autograd {
	a := autograd{nextFlow: f.flows.Sorted()}
	a.ahead = a.nextFlow()
	a.ties = spool.NewSorter(f.scratch, f.memory/4, func(t *tie) spool.Key { return spool.Key{Group: t.kind, Value: t.number} },
		func(x, y *tie) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.node, y.node)) })
	a.moments = spool.NewSorter(f.scratch, f.memory/8, func(m *moment) spool.Key { return spool.Key{Value: m.start} },
		func(x, y *moment) int { return cmp.Compare(y.end, x.end) })
	return a
}

// flowAt returns the id of the arrow that starts (0) or ends (1) at a place. Places must come by lane and time.
func (a *autograd) flowAt(lane uint32, time int64, side int) (int64, bool) {
	for w := a.ahead; w != nil && (w.lane < lane || w.lane == lane && w.time <= time); w = a.ahead {
		if w.isEnd {
			a.here[1], a.hasFlow[1] = *w, true
		} else {
			a.here[0], a.hasFlow[0] = *w, true
		}
		a.ahead = a.nextFlow()
	}
	w := a.here[side]
	return w.id, a.hasFlow[side] && w.lane == lane && w.time == time
}

// observe takes a frame as it is nested, and sets call.backward if it is a backward
// node. It reports whether the frame shows its thread to be one that may call backward().
func (a *autograd) observe(e *event, recordedStart int64, parent, call *openCall) (drives bool) {
	if e.traits&callsBackward != 0 || !call.inOperator && (e.class == annotation || e.class == operator) {
		a.moments.Add(&moment{e.start, e.end, call.ctx, e.lane, false})
	}
	sequence := e.number(slotSequence)
	if e.traits&isBackward == 0 {
		if sequence.Valid {
			a.ties.Add(&tie{number: sequence.Value, start: e.start, kind: bySequence, ctx: call.ctx})
			if id, ok := a.flowAt(e.lane, recordedStart, 0); ok {
				a.ties.Add(&tie{number: id, start: e.start, kind: byFlow, ctx: call.ctx})
			}
		}
		return sequence.Valid || e.traits&(isStep|callsBackward) != 0
	}
	if parent.ctx == cct.Root {
		a.moments.Add(&moment{e.start, e.end, call.ctx, e.lane, true})
		a.hasTops = true
	}
	// A node and the evaluate_function frame around it are one.
	if parent.backward == 0 || parent.sequence != sequence {
		a.nodes++
		if call.backward, call.sequence = a.nodes, sequence; sequence.Valid {
			a.ties.Add(&tie{number: sequence.Value, start: e.start, kind: bySequence, node: call.backward})
		}
	}
	if id, ok := a.flowAt(e.lane, recordedStart, 1); ok {
		a.ties.Add(&tie{number: id, start: e.start, kind: byFlow, node: call.backward})
	}
	return false
}

// findForwards gives each node the forward operator of its number that started last before it.
func (t *threads) findForwards() {
	if t.forwards = make([]cct.ID, t.nodes+1); t.nodes == 0 {
		return
	}
	var forward tie
	for next := range t.ties.All(t.ctx) {
		if next.node == 0 {
			forward = *next
		} else if forward.ctx != cct.Root && forward.kind == next.kind && forward.number == next.number {
			t.forwards[next.node] = forward.ctx
		}
	}
}

// maxHosts is how many open frames are kept as candidates.
const maxHosts = 256

// grafts pairs each backward node at the top of a thread with the innermost frame
// that a thread of the program's own was in from before it until after it.
func (t *threads) grafts() (grafts []sink.Graft) {
	if !t.hasTops {
		return nil
	}
	seen := map[sink.Graft]bool{}
	var open []moment
	for m := range t.moments.All(t.ctx) {
		open = slices.DeleteFunc(open, func(host moment) bool { return host.end <= m.start })
		if !m.isTop {
			if t.rows[m.lane].isDriver {
				open = append(open[max(len(open)-maxHosts, 0):], *m)
			}
			continue
		}
		for _, host := range slices.Backward(open) {
			if graft := (sink.Graft{Ctx: m.ctx, Host: host.ctx}); host.lane != m.lane && host.end >= m.end {
				if !seen[graft] {
					grafts, seen[graft] = append(grafts, graft), true
				}
				break
			}
		}
	}
	return grafts
}
