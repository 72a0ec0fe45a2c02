// Package report writes the commands' results as text, JSON or Markdown: the views of a profile,
// the summary, advice, analyses, kernels, comparisons, tuning and predictions.
package report

import (
	"math"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/rundb"
)

// View is a way to arrange a profile.
type View string

// The views.
const (
	TopDown  View = "top-down"
	BottomUp View = "bottom-up"
	Flat     View = "flat"
	HotPath  View = "hot-path"
)

// Views lists them, the default first.
var Views = []View{TopDown, BottomUp, Flat, HotPath}

// Options choose a view and how much of it.
type Options struct {
	View View
	// Depth is the number of levels to show; 0 for all.
	Depth int
	// Threshold hides rows below this percentage of every metric's total.
	Threshold float64
	// Top is the most rows below each row; 0 for all.
	Top int
}

// Report is a view of a profile.
type Report struct {
	Options
	Profile *rundb.Profile
	// Total is the whole profile; its children are the first level of the view.
	Total Row
}

// Row is a frame with its costs.
type Row struct {
	calltree.Costs
	Children []*Row
	// Omitted is how many rows beside Children fell below the threshold, or beyond Top.
	Omitted int
}

var shapes = map[View]calltree.Shape{TopDown: calltree.TopDown, HotPath: calltree.TopDown, BottomUp: calltree.BottomUp, Flat: calltree.Functions}

// New arranges a profile, which must have a column.
func New(profile *rundb.Profile, options Options) *Report {
	r := &Report{Options: options, Profile: profile}
	tree := calltree.New(profile, shapes[r.View], calltree.Order{Exclusive: r.byExclusive()})
	root := tree.Root()
	if r.Total.Costs = root.Costs; r.View == HotPath {
		r.addHotPath(tree)
	} else {
		r.addRows(tree, &r.Total, root, 1)
	}
	return r
}

// addRows drops the rows without cost, and counts those below the threshold as omitted.
func (r *Report) addRows(tree *calltree.Tree, to *Row, from *calltree.Row, depth int) {
	if !r.within(depth) {
		return
	}
	children := tree.Children(from)
	*from = calltree.Row{} // or each level would hold on to all its calls
	for _, child := range children {
		values := child.Inclusive
		if r.View == BottomUp {
			values = child.Exclusive
		}
		if weight := r.weight(values); weight > 0 && weight >= r.Threshold && (r.Top == 0 || len(to.Children) < r.Top) {
			row := &Row{Costs: child.Costs}
			to.Children = append(to.Children, row)
			r.addRows(tree, row, child, depth+1)
		} else if weight > 0 {
			to.Omitted++
		}
	}
}

func (r *Report) addHotPath(tree *calltree.Tree) {
	sums := tree.Leading()
	for i, id := range r.Profile.Tree.HotPath(cct.Root, sums.Self, sums.Inclusive) {
		if !r.within(i+1) || 100*sums.Inclusive[id] < r.Threshold*sums.Inclusive[cct.Root] {
			return
		}
		r.Total.Children = append(r.Total.Children, &Row{Costs: tree.NodeRow(id).Costs})
	}
}

// weight is the greatest share, in percent, that values have of a column's total.
func (r *Report) weight(values []float64) (weight float64) {
	for _, column := range r.Profile.Columns {
		if total := r.Total.Inclusive[column.Sum]; total != 0 {
			weight = max(weight, math.Abs(100*values[column.Sum]/total))
		}
	}
	return weight
}

func inclusive(row *Row) []float64 { return row.Inclusive }
func exclusive(row *Row) []float64 { return row.Exclusive }

func (r *Report) within(depth int) bool { return r.Depth == 0 || depth <= r.Depth }
