package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

// Tree returns the whole calling-context tree, whose ids are those of table contexts.
func (db *DB) Tree() (*cct.Tree, error) {
	contexts, err := db.contexts()
	return contexts.tree, err
}

// Outline returns the tree that reports show, whose ids are those of table
// outline. Its Node is left empty, as it takes the whole tree to know: see Nodes.
func (db *DB) Outline() (cct.Outline, error) { return db.outline() }

// OutlineWithNodes is Outline with its Node filled in.
func (db *DB) OutlineWithNodes() (cct.Outline, error) {
	outline, err := db.Outline()
	if err == nil {
		outline.Node, err = db.Nodes()
	}
	return outline, err
}

// Nodes returns each context's place in the outline. The caller must not change them.
func (db *DB) Nodes() ([]cct.ID, error) {
	contexts, err := db.contexts()
	return contexts.node, err
}

type contextTree struct {
	tree *cct.Tree
	node []cct.ID // each context's place in the outline
}

// roomFor returns how many rows of a table to allocate at once. The manifest may lie.
func (db *DB) roomFor(table *schemas.Table) int64 {
	return min(max(db.manifest.Rows(table.Name), 0), 2<<20)
}

// The loaders ignore cancellation because their results are kept for later callers.

func (db *DB) loadFrames() ([]cct.Frame, error) {
	frames := make([]cct.Frame, 0, db.roomFor(schemas.Frames.Table))
	err := Scan(context.Background(), db, schemas.Frames, nil, func(rows []schemas.Frame) error {
		for _, row := range rows {
			if int(row.ID) != len(frames) {
				return fmt.Errorf("frame %d stands in place %d", row.ID, len(frames))
			}
			frames = append(frames, cct.Frame{
				Kind: cct.Kind(row.Kind), Name: row.Name, RawName: row.RawName, Module: row.Module, File: row.File,
				Line: row.Line.Value, HasAddress: row.Address.Valid, Address: uint64(row.Address.Value),
			})
		}
		return nil
	})
	return frames, err
}

func (db *DB) loadContexts() (contextTree, error) {
	nodes := make([]cct.ID, 0, db.roomFor(schemas.Contexts.Table))
	tree, err := loadTree(db, schemas.Contexts, func(frames []cct.Frame) []cct.Frame { return frames }, func(row *schemas.Context) schemas.OutlineNode {
		nodes = append(nodes, cct.ID(row.NodeID))
		return schemas.OutlineNode{ID: row.ID, ParentID: row.ParentID, FrameID: row.FrameID}
	})
	outlineSize := cct.ID(db.manifest.Rows(schemas.Outline.Name))
	if err == nil && slices.ContainsFunc(nodes, func(node cct.ID) bool { return node < 0 || node >= outlineSize }) {
		err = fmt.Errorf("%s: table contexts is damaged: it refers to a node that outline lacks", db.dir)
	}
	return contextTree{tree, nodes}, err
}

func (db *DB) loadOutline() (o cct.Outline, err error) {
	o.Instances = make([]int32, 0, db.roomFor(schemas.Outline.Table))
	o.Tree, err = loadTree(db, schemas.Outline, cct.FoldFrames, func(row *schemas.OutlineNode) schemas.OutlineNode {
		o.Instances = append(o.Instances, row.Instances)
		return *row
	})
	return o, err
}

func loadTree[Row any](db *DB, table schemas.TableOf[Row], shown func([]cct.Frame) []cct.Frame, asNode func(*Row) schemas.OutlineNode) (*cct.Tree, error) {
	var loading errgroup.Group
	loading.Go(func() error {
		_, err := db.frames()
		return err
	})
	parents, frameIDs := make([]cct.ID, 0, db.roomFor(table.Table)), make([]cct.FrameID, 0, db.roomFor(table.Table))
	err := Scan(context.Background(), db, table, nil, func(rows []Row) error {
		for i := range rows {
			node, parent := asNode(&rows[i]), cct.None
			if int(node.ID) != len(parents) {
				return fmt.Errorf("row %d stands in place %d", node.ID, len(parents))
			}
			if node.ParentID.Valid {
				parent = cct.ID(node.ParentID.Value)
			}
			parents, frameIDs = append(parents, parent), append(frameIDs, cct.FrameID(node.FrameID))
		}
		return nil
	})
	if err = cmp.Or(loading.Wait(), err); err != nil {
		return nil, err
	}
	frames, _ := db.frames()
	tree, err := cct.NewTree(shown(frames), parents, frameIDs)
	if listed := db.manifest.Rows(table.Name); err == nil && listed != int64(tree.Len()) {
		err = fmt.Errorf("it has %d rows, but the manifest says %d", tree.Len(), listed)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: table %s is damaged: %w", db.dir, table.Name, err)
	}
	return tree, nil
}
