package rundb

import (
	"context"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/pattern"
)

// Folding says in what ways a profile's tree differs from the recorded one.
type Folding struct {
	Modules  bool // numbered instances are one node
	Wrappers bool // a framework's own frames are spliced out
	Autograd bool // the autograd thread's work hangs below the frame that waits for it
}

// chooseTree sets the tree that costs are summed over.
func (db *DB) chooseTree(ctx context.Context, p *Profile) error {
	if err := db.chooseOutline(p, p.Selection.Unfolded); err != nil {
		return err
	}
	if len(p.Selection.Hide) > 0 {
		marks, err := pattern.MatchTyped(p.Selection.Hide, p.Tree.Tree)
		if err != nil {
			return err
		}
		if p.Tree.Node, err = db.nodes(p); err != nil {
			return err
		}
		p.Tree = p.Tree.Without(func(id cct.ID) bool { return marks[0][id]&pattern.Matches != 0 })
	}
	if p.Selection.ChargeForward {
		return db.chargeForward(ctx, p)
	}
	return nil
}

func (db *DB) chooseOutline(p *Profile, unfolded bool) (err error) {
	if p.Tree, err = db.store.Outline(); err != nil {
		return err
	}
	if !mayFold(p.Tree.Tree) { // and the whole tree may be far larger than its outline
		return nil
	}
	tree, err := db.Tree()
	if err != nil {
		return err
	}
	if unfolded {
		p.Tree = tree.Unfolded()
		return nil
	}
	if p.Tree.Node, err = db.store.Nodes(); err != nil {
		return err
	}
	p.Folded.Modules = slices.ContainsFunc(p.Tree.Instances, func(n int32) bool { return n > 1 })
	for id := cct.Root + 1; int(id) < tree.Len(); id++ {
		switch node, above := p.Tree.Node[id], p.Tree.Node[tree.Parent(id)]; {
		case node == above:
			p.Folded.Wrappers = p.Folded.Wrappers || !tree.Frame(id).Kind.InsideFunction()
		case p.Tree.Parent(node) != above:
			p.Folded.Autograd = true
		}
	}
	return nil
}

// mayFold reports whether a tree has a framework's frames. Native code is never folded.
func mayFold(tree *cct.Tree) bool {
	return slices.ContainsFunc(tree.Frames(), func(f cct.Frame) bool { return f.Kind == cct.KindPython || f.Kind == cct.KindOperator })
}

// nodes returns each context's place in a profile's tree.
func (db *DB) nodes(p *Profile) ([]cct.ID, error) {
	if p.Tree.Node != nil {
		return p.Tree.Node, nil
	}
	return db.store.Nodes()
}

// NodeOf returns the node of p's tree that a context of the whole tree is shown at.
func (db *DB) NodeOf(p *Profile, id cct.ID) (cct.ID, error) {
	nodes, err := db.nodes(p)
	if err != nil {
		return cct.None, err
	} else if id < 0 || int(id) >= len(nodes) {
		return cct.None, fmt.Errorf("there is no context %d", id)
	}
	return nodes[id], nil
}

// StoredNode returns the node of table outline that stands for a node of p's tree:
// of several, the first; for one that no context has, such as <backward>, the nearest above.
func (db *DB) StoredNode(p *Profile, node cct.ID) (cct.ID, error) {
	if p.Tree.Node == nil {
		return node, nil
	}
	stored, err := db.store.Nodes()
	for ; err == nil && node != cct.Root; node = p.Tree.Parent(node) {
		if id := slices.Index(p.Tree.Node, node); id >= 0 {
			return stored[id], nil
		}
	}
	return cct.Root, err
}
