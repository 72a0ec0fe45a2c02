package cct

// Outline is a tree as screens show it: without lines and instructions, so that
// all calls from one function or loop to another are one node; with numbered
// module instances folded into one; with a framework's wrappers spliced out;
// and with what one thread does for another below the frame that asked for it.
type Outline struct {
	*Tree
	// Node is where each context of the whole tree ends up.
	Node []ID
	// Instances is how many frames each node stands for.
	Instances []int32
}

// Outline folds the tree. hosts gives, for some children of the root, the
// context that they are to hang from instead.
func (t *Tree) Outline(hosts map[ID]ID) Outline {
	frames := FoldFrames(t.frames)
	first := map[Frame]FrameID{}
	shownAs := make([]FrameID, len(frames))
	for id, f := range frames {
		if shownAs[id] = FrameID(id); isModule(f) {
			if first[f] == RootFrame {
				first[f] = FrameID(id)
			}
			shownAs[id] = first[f]
		}
	}
	isWrapper := t.wrappers()
	return t.fold(frames, hosts, func(id ID) FrameID {
		if isDetail(t.Frame(id)) || isWrapper(id) {
			return RootFrame
		}
		return shownAs[t.frame[id]]
	})
}

// Unfolded is an outline that leaves out lines and instructions, and nothing else.
func (t *Tree) Unfolded() Outline {
	return t.fold(t.frames, nil, func(id ID) FrameID {
		if isDetail(t.Frame(id)) {
			return RootFrame
		}
		return t.frame[id]
	})
}

// Without returns the outline less some nodes, whose callees and costs go to the node above.
// A function takes its loops with it.
func (o Outline) Without(isHidden func(ID) bool) Outline {
	rest := o.fold(o.frames, nil, func(id ID) FrameID {
		if isHidden(id) || isHidden(o.Function(id)) {
			return RootFrame
		}
		return o.frame[id]
	})
	for old, node := range rest.Node {
		if rest.frame[node] == o.frame[old] {
			rest.Instances[node] = max(rest.Instances[node], o.Instances[old])
		}
	}
	nodes := make([]ID, len(o.Node))
	for id, old := range o.Node {
		nodes[id] = rest.Node[old]
	}
	rest.Node = nodes
	return rest
}

func isDetail(f *Frame) bool { return f.Kind == KindLine || f.Kind == KindInstruction }

// fold rebuilds the tree with the frame that shownAs gives each context, or without it if that is RootFrame.
func (t *Tree) fold(frames []Frame, hosts map[ID]ID, shownAs func(ID) FrameID) Outline {
	b := NewBuilder()
	node := make([]ID, t.Len())
	folded := map[edge]bool{} // pairs of a node and a frame of its contexts, other than the one it shows
	place := func(top, under ID) {
		for id := top; id <= t.last[top]; id++ {
			if node[id] = under; id != top {
				node[id] = node[t.parent[id]]
			}
			if frame := shownAs(id); frame != RootFrame {
				if node[id] = b.Child(node[id], frame); frames[frame] != t.frames[t.frame[id]] {
					folded[edge{node[id], t.frame[id]}] = true
				}
			}
		}
	}
	// Hosts first. One that lies in a guest is still at the root when it is asked for.
	for _, guests := range []bool{false, true} {
		for top := range t.Children(Root) {
			if host, isGuest := hosts[top]; isGuest == guests {
				place(top, node[host])
			}
		}
	}

	tree, newID := preorder(frames, b.nodes)
	o := Outline{Tree: tree, Node: node, Instances: make([]int32, tree.Len())}
	for id, provisional := range node {
		node[id] = newID[provisional]
	}
	for pair := range folded {
		o.Instances[newID[pair.parent]]++
	}
	for id, n := range o.Instances {
		o.Instances[id] = max(n, 1)
	}
	return o
}
