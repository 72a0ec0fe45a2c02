package diff

import (
	"errors"
	"math"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
)

// The places in the Sums of a comparison's profile.
const (
	// MovedSum is the size of all changes, up or down, so that they do not cancel on the way to the root.
	MovedSum = iota
	BeforeSum
	AfterSum
	// LargerSum is the greater of each node's two costs, so that what has vanished takes room too.
	LargerSum
)

// Profile returns the comparison as screens take it. Its contexts are those of the first run after the change.
func (c *Comparison) Profile() (*rundb.Profile, error) {
	if c.Metric.Name == "" {
		return nil, errors.New(c.Warnings[0])
	}
	r, places := c.runs[c.firstAfter()], c.matched.places[c.firstAfter()]
	whole, err := r.DB.Tree()
	if err != nil {
		return nil, err
	}
	outline := cct.Outline{Tree: c.matched.Tree, Node: make([]cct.ID, whole.Len()), Instances: make([]int32, c.matched.Len())}
	for id := range outline.Node {
		node, err := r.DB.NodeOf(r.profile, cct.ID(id))
		if err != nil {
			return nil, err
		}
		outline.Node[id] = places[node]
	}
	for node, id := range places {
		if c.matched.Frame(id).Name == r.profile.Tree.Frame(cct.ID(node)).Name {
			outline.Instances[id] = r.profile.Tree.Instances[node]
		}
	}
	p := &rundb.Profile{
		Run: r.info, Tree: outline, Selection: c.Options.Selection, Peer: r.profile.Peer, Peers: 1, Hidden: r.profile.Hidden, Folded: r.profile.Folded,
		Metrics: r.profile.Metrics, Computed: r.profile.Computed, Columns: []rundb.Column{{Metric: c.Metric, Sum: MovedSum}},
	}
	for _, figure := range []func(Pair) float64{
		MovedSum: func(p Pair) float64 { return math.Abs(p.Change()) }, BeforeSum: func(p Pair) float64 { return p.Before },
		AfterSum: func(p Pair) float64 { return p.After }, LargerSum: func(p Pair) float64 { return max(p.Before, p.After) },
	} {
		sums := rundb.Sums{Metric: c.Metric, Totals: cct.NewTotals(outline.Tree)}
		for id, costs := range c.mean {
			sums.Self[id] = figure(costs)
		}
		sums.Inclusive, sums.Exclusive = outline.Inclusive(sums.Self), outline.Exclusive(sums.Self)
		p.Sums = append(p.Sums, sums)
	}
	return p, nil
}
