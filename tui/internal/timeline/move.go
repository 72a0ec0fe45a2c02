package timeline

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// cursor names its row by what is in it, so that it keeps its place when the rows change.
type cursor struct {
	lane  int
	level int // of an opened lane; 0 for the lane's own row
	time  int64
}

// selection is the cells from an anchor to the cursor, or to where that was.
type selection struct {
	interval.Interval
	anchor    int64
	isGrowing bool
}

func (s selection) isSet() bool { return s.Len() > 0 }

func say(text string) tea.Cmd { return ui.Send(ui.Say{Text: text}) }

func (v *View) cursorRow() row { return v.layout.rows[v.layout.rowOf(v.cursor)] }

// change makes a change to the scope that can be undone.
func (v *View) change(next scope) {
	const remembered = 200
	if next.Interval != v.Interval || next.depth != v.depth || !slices.Equal(next.lanes, v.lanes) {
		v.history = append(v.history[max(len(v.history)-remembered, 0):], v.scope)
		v.enter(next)
	}
}

func (v *View) undo() tea.Cmd {
	if len(v.history) == 0 {
		return say("There is nothing to undo.")
	}
	last := len(v.history) - 1
	v.enter(v.history[last])
	v.history = v.history[:last]
	return nil
}

// enter takes a scope, and brings the cursor into it.
func (v *View) enter(s scope) {
	if v.scope = s; !v.shows(v.cursor.lane) {
		v.cursor.lane, v.cursor.level, v.found.isPinned = s.lanes[0], 0, false
	}
	v.layout = v.arrange()
	if w := v.layout.window; v.cursor.time < w.Start || v.cursor.time >= w.End() {
		v.cursor.time, v.found.isPinned = s.Start+s.Len()/2, false
	}
}

// within moves an interval into the run, which it becomes if it is longer.
func (v *View) within(start, length int64) interval.Interval {
	if length >= v.run.Len() {
		return v.run.Interval
	}
	start = max(min(start, v.run.End-length), v.run.Start)
	return interval.Interval{Start: start, End: start + length}
}

func (v *View) look(start, length int64) {
	v.change(scope{v.within(start, length), v.lanes, v.depth})
}

// zoom changes the length of a cell, and keeps a time in the cell where it is.
func (v *View) zoom(about, cellNS int64) {
	w, cellNS := v.layout.window, max(cellNS, 1)
	v.look(about-int64(w.Cell(about))*cellNS-cellNS/2, cellNS*int64(w.Cells))
}

// zoomAtCursor follows the call that the pane tells of, which may be far shorter than a cell.
func (v *View) zoomAtCursor(cellNS int64) {
	if w, m := v.layout.window, v.found.moment; m != nil && !v.found.isPinned && v.isProbed() && w.Cell(m.Time) == w.Cell(v.cursor.time) {
		v.cursor.time = m.Time
	}
	v.zoom(v.cursor.time, cellNS)
}

// isProbed reports whether the moment is that of the cursor as it stands.
func (v *View) isProbed() bool {
	return v.found.isPinned || !v.probing.Running() && sameRequest(v.probed, v.cursorCell())
}

// fit shows an interval with a margin on both sides of so many times its length.
func (v *View) fit(i interval.Interval, margin float64) {
	cells := int64(v.layout.window.Cells)
	length := max(int64(min(float64(i.Len())*(1+2*margin), float64(v.run.Len()))), i.Len(), cells)
	v.look(i.Start-(length-i.Len())/2, length)
}

// pan moves the window by so many cells, and the cursor with it.
func (v *View) pan(cells int) {
	before, time := v.Start, v.cursor.time
	v.look(v.Start+int64(cells)*v.layout.window.CellNS, v.Len())
	v.moveTo(time + v.Start - before)
}

// step moves the cursor by a cell, and the window if the cursor would leave it.
func (v *View) step(cells int) {
	w := v.layout.window
	time := w.Time(w.Cell(v.cursor.time)+cells) + w.CellNS/2
	if time < w.Start || time >= w.End() {
		v.pan(cells * max(w.Cells/4, 1))
	}
	v.moveTo(time)
}

func (v *View) moveTo(time int64) {
	w := v.layout.window
	v.cursor.time, v.found.isPinned = max(min(time, w.End()-1, v.run.End-1), w.Start), false
	if v.selection.isGrowing {
		v.selectToCursor()
	}
}

