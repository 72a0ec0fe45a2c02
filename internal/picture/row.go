package picture

import (
	"cmp"
	"math"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

var eighths = []string{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

const (
	// solid is how busy a cell must be to be drawn whole.
	solid = 0.85
	// minNameCells is the shortest block that gets a name.
	minNameCells = 4
	// unrecorded fills the time in which nobody watched, so that it does not pass for idleness.
	unrecorded = "╱"
)

// Pen draws the parts of one picture.
type Pen struct {
	*palette.Theme
	// DimUnmarked draws all but marked cells in grey.
	DimUnmarked bool
	looks       map[*cct.Frame]look
	initials    map[string]string // by name, where the first letter is another's
}

// look is slow to work out for a long name, and needed for many cells.
type look struct {
	name, initial string
	style         canvas.Style
}

func (p *Pen) look(f *cct.Frame) look {
	l, ok := p.looks[f]
	if !ok {
		if p.looks == nil {
			p.looks = map[*cct.Frame]look{}
		}
		name := f.ShortName()
		l = look{name, cmp.Or(p.initials[name], initial(name)), p.Block(f)}
		p.looks[f] = l
	}
	return l
}

// Cells draws a row. Blocks with room carry their function's name; a partly busy
// cell is a bar of that height. Without colours, a block starts with a rule,
// and one too short for its name is its initial.
func (p *Pen) Cells(c canvas.Canvas, cells []rundb.Cell) {
	cells = cells[:min(len(cells), c.Width())]
	for x, end := 0, 0; x < len(cells); x = end {
		cell := cells[x]
		isDim := p.DimUnmarked && !cell.Marked
		switch end = x + 1; {
		case cell.Unrecorded:
			c.Set(x, 0, unrecorded, p.Rule)
		case cell.Function == nil:
		case isDim && p.Mono:
			c.Set(x, 0, "·", p.Dim)
		case cell.Busy < solid:
			p.bar(c, x, cell, isDim)
		default:
			for end < len(cells) && cells[end].Busy >= solid && cells[end].Marked == cell.Marked && cells[end].Function.Name == cell.Function.Name {
				end++
			}
			p.block(c.Sub(x, 0, end-x, 1), p.look(cell.Function), isDim)
		}
	}
}

func (p *Pen) bar(c canvas.Canvas, x int, cell rundb.Cell, isDim bool) {
	least, style := 1, canvas.Style{Fg: p.look(cell.Function).style.Bg}
	if isDim {
		style.Fg = p.Rule.Fg
	} else if cell.Marked {
		least = 3 // what is looked for must not be overlooked
	}
	c.Set(x, 0, eighths[max(int(math.Round(float64(cell.Busy)*8)), least)-1], style)
}

func (p *Pen) block(c canvas.Canvas, l look, isDim bool) {
	if isDim {
		l.style = p.Dim.On(p.Band.Bg)
	}
	switch {
	case !p.Mono:
		if c.Fill(" ", l.style); c.Width() >= minNameCells {
			c.Text(0, 0, text.TruncateName(l.name, c.Width()), l.style)
		}
	case c.Width() <= minNameCells:
		c.Fill(l.initial, l.style)
	default:
		c.Fill("─", l.style)
		c.Set(0, 0, "├", l.style)
		c.Text(1, 0, text.TruncateName(l.name, c.Width()-1), l.style)
	}
}

// initial is the first letter or digit of a function's own name, without its scopes.
func initial(name string) string {
	letter, starts := "#", true
	for _, r := range name {
		switch isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'; {
		case r == ':':
			starts = true
		case isLetter && starts:
			letter, starts = string(r), false
		}
	}
	return letter
}

// tellApart gives a function whose initial a costlier one has the capital, or else a later letter of its name.
func (p *Pen) tellApart(picture *rundb.Picture) {
	p.initials = map[string]string{}
	taken := map[rune]bool{}
	for _, share := range picture.Shares {
		name := share.Function.ShortName()
		for _, r := range initial(name) + strings.ToUpper(initial(name)) + name {
			if p.initials[name] == "" && !taken[r] && initial(string(r)) != "#" {
				p.initials[name], taken[r] = string(r), true
			}
		}
	}
}

// Named draws a function's colour and name, and returns the column after them.
func (p *Pen) Named(c canvas.Canvas, x int, f *cct.Frame, style canvas.Style) int {
	l := p.look(f)
	if p.Mono {
		c.Set(x, 0, l.initial, l.style)
	} else {
		c.Set(x, 0, "■", canvas.Style{Fg: l.style.Bg})
	}
	return c.Text(x+2, 0, text.TruncateName(l.name, c.Width()-x-2), style)
}

// Series draws a counter as a sparkline from zero, or from its least value if that is negative.
func (p *Pen) Series(c canvas.Canvas, series rundb.Series) {
	low := min(series.Min, 0)
	for x, value := range series.Values {
		if height := (value - low) / (series.Max - low); height > 0 {
			c.Set(x, 0, eighths[int(math.Round(min(height, 1)*float64(len(eighths)-1)))], p.CPU)
		} else if !math.IsNaN(value) {
			c.Set(x, 0, eighths[0], p.Rule)
		}
	}
}
