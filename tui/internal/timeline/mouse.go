package timeline

import (
	"sort"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/trace"
)

// press is where the left button went down, for as long as it is held.
type press struct {
	inLanes, inMinimap bool
	time               int64
}

func (v *View) mouse(msg tea.MouseMsg) tea.Cmd {
	l, at := &v.layout, msg.Mouse()
	if len(l.rows) == 0 {
		return nil
	}
	w, cell := l.window, max(min(at.X-l.left, l.window.Cells-1), 0)
	time := w.Time(cell) + w.CellNS/2
	switch msg.(type) {
	case tea.MouseWheelMsg:
		v.wheel(at, time)
	case tea.MouseClickMsg:
		if at.Button == tea.MouseLeft {
			v.click(at, time)
		}
	case tea.MouseMotionMsg:
		if at.Button == tea.MouseLeft && v.press.inLanes && (v.selection.isGrowing || cell != w.Cell(v.press.time)) {
			v.selection.anchor, v.selection.isGrowing = v.press.time, true
			v.moveTo(time)
		}
	case tea.MouseReleaseMsg:
		v.press, v.selection.isGrowing = press{}, v.selection.isGrowing && !v.press.inLanes
	}
	if v.press.inMinimap && at.Button == tea.MouseLeft {
		v.look(trace.Fit(v.run.Start, v.run.End, w.Cells).Time(cell)-v.Len()/2, v.Len())
	}
	return nil
}

func (v *View) click(at tea.Mouse, time int64) {
	l := &v.layout
	onTime := at.X >= l.left
	v.press = press{onTime && l.axis.top <= at.Y && at.Y < l.legend.top, onTime && l.minimap.holds(at.Y), time}
	if l.lanes.holds(at.Y) {
		below := sort.Search(len(l.rows), func(i int) bool { return l.rows[i].y > at.Y-l.lanes.top })
		if v.moveToRow(below - 1); !onTime && v.cursor.level == 0 {
			v.unfold()
		}
	}
	if v.press.inLanes {
		v.selection = selection{}
		v.moveTo(time)
	}
}

// wheel zooms over time, and moves through the rows over their labels.
func (v *View) wheel(at tea.Mouse, time int64) {
	w := v.layout.window
	direction := 1
	if at.Button == tea.MouseWheelUp || at.Button == tea.MouseWheelLeft {
		direction = -1
	}
	switch {
	case at.Button == tea.MouseWheelLeft || at.Button == tea.MouseWheelRight || at.Mod.Contains(tea.ModShift):
		v.pan(direction * max(w.Cells/16, 1))
	case at.X < v.layout.left:
		v.moveRows(direction)
	case direction < 0:
		v.zoom(time, w.CellNS-w.CellNS/4-1)
	default:
		v.zoom(time, w.CellNS+w.CellNS/3+1)
	}
}
