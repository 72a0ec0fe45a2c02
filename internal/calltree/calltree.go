// Package calltree arranges a profile in rows: top-down, bottom-up or flat.
// Rows are made when they are asked for, so that a screen costs what it shows.
package calltree

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
)

// Shape is a way to arrange a profile.
type Shape int

// The shapes. In the last two, each file or module has its functions below it.
const (
	TopDown Shape = iota
	BottomUp
	Functions
	Files
	Modules
)

// Order says which rows come first among siblings.
type Order struct {
	// Column is a place in Profile.Columns. Ties go by the other cost and the other columns.
	Column    int
	Exclusive bool
	// ByValue sorts a formula by its value; otherwise its cost metric stands for it.
	ByValue bool
	ByName  bool
}

// Tree is a profile in one shape and order. It never changes and may be shared.
type Tree struct {
	Profile *rundb.Profile
	Shape   Shape
	Order   Order

	tree      *cct.Tree
	functions func() cct.Functions
}

// Costs are a row's figures. Inclusive and Exclusive are indexed as Profile.Sums.
type Costs struct {
	Frame                *cct.Frame
	Inclusive, Exclusive []float64
	// Peak is of the order's column: of the inclusive cost top-down, else of the exclusive; zero if not known.
	Peak cct.Peak
	// Instances is how many numbered modules the row stands for; 0 or 1 for any other frame.
	Instances int32
}

// Row is a row of a tree.
type Row struct {
	Costs
	// Node is a top-down row's node, and cct.None for any other but the root.
	Node  cct.ID
	calls []call // in pre-order
	// IsGroup marks a file or a module.
	IsGroup bool
}

// New arranges a profile, which must have a column.
func New(profile *rundb.Profile, shape Shape, order Order) *Tree {
	tree := profile.Tree.Tree
	return &Tree{profile, shape, order, tree, sync.OnceValue(tree.Functions)}
}

// Root returns the row of the whole profile.
func (t *Tree) Root() *Row { return t.NodeRow(cct.Root) }

// NodeRow returns the top-down row of a node.
func (t *Tree) NodeRow(id cct.ID) *Row {
	row := t.emptyRow(t.tree.Frame(id))
	row.Node, row.Peak, row.Instances = id, t.Leading().Peaks[id], t.Profile.Tree.Instances[id]
	for i := range t.Profile.Sums {
		row.Inclusive[i], row.Exclusive[i] = t.Profile.Sums[i].Inclusive[id], t.Profile.Sums[i].Exclusive[id]
	}
	return row
}

// Leading returns the sums of the order's column.
func (t *Tree) Leading() *rundb.Sums { return &t.Profile.Sums[t.Profile.Columns[t.Order.Column].Sum] }

func (t *Tree) emptyRow(frame *cct.Frame) *Row {
	n := len(t.Profile.Sums)
	values := make([]float64, 2*n)
	return &Row{Costs: Costs{Frame: frame, Inclusive: values[:n:n], Exclusive: values[n:]}, Node: cct.None}
}

// Children returns, in order, the rows below one that have any cost.
func (t *Tree) Children(row *Row) (rows []*Row) {
	if t.Shape == TopDown {
		for id := range t.tree.Children(row.Node) {
			if t.HasCost(id) {
				rows = append(rows, t.NodeRow(id))
			}
		}
	} else {
		rows = t.groupsBelow(row)
	}
	slices.SortStableFunc(rows, t.compare)
	return rows
}

// HotEnd returns the end of the hot path below a node. Into a kernel, whose time
// is one figure, it goes on by the first metric that tells its parts apart.
func (t *Tree) HotEnd(id cct.ID) cct.ID {
	descend := func(sums *rundb.Sums) {
		if path := t.tree.HotPath(id, sums.Self, sums.Inclusive); len(path) > 0 {
			id = path[len(path)-1]
		}
	}
	descend(t.Leading())
	for i := 0; i < len(t.Profile.Sums) && t.tree.Frame(id).Kind == cct.KindKernel; i++ {
		descend(&t.Profile.Sums[i])
	}
	return id
}

// HasCost reports whether a node has any cost at or below it.
func (t *Tree) HasCost(id cct.ID) bool {
	for i := range t.Profile.Sums {
		if t.Profile.Sums[i].Inclusive[id] != 0 {
			return true
		}
	}
	return false
}

// HasChildren reports whether Children has any row to give.
func (t *Tree) HasChildren(row *Row) bool {
	if row.Node == cct.None {
		return row.IsGroup || t.Shape == BottomUp && slices.ContainsFunc(row.calls, func(c call) bool { return t.above(c.caller) != cct.Root })
	}
	return slices.ContainsFunc(t.Profile.Sums, func(s rundb.Sums) bool { return s.Inclusive[row.Node] != s.Self[row.Node] })
}

// IsQuick reports whether Children would look at no more than so many nodes.
func (t *Tree) IsQuick(row *Row, most int) bool {
	switch {
	case row.Node == cct.None:
		return len(row.calls) <= most
	case t.Shape != TopDown:
		return t.tree.Len() <= most
	}
	for range t.tree.Children(row.Node) {
		if most--; most < 0 {
			return false
		}
	}
	return true
}

// Nodes returns the nodes whose costs a row sums.
func (r *Row) Nodes() []cct.ID { return r.nodes(func(c call) cct.ID { return c.function }) }

// Places returns the nodes that have the row's frame. They differ from Nodes for a caller in the bottom-up tree.
func (r *Row) Places() []cct.ID { return r.nodes(func(c call) cct.ID { return c.caller }) }

func (r *Row) nodes(of func(call) cct.ID) []cct.ID {
	if r.Node != cct.None {
		return []cct.ID{r.Node}
	}
	nodes := make([]cct.ID, len(r.calls))
	for i, c := range r.calls {
		nodes[i] = of(c)
	}
	return nodes
}

// Place returns the first of Places.
func (r *Row) Place() cct.ID {
	if r.Node != cct.None {
		return r.Node
	}
	return r.calls[0].caller
}

func (t *Tree) compare(x, y *Row) int {
	if t.Order.ByName {
		return cmp.Or(cmp.Compare(x.Frame.ShortName(), y.Frame.ShortName()), cmp.Compare(x.Frame.Name, y.Frame.Name))
	}
	pairs := [2][2][]float64{{x.Inclusive, y.Inclusive}, {x.Exclusive, y.Exclusive}}
	if t.Order.Exclusive {
		pairs[0], pairs[1] = pairs[1], pairs[0]
	}
	leading := t.Profile.Columns[t.Order.Column]
	for _, pair := range pairs {
		if c := cmp.Compare(t.sortValue(leading, pair[1]), t.sortValue(leading, pair[0])); c != 0 {
			return c
		}
		for _, column := range t.Profile.Columns {
			if c := cmp.Compare(pair[1][column.Sum], pair[0][column.Sum]); c != 0 {
				return c
			}
		}
	}
	return cmp.Compare(x.Frame.Name, y.Frame.Name)
}

func (t *Tree) sortValue(column rundb.Column, sums []float64) float64 {
	if !t.Order.ByValue {
		return sums[column.Sum]
	} else if value, ok := column.Value(sums); ok {
		return value
	}
	return math.Inf(-1)
}
