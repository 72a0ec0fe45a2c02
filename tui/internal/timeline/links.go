package timeline

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// arrival is the end of a search.
type arrival struct {
	moment  *rundb.Moment
	nothing string       // what to say if there is no moment
	marks   *rundb.Marks // if they are new
	// isSpan asks for a row and a zoom at which the call itself shows.
	isSpan bool
}

// seek runs a search that fills in an arrival's moment.
func (v *View) seek(a arrival, search func(context.Context, *rundb.Timeline, *arrival) (*rundb.Moment, error)) tea.Cmd {
	run := v.run
	return v.searching.Start(v.ctx, func(ctx context.Context) (_ arrival, err error) {
		a.moment, err = search(ctx, run, &a)
		return a, err
	})
}

func (v *View) showSpan(span ui.ShowSpan) tea.Cmd {
	return v.seek(arrival{isSpan: true}, func(ctx context.Context, run *rundb.Timeline, _ *arrival) (*rundb.Moment, error) {
		return run.Span(ctx, span.Profile, span.Seq)
	})
}

func (v *View) showOccurrences(part ui.ShowOccurrences) tea.Cmd {
	if part.Node < 0 || int(part.Node) >= v.run.Tree.Len() {
		return nil
	}
	v.showAll()
	return v.highlight(func(run *rundb.Timeline) *rundb.Marks { return run.Mark(part.Node, part.Function) })
}

// highlight marks a part of the program, and goes to its first occurrence from the left of the window.
func (v *View) highlight(mark func(*rundb.Timeline) *rundb.Marks) tea.Cmd {
	search := rundb.Search{Row: rundb.Row{Lanes: v.lanes}, Time: v.Start, Lane: noLane}
	return v.seek(arrival{}, func(ctx context.Context, run *rundb.Timeline, a *arrival) (*rundb.Moment, error) {
		search.Marks = mark(run)
		m, err := run.Next(ctx, search)
		if search.Backwards = true; m == nil && err == nil {
			m, err = run.Next(ctx, search)
		}
		a.marks, a.nothing = search.Marks, search.Marks.Name+" is not in the traces of these lanes."
		return m, err
	})
}

// highlightCall marks the function at the cursor, which stays where it is.
func (v *View) highlightCall(m *rundb.Moment) tea.Cmd {
	return v.seek(arrival{}, func(_ context.Context, run *rundb.Timeline, a *arrival) (*rundb.Moment, error) {
		a.marks = run.Mark(m.Call().Node, true)
		return m, nil
	})
}

// searchFrom starts at the call that the pane tells of, or else at the cursor.
func (v *View) searchFrom(backwards bool) rundb.Search {
	s := rundb.Search{Time: v.cursor.time, Lane: v.cursor.lane, Backwards: backwards}
	if m := v.found.moment; m != nil && v.isProbed() {
		s.Time, s.Lane = m.Time, m.Lane
		if call := m.Call(); backwards && call.Timed && !call.Partial {
			s.Time = call.Start
		}
	}
	return s
}

func (v *View) next(s rundb.Search, nothing string) tea.Cmd {
	return v.seek(arrival{nothing: nothing}, func(ctx context.Context, run *rundb.Timeline, _ *arrival) (*rundb.Moment, error) {
		return run.Next(ctx, s)
	})
}

func (v *View) nextCall(backwards bool) tea.Cmd {
	s := v.searchFrom(backwards)
	s.Row = v.cursorRow().Row
	return v.next(s, "This row has no further call.")
}

// nextOccurrence keeps to threads or to streams: a function's kernels are marked too, but are not further calls of it.
func (v *View) nextOccurrence(backwards bool) tea.Cmd {
	if v.marks == nil {
		return say("Highlight a function first: * takes the one at the cursor, and / asks for a name.")
	}
	s := v.searchFrom(backwards)
	s.Marks, s.Row.Lanes = v.marks, slices.DeleteFunc(slices.Clone(v.lanes), func(lane int) bool {
		return v.run.Lanes[lane].GPU != v.run.Lanes[s.Lane].GPU
	})
	return v.next(s, "There is no further occurrence of "+v.marks.Name+".")
}

func (v *View) follow(m *rundb.Moment) tea.Cmd {
	a := arrival{isSpan: true, nothing: "No GPU operation is recorded as launched in this call."}
	if v.run.Lanes[m.Lane].GPU {
		a.nothing = "The trace does not say when this was launched; T shows the call path."
	}
	return v.seek(a, func(ctx context.Context, run *rundb.Timeline, _ *arrival) (*rundb.Moment, error) {
		return run.Counterpart(ctx, m)
	})
}

func (v *View) arrive(a arrival) tea.Cmd {
	m := a.moment
	if m == nil {
		return say(a.nothing)
	} else if a.marks != nil {
		v.marks = a.marks
	}
	next, call := v.scope, m.Call()
	if !v.shows(m.Lane) {
		v.showWaiting = v.showWaiting || v.run.Lanes[m.Lane].Waiting
		next.lanes, _ = v.run.Select(nil, v.showWaiting)
	}
	if v.cursor.lane != m.Lane || v.cursor.level != m.Focus+1 {
		v.cursor.level = 0
	}
	v.cursor.lane, v.cursor.time = m.Lane, m.Time
	if a.isSpan {
		if v.solo = m.Lane; !v.run.Lanes[m.Lane].GPU && !m.Sampled {
			v.openLane(m.Lane)
			v.deepest[m.Lane], v.cursor.level = max(v.deepest[m.Lane], len(m.Calls)), m.Focus+1
		}
	}
	const leastCells, sightedShare = 3, 8 // a span that shows in fewer cells gets an eighth of them
	w, length := v.layout.window, v.Len()
	if a.isSpan && call.Len() < leastCells*w.CellNS {
		length = max(min(call.Len(), length/sightedShare)*sightedShare, int64(w.Cells))
	}
	if length != v.Len() || m.Time < w.Start || m.Time >= w.End() {
		next.Interval = v.within(m.Time-length/3, length)
	}
	v.change(next)
	// The cell in which a call starts may show what came before it.
	if w = v.layout.window; call.Timed && call.End >= w.Time(w.Cell(m.Time)+2) && m.Time == call.Start {
		v.cursor.time = min(w.Time(w.Cell(m.Time)+1), w.End()-1)
	}
	v.found.isPinned = true
	return v.settle(m)
}

// profile asks for the profile of the selection, or of the window.
func (v *View) profile() tea.Cmd {
	window := v.Interval
	if v.selection.isSet() {
		window, v.selection.isGrowing = v.selection.Interval, false
	}
	return ui.Send(ui.ShowWindow{From: window.Start, To: window.End})
}
