package timeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Draw implements ui.View. It draws the last frame as it was laid out, so that labels, axis and cells always agree.
func (v *View) Draw(c canvas.Canvas, theme *palette.Theme) {
	switch {
	case v.err != nil:
		ui.Notice(c, v.err.Error(), theme.Warning)
		return
	case v.run != nil && len(v.run.Lanes) == 0:
		ui.Notice(c, "There is no timeline: "+picture.NoTraces+".", theme.Plain)
		return
	case v.frame == nil && v.isFailing:
		ui.Notice(c, "The traces cannot be read; hpcq check says what is wrong with them.", theme.Warning)
		return
	case v.frame == nil:
		ui.Notice(c, "Reading the traces…", theme.Dim)
		return
	}
	l, pen := &v.shown, &picture.Pen{Theme: theme, DimUnmarked: v.frame.Marks != nil}
	part := func(b band) canvas.Canvas { return c.Sub(0, b.top, c.Width(), b.height) }
	inTime := func(b band) canvas.Canvas { return c.Sub(l.left, b.top, l.window.Cells, b.height) }
	label := func(b band, name string) { c.Sub(0, b.top, l.left-1, b.height).Text(gutter, 0, name, theme.Dim) }

	v.drawStatus(part(l.status), theme)
	label(l.minimap, "whole run")
	v.drawMinimap(inTime(l.minimap), theme)
	picture.DrawAxis(inTime(l.axis), theme, l.window, v.run.Start)
	label(l.steps, "steps")
	picture.DrawSteps(inTime(l.steps), theme, l.window, v.run.Steps)
	current := l.rowOf(v.cursor)
	for i, r := range l.rows {
		v.drawLabel(part(l.lanes).Sub(0, r.y, l.left-1, 1), theme, r, i == current)
		pen.Cells(inTime(l.lanes).Row(r.y), v.frame.Picture.Rows[i].Cells)
	}
	for i, name := range l.counters {
		part(l.series).Sub(0, i, l.left-1, 1).Text(gutter, 0, name, theme.CPU)
	}
	for i, series := range v.shownSeries() {
		pen.Series(inTime(l.series).Row(i), series)
	}
	v.drawCursor(inTime(l.axis), inTime(l.lanes), theme, l.rows[current].y)
	pen.Legend(part(l.legend), v.frame.Picture)
	v.drawPane(part(l.pane), pen)
}

// shownSeries returns the counters, unless they are still those of another window.
func (v *View) shownSeries() []rundb.Series {
	if v.counting.Running() || v.counted.Window != v.shown.window {
		return nil
	}
	return v.series
}

func (v *View) drawStatus(c canvas.Canvas, theme *palette.Theme) {
	if v.Typing() {
		typed, at := []rune(v.prompt.Value()+" "), v.prompt.Position()
		x := c.Text(c.Text(0, 0, "Highlight: ", theme.Accent), 0, string(typed[:at]), theme.Plain)
		x = c.Text(c.Text(x, 0, string(typed[at]), theme.Plain.With(canvas.Reverse)), 0, string(typed[at+1:]), theme.Plain)
		if len(typed) == 1 {
			c.Text(x, 0, "a part of a function's name", theme.Dim)
		}
		return
	}
	end := c.Width()
	if v.searching.Running() {
		end = c.TextRight(end, 0, " searching…", theme.Warning)
	} else if v.frame.Approximate {
		end = c.TextRight(end, 0, " ≈ approximate", theme.Warning)
	}
	c = c.Sub(0, 0, end, 1)
	x := c.Text(0, 0, text.Duration(float64(v.Len())), theme.Title)
	add := func(words string, style canvas.Style) {
		if x+len(" · ")+min(text.Width(words), 20) <= c.Width() {
			x = c.Text(c.Text(x, 0, " · ", theme.Dim), 0, words, style)
		}
	}
	if v.Interval != v.run.Interval {
		x = c.Text(x, 0, " of "+text.Duration(float64(v.run.Len())), theme.Plain)
	}
	if v.selection.isSet() {
		add(text.Duration(float64(v.selection.Len()))+" selected", theme.Accent)
	}
	if v.marks != nil {
		add("showing "+text.Truncate(text.Safe(v.marks.Name), 32), theme.Accent)
	}
	add(picture.DepthName(v.depth), theme.Plain)
	if n := len(v.run.Captures); n > 1 {
		if i := slices.IndexFunc(v.run.Captures, func(c interval.Interval) bool { return c.End > v.cursor.time }); i >= 0 {
			add(fmt.Sprintf("capture %d of %d ({ })", i+1, n), theme.Plain)
		}
	}
	all, hidden := len(v.run.Lanes), 0
	if !v.showWaiting {
		hidden = v.waiting
	}
	if len(v.lanes) < all-hidden {
		add(text.Integer(len(v.lanes))+" of "+text.Count(all-hidden, "lane"), theme.Plain)
	} else {
		add(text.Count(len(v.lanes), "lane"), theme.Plain)
	}
	if hidden > 0 {
		add(text.Count(hidden, "idle thread")+" hidden (a)", theme.Dim)
	}
}

