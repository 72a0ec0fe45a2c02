package accessmap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/stats"
	"github.com/hpcq/hpcq/internal/text"
)

const (
	mostRows   = 32
	labelWidth = 11
	panels     = 3
	gap        = 2
	// mapHeading is the rows above a map's cells: a blank one, its title and those of its panels.
	mapHeading = 3

	ownerSigns = "0123456789abcdefghijklmnopqrstuvwxyz"
	lineSigns  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

	untouchedSign, maskedSign, straySign, severalSign = "·", "-", "!", "*"
)

// PanelWidth returns the cells of a map's row: a power of two, as the sizes of tiles are.
func PanelWidth(width int) int {
	columns := 8
	for columns < 64 && labelWidth+panels*(2*columns+gap)-gap <= width {
		columns *= 2
	}
	return columns
}

func signOf(signs string, n int64) string {
	if n < 0 {
		return severalSign
	}
	return string(signs[n%int64(len(signs))])
}

// Title says what is chosen, and what it does.
func (p *Picture) Title() string {
	launch := p.kernel.Launches[p.Launch]
	title := fmt.Sprintf("Launch %d of %d, ", p.Launch+1, len(p.kernel.Launches))
	switch index := launch.index(p.Instance.Value); {
	case p.Instance.Valid:
		title += fmt.Sprintf("instance (%d, %d, %d)", index[0], index[1], index[2])
	case launch.Recorded < launch.Instances:
		title += text.Integer(launch.Recorded) + " recorded of " + text.Count(launch.Instances, "instance")
	default:
		title += text.Count(launch.Instances, "instance")
	}
	if title += fmt.Sprintf(" in %d × %d × %d", launch.Grid[0], launch.Grid[1], launch.Grid[2]); p.Line.Valid {
		title += fmt.Sprint(", line ", p.Line.Value)
	}
	return title + ": " + p.String()
}

// Legend explains the signs.
const Legend = untouchedSign + " untouched  " + maskedSign + " masked  " + straySign + " out of bounds  " + severalSign + " several"

// LineTable returns a row of headings, and one for each line with the letter that it has in maps. The first so many columns are figures.
func (k *Kernel) LineTable() (rows [][]string, figures int) {
	rows = [][]string{{"", "loads", "stores", "lanes", "masked", "out of bounds", "line", ""}}
	for i, line := range k.Lines {
		source := line.Source
		for _, operation := range []string{"sum", "dot"} {
			if n := line.Operations[operation]; n > 0 {
				source = "(" + text.Count(n, operation) + ") " + source
			}
		}
		rows = append(rows, []string{
			signOf(lineSigns, int64(i)), text.Integer(line.Operations["load"]), text.Integer(line.Operations["store"]), text.Integer(line.Lanes),
			text.Percent(line.MaskedShare), text.Integer(line.Outside), line.place(), source,
		})
	}
	return rows, 6
}

// Height returns the rows that Draw takes.
func (p *Picture) Height() (rows int) {
	for _, m := range p.Maps {
		rows += mapHeading + m.rows
	}
	return rows
}

// Draw draws the maps below one another, less the first skipped rows.
func (p *Picture) Draw(c canvas.Canvas, theme *palette.Theme, skipped int) {
	y := -skipped
	row := func() canvas.Canvas {
		if y++; y <= 0 {
			return c.Sub(0, 0, 0, 0)
		}
		return c.Row(y - 1)
	}
	owners := "instance"
	if p.Instance.Valid {
		owners = "thread or lane"
	}
	for _, m := range p.Maps {
		scale, pitch := m.scale(), max(m.columns, min(PanelWidth(c.Width()), 16))+gap
		row()
		title := row()
		title.Text(title.Text(0, 0, m.Object, theme.Title), 0, "  "+m.describe(), theme.Plain)
		heading := row()
		heading.Sub(labelWidth, 0, pitch-1, 1).Text(0, 0, owners, theme.Dim)
		heading.Text(labelWidth+pitch, 0, "line", theme.Dim)
		scale.drawKey(heading.Sub(labelWidth+2*pitch, 0, c.Width(), 1), theme, m.IsSaved)
		for first := 0; first < len(m.cells); first += m.columns {
			line := row()
			line.TextRight(labelWidth-1, 0, m.label(first), theme.Dim)
			for x := range m.columns {
				for panel, look := range m.looks(first+x, scale, theme) {
					line.Set(labelWidth+panel*pitch+x, 0, look.sign, look.style)
				}
			}
		}
	}
}

