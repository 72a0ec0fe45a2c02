package profileview

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

const (
	headRows = 2
	// Indentation leaves leastName for a name, and takes two columns a level only if that leaves ampleName.
	leastName, ampleName = 24, 40
)

var nameTitles = [...]string{"calls", "functions and callers", "by function", "by file", "by module"}

func (v *View) drawList(c canvas.Canvas, theme *palette.Theme) {
	l, height := v.list(), c.Height()-headRows
	columns := v.fitColumns(c.Width())
	drawHeadings(c, l.shown, columns, theme)
	names := c.Sub(widthOf(columns)+2, 0, c.Width(), c.Height())
	v.drawScope(names.Row(0), theme)
	end := names.Width()
	if len(l.lines) > height {
		end = names.TextRight(end-1, 1, " "+text.Integer(l.cursor+1)+"/"+text.Integer(len(l.lines)), theme.Dim)
	}
	if title := names.Sub(0, 1, end, 1); l.shown.Order.ByName {
		title.Text(0, 0, "↓"+nameTitles[l.shape], theme.Title)
	} else {
		title.Text(0, 0, nameTitles[l.shape], theme.Dim)
	}
	if height <= 0 {
		return
	}
	if l.jumped {
		l.top, l.jumped = ui.Scrolled(l.top, l.cursor+height/4, height, len(l.lines)), false
	}
	l.top = ui.Scrolled(l.top, l.cursor, height, len(l.lines))
	visible := l.lines[l.top:min(l.top+height, len(l.lines))]
	indents := indentation(visible, names.Width())
	for i, at := range visible {
		y, x := headRows+i, 0
		for _, col := range columns {
			col.draw(c.Sub(x, y, col.width, 1), l.shown, at.Row, theme)
			x += col.width
		}
		l.drawGuides(names.Row(y), at, indents, theme)
		v.drawName(names.Sub(indents.of(at.depth), y, names.Width(), 1), l.top+i, theme)
	}
	c.Row(headRows + l.cursor - l.top).Restyle(theme.Selected)
}

// indents spreads the depths on the screen over the room that there is.
type indents struct{ least, levels, room int32 }

func indentation(lines []line, width int) indents {
	byDepth := func(a, b line) int { return cmp.Compare(a.depth, b.depth) }
	least := slices.MinFunc(lines, byDepth).depth
	levels := max(slices.MaxFunc(lines, byDepth).depth-least, 1)
	if 2*int(levels)+ampleName <= width {
		return indents{least, levels, 2 * levels}
	}
	return indents{least, levels, min(int32(max(width-leastName, 0)), levels)}
}

func (n indents) of(depth int32) int {
	return int(int64(depth-n.least) * int64(n.room) / int64(n.levels))
}

// drawGuides draws a line down from each open row above to its later children.
func (l *list) drawGuides(c canvas.Canvas, at line, n indents, theme *palette.Theme) {
	for own := n.of(at.depth); at.depth > n.least; at = l.lines[at.parent] {
		if x := n.of(at.depth - 1); x < own && !at.isLast {
			c.Set(x, 0, "│", theme.Rule)
		}
	}
}

func (v *View) drawName(c canvas.Canvas, place int, theme *palette.Theme) {
	l := v.list()
	at := l.lines[place]
	if at.Node == cct.Root {
		c.Text(0, 0, "total", theme.Title)
		return
	}
	if l.isOpen(place) {
		c.Set(0, 0, "▾", theme.Dim)
	} else if l.shown.HasChildren(at.Row) {
		c.Set(0, 0, "▸", theme.Plain)
	}
	f, name := at.Frame, l.label(place)
	sign, style := cmp.Or(palette.Symbol(f.Kind), "■"), theme.Name(f)
	if at.IsGroup {
		sign = "□"
	} else if v.isOnGPU(at.Row) {
		sign, style.Fg = strings.Replace(sign, "■", palette.Symbol(cct.KindKernel), 1), theme.Name(&cct.Frame{Kind: cct.KindKernel}).Fg
	}
	if v.compared != nil {
		style = changeInk(style, pairOf(sortedBy(l.shown.Order, &at.Costs)), theme)
	}
	if v.search.finds(f) {
		style = theme.Warning.With(canvas.Bold | canvas.Reverse)
	}
	c.Set(1, 0, sign, canvas.Style{Fg: theme.Block(f).Bg})
	if f.HasAddress {
		name = text.TruncateName(text.Safe(name), c.Width()-3)
	}
	x := c.Text(3, 0, name, style)
	if at.Instances > 1 {
		x = c.Text(x, 0, fmt.Sprintf(" x%d", at.Instances), theme.Plain)
	}
	if note := noteOf(at.Row); x+2+text.Width(text.Safe(note)) <= c.Width() {
		c.Text(x+2, 0, note, theme.Dim)
	}
}

// label returns a row's short name, or its whole one if a sibling close by has the same short one.
func (l *list) label(place int) string {
	const closeBy = 8
	at := l.lines[place]
	if at.IsGroup {
		return path.Base(at.Frame.Name)
	}
	short := at.shortName()
	if short == at.Frame.Name || at.Frame.Kind == cct.KindPython {
		return short
	}
	for _, other := range l.lines[max(place-closeBy, 0):min(place+closeBy+1, len(l.lines))] {
		if other.parent == at.parent && other.Frame.Name != at.Frame.Name && other.shortName() == short {
			return at.Frame.Name
		}
	}
	return short
}

// isOnGPU reports whether a row is code that a kernel calls.
func (v *View) isOnGPU(row *calltree.Row) bool {
	tree := v.profile.Tree
	for id := row.Place(); id > cct.Root; id = tree.Parent(id) {
		if tree.Frame(id).Kind == cct.KindKernel {
			return true
		}
	}
	return false
}

func noteOf(row *calltree.Row) string {
	switch f := row.Frame; {
	case row.IsGroup && strings.Contains(f.Name, "/"):
		return path.Dir(f.Name)
	case row.IsGroup || f.Kind == cct.KindLoop || f.HasAddress:
		return ""
	case f.Line > 0:
		return place(f)
	case f.Module != "" && f.Kind != cct.KindKernel:
		return path.Base(f.Module)
	}
	return ""
}
