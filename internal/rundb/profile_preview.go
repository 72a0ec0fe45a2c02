package rundb

import (
	"context"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

// Preview returns the hot path of the default profile and the costliest callees along it,
// in a time that does not depend on the tree. It returns nil for a tree that is quickly read whole.
func (db *DB) Preview(ctx context.Context) (*Profile, error) {
	if db.Manifest().Rows(schemas.Preview.Name) == 0 {
		return nil, nil
	}
	p, err := db.startProfile(ctx, Selection{})
	if err != nil {
		return nil, err
	}
	all, err := ReadAll(ctx, db, schemas.Preview)
	if err != nil {
		return nil, err
	}
	for i := range p.Sums {
		sums := &p.Sums[i]
		rows := slices.DeleteFunc(slices.Clone(all), func(row schemas.PreviewNode) bool { return row.MetricID != sums.Metric.ID })
		if len(rows) == 0 {
			return nil, nil // the release that wrote it had other defaults
		}
		if i == 0 {
			p.Tree, err = previewTree(rows)
		}
		if err != nil || len(rows) != p.Tree.Len() {
			return nil, db.damaged(schemas.Preview.Table)
		}
		for _, row := range rows {
			sums.Self, sums.Peaks = append(sums.Self, row.Self), append(sums.Peaks, cct.Peak{Value: row.Peak, Peer: row.PeakPeer.Value})
			sums.Inclusive, sums.Exclusive = append(sums.Inclusive, row.Inclusive), append(sums.Exclusive, row.Exclusive)
		}
	}
	if p.IsPreview = true; len(p.Sums) == 0 {
		return nil, nil
	}
	return p, db.namePeers(ctx, p)
}

func previewTree(rows []schemas.PreviewNode) (o cct.Outline, err error) {
	frames, parents, frameIDs := make([]cct.Frame, len(rows)), make([]cct.ID, len(rows)), make([]cct.FrameID, len(rows))
	for id, row := range rows {
		frames[id] = cct.Frame{
			Kind: cct.Kind(row.Kind), Name: row.Name, RawName: row.RawName, Module: row.Module, File: row.File,
			Line: row.Line.Value, HasAddress: row.Address.Valid, Address: uint64(row.Address.Value),
		}
		if parents[id], frameIDs[id] = cct.None, cct.FrameID(id); row.ParentID.Valid {
			parents[id] = cct.ID(row.ParentID.Value)
		}
		o.Instances = append(o.Instances, row.Instances)
	}
	o.Tree, err = cct.NewTree(frames, parents, frameIDs)
	return o, err
}
