package profileview

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/rundb"
)

// flame is the flame graph. It hangs from its root, as the timeline's nested calls do.
type flame struct {
	profile      *rundb.Profile
	tree         *calltree.Tree
	widths       []float64 // by node
	zoom, cursor cct.ID
	top          int // the first depth below zoom that is shown
}

// block is a node's cells in its row. One with the node cct.None stands for those too small to draw.
type block struct {
	node     cct.ID
	from, to int
}

// show keeps zoom and cursor on the same call paths if the profile has changed.
func (f *flame) show(profile *rundb.Profile, column int, isComparison bool) {
	if f.profile == profile && f.tree.Order.Column == column {
		return
	}
	old := f.tree
	f.profile, f.tree = profile, calltree.New(profile, calltree.TopDown, calltree.Order{Column: column})
	if f.widths = f.tree.Leading().Inclusive; isComparison {
		f.widths = profile.Sums[diff.LargerSum].Inclusive
	}
	if old != nil {
		f.zoom, f.cursor = f.follow(old.PathTo(f.zoom)), f.follow(old.PathTo(f.cursor))
	}
}

func (f *flame) cost(id cct.ID) float64 { return f.widths[id] }

// follow goes down a path as far as it has any cost.
func (f *flame) follow(path []*cct.Frame) (at cct.ID) {
	for _, frame := range path {
		from := at
		for id := range f.profile.Tree.Children(from) {
			if f.cost(id) > 0 && *f.profile.Tree.Frame(id) == *frame {
				at = id
			}
		}
		if at == from {
			break
		}
	}
	return at
}

// reveal puts the cursor on a node, zooming to where that has some width.
func (f *flame) reveal(id cct.ID) {
	const leastShare = 1.0 / 32
	tree := f.profile.Tree
	for id != cct.Root && !(f.cost(id) > 0) {
		id = tree.Parent(id)
	}
	f.cursor = id
	limit := tree.CommonAncestor(f.zoom, id)
	for f.zoom = id; f.zoom != limit && f.cost(id) >= leastShare*f.cost(tree.Parent(f.zoom)); {
		f.zoom = tree.Parent(f.zoom)
	}
}

func (f *flame) depth() int {
	return int(f.profile.Tree.Depth(f.cursor) - f.profile.Tree.Depth(f.zoom))
}

// rows lays out so many rows from the zoomed node down, the costliest callee at the left.
func (f *flame) rows(width, count int) (rows [][]block) {
	type span struct {
		node cct.ID
		from float64
	}
	scale := float64(width) / f.cost(f.zoom)
	cell := func(x float64) int { return int(math.Round(max(min(x, float64(width)), 0))) }
	row, level := []block{{f.zoom, 0, width}}, []span{{f.zoom, 0}}
	for len(row) > 0 && len(rows) < count {
		rows, row = append(rows, row), nil
		var next []span
		for _, parent := range level {
			var wide []cct.ID
			small := 0.0
			for id := range f.profile.Tree.Children(parent.node) {
				if cells := f.cost(id) * scale; cells >= 1 {
					wide = append(wide, id)
				} else if cells > 0 {
					small += cells
				}
			}
			slices.SortStableFunc(wide, func(a, b cct.ID) int { return cmp.Compare(f.cost(b), f.cost(a)) })
			x := parent.from
			for _, id := range wide {
				end := x + f.cost(id)*scale
				row, next, x = append(row, block{id, cell(x), cell(end)}), append(next, span{id, x}), end
			}
			if cell(x+small) > cell(x) {
				row = append(row, block{cct.None, cell(x), cell(x + small)})
			}
		}
		level = next
	}
	return rows
}
