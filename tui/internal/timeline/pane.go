package timeline

import (
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

func (v *View) drawPane(c canvas.Canvas, pen *picture.Pen) {
	switch {
	case v.pane == paneSummary:
		v.drawSummary(c, pen)
	case v.pane == paneBoth && v.width >= bothWidth:
		const gap = 3
		split := c.Width() * 11 / 20
		v.drawMoment(c.Sub(0, 0, split, c.Height()), pen)
		v.drawSummary(c.Sub(split+gap, 0, c.Width(), c.Height()), pen)
	default:
		v.drawMoment(c, pen)
	}
}

// drawTitle draws a rule with a title, and returns what is below it.
func drawTitle(c canvas.Canvas, theme *palette.Theme, title string) canvas.Canvas {
	ui.Rule(c.Row(0), title, theme.Dim, theme)
	return c.Sub(0, 1, c.Width(), c.Height())
}

// drawSummary lists the functions of the window by their time.
func (v *View) drawSummary(c canvas.Canvas, pen *picture.Pen) {
	const timeWidth, percentWidth, barWidth = 9, 6, 11
	p, about := v.frame.Picture, ""
	if p.Approximate {
		about = "about "
	}
	c = drawTitle(c, pen.Theme, "in view, summed over lanes: "+about+picture.Percent(p.BusyNS, p.RecordedNS)+" busy")
	if picture.HasUnrecorded(p) {
		y := max(min(len(p.Shares), c.Height()-1), 0)
		pen.Unrecorded(c.Row(y))
		c = c.Sub(0, 0, c.Width(), y)
	}
	end := c.Width() - barWidth
	var longest float64
	for _, share := range p.Shares {
		longest = max(longest, share.NS)
	}
	for y, share := range p.Shares[:min(len(p.Shares), c.Height())] {
		style, bar := pen.Plain, canvas.Style{Fg: pen.Block(share.Function).Bg}
		if pen.DimUnmarked && !share.Marked {
			style, bar = pen.Dim, pen.Rule
		}
		pen.Named(c.Sub(0, y, end-percentWidth-timeWidth, 1), 0, share.Function, style)
		c.TextRight(end-percentWidth, y, text.Duration(share.NS), style)
		c.TextRight(end, y, picture.Percent(share.NS, p.RecordedNS), pen.Dim)
		c.Text(end+1, y, strings.Repeat("━", int(share.NS/longest*(barWidth-1)+0.5)), bar)
	}
}

// drawMoment tells of the call at the cursor: its time, its arguments and its stack.
func (v *View) drawMoment(c canvas.Canvas, pen *picture.Pen) {
	m, w := v.found.moment, v.shown.window
	at := func(time, step int64) string {
		return picture.Moment(time-v.run.Start, step, max(time-v.run.Start, 1))
	}
	if m == nil {
		row := v.shown.rowOf(v.cursor)
		c = drawTitle(c, pen.Theme, "at "+at(v.cursor.time, w.CellNS)+v.counterValues())
		switch cell := v.frame.Picture.Rows[row].Cells[w.Cell(v.cursor.time)]; {
		case cell.Unrecorded:
			c.Text(0, 0, "Nothing was recorded at this time.", pen.Dim)
		case cell.Function == nil && v.shown.rows[row].Nested:
			c.Text(0, 0, "No call is this deep here. The keys . and , go to the next and previous.", pen.Dim)
		case cell.Function == nil:
			c.Text(0, 0, "Idle. The keys . and , go to the next and previous call.", pen.Dim)
		}
		return
	}
	c = drawTitle(c, pen.Theme, v.run.Lanes[m.Lane].Label+" at "+at(m.Time, w.CellNS)+v.counterValues())
	call, times := m.Call(), ""
	if call.Timed {
		times = "  " + lengthOf(m, call) + " from " + at(call.Start, min(w.CellNS, call.Len()/10))
	}
	x := pen.Named(c.Sub(0, 0, max(c.Width()-text.Width(times), c.Width()/2), 1), 0, v.run.Tree.Frame(call.Node), pen.Title)
	c.Text(x, 0, times, pen.Plain)
	c = c.Sub(0, 1, c.Width(), c.Height())
	used := drawArguments(c.Sub(2, 0, c.Width(), max(c.Height()/3, min(c.Height()-1, 2), c.Height()-len(m.Calls))), pen.Theme, v.arguments(m))
	if c = c.Sub(0, used, c.Width(), c.Height()); c.Height() >= min(len(m.Calls), 4) {
		v.drawStack(c, pen, m)
	} else {
		v.drawPath(c, pen, m)
	}
}

// counterValues writes what the counters are at the cursor.
func (v *View) counterValues() (values string) {
	for _, series := range v.shownSeries() {
		if value := series.Values[v.shown.window.Cell(v.cursor.time)]; !math.IsNaN(value) {
			values += " · " + series.Name + " " + text.Quantity(value, series.Unit)
		}
	}
	return values
}

// lengthOf says how long a call lasts, and how well that is known.
func lengthOf(m *rundb.Moment, call rundb.Call) string {
	length := text.Duration(float64(call.Len()))
	switch {
	case call.Partial:
		return "over " + length
	case m.Sampled:
		return "≈" + length
	}
	return length
}

// arguments puts what says most first: the columns of an operation, then shapes, then the rest.
func (v *View) arguments(m *rundb.Moment) (all []rundb.Argument) {
	d := v.found.details
	if op := d.Op; op != nil && m.Focus == len(m.Calls)-1 {
		if op.Bytes.Valid {
			all = append(all, rundb.Argument{Name: "size", Value: text.Quantity(float64(op.Bytes.Value), schemas.Bytes)})
		}
		if op.LaunchNS.Valid {
			all = append(all, rundb.Argument{Name: "after launch", Value: text.Duration(float64(op.StartNS - op.LaunchNS.Value))})
		}
	}
	for _, first := range []bool{true, false} {
		for _, a := range d.Arguments {
			if (a.Name == "Input Dims" || a.Name == "grid" || a.Name == "block") == first {
				all = append(all, a)
			}
		}
	}
	return all
}

// drawArguments returns the number of rows that it took.
func drawArguments(c canvas.Canvas, theme *palette.Theme, arguments []rundb.Argument) (rows int) {
	const gap = 3
	x, y := 0, 0
	for _, a := range arguments {
		if x > 0 && x+len(a.Name)+1+len(a.Value) > c.Width() {
			if y+1 >= c.Height() {
				c.Text(min(x, c.Width()-1), y, "…", theme.Dim)
				break
			}
			x, y = 0, y+1
		}
		x, rows = c.Text(c.Text(x, y, a.Name, theme.Dim)+1, y, a.Value, theme.Plain)+gap, min(y+1, c.Height())
	}
	return rows
}

// drawStack lists the calls around the one in focus, the outermost first.
func (v *View) drawStack(c canvas.Canvas, pen *picture.Pen, m *rundb.Moment) {
	const depthWidth, timeWidth, placeFrom = 3, 13, 60
	first := max(min(m.Focus-c.Height()/2, len(m.Calls)-c.Height()), 0)
	end := min(c.Width(), 120)
	placeWidth := 0
	if end >= placeFrom {
		placeWidth = min(end/3, 28)
	}
	for y, call := range m.Calls[first:min(first+c.Height(), len(m.Calls))] {
		f, aside := v.run.Tree.Frame(call.Node), pen.Dim
		if first+y == m.Focus {
			aside = pen.Plain
		}
		c.TextRight(depthWidth, y, strconv.Itoa(first+y+1), aside)
		pen.Named(c.Sub(0, y, end-placeWidth-timeWidth, 1), depthWidth+1, f, pen.Name(f))
		if call.Timed {
			c.TextRight(end-placeWidth, y, lengthOf(m, call), pen.Plain)
		}
		if f.File != "" && placeWidth > 0 {
			c.Text(end-placeWidth+2, y, strings.TrimSuffix(fmt.Sprintf("%s:%d", path.Base(f.File), f.Line), ":0"), aside)
		}
		if first+y == m.Focus {
			c.Sub(0, y, end, 1).Restyle(pen.Selected)
		}
	}
}

// drawPath writes the stack on the few rows at hand, without the outermost calls if the focus would not show.
func (v *View) drawPath(c canvas.Canvas, pen *picture.Pen, m *rundb.Moment) {
	const longestName, separator = 24, " › "
	name := func(i int) string {
		return text.Truncate(text.Safe(v.run.Tree.Frame(m.Calls[i].Node).ShortName()), longestName)
	}
	first := m.Focus
	for room := (c.Width() - longestName) * c.Height(); first > 0; first-- {
		if room -= text.Width(name(first-1) + separator); room < 0 {
			break
		}
	}
	x, y := 2, 0
	if first > 0 {
		x = c.Text(x, 0, "…"+separator, pen.Dim)
	}
	for i := first; i < len(m.Calls); i++ {
		style, name := pen.Dim, name(i)
		if i == m.Focus {
			style = pen.Plain
		}
		if x+text.Width(name+separator) > c.Width() && y+1 < c.Height() {
			x, y = 2, y+1
		}
		if x = c.Text(x, y, name, style); i+1 < len(m.Calls) {
			x = c.Text(x, y, separator, pen.Dim)
		}
	}
}