// isFlat reports whether rows are only where the elements wrap.
func (m *Map) isFlat() bool { return m.ownRows == 0 }

func (m *Map) describe() string {
	sizes := make([]string, len(m.Shape))
	for i, size := range m.Shape {
		sizes[i] = fmt.Sprint(size)
	}
	s := fmt.Sprintf("%s[%s]: %v", m.Type, strings.Join(sizes, ", "), m.Counts)
	switch {
	case m.isFlat() && m.CellColumns > 1:
		s += "; a cell is " + text.Count(m.CellColumns, "element")
	case m.CellRows*m.CellColumns > 1:
		s += fmt.Sprintf("; a cell is %d × %d elements", m.CellRows, m.CellColumns)
	}
	if shown := int64(m.columns) * m.CellColumns; !m.isFlat() && shown < m.RowLength {
		s += fmt.Sprintf("; columns %d to %d", m.FirstColumn, min(m.FirstColumn+shown, m.RowLength)-1)
	}
	return s
}

// label returns the element that begins a row of cells or, if the object has rows, that row.
func (m *Map) label(cell int) string {
	if m.isFlat() {
		return fmt.Sprint(m.placeOf(cell))
	}
	return fmt.Sprint("row ", floorDiv(m.placeOf(cell), m.RowLength))
}

type look struct {
	sign  string
	style canvas.Style
}

// looks returns a cell as each panel shows it.
func (m *Map) looks(at int, s scale, theme *palette.Theme) [panels]look {
	c, blank := &m.cells[at], look{" ", theme.Plain}
	if place := m.placeOf(at); place >= 0 && place < m.layout.Elements {
		blank = look{untouchedSign, theme.Rule}
	}
	owner, line, heat := blank, blank, blank
	series := func(signs string, n int64) look {
		if n == several {
			return look{severalSign, theme.Plain}
		}
		return look{signOf(signs, n), theme.Series(n)}
	}
	switch {
	case c.isStray:
		owner = look{straySign, theme.Warning.With(canvas.Bold | canvas.Reverse)}
		line = owner
	case c.isLive:
		owner, line = series(ownerSigns, c.owner), series(lineSigns, c.line)
	case c.isMasked:
		owner = look{maskedSign, theme.Warning}
		line = owner
	}
	if mean, ok := c.mean(); ok && stats.IsFinite(mean) {
		heat.sign, heat.style = theme.Heat(s.level(mean))
	} else if ok {
		heat = look{"?", theme.Warning}
	}
	return [panels]look{owner, line, heat}
}

// scale holds the least and the greatest mean of a map's cells; none if it has no finite one.
type scale []float64

func (m *Map) scale() scale {
	var means []float64
	for i := range m.cells {
		if mean, ok := m.cells[i].mean(); ok && stats.IsFinite(mean) {
			means = append(means, mean)
		}
	}
	if means == nil {
		return nil
	}
	return scale{slices.Min(means), slices.Max(means)}
}

func (s scale) level(value float64) int {
	if s[0] == s[1] {
		return 0
	}
	// Halves, lest the range overflow.
	return min(max(int((value/2-s[0]/2)/(s[1]/2-s[0]/2)*palette.HeatLevels), 0), palette.HeatLevels-1)
}

func (s scale) drawKey(c canvas.Canvas, theme *palette.Theme, isSaved bool) {
	title := "value "
	if isSaved {
		title = "saved "
	}
	x := c.Text(0, 0, title, theme.Dim)
	if s == nil {
		return
	} else if x = c.Text(x, 0, fmt.Sprintf("%.4g ", s[0]), theme.Dim); s[0] == s[1] {
		return
	}
	for level := range palette.HeatLevels {
		sign, style := theme.Heat(level)
		c.Set(x+level, 0, sign, style)
	}
	c.Text(x+palette.HeatLevels, 0, fmt.Sprintf(" %.4g", s[1]), theme.Dim)
}
