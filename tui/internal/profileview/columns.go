package profileview

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// column is one column of figures. Its width includes the gap before it.
type column struct {
	kind      columnKind
	metric    int // a place in Profile.Columns
	exclusive bool
	width     int
	need      int // on a narrow screen the least needed go first
}

type columnKind int

const (
	valueColumn columnKind = iota
	shareColumn
	barColumn
	imbalanceColumn
	// The others are of a comparison.
	beforeColumn
	afterColumn
	changeColumn
	growthColumn
	changeBarColumn
)

const valueWidth = 8

// needs gives, for value, share and bar, how much the columns of a cost are needed.
var needs = struct{ sorted, beside, other, otherBeside [3]int }{
	sorted: [3]int{100, 12, 11}, beside: [3]int{9, 1, 7}, other: [3]int{10, 4, 8}, otherBeside: [3]int{5, 0, 2},
}

const imbalanceNeed = 3

// fitColumns returns the columns that leave names their room.
func (v *View) fitColumns(width int) []column {
	t := v.list().shown
	columns := allColumns(t, width)
	if v.compared != nil {
		columns = changeColumns(t, width)
	}
	for {
		fitted, total := widenForTitles(t, columns)
		least := len(columns) - 1
		for i := range slices.Backward(columns) {
			if columns[i].need < columns[least].need {
				least = i
			}
		}
		if total+max(width*2/5, min(32, width/2)) <= width || len(columns) == 1 {
			return fitted
		}
		columns = slices.Delete(columns, least, least+1)
	}
}

func allColumns(t *calltree.Tree, width int) (columns []column) {
	barWidth := min(max(width/20, 5), 10)
	for i, metric := range t.Profile.Columns {
		for _, exclusive := range []bool{t.Shape != calltree.TopDown, t.Shape == calltree.TopDown} {
			need := needs.otherBeside
			switch isSorted := exclusive == t.Order.Exclusive; {
			case i == t.Order.Column && isSorted:
				need = needs.sorted
			case i == t.Order.Column:
				need = needs.beside
			case isSorted:
				need = needs.other
			}
			value := column{valueColumn, i, exclusive, valueWidth, need[0]}
			if metric.Metric.Unit == schemas.Bytes {
				value.width++
			}
			if columns = append(columns, value); metric.Metric.Kind != schemas.FormulaMetric {
				columns = append(columns, column{shareColumn, i, exclusive, 5, need[1]}, column{barColumn, i, exclusive, barWidth, need[2]})
			}
		}
		if i == t.Order.Column && t.Profile.Peers > 1 && metric.Metric.Kind != schemas.FormulaMetric {
			columns = append(columns, column{imbalanceColumn, i, t.Shape != calltree.TopDown, 9, imbalanceNeed})
		}
	}
	return columns
}

// widenForTitles makes each metric's columns as wide as its name, within reason.
func widenForTitles(t *calltree.Tree, columns []column) (widened []column, total int) {
	const longestTitle = 17
	widened = slices.Clone(columns)
	for from, to := range metricRuns(widened) {
		title := min(text.Width(text.Safe(t.Profile.Columns[widened[from].metric].Metric.Name)), longestTitle)
		widened[from].width += max(title+1-widthOf(widened[from:to]), 0)
	}
	return widened, widthOf(widened)
}

// metricRuns yields where the columns of each metric begin and end.
func metricRuns(columns []column) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; to <= len(columns); to++ {
			if to == len(columns) || columns[to].metric != columns[from].metric {
				if !yield(from, to) {
					return
				}
				from = to
			}
		}
	}
}

func widthOf(columns []column) (width int) {
	for _, c := range columns {
		width += c.width
	}
	return width
}

func drawHeadings(c canvas.Canvas, t *calltree.Tree, columns []column, theme *palette.Theme) {
	for from, to := range metricRuns(columns) {
		metric := t.Profile.Columns[columns[from].metric].Metric
		title := c.Sub(widthOf(columns[:from])+1, 0, widthOf(columns[from:to])-1, 1)
		title.Fill("─", theme.Rule)
		title.Set(title.Text(0, 0, metric.Name, sideOf(metric, theme).With(canvas.Bold)), 0, " ", theme.Plain)
	}
	end := 0
	for _, col := range columns {
		title, style := []string{"incl", "%", "", "max/mean", "before", "after", "change", "%", ""}[col.kind], theme.Dim
		if col.kind == changeColumn && col.exclusive {
			title = "own change"
		}
		if col.kind == valueColumn && col.exclusive {
			title = "excl"
		}
		if (col.kind == valueColumn || col.kind == changeColumn) && !t.Order.ByName && col.metric == t.Order.Column && col.exclusive == t.Order.Exclusive {
			title, style = "↓"+title, theme.Title
		}
		end += col.width
		c.TextRight(end, 1, title, style)
	}
}

// draw draws a row's figure in the column's own cells.
func (col column) draw(c canvas.Canvas, t *calltree.Tree, row *calltree.Row, theme *palette.Theme) {
	const notableImbalance = 1.25
	metric, sums := t.Profile.Columns[col.metric], row.Inclusive
	if col.exclusive && (row.Node != cct.Root || t.Shape == calltree.TopDown) {
		sums = row.Exclusive
	}
	if col.kind >= beforeColumn {
		col.drawChange(c, t, sums, theme)
		return
	}
	value, ok := metric.Value(sums)
	if !ok || value == 0 && metric.Metric.Kind != schemas.FormulaMetric {
		return
	}
	switch total := t.Profile.Sums[metric.Sum].Inclusive[cct.Root]; col.kind {
	case valueColumn:
		c.TextRight(c.Width(), 0, text.Quantity(value, metric.Metric.Unit), theme.Plain)
	case shareColumn:
		c.TextRight(c.Width(), 0, percent(value, total), theme.Dim)
	case barColumn:
		ui.Bar(c.Sub(1, 0, c.Width(), 1), value/total, sideOf(metric.Metric, theme))
	case imbalanceColumn:
		if ratio, style := row.Peak.Value*float64(t.Profile.Peers)/value, theme.Dim; ratio > 0 {
			if ratio >= notableImbalance && value >= total/100 {
				style = theme.Warning
			}
			c.TextRight(c.Width(), 0, fmt.Sprintf("%.2f", ratio), style)
		}
	}
}
