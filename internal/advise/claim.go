package advise

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/schemas"
)

// instance is one occurrence of a fault.
type instance struct {
	site
	// lost may overlap itself and what others lose.
	lost     []interval.Interval
	evidence func() string // called only for the worst
}

// site is where an instance is.
type site struct {
	interval.Interval
	ctx     cct.ID
	profile schemas.Null[int32]
	seq     int64
}

func (c call) site() site {
	if c.seq == sampled {
		return site{Interval: c.Interval, ctx: c.Ctx}
	}
	return site{c.Interval, c.Ctx, schemas.Some(c.thread.Profile.ID), int64(c.seq)}
}

func siteOf(op *activity.Op) site { return site{op.Interval, op.Ctx, schemas.Some(op.Profile), op.Seq} }

// until extends a site.
func (at site) until(end int64) site {
	at.End = max(at.End, end)
	return at
}

// report notes an instance, unless it lies outside the steps.
func (s *scene) report(at site, lost []interval.Interval, evidence func() string) {
	if len(s.scope.Touching(interval.Interval{Start: at.Start, End: max(at.End, at.Start+1)})) > 0 {
		s.found = append(s.found, instance{at, lost, evidence})
	}
}

// claim gives each instance found the time it loses that no earlier rule or instance has, and returns the amounts.
func (s *scene) claim(rule *Rule) []int64 {
	type bid struct {
		interval.Interval
		instance int
	}
	count := 0
	for i := range s.found {
		count += len(s.found[i].lost)
	}
	bids := make([]bid, 0, count)
	for i := range s.found {
		for _, lost := range s.found[i].lost {
			bids = append(bids, bid{lost, i})
		}
	}
	slices.SortFunc(bids, func(a, b bid) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.instance, b.instance)) })
	amounts, reach := make([]int64, len(s.found)), int64(math.MinInt64)
	taken := make([]interval.Interval, 0, count)
	for _, b := range bids {
		b.Start, reach = max(b.Start, reach), max(b.End, reach)
		for _, free := range s.unclaimed.Touching(b.Interval) {
			part := free.Clip(b.Interval)
			amounts[b.instance], taken = amounts[b.instance]+part.Len(), append(taken, part)
		}
	}
	if claimed := interval.Union(taken); len(claimed) > 0 {
		s.unclaimed = s.unclaimed.Without(claimed)
		for i := range s.windows {
			s.windows[i].charge(rule, claimed)
		}
	}
	return amounts
}
