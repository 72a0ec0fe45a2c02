package rundb

import (
	"context"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
	"github.com/hpcq/hpcq/schemas"
)

// Moment is the call stack of a lane at one time.
type Moment struct {
	Lane int
	Time int64
	// Calls is the stack from the outermost function; on a stream, the path that launched the operation.
	Calls []Call
	// Focus is the place in Calls of the one that was asked for.
	Focus int
	// Sampled says that the calls' times are those of runs of samples.
	Sampled bool

	profile int32
}

// Call is one function of a stack.
type Call struct {
	// Interval is known if Timed is set. Partial says that the call lasts longer still.
	interval.Interval
	Timed, Partial bool
	Ctx, Node      cct.ID

	seq schemas.Null[int64] // of its span
}

// Call returns the call in focus.
func (m *Moment) Call() Call { return m.Calls[m.Focus] }

// Probe returns the moment that best stands for an interval of a row: within
// the longest slice of the function that the row shows there. It is nil if there is none.
func (t *Timeline) Probe(ctx context.Context, row Row, within interval.Interval, marks *Marks) (*Moment, error) {
	type place struct {
		pages.Slice
		lane int
	}
	p, longest := t.newPainter(marks), map[int32]place{}
	for _, lane := range row.Lanes {
		p.colouring = t.colouringOf(row, lane)
		err := t.eachSlice(ctx, lane, within, false, func(s pages.Slice) bool {
			if key := p.key(s.Ctx); key != noKey {
				s.Start, s.End = max(s.Start, within.Start), min(s.End, within.End)
				if p.shares[key].NS += float64(s.End - s.Start); s.End-s.Start > longest[key].End-longest[key].Start {
					longest[key] = place{s, lane}
				}
			}
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	if len(p.shares) == 0 {
		return nil, nil
	}
	best := longest[p.keys[slices.MinFunc(p.shares, compareShares).key()]]
	m, err := t.moment(ctx, best.lane, best.Slice, best.Start+(best.End-best.Start)/2)
	if m != nil {
		t.focus(m, row, marks)
	}
	return m, err
}

// focus chooses the call that a row shows.
func (t *Timeline) focus(m *Moment, row Row, marks *Marks) {
	if depth := t.colouringOf(row, m.Lane).depth; depth > 0 {
		m.Focus = min(int(depth), len(m.Calls)) - 1
	}
	if marks != nil && !row.Nested && !t.Lanes[m.Lane].GPU {
		if i := slices.IndexFunc(m.Calls, func(c Call) bool { return marks.tops[c.Node] != cct.None }); i >= 0 {
			m.Focus = i
		}
	}
}

// Span returns the moment at which a span starts, with the span in focus.
func (t *Timeline) Span(ctx context.Context, profile int32, seq int64) (*Moment, error) {
	lane, err := t.laneOf(profile)
	if err != nil {
		return nil, err
	}
	span, err := t.traces.Span(profile, seq)
	if err != nil {
		return nil, err
	}
	m, err := t.moment(ctx, lane, pages.Slice{Start: span.StartNS, End: span.EndNS, Ctx: cct.ID(span.CtxID), Profile: profile}, span.StartNS)
	if err != nil {
		return nil, err
	}
	// Others of its context may be under way, and one without length is not.
	if last := &m.Calls[m.Focus]; !last.Timed || last.Ctx == cct.ID(span.CtxID) && !span.Samples.Valid {
		last.Interval, last.Timed, last.seq = interval.Interval{Start: span.StartNS, End: span.EndNS}, true, schemas.Some(seq)
	}
	return m, nil
}

// moment returns the stack of a slice at a time in it, with the innermost call in focus.
func (t *Timeline) moment(ctx context.Context, lane int, slice pages.Slice, time int64) (*Moment, error) {
	m := &Moment{Lane: lane, Time: time, Calls: make([]Call, max(t.depth(slice.Ctx), 1)), profile: slice.Profile}
	m.Focus = len(m.Calls) - 1
	// Lines and wrappers share their function's node. Its own context is the outermost of them.
	for id := slice.Ctx; id != cct.Root; id = t.contexts.Parent(id) {
		if depth := t.depth(id); depth > 0 && depth <= len(m.Calls) {
			m.Calls[depth-1] = Call{Ctx: id, Node: t.function(id, 0)}
		}
	}
	spans, err := t.traces.SpansAt(slice.Profile, time)
	if err != nil {
		return nil, err
	}
	for _, span := range spans {
		if m.Sampled = span.Samples.Valid && !t.Lanes[lane].GPU; m.Sampled {
			return m, t.timeSamples(ctx, m, slice)
		}
		id := cct.ID(span.CtxID)
		if depth := t.depth(id); depth > 0 && depth <= len(m.Calls) {
			if call := &m.Calls[depth-1]; call.Ctx == id || t.Lanes[lane].GPU && id == slice.Ctx {
				call.Interval, call.Timed, call.seq = interval.Interval{Start: span.StartNS, End: span.EndNS}, true, schemas.Some(span.Seq)
			}
		}
	}
	return m, nil
}

// maxFollowed bounds the slices through which a sampled call is followed, each way.
const maxFollowed = 1 << 15

// timeSamples extends each call for as long as the samples on both sides stay in it.
func (t *Timeline) timeSamples(ctx context.Context, m *Moment, at pages.Slice) error {
	for i := range m.Calls {
		m.Calls[i].Interval, m.Calls[i].Timed = interval.Interval{Start: m.Time, End: m.Time}, true
	}
	lane := t.Lanes[m.Lane].Interval
	for i, side := range []interval.Interval{{Start: lane.Start, End: m.Time}, {Start: m.Time, End: lane.End}} {
		backwards, open, edge, followed := i == 0, m.Calls, m.Time, 0
		reach := func(calls []Call) {
			for i := range calls {
				calls[i].Interval = calls[i].Hull(interval.Interval{Start: edge, End: edge})
			}
		}
		err := t.traces.EachSlice(ctx, at.Profile, side.Start, side.End, backwards, func(s pages.Slice) bool {
			if s.Start > edge || s.End < edge {
				return false
			}
			for node := t.nodes[s.Ctx]; len(open) > 0; open = open[:len(open)-1] {
				if last := open[len(open)-1].Node; last <= node && node <= t.Tree.Last(last) {
					break
				}
				reach(open[len(open)-1:])
			}
			if edge = s.End; backwards {
				edge = s.Start
			}
			followed++
			return len(open) > 0 && followed < maxFollowed
		})
		if err != nil {
			return err
		}
		reach(open)
		for i := range open {
			open[i].Partial = open[i].Partial || followed == maxFollowed
		}
	}
	return nil
}

func (t *Timeline) eachSlice(ctx context.Context, lane int, within interval.Interval, backwards bool, visit func(pages.Slice) bool) error {
	parts, more := t.Lanes[lane].parts, true
	for i := 0; i < len(parts) && more; i++ {
		part := parts[i]
		if backwards {
			part = parts[len(parts)-1-i]
		}
		if part.Start >= within.End || part.End <= within.Start {
			continue
		}
		err := t.traces.EachSlice(ctx, part.profile, within.Start, within.End, backwards, func(s pages.Slice) bool {
			more = visit(s)
			return more
		})
		if err != nil {
			return err
		}
	}
	return nil
}
