package diff

import (
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/pattern"
)

// matched is one tree for all runs. Callees hang from their function, not from its loops, which move and get
// unrolled. A function that calls itself is one node, as profilers and compilers differ in how much recursion they leave.
type matched struct {
	*cct.Tree
	places [][]cct.ID // by run, for each node of its own tree
	// was gives the earlier frame of a node that was renamed.
	was map[cct.ID]cct.Frame
	// hasSpliced says that some frames of the runs were left out.
	hasSpliced bool
}

// match unites the trees of the runs.
func match(runs []*run, hide []string) (*matched, error) {
	hidden, err := pattern.MatchTyped(hide, treesOf(runs)...)
	if err != nil {
		return nil, err
	}
	keys, b := newKeys(runs), cct.NewBuilder()
	m := &matched{places: make([][]cct.ID, len(runs))}
	for i, r := range slices.Backward(runs) { // so that frames are shown as they are now
		tree := r.profile.Tree
		places, frameOf := make([]cct.ID, tree.Len()), keys.of(i, b)
		callers := make([]cct.ID, tree.Len()) // where a node's callees hang
		frames := make([]cct.FrameID, tree.Len())
		for id := cct.Root + 1; int(id) < tree.Len(); id++ {
			above, f := tree.Parent(id), tree.Frame(id)
			places[id], callers[id], frames[id] = callers[above], callers[above], frames[above]
			if (hidden[i][id]|hidden[i][tree.Function(id)])&pattern.Matches != 0 {
				m.hasSpliced = true
				continue
			}
			switch frame := frameOf(id); {
			case frame == cct.RootFrame:
				m.hasSpliced = true
			case f.Kind.InsideFunction():
				places[id] = b.Child(callers[above], frame)
			case frame != frames[above] || f.Kind != cct.KindFunction && f.Kind != cct.KindInlined:
				places[id] = b.Child(callers[above], frame)
				callers[id], frames[id] = places[id], frame
			}
		}
		m.places[i] = places
	}
	m.adopt(b, nil)
	m.matchLeftovers(runs)
	return m, nil
}

// adopt takes the builder's tree. moved gives each node's id in the builder; nil if places has those already.
func (m *matched) adopt(b *cct.Builder, moved []cct.ID) {
	tree, ids := b.Canonical()
	renumber := func(id cct.ID) cct.ID {
		if moved != nil {
			id = moved[id]
		}
		return ids[id]
	}
	for _, places := range m.places {
		for node, id := range places {
			places[node] = renumber(id)
		}
	}
	was := make(map[cct.ID]cct.Frame, len(m.was))
	for id, frame := range m.was {
		was[renumber(id)] = frame
	}
	m.Tree, m.was = tree, was
}

func treesOf(runs []*run) (trees []*cct.Tree) {
	for _, r := range runs {
		trees = append(trees, r.profile.Tree.Tree)
	}
	return trees
}
