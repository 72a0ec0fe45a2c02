package kernelview

import (
	"cmp"
	"fmt"
	"image"
	"path"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/syntax"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// code is the page of a kernel's instructions, beside or above the source of the one under the cursor.
type code struct {
	cursor
	rows []kernel.Instruction
	// byBlame has the rows that are to blame for anything, and rank the place in it that n and N have reached.
	byBlame []int
	rank    int
	files   map[string][]syntax.Line
	blamed  map[sourceLine]float64
	// shown is the size of the list of instructions, as it was last drawn.
	shown image.Point
}

type sourceLine struct {
	file string
	line int32
}

func newCode(b *kernel.Brief) *code {
	c := &code{rows: b.Code(), files: map[string][]syntax.Line{}, blamed: map[sourceLine]float64{}}
	for row, i := range c.rows {
		if c.blamed[sourceLine{i.File, i.Line}] += i.Blamed; i.Blamed > 0 {
			c.byBlame = append(c.byBlame, row)
		}
		if c.files[i.File] != nil {
			continue
		} else if source := b.SourceFile(i.File); source != "" {
			c.files[i.File] = syntax.Split(i.File, source)
		}
	}
	slices.SortStableFunc(c.byBlame, func(a, b int) int { return cmp.Compare(c.rows[b].Blamed, c.rows[a].Blamed) })
	if len(c.byBlame) > 0 {
		c.row = c.byBlame[0]
	}
	return c
}

func (c *code) key(key string, step int) tea.Cmd {
	switch i := &c.rows[c.row]; {
	case step != 0 && len(c.byBlame) > 0:
		c.rank = max(min(c.rank+step, len(c.byBlame)-1), 0)
		c.row = c.byBlame[c.rank]
	case (key == "left" || key == "h") && i.WaitsFor.Valid:
		c.row = i.SourceRow
	case key == "left" || key == "h":
		return ui.Send(ui.Say{Text: "No other instruction is known to delay this one."})
	case (key == "right" || key == "l") && i.Delays.Valid:
		c.row = i.StalledRow
	case key == "right" || key == "l":
		return ui.Send(ui.Say{Text: "No other instruction is known to wait for this one."})
	}
	return nil
}

// Where the columns end or begin.
const (
	blamedEnd, sampledEnd, offsetEnd = 7, 15, 23
	textStart, stallEnd              = 25, 120
	// From this width on, the source stands beside the instructions.
	sideBySide = 140
)

func (c *code) draw(area canvas.Canvas, theme *palette.Theme) {
	width, height := area.Width(), area.Height()-1
	c.drawStatus(area.Row(height), theme)
	switch {
	case len(c.files) == 0:
	case width >= sideBySide:
		width = width * 3 / 5
		area.Sub(width, 0, 1, height).Fill("│", theme.Rule)
		c.drawSource(area.Sub(width+1, 0, area.Width()-width-1, height), theme)
	default:
		c.drawSource(area.Sub(0, height-height/3, width, height/3), theme)
		height -= height / 3
	}
	c.drawInstructions(area.Sub(0, 0, width, height), theme)
}

func (c *code) drawInstructions(area canvas.Canvas, theme *palette.Theme) {
	area.TextRight(blamedEnd, 0, "blamed", theme.Dim)
	area.TextRight(sampledEnd, 0, "sampled", theme.Dim)
	area.TextRight(offsetEnd, 0, "offset", theme.Dim)
	chosen := &c.rows[c.row]
	area.Text(area.Text(textStart, 0, chosen.Function, theme.Title)+2, 0, chosen.Loop, theme.Dim)
	c.shown = image.Pt(area.Width(), max(area.Height()-1, 1))
	if c.row < c.top-1 || c.row > c.top+c.shown.Y { // after a jump, show what lies around
		c.top = c.row - c.shown.Y/2
	}
	c.scrollInto(c.shown.Y, len(c.rows))
	for y := 1; y < area.Height() && c.top+y <= len(c.rows); y++ {
		i, row, style := &c.rows[c.top+y-1], area.Row(y), theme.Plain
		switch {
		case chosen.WaitsFor.Valid && i.Row == chosen.SourceRow, chosen.Delays.Valid && i.Row == chosen.StalledRow:
			style = theme.Accent
		case i.Executed.Valid && i.Executed.Value == 0:
			style = theme.Dim
		}
		blamed, sampled := i.Shares()
		row.TextRight(blamedEnd, 0, blamed, heat(i.Blamed, theme))
		row.TextRight(sampledEnd, 0, sampled, heat(i.Sampled, theme))
		row.TextRight(offsetEnd, 0, fmt.Sprintf("%#x", i.Offset.Value), theme.Dim)
		end, waiting := row.Text(textStart, 0, i.Indented(), style), i.Waiting()
		if start := min(row.Width()-1, stallEnd) - text.Width(waiting); start > end+1 {
			row.Text(start, 0, waiting, theme.Dim)
		}
		if i == chosen {
			row.Restyle(theme.Selected)
		}
	}
}

func heat(share float64, theme *palette.Theme) canvas.Style {
	if share >= kernel.HotShare {
		return theme.Warning
	}
	return theme.Plain
}

func (c *code) drawStatus(area canvas.Canvas, theme *palette.Theme) {
	i, x := &c.rows[c.row], 1
	say := func(holds bool, format string, args ...any) {
		if holds {
			x = area.Text(x, 0, fmt.Sprintf(format, args...), theme.Plain) + 3
		}
	}
	say(i.Waiting() != "", "%s", i.Waiting())
	say(i.Delays.Valid, "delays %#x", i.Delays.Value)
	say(i.Executed.Valid, "run %s", text.Count(i.Executed.Value, "time"))
	say(i.Line > 0, "%s:%d", path.Base(i.File), i.Line)
}

func (c *code) drawSource(area canvas.Canvas, theme *palette.Theme) {
	const numberEnd, sourceStart = 12, 14
	i := &c.rows[c.row]
	lines := c.files[i.File]
	if len(lines) == 0 {
		ui.Rule(area.Row(0), "No source for this instruction", theme.Dim, theme)
		return
	}
	ui.Rule(area.Row(0), path.Base(i.File), theme.Title, theme)
	first := max(min(int(i.Line)-area.Height()/2, len(lines)-area.Height()+1), 0)
	for y := 1; y < area.Height() && first+y <= len(lines); y++ {
		number, row := int32(first+y), area.Row(y)
		if share := c.blamed[sourceLine{i.File, number}]; share > 0 {
			row.TextRight(blamedEnd, 0, text.Percent(share), heat(share, theme))
		}
		row.TextRight(numberEnd, 0, fmt.Sprint(number), theme.Dim)
		ui.SourceLine(row, sourceStart, lines[number-1], theme)
		if number == i.Line {
			row.Restyle(theme.Selected)
		}
	}
}