func (v *View) selectToCursor() {
	w, s := v.layout.window, &v.selection
	edge := func(time int64) int64 { return time - ((time-w.Start)%w.CellNS+w.CellNS)%w.CellNS }
	s.Start, s.End = edge(min(s.anchor, v.cursor.time)), min(edge(max(s.anchor, v.cursor.time))+w.CellNS, v.run.End)
}

func (v *View) toggleSelection() {
	if v.selection.isGrowing = !v.selection.isGrowing; v.selection.isGrowing {
		v.selection.anchor = v.cursor.time
		v.selectToCursor()
	}
}

// moveRows goes down so many rows, through the levels of an opened lane that are out of sight too.
func (v *View) moveRows(rows int) {
	place, step := v.layout.rowOf(v.cursor), max(min(rows, 1), -1)
	if r := v.layout.rows[place]; step > 0 && r.below || step < 0 && r.above {
		v.cursor.level, v.found.isPinned = max(min(r.Depth+rows, v.deepest[r.Lanes[0]]), 1), false
		return
	}
	v.moveToRow(place + rows)
}

func (v *View) moveToRow(place int) {
	r := v.layout.rows[max(min(place, len(v.layout.rows)-1), 0)]
	v.cursor.lane, v.cursor.level, v.found.isPinned = r.Lanes[0], r.level(), false
}

// unfold shows only the lanes of a folded row, and opens or closes a single lane.
func (v *View) unfold() {
	r := v.cursorRow()
	if _, isOpen := v.open[r.Lanes[0]]; len(r.Lanes) > 1 {
		v.change(scope{v.Interval, r.Lanes, v.depth})
	} else if isOpen {
		delete(v.open, r.Lanes[0])
		v.cursor.level, v.found.isPinned = 0, false
	} else {
		v.openLane(r.Lanes[0])
	}
}

// openLane closes the other lanes if the screen is too low to share.
func (v *View) openLane(lane int) {
	if _, isOpen := v.open[lane]; isOpen {
		return
	}
	const rowsEach = 8
	if v.height/2 < rowsEach*(len(v.open)+1) {
		clear(v.open)
	}
	v.open[lane] = unscrolled
}

// deepen colours by a function so many calls deeper. Past the deepest comes the innermost.
func (v *View) deepen(by int) tea.Cmd {
	deepest := 1
	if v.frame != nil {
		for i, strip := range v.frame.Picture.Rows {
			if !v.run.Lanes[v.frame.Request.Rows[i].Lanes[0]].GPU {
				deepest = max(deepest, strip.Deepest)
			}
		}
	}
	depth := max(v.depth+by, 1)
	switch {
	case v.depth == 0 && by < 0:
		depth = max(deepest-1, 1)
	case v.depth == 0:
		return say("These are the innermost calls.")
	case by > 0 && depth >= deepest && v.frame != nil:
		depth = 0
	}
	v.setDepth(depth)
	return nil
}

func (v *View) setDepth(depth int) {
	v.found.isPinned = false
	v.change(scope{v.Interval, v.lanes, depth})
}

func (v *View) showAll() {
	lanes, _ := v.run.Select(nil, v.showWaiting)
	v.solo = noLane
	v.change(scope{v.run.Interval, lanes, v.depth})
}

func (v *View) toggleWaiting() tea.Cmd {
	if v.waiting == 0 {
		return say("No thread is hidden.")
	}
	v.showWaiting = !v.showWaiting
	lanes, _ := v.run.Select(nil, v.showWaiting)
	v.change(scope{v.Interval, lanes, v.depth})
	return nil
}

// skip fits the interval after or before the one in view. From a wider view it takes the one at the cursor.
func (v *View) skip(intervals []interval.Interval, by int, noun string) tea.Cmd {
	if len(intervals) == 0 {
		return say("This run marks no " + noun + "s.")
	}
	place := slices.IndexFunc(intervals, func(i interval.Interval) bool { return i.Start > v.cursor.time })
	if place < 0 {
		place = len(intervals)
	}
	if place = max(place-1, 0); v.Len() < intervals[place].Len()*5/4+int64(v.layout.window.Cells) {
		place += by
	}
	if place < 0 || place >= len(intervals) {
		return say("There is no further " + noun + ".")
	}
	v.fit(intervals[place], 0.02)
	v.moveTo(intervals[place].Start + intervals[place].Len()/2)
	return nil
}

func (v *View) steps() []interval.Interval {
	steps := make([]interval.Interval, len(v.run.Steps))
	for i, step := range v.run.Steps {
		steps[i] = step.Interval
	}
	return steps
}
