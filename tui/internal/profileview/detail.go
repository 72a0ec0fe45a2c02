package profileview

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

var kindWords = map[cct.Kind]string{cct.KindPython: "Python", cct.KindGPUAPI: "GPU call", cct.KindPlaceholder: "", cct.KindRoot: ""}

// drawDetail spells out the row under the cursor.
func (v *View) drawDetail(c canvas.Canvas, row *calltree.Row, theme *palette.Theme) {
	f := row.Frame
	kind, ok := kindWords[f.Kind]
	if !ok {
		kind = string(f.Kind)
	}
	words := []string{kind}
	if f.Module != "" && !row.IsGroup {
		words = append(words, "in", path.Base(f.Module))
	}
	if f.Line > 0 {
		words = append(words, "at", place(f))
	}
	ui.Rule(c.Row(0), "", theme.Dim, theme)
	end := c.Width()
	if figures := v.figures(row); figures != "" {
		end = c.TextRight(end-1, 0, " "+figures+" ", theme.Plain)
	}
	ui.Rule(c.Sub(0, 0, end-1, 1), strings.TrimSpace(strings.Join(words, " ")), theme.Dim, theme)

	name := f.Name
	if row.Node == cct.Root {
		name = "all that is selected"
	}
	name = text.Truncate(text.Safe(name[:min(len(name), 16*c.Width())]), max(c.Width()-2, 0))
	x := c.Text(1, 1, v.callers(row, c.Width()-2-text.Width(name)), theme.Dim)
	c.Text(x, 1, name, theme.Title)
}

// figures returns how evenly a row's cost is shared, and in the flame graph the cost itself.
func (v *View) figures(row *calltree.Row) string {
	if v.compared != nil {
		return changeFigures(pairOf(row.Inclusive), v.leading().Metric.Unit)
	}
	var parts []string
	sums, sum := v.leading(), v.column().Sum
	unit, cost := sums.Metric.Unit, row.Inclusive[sum]
	if v.mode == Flame {
		parts = append(parts, text.Quantity(cost, unit)+", "+percent(cost, sums.Inclusive[cct.Root])+"%")
	} else if row.Node == cct.None {
		cost = row.Exclusive[sum]
	}
	if p := v.profile; p.Peers > 1 && row.Peak.Value != 0 && v.column().Metric.Kind == schemas.CostMetric {
		parts = append(parts, fmt.Sprintf("mean %s, max %s on %s", text.Quantity(cost/float64(p.Peers), unit), text.Quantity(row.Peak.Value, unit), p.PeerName(row.Peak.Peer)))
	}
	return strings.Join(parts, " · ")
}

// callers returns the end of the path that leads to a top-down row.
func (v *View) callers(row *calltree.Row, room int) string {
	const least = 12
	if row.Node <= cct.Root || room < least {
		return ""
	}
	var names []string
	width := 0
	for id := v.profile.Tree.Parent(row.Node); id != cct.Root && width <= room; id = v.profile.Tree.Parent(id) {
		name := text.Truncate(text.Safe(v.profile.Tree.Frame(id).ShortName()), room) + " › "
		names, width = append(names, name), width+text.Width(name)
	}
	if slices.Reverse(names); width > room {
		return ansi.TruncateLeft(strings.Join(names, ""), width-room+2, "…")
	}
	return strings.Join(names, "")
}
