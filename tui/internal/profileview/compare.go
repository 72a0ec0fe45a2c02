package profileview

import (
	"context"
	"errors"
	"math"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// compared makes the views show two sides. Rows then go by how much changed at or below them.
type compared struct {
	before, after []diff.Input
	options       diff.Options
	shown         *diff.Comparison // nil until the first is loaded
}

// Compare sets the database, which is the first run after, against others. It must come before the view is shown.
func (v *View) Compare(before, after []diff.Input, options diff.Options) {
	v.compared = &compared{before: before, after: after, options: options}
}

// isForOneRun reports whether a key needs the costs of one database: source, plots and formulas.
func isForOneRun(key string) bool { return key == "c" || key == "p" || key == "=" }

func (v *View) compare(selection rundb.Selection, then func()) tea.Cmd {
	if selection.HasWindow() {
		return ui.Fail(errors.New("a window of one run's timeline cannot be compared with the other run"))
	}
	selection.Metrics = selection.Metrics[:min(len(selection.Metrics), 1)]
	before, after, options, isFirst := v.compared.before, v.compared.after, v.compared.options, v.compared.shown == nil
	v.wanted, options.Selection = selection, selection
	return v.loading.Start(v.ctx, func(ctx context.Context) (loaded, error) {
		c, err := diff.Compare(ctx, before, after, options)
		if err == nil && isFirst {
			err = c.Inspect(ctx)
		}
		if err != nil {
			return loaded{}, err
		}
		profile, err := c.Profile()
		done := loaded{profile: profile, then: func() {
			if v.compared.shown = c; then != nil {
				then()
			}
		}}
		if len(c.Warnings) > 0 {
			done.warning = c.Warnings[0]
		}
		return done, err
	})
}

// labels gives the total's change and verdict, and says what the costs are divided by.
func (c *compared) labels() []string {
	if c == nil {
		return nil
	}
	total := c.shown.Total
	labels := []string{diff.BasisWords(c.shown.Basis) + " " + text.Growth(ratioOf(total.Pair))}
	if total.Verdict != noise.None {
		labels[0] += ": " + string(total.Verdict)
	}
	if c.options.PerStep {
		labels = append(labels, "costs per step")
	}
	if c.options.PerRank {
		labels = append(labels, "costs per rank")
	}
	return labels
}

func pairOf(sums []float64) diff.Pair {
	return diff.Pair{Before: sums[diff.BeforeSum], After: sums[diff.AfterSum]}
}

func ratioOf(p diff.Pair) float64 { return noise.Ratio(p.Before, p.After) }

func changeFigures(p diff.Pair, unit string) string {
	return text.Quantity(p.Before, unit) + " → " + text.Quantity(p.After, unit) + ", " + text.Growth(ratioOf(p))
}

// changeInk colours a style, unless the change is slight.
func changeInk(style canvas.Style, p diff.Pair, theme *palette.Theme) canvas.Style {
	const slight = 1.02
	switch ratio := ratioOf(p); {
	case ratio >= slight:
		style.Fg = theme.Grown.Fg
	case ratio <= 1/slight:
		style.Fg = theme.Shrunk.Fg
	default:
		style.Fg = nil
	}
	return style
}

func changeColumns(t *calltree.Tree, width int) []column {
	sorted, room := t.Order.Exclusive, valueWidth+1
	change := func(exclusive bool, need int) column {
		if exclusive {
			return column{changeColumn, 0, true, len("↓own change"), need}
		}
		return column{changeColumn, 0, false, room + 1, need}
	}
	return []column{
		{beforeColumn, 0, sorted, room, 8}, {afterColumn, 0, sorted, room, 9}, change(sorted, 100), {growthColumn, 0, sorted, 7, 10},
		{changeBarColumn, 0, sorted, min(max(width/20, 5), 10), 7}, change(!sorted, 1),
	}
}

func (col column) drawChange(c canvas.Canvas, t *calltree.Tree, sums []float64, theme *palette.Theme) {
	p, unit := pairOf(sums), t.Leading().Metric.Unit
	switch style := changeInk(theme.Plain, p, theme); {
	case col.kind == beforeColumn && p.Before != 0:
		c.TextRight(c.Width(), 0, text.Quantity(p.Before, unit), theme.Plain)
	case col.kind == afterColumn && p.After != 0:
		c.TextRight(c.Width(), 0, text.Quantity(p.After, unit), theme.Plain)
	case p.Change() == 0:
	case col.kind == changeColumn:
		c.TextRight(c.Width(), 0, text.Change(p.Change(), unit), style)
	case col.kind == growthColumn:
		c.TextRight(c.Width(), 0, text.Growth(ratioOf(p)), style)
	case col.kind == changeBarColumn:
		ui.Bar(c.Sub(1, 0, c.Width(), 1), math.Abs(p.Change())/t.Leading().Inclusive[cct.Root], style)
	}
}
