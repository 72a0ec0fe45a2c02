package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// backwardLabel stands between a forward operator and the backward work that it is charged with.
const backwardLabel = "<backward>"

// costPlace is where a cost is stored.
type costPlace struct{ profile, ctx int32 }

// transfer is a part of a stored cost that is shown at another node.
type transfer struct {
	node, forward cct.ID    // forward is a context
	values        []float64 // as Profile.Sums
}

// chargeForward grows p's tree by a node for each kernel of each forward
// operator's backward work, and notes the costs that move there.
func (db *DB) chargeForward(ctx context.Context, p *Profile) error {
	nodes, err := db.nodes(p)
	if err != nil {
		return err
	}
	type route struct {
		from    costPlace
		to      cct.Leaf
		forward cct.ID
	}
	var routes ledger.Ledger[route, []float64] // as Profile.Sums
	err = store.Each(ctx, db.store, schemas.GPUOps, nil, func(op *schemas.GPUOp) error {
		if !op.ForwardCtxID.Valid || op.Kind == schemas.OpSync {
			return nil
		}
		if forward := op.ForwardCtxID.Value; min(op.CtxID, forward) < 0 || int(max(op.CtxID, forward)) >= len(nodes) {
			return store.ErrDangling
		}
		r := route{costPlace{op.LaunchProfileID.Value, op.CtxID}, cct.Leaf{Under: nodes[op.ForwardCtxID.Value], Frame: p.Tree.FrameID(nodes[op.CtxID])}, cct.ID(op.ForwardCtxID.Value)}
		values := routes.At(r, nil)
		if *values == nil {
			*values = make([]float64, len(p.Sums))
		}
		for i := range p.Sums {
			(*values)[i] += p.Selection.costOf(op, p.Sums[i].Metric.Name)
		}
		return nil
	})
	if p.HasBackward = len(routes.Keys) > 0; err != nil || !p.HasBackward {
		return err
	}
	var leaves []cct.Leaf
	for _, r := range routes.Keys {
		leaves = append(leaves, r.to)
	}
	var placed []cct.ID
	p.Tree.Node = nodes
	p.Tree, placed = p.Tree.Attach(cct.Placeholder(backwardLabel), leaves)
	p.transfers = map[costPlace][]transfer{}
	for i, r := range routes.Keys {
		p.transfers[r.from] = append(p.transfers[r.from], transfer{placed[i], r.forward, routes.Rows[i]})
	}
	return nil
}
