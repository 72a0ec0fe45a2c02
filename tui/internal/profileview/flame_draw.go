package profileview

import (
	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

func (v *View) drawFlame(c canvas.Canvas, theme *palette.Theme) {
	f, metric, height := &v.flame, v.leading().Metric, c.Height()-1
	x := c.Text(1, 0, metric.Name, sideOf(metric, theme).With(canvas.Bold))
	if f.zoom != cct.Root {
		x = c.Text(x, 0, " zoomed to "+percent(f.cost(f.zoom), f.cost(cct.Root))+"% (esc)", theme.Plain)
	}
	v.drawScope(c.Sub(x+2, 0, c.Width(), 1), theme)
	if !(f.cost(f.zoom) > 0) || height <= 0 {
		ui.Notice(c.Sub(0, 1, c.Width(), height), "Nothing that is selected has any "+metric.Name+".", theme.Dim)
		return
	}
	// The cursor keeps a few of its callees in sight.
	rows := f.rows(c.Width(), f.depth()+height+1)
	f.top = ui.Scrolled(ui.Scrolled(f.top, f.depth()+height/4, height, len(rows)), min(f.depth(), len(rows)-1), height, len(rows))
	for y, row := range rows[f.top:min(f.top+height, len(rows))] {
		for _, b := range row {
			v.drawBlock(c.Sub(b.from, y+1, b.to-b.from, 1), b.node, theme)
		}
	}
	if len(rows) > f.top+height {
		c.TextRight(c.Width(), height, " ↓ deeper ", theme.Dim)
	}
}

func (v *View) drawBlock(c canvas.Canvas, id cct.ID, theme *palette.Theme) {
	if id == cct.None {
		c.Fill("░", theme.Rule)
		return
	}
	tree, f := v.profile.Tree, &v.flame
	frame := tree.Frame(id)
	style, name := theme.Block(tree.Frame(tree.Function(id))), frame.ShortName()
	share := percent(f.cost(id), f.cost(cct.Root)) + "%"
	if v.compared != nil {
		ratio := ratioOf(pairOf(f.tree.NodeRow(id).Inclusive))
		style, share = theme.ChangeBlock(ratio), text.Growth(ratio)
	}
	switch {
	case id == f.cursor && theme.Mono:
		style = theme.Title
	case id == f.cursor:
		style = theme.Title.With(canvas.Reverse)
	case v.search.text != "" && !v.search.finds(frame):
		style = theme.Dim.On(theme.Band.Bg)
	}
	if id == cct.Root {
		name = "total"
	} else if sign := palette.Symbol(frame.Kind); sign != "" {
		name = sign + " " + name
	}
	c.Fill(" ", style)
	c.Set(0, 0, "▏", style)
	if id == f.cursor {
		c.Set(0, 0, "▸", style)
	}
	if c.Width() < 3 {
		return
	}
	if frame.HasAddress {
		name = text.TruncateName(text.Safe(name), c.Width()-1)
	}
	x := c.Text(1, 0, name, style)
	if x+2+len(share) <= c.Width() {
		c.Text(x+1, 0, share, style)
	}
}
