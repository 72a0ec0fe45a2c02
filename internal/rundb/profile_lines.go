package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
)

// LineCosts is one of a profile's sums over the whole tree, lines included. It may be shared.
type LineCosts struct {
	shown, whole         *cct.Tree
	nodes                []cct.ID
	inclusive, exclusive []float64 // by context
}

// LineCost is the cost of a source line, with and without what it calls.
type LineCost struct{ Inclusive, Exclusive float64 }

// LineCosts reads one of p's sums by line.
func (db *DB) LineCosts(ctx context.Context, p *Profile, sum int) (*LineCosts, error) {
	own := *p
	costs, err := db.selectCosts(ctx, &own)
	if err != nil {
		return nil, err
	}
	whole, err := db.Tree()
	if err != nil {
		return nil, err
	}
	self := make([]float64, whole.Len())
	if err := costs.each(ctx, sum, func(c placedCost) { self[c.ctx] += c.value }); err != nil {
		return nil, err
	}
	return &LineCosts{p.Tree.Tree, whole, costs.nodes, whole.Inclusive(self), whole.Exclusive(self)}, nil
}

// In returns the costs of a file's lines within a part of the tree. Recursion counts once.
// Where only a function's first line is known, as for Python, that has its cost.
func (l *LineCosts) In(file string, part Part) map[int32]LineCost {
	in, lines, coveredUntil := part.marks(l.shown), map[int32]LineCost{}, map[int32]cct.ID{}
	for id := range cct.ID(l.whole.Len()) {
		f := l.whole.Frame(id)
		if !in[l.nodes[id]] || l.inclusive[id] == 0 || f.Line == 0 || f.File != file || f.Kind != cct.KindLine && l.hasLines(id) {
			continue
		}
		cost := lines[f.Line]
		if cost.Exclusive += l.exclusive[id]; id > coveredUntil[f.Line] {
			cost.Inclusive, coveredUntil[f.Line] = cost.Inclusive+l.inclusive[id], l.whole.Last(id)
		}
		lines[f.Line] = cost
	}
	return lines
}

func (l *LineCosts) hasLines(id cct.ID) bool {
	for child := range l.whole.Children(id) {
		if kind := l.whole.Frame(child).Kind; kind == cct.KindLine || kind == cct.KindLoop {
			return true
		}
	}
	return false
}
