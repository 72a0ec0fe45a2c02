package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
)

// WithLines returns p's sums over a tree that has source lines too, and what sits on each of its contexts.
// Where p's tree is not as recorded, the lines no longer fit, and the result is that tree itself.
func (db *DB) WithLines(ctx context.Context, p *Profile) (tree *cct.Tree, self [][]float64, err error) {
	if p.Folded != (Folding{}) || p.HasBackward || len(p.Selection.Hide) > 0 {
		for _, sums := range p.Sums {
			self = append(self, sums.Self)
		}
		return p.Tree.Tree, self, nil
	}
	if tree, err = db.Tree(); err != nil {
		return nil, nil, err
	}
	own := *p // selectCosts sets the peers anew
	costs, err := db.selectCosts(ctx, &own)
	for i := 0; err == nil && i < len(p.Sums); i++ {
		self = append(self, make([]float64, tree.Len()))
		err = costs.each(ctx, i, func(c placedCost) { self[i][c.ctx] += c.value })
	}
	return tree, self, err
}
