package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
)

// Search looks for the nearest start of a call on the lanes of a row.
type Search struct {
	Row Row
	// Marks, if any, are looked for; else whatever the row shows.
	Marks *Marks
	// Time and Lane say where to start. Calls that begin together are in the order of their lanes.
	Time      int64
	Lane      int
	Backwards bool
}

// Next returns the moment at which the next call starts, with that call in focus, or nil.
func (t *Timeline) Next(ctx context.Context, s Search) (*Moment, error) {
	var best pages.Slice
	bestLane := -1
	for _, lane := range s.Row.Lanes {
		// starts are the times at which a call of this lane would be the best so far.
		starts := t.Lanes[lane].Interval
		switch {
		case s.Backwards && lane < s.Lane:
			starts.End = s.Time + 1
		case s.Backwards:
			starts.End = s.Time
		case lane > s.Lane:
			starts.Start = s.Time
		default:
			starts.Start = s.Time + 1
		}
		if bestLane >= 0 && s.Backwards {
			starts.Start = best.Start
		} else if bestLane >= 0 {
			starts.End = best.Start
		}
		found, ok, err := t.firstStart(ctx, s, lane, starts)
		if err != nil {
			return nil, err
		} else if ok {
			best, bestLane = found, lane
		}
	}
	if bestLane < 0 {
		return nil, nil
	}
	m, err := t.moment(ctx, bestLane, best, best.Start)
	if m != nil {
		t.focus(m, s.Row, s.Marks)
	}
	return m, err
}

// firstStart returns the first slice, in the search's direction, that starts within starts and does not continue a call.
func (t *Timeline) firstStart(ctx context.Context, s Search, lane int, starts interval.Interval) (found pages.Slice, ok bool, err error) {
	colouring := t.colouringOf(s.Row, lane)
	callOf := func(slice pages.Slice) cct.ID {
		if s.Marks != nil {
			return s.Marks.tops[t.nodes[slice.Ctx]]
		}
		return t.shownNode(slice.Ctx, colouring)
	}
	try := func(before, slice pages.Slice) bool {
		if starts.Start <= slice.Start && slice.Start < min(starts.End, slice.End) {
			if call := callOf(slice); call != cct.None && (before.End != slice.Start || before.End == before.Start || callOf(before) != call) {
				found, ok = slice, true
			}
		}
		return !ok
	}
	var last pages.Slice // none while it has no length
	err = t.eachSlice(ctx, lane, interval.Interval{Start: starts.Start - 1, End: starts.End}, s.Backwards, func(slice pages.Slice) bool {
		before, after := last, slice
		if s.Backwards {
			before, after = slice, last
		}
		last = slice
		return try(before, after)
	})
	if s.Backwards && !ok {
		try(pages.Slice{}, last)
	}
	return found, ok, err
}
