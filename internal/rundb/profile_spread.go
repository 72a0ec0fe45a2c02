package rundb

import (
	"context"
	"fmt"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/schemas"
)

// Part is a part of a profile's tree.
type Part struct {
	Nodes []cct.ID
	// Exclusive takes the nodes with their loops; otherwise their whole subtrees count.
	Exclusive bool
}

// marks returns whether each node of the tree is in the part.
func (part Part) marks(tree *cct.Tree) []bool {
	in := make([]bool, tree.Len())
	for _, node := range part.Nodes {
		in[node] = true
	}
	for id := cct.Root + 1; int(id) < len(in); id++ {
		in[id] = in[id] || in[tree.Parent(id)] && (!part.Exclusive || tree.Frame(id).Kind.InsideFunction())
	}
	return in
}

// Spread is how a cost is shared out, in the order of profiles. Those without any are there with 0.
type Spread struct {
	// Peer is what Peers are: ranks, processes or threads.
	Peer           string
	Peers, Threads []Portion
}

// Portion is the cost of one rank, process or thread.
type Portion struct {
	Name  string
	Value float64
}

// Spread returns what each peer and each thread has of one of p's sums in a part of its tree.
func (db *DB) Spread(ctx context.Context, p *Profile, sum int, part Part) (Spread, error) {
	own := *p
	costs, err := db.selectCosts(ctx, &own)
	if err != nil {
		return Spread{}, err
	}
	in, values := part.marks(p.Tree.Tree), make([]float64, len(costs.profiles))
	err = costs.each(ctx, sum, func(c placedCost) {
		if in[c.node] {
			values[c.profile] += c.value
		}
	})
	var peers ledger.Ledger[int32, Portion]
	var threads ledger.Ledger[string, Portion]
	for id, row := range costs.profiles {
		peer := costs.peers[id]
		if peer >= 0 {
			peers.At(peer, Portion{Name: own.PeerName(peer)}).Value += values[id]
		}
		// Each capture window has a profile of its own for one and the same thread.
		if peer != notSelected && (row.Kind == schemas.CPU || values[id] != 0) {
			threads.At(fmt.Sprint(row.Host, row.PID, row.Name), Portion{Name: row.Name}).Value += values[id]
		}
	}
	return Spread{own.Peer, peers.Rows, threads.Rows}, err
}
