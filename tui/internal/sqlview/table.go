package sqlview

import (
	"github.com/charmbracelet/x/ansi"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

const (
	gap          = 2
	minTextWidth = 16 // a column is not squeezed further; the table scrolls instead
)

// table shows a result, with a cursor on one cell.
type table struct {
	*result
	row, column int
	top, left   int // the first row and column on screen
}

func (t *table) move(rows, columns int) {
	t.row = max(min(t.row+rows, len(t.rows)-1), 0)
	t.column = max(min(t.column+columns, len(t.columns)-1), 0)
}

// widths narrows the widest text columns until all fit, if they can.
func (t *table) widths(room int) []int {
	widths := make([]int, len(t.columns))
	for limit := max(room-gap, 1); ; limit-- {
		total := 0
		for i, c := range t.columns {
			if widths[i] = c.width; !c.isNumber {
				widths[i] = min(c.width, limit)
			}
			total += widths[i] + gap
		}
		if total <= room || limit <= minTextWidth {
			return widths
		}
	}
}

// scroll brings the cursor on screen.
func (t *table) scroll(widths []int, width, height int) {
	t.top = ui.Scrolled(t.top, t.row, height, len(t.rows))
	first, used := t.column, widths[t.column]+gap
	for first > t.left && used+widths[first-1]+gap <= width {
		first--
		used += widths[first] + gap
	}
	t.left = first
}

// columnAt returns the column that is drawn at x.
func (t *table) columnAt(x, width int) int {
	for i, w := range t.widths(width)[t.left:] {
		if x -= w + gap; x < 0 {
			return t.left + i
		}
	}
	return t.column
}

func (t *table) draw(c canvas.Canvas, theme *palette.Theme, focused bool) {
	widths := t.widths(c.Width())
	t.scroll(widths, c.Width(), max(c.Height()-1, 1))
	header := theme.Band.With(canvas.Bold)
	c.Row(0).Fill(" ", header)
	x, next := 0, t.left
	for ; next < len(widths) && x < c.Width(); next++ {
		strip, col := c.Sub(x+1, 0, widths[next], c.Height()), t.columns[next]
		style := header
		if next == t.column && focused {
			style = theme.Accent.On(header.Bg)
		}
		drawCell(strip.Row(0), col.name, col.isNumber, style)
		for y := 1; y < c.Height() && t.top+y-1 < len(t.rows); y++ {
			value, style := t.rows[t.top+y-1][next], theme.Plain
			if value.null {
				style = theme.Dim
			}
			if focused && next == t.column && t.top+y-1 == t.row {
				style = style.With(canvas.Bold)
			}
			drawCell(strip.Row(y), value.text, col.isNumber, style)
		}
		x += widths[next] + gap
	}
	if t.left > 0 {
		c.Set(0, 0, "‹", header)
	}
	if next < len(widths) || x > c.Width()+1 {
		c.Set(c.Width()-1, 0, "›", header)
	}
	if focused && len(t.rows) > 0 {
		c.Row(1 + t.row - t.top).Restyle(theme.Selected)
	}
}

// drawCell cuts text in its middle, as paths and names differ at their ends. A number that is cut ends in an ellipsis.
func drawCell(c canvas.Canvas, value string, isNumber bool, style canvas.Style) {
	switch excess := text.Width(value) - c.Width(); {
	case isNumber:
		c.TextRight(c.Width(), 0, value, style)
	case excess <= 0 || c.Width() < minTextWidth:
		c.Text(0, 0, value, style)
	default:
		x := c.Text(0, 0, text.Truncate(value, c.Width()/3), style)
		c.Text(x, 0, ansi.TruncateLeft(value, excess+x, ""), style)
	}
}
