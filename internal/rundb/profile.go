package rundb

import (
	"context"
	"errors"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

// Profile is the selected costs, summed over the outline of the tree.
type Profile struct {
	Run     schemas.Run
	Tree    cct.Outline
	Columns []Column
	// Selection is what was asked for.
	Selection Selection
	// Sums holds every cost metric that the columns need.
	Sums []Sums
	// Peer is what peaks are taken over, and Peers how many of them there are.
	Peer  string
	Peers int32
	// Hidden counts the threads left out because they are empty or only wait.
	Hidden int32
	Folded Folding
	// HasBackward says whether Selection.ChargeForward found work to move.
	HasBackward bool

	// Metrics are all that this selection could show, but for Computed, each of which takes an analysis.
	Metrics, Computed []schemas.Metric
	// IsPreview says that Tree is only a part of the outline, with ids of its own.
	IsPreview bool

	peerNames map[int32]string // only where a peer's number means nothing to the user
	transfers map[costPlace][]transfer
	computed  map[int32]costSource // by metric
}

// Sums is one cost metric over the tree.
type Sums struct {
	Metric schemas.Metric
	cct.Totals
	Inclusive, Exclusive []float64 // by node
}

// Profile sums the selected costs. Unless a part of the run or another tree is asked
// for, it reads only what ingest has summed already, however large the run.
func (db *DB) Profile(ctx context.Context, selection Selection) (*Profile, error) {
	p, err := db.startProfile(ctx, selection)
	if err != nil {
		return nil, err
	}
	return p, db.finishProfile(ctx, p)
}

func (db *DB) finishProfile(ctx context.Context, p *Profile) error {
	err := db.chooseTree(ctx, p)
	if err != nil {
		return err
	}
	if p.Selection.isStored() && !slices.ContainsFunc(p.Sums, func(s Sums) bool { return p.computed[s.Metric.ID] != nil }) {
		err = db.readSums(ctx, p)
	} else {
		err = db.sumCosts(ctx, p)
	}
	if err != nil {
		return err
	}
	for i := range p.Sums {
		sums := &p.Sums[i]
		sums.Inclusive, sums.Exclusive = p.Tree.Inclusive(sums.Self), p.Tree.Exclusive(sums.Self)
	}
	return db.namePeers(ctx, p)
}

// startProfile returns a profile with its columns, but without tree and sums.
func (db *DB) startProfile(ctx context.Context, selection Selection) (*Profile, error) {
	run, err := db.Run(ctx)
	if err != nil {
		return nil, err
	}
	p := &Profile{Run: run, Peer: run.Peer, Peers: run.ActivePeers, Hidden: run.Threads - run.ActiveThreads}
	if p.Selection = selection; selection.AllThreads {
		p.Peers, p.Hidden = run.Peers, 0
	}
	metrics, err := ReadAll(ctx, db, schemas.Metrics)
	if err != nil {
		return nil, err
	}
	if selection.HasWindow() {
		if metrics = db.traceMetrics(metrics); len(metrics) == 0 {
			return nil, errors.New("this run has no traces, so its costs cannot be cut by time")
		}
	} else {
		db.offerComputed(p, int32(len(metrics)))
	}
	p.Metrics = ShowableMetrics(metrics)
	return p, p.chooseColumns(slices.Concat(metrics, p.Computed), selection.Metrics)
}
