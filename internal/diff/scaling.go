package diff

import (
	"fmt"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Scaling says what should stay the same between runs of different size.
type Scaling string

// Under Weak scaling that is the cost of one rank; under Strong, the cost of all together.
const (
	NoScaling Scaling = ""
	Weak      Scaling = "weak"
	Strong    Scaling = "strong"
)

// Efficiency is how well the larger run uses its ranks, processes or threads.
type Efficiency struct {
	Kind Scaling `json:"kind"`
	Peer string  `json:"peer"`
	Size Pair    `json:"size"`
	// Efficiency is 1 if the total scales perfectly.
	Efficiency schemas.Null[float64] `json:"efficiency"`
	// Loss is the share of the larger run's cost that perfect scaling would not have. The paths' losses add up to it.
	Loss schemas.Null[float64] `json:"loss"`
}

// sizePeer returns what runs grow by: threads only if each is one process.
func (c *Comparison) sizePeer() string {
	for _, r := range c.runs {
		if r.info.Peer == schemas.ProcessPeer {
			return schemas.ProcessPeer
		} else if r.info.Peer != schemas.ThreadPeer || r.info.WorldSize.Value > 1 {
			return schemas.RankPeer
		}
	}
	return schemas.ThreadPeer
}

// size returns how many peers the job had, and how many of them the costs are summed over.
func (r *run) size(peer string) (all, summed float64) {
	switch {
	case peer == schemas.ThreadPeer:
		return float64(max(r.profile.Peers, 1)), float64(max(r.profile.Peers, 1))
	case r.info.Peer == schemas.ThreadPeer:
		return float64(max(r.info.WorldSize.Value, 1)), 1
	}
	return float64(max(r.info.WorldSize.Value, r.info.Peers, 1)), r.ranks()
}

// scaleDivisors makes the costs of runs that scale perfectly equal. Ranks that were not recorded count as the others.
func (c *Comparison) scaleDivisors() error {
	peer := c.sizePeer()
	var sizes [2]float64
	for _, r := range c.runs {
		all, summed := r.size(peer)
		side := r.side
		if sizes[side] != 0 && sizes[side] != all {
			return fmt.Errorf("%s has %s, but another run of its side has %g", r.Name, text.Count(int(all), peer), sizes[side])
		}
		sizes[side] = all
		if r.divisor *= summed; c.Options.Scaling == Strong {
			r.divisor /= all
		}
	}
	if sizes[0] == sizes[1] {
		return fmt.Errorf("--scaling needs runs of different size, and both sides have %s", text.Count(int(sizes[0]), peer))
	}
	return nil
}

func (c *Comparison) sizes() (p Pair) {
	p.Before, _ = c.runs[0].size(c.sizePeer())
	p.After, _ = c.runs[c.firstAfter()].size(c.sizePeer())
	return p
}

// lossScale returns what turns a path's change into its scaling loss, or 0 if none is asked for.
func (c *Comparison) lossScale() float64 {
	if c.Options.Scaling == NoScaling {
		return 0
	} else if size := c.sizes(); size.Before > size.After {
		return -1 / c.MetricTotal().Before
	}
	return 1 / c.MetricTotal().After
}

// Loss returns a cost's share of the scaling loss, or nil if none is asked for.
func (c *Comparison) Loss(p Pair) *float64 {
	if loss := finite(p.Change() * c.lossScale()); loss.Valid && c.Options.Scaling != NoScaling {
		return &loss.Value
	}
	return nil
}

// Efficiency returns nil unless scaling is asked for.
func (c *Comparison) Efficiency() *Efficiency {
	if c.Options.Scaling == NoScaling {
		return nil
	}
	e := &Efficiency{Kind: c.Options.Scaling, Peer: c.sizePeer(), Size: c.sizes(), Loss: finite(c.MetricTotal().Change() * c.lossScale())}
	spent := c.Total.Pair
	if e.Kind == Strong && (c.Basis == Elapsed || c.Basis == StepTime) {
		spent = Pair{spent.Before * e.Size.Before, spent.After * e.Size.After}
	}
	if e.Efficiency = finite(spent.Before / spent.After); e.Size.Before > e.Size.After {
		e.Efficiency = finite(spent.After / spent.Before)
	}
	return e
}