// drawMinimap draws the whole run as a line, on which the part in view and what is highlighted stand out.
func (v *View) drawMinimap(c canvas.Canvas, theme *palette.Theme) {
	if v.overview == nil {
		return
	}
	first, last := v.overview.Cell(v.shown.window.Start), v.overview.Cell(v.shown.window.End()-1)
	for x, cell := range v.overview.Picture.Rows[0].Cells {
		switch {
		case cell.Unrecorded:
		case cell.Marked:
			c.Set(x, 0, "■", canvas.Style{Fg: theme.Block(cell.Function).Bg})
		case cell.Function == nil || v.overview.Marks != nil:
			c.Set(x, 0, "─", theme.Rule)
		default:
			c.Set(x, 0, "━", canvas.Style{Fg: theme.Block(cell.Function).Bg})
		}
	}
	if v.Interval != v.run.Interval {
		c.Sub(first, 0, last-first+1, 1).Restyle(theme.Selected)
		c.Set(first-1, 0, "[", theme.Title)
		c.Set(last+1, 0, "]", theme.Title)
	}
}

func (v *View) drawLabel(c canvas.Canvas, theme *palette.Theme, r row, isCurrent bool) {
	switch {
	case r.Nested:
		c.Set(0, 0, "│", theme.Rule)
		style := theme.Dim
		if r.Depth == v.depth && !v.run.Lanes[r.Lanes[0]].GPU {
			style = theme.Accent
		}
		x := c.TextRight(c.Width(), 0, strconv.Itoa(r.Depth), style)
		if r.above {
			c.Set(x-2, 0, "▴", theme.Plain)
		} else if r.below {
			c.Set(x-2, 0, "▾", theme.Plain)
		}
	case r.isOpen:
		c.Set(0, 0, "▾", theme.Dim)
	case len(r.Lanes) > 1:
		c.Set(0, 0, "≡", theme.Dim)
	default:
		c.Set(0, 0, "▸", theme.Dim)
	}
	c.Text(gutter, 0, r.label, picture.LabelStyle(theme, v.run.Lanes[r.Lanes[0]]))
	if isCurrent {
		c.Restyle(theme.Selected)
	}
}

// drawCursor draws the selection, a line through what is blank at the cursor's time, and the cursor.
func (v *View) drawCursor(axis, lanes canvas.Canvas, theme *palette.Theme, row int) {
	w := v.shown.window
	if s := v.selection; s.isSet() && s.End > w.Start && s.Start < w.End() {
		first, cells := w.Cell(s.Start), w.Cell(s.End-1)-w.Cell(s.Start)+1
		axis.Sub(first, 0, cells, 1).Restyle(theme.Selected)
		lanes.Sub(first, 0, cells, lanes.Height()).Restyle(func(s canvas.Style) canvas.Style {
			if s.Bg == nil && !theme.Mono {
				return theme.Selected(s)
			}
			return s
		})
		for y := range lanes.Height() {
			for edge, x := range map[string]int{"▏": first, "▕": first + cells - 1} {
				if content, style := lanes.At(x, y); cells > 1 && content == " " {
					lanes.Set(x, y, edge, style)
				}
			}
		}
	}
	if v.cursor.time < w.Start || v.cursor.time >= w.End() {
		return
	}
	x := w.Cell(v.cursor.time)
	for y := range lanes.Height() {
		if content, style := lanes.At(x, y); strings.TrimSpace(content) == "" {
			if style.Fg == nil {
				style.Fg = theme.Dim.Fg
			}
			lanes.Set(x, y, "┊", style)
		}
	}
	lanes.Set(x, row, "┃", theme.Title)
}
