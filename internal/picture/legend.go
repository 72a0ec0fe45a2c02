package picture

import (
	"math"
	"slices"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

// Legend lists as many of a picture's functions as fit, each with its share of
// the recorded time, and returns the number of rows that it took.
func (p *Pen) Legend(c canvas.Canvas, picture *rundb.Picture) (rows int) {
	const longestName, gap = 28, 2
	x, y := 0, 0
	place := func(width int) bool {
		if x > 0 && x+width > c.Width() {
			x, y = 0, y+1
		}
		rows = min(y+1, c.Height())
		return y < c.Height()
	}
	if HasUnrecorded(picture) && place(0) {
		x = p.Unrecorded(c) + gap
	}
	for _, share := range picture.Shares {
		width, percent := 2+min(text.Width(text.Safe(p.look(share.Function).name)), longestName), Percent(share.NS, picture.RecordedNS)
		if !place(width + 1 + len(percent)) {
			break
		}
		p.Named(c.Sub(x, y, width, 1), 0, share.Function, p.Plain)
		x = c.Text(x+width+1, y, percent, p.Dim) + gap
	}
	return rows
}

// HasUnrecorded reports whether some of a picture was not recorded.
func HasUnrecorded(picture *rundb.Picture) bool {
	isUnrecorded := func(cell rundb.Cell) bool { return cell.Unrecorded }
	return slices.ContainsFunc(picture.Rows, func(s rundb.Strip) bool { return slices.ContainsFunc(s.Cells, isUnrecorded) })
}

// Unrecorded explains the sign of such time, and returns the column after that.
func (p *Pen) Unrecorded(c canvas.Canvas) int { return c.Text(0, 0, unrecorded+" not recorded", p.Dim) }

// Percent writes a part of a total in whole percent.
func Percent(part, total float64) string {
	if part > 0 && part < total/200 {
		return "<1%"
	}
	return text.Integer(int(math.Round(100*part/max(total, part, 1)))) + "%"
}
