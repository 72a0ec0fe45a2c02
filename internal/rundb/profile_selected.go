package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/pattern"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// selected is the costs that a selection admits, one by one.
type selected struct {
	db       *DB
	profile  *Profile
	profiles []schemas.Profile
	peers    []int32         // by profile
	ids      parquetio.Range // of the selected profiles
	nodes    []cct.ID        // by context
	leftOut  []bool          // by node
}

// placedCost is a cost with all that it can be summed by.
type placedCost struct {
	profile   int32
	ctx, node cct.ID
	value     float64
}

// selectCosts sets p's peers.
func (db *DB) selectCosts(ctx context.Context, p *Profile) (s *selected, err error) {
	s = &selected{db: db, profile: p}
	if s.profiles, err = ReadAll(ctx, db, schemas.Profiles); err != nil {
		return nil, err
	}
	if s.peers, s.ids, err = p.selectProfiles(s.profiles, db.Manifest().Rows(schemas.EventSlices.Name) == 0); err != nil {
		return nil, err
	}
	if s.nodes, err = db.nodes(p); err != nil {
		return nil, err
	}
	s.leftOut, err = leftOut(p.Tree.Tree, p.Selection)
	return s, err
}

func leftOut(tree *cct.Tree, selection Selection) ([]bool, error) {
	dropped, err := pattern.MatchTyped(selection.Drop, tree)
	if err != nil {
		return nil, err
	}
	var kept [][]pattern.Mark
	if selection.Filter != "" {
		if kept, err = pattern.MatchTyped([]string{selection.Filter}, tree); err != nil {
			return nil, err
		}
	}
	out := make([]bool, tree.Len())
	for id := range out {
		out[id] = dropped[0][id] != 0 || kept != nil && kept[0][id] == 0
	}
	return out, nil
}

// each visits the costs of one of the profile's sums, in the order of profiles.
func (s *selected) each(ctx context.Context, sum int, visit func(placedCost)) error {
	metric := s.profile.Sums[sum].Metric
	place := func(row *schemas.Cost) error {
		if row.CtxID < 0 || int(row.CtxID) >= len(s.nodes) || row.ProfileID < 0 || int(row.ProfileID) >= len(s.peers) {
			return store.ErrDangling
		}
		if row.MetricID != metric.ID || s.peers[row.ProfileID] == notSelected {
			return nil
		}
		left := row.Value
		for _, t := range s.profile.transfers[costPlace{row.ProfileID, row.CtxID}] {
			if left -= t.values[sum]; !s.leftOut[t.node] {
				visit(placedCost{row.ProfileID, t.forward, t.node, t.values[sum]})
			}
		}
		if node := s.nodes[row.CtxID]; !s.leftOut[node] {
			visit(placedCost{row.ProfileID, cct.ID(row.CtxID), node, left})
		}
		return nil
	}
	if s.profile.Selection.HasWindow() {
		return s.eachInWindow(ctx, metric, place)
	}
	if source := s.profile.computed[metric.ID]; source != nil {
		costs, err := source(ctx, s.db)
		for i := 0; i < len(costs) && err == nil; i++ {
			costs[i].MetricID = metric.ID
			err = place(&costs[i])
		}
		return err
	}
	return store.Each(ctx, s.db.store, schemas.Costs, append(ofMetric(metric.ID), s.ids), place)
}

// sumCosts sums costs anew, for a selection that ingest could not foresee.
func (db *DB) sumCosts(ctx context.Context, p *Profile) error {
	costs, err := db.selectCosts(ctx, p)
	if err != nil {
		return err
	}
	functions := p.Tree.Functions()
	for i := range p.Sums {
		rollup := cct.NewRollup(p.Tree.Tree, functions)
		if err := costs.each(ctx, i, func(c placedCost) { rollup.Add(costs.peers[c.profile], c.node, c.value) }); err != nil {
			return err
		}
		p.Sums[i].Totals = rollup.Totals()
	}
	return nil
}
