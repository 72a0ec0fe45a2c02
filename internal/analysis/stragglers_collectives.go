package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/schemas"
)

// approach is one rank's way to a collective at which some rank was late.
type approach struct {
	member
	late   *lateness
	weight float64 // 1 for the late rank itself; for the others, minus their share of a mean
	since  int64   // when it last left a collective of the same ranks, or 0
}

// lateAtCollectives takes the rank that is in a collective for the shortest time for the last to come, which
// needs no common clock. Its cause is where its critical path since they all last met differs from the others'.
func lateAtCollectives(ctx context.Context, run *activity.Run) ([]*lateness, error) {
	matched, err := matchCollectives(ctx, run)
	matched = slices.DeleteFunc(matched, func(c collective) bool { return !c.joinsAll })
	if err != nil || len(matched) == 0 {
		return nil, err
	}
	var late ledger.Ledger[int32, *lateness]
	approaches := map[int32][]approach{}
	for i, previous := range lastMeetings(matched) {
		c := matched[i]
		last := slices.MinFunc(c.members, func(a, b member) int { return cmp.Compare(a.Len(), b.Len()) })
		l := late.At(last.rank, nil)
		if *l == nil {
			*l = newLateness(schemas.Straggler{Rank: schemas.Some(last.rank), Name: fmt.Sprint("rank ", last.rank), At: schemas.AtCollectives})
		}
		(*l).Times = schemas.Some((*l).Times.Value + 1)
		for k, m := range c.members {
			a := approach{member: m, late: *l, weight: -1 / float64(len(c.members)-1)}
			if (*l).lost[last.ctx] += float64(m.Len()-last.Len()) / float64(len(c.members)); m.rank == last.rank {
				a.weight = 1
			}
			if previous != nil {
				a.since = previous.members[k].End
			}
			approaches[m.rank] = append(approaches[m.rank], a)
		}
	}
	return late.Rows, run.Each(ctx, func(r *activity.Recording) error {
		w := newWalker(r)
		for _, a := range approaches[r.Rank.Value] {
			if r.Rank.Valid && r.Start <= a.Start && a.Start <= r.End {
				a.retrace(w)
			}
		}
		return nil
	})
}

// lastMeetings returns, for each collective, the one of the same ranks that began last before it, or nil.
func lastMeetings(matched []collective) []*collective {
	slices.SortStableFunc(matched, func(a, b collective) int { return cmp.Compare(a.members[0].Start, b.members[0].Start) })
	previous, latest := make([]*collective, len(matched)), map[string]*collective{}
	for i := range matched {
		var ranks []byte
		for _, m := range matched[i].members {
			ranks = fmt.Append(ranks, m.rank, ",")
		}
		previous[i], latest[string(ranks)] = latest[string(ranks)], &matched[i]
	}
	return previous
}

func (a approach) retrace(w *walker) {
	window, end := interval.Interval{Start: max(a.since, w.Start), End: a.Start}, position{thread: w.Main}
	for i := sort.Search(len(w.Ops), func(i int) bool { return w.Ops[i].Start >= a.Start }); i < len(w.Ops) && w.Ops[i].Start == a.Start; i++ {
		if w.Ops[i].Profile == a.profile {
			end = position{op: &w.Ops[i]}
		}
	}
	w.walk(window, end, func(kind string, ctx cct.ID, ns int64) {
		if kind != schemas.PartCommunication { // that is waiting for another straggler
			a.late.excess[ctx] += a.weight * float64(ns)
		}
	})
}
