package sqlview

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// detailRows is the height of the pane that spells out the cell under the cursor.
const detailRows = 3

// bodyTop returns the row below the query and the status line.
func (v *View) bodyTop() int { return min(v.editor.lines(v.width), max(v.height/3, 1)) + 1 }

func (v *View) tableHeight() int {
	height := v.height - v.bodyTop()
	if height >= 3*detailRows {
		return height - detailRows
	}
	return height
}

func (v *View) firstExample() int { return max(v.chosen-(v.height-v.bodyTop())+1, 0) }

// Draw implements ui.View.
func (v *View) Draw(c canvas.Canvas, theme *palette.Theme) {
	top := v.bodyTop()
	v.editor.draw(c.Sub(0, 0, c.Width(), top-1), theme)
	status, style := v.status(theme)
	ui.Rule(c.Row(top-1), status, style, theme)
	body := c.Sub(0, top, c.Width(), c.Height())
	switch {
	case v.choosing:
		v.drawExamples(body, theme)
	case v.err != nil:
		for y, line := range v.errorLines() {
			body.Text(1, y-v.errTop, line, theme.Warning)
		}
	case v.hasTable():
		v.table.draw(body.Sub(0, 0, c.Width(), v.tableHeight()), theme, !v.Typing())
		v.drawDetail(body.Sub(0, max(v.tableHeight(), 0), c.Width(), detailRows), theme)
		if v.running.Running() {
			ui.Stale(body)
		}
	}
}

func (v *View) status(theme *palette.Theme) (string, canvas.Style) {
	switch {
	case v.choosing:
		return "Examples; hpcq schema lists all tables", theme.Title
	case v.running.Running() || v.opening.Running():
		return "running…", theme.Accent
	case v.err != nil:
		return "failed", theme.Warning
	case v.table.result == nil:
		return "", theme.Dim
	case len(v.table.columns) == 0:
		return "done", theme.Dim
	case len(v.table.rows) == 0:
		return "no rows", theme.Dim
	}
	place := "row " + text.Integer(v.table.row+1) + " of "
	if v.table.capped {
		return place + "the first " + text.Integer(len(v.table.rows)) + "; hpcq sql prints them all", theme.Warning
	}
	return place + text.Integer(len(v.table.rows)), theme.Dim
}

func (v *View) errorLines() (lines []string) {
	for line := range strings.Lines(v.err.Error()) {
		line = text.Safe(strings.TrimRight(line, "\n"))
		// DuckDB points at a place in the query with a caret below it, so both lines must break alike.
		wrapped := ansi.Hardwrap(line, max(v.width-2, 1), true)
		if !strings.HasPrefix(line, "LINE ") && !strings.HasPrefix(line, " ") {
			wrapped = ansi.Wrap(line, max(v.width-2, 1), "")
		}
		lines = append(lines, strings.Split(wrapped, "\n")...)
	}
	return lines
}

func (v *View) drawExamples(c canvas.Canvas, theme *palette.Theme) {
	titles := 0
	for _, e := range v.examples {
		titles = max(titles, text.Width(e.Title))
	}
	first := v.firstExample()
	for y, e := range v.examples[min(first, len(v.examples)):] {
		c.Text(1, y, e.Title, theme.Plain)
		c.Text(1+titles+gap, y, e.SQL, theme.Dim)
	}
	c.Row(max(v.chosen-first, 0)).Restyle(theme.Selected)
}

func (v *View) drawDetail(c canvas.Canvas, theme *palette.Theme) {
	t := &v.table
	if len(t.rows) == 0 || c.Height() < detailRows {
		return
	}
	ui.Rule(c.Row(0), t.columns[t.column].name, theme.Dim, theme)
	rest, room := t.rows[t.row][t.column].text, c.Width()-2
	for y := 1; y < c.Height()-1; y++ {
		line := ansi.Truncate(rest, room, "")
		c.Text(1, y, line, theme.Plain)
		rest = rest[len(line):]
	}
	drawCell(c.Sub(1, c.Height()-1, room, 1), rest, false, theme.Plain)
}
