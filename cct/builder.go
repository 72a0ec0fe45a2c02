package cct

import "slices"

// ID numbers a context: a node of a tree.
type ID int32

// FrameID numbers a frame.
type FrameID int32

// Root is the context, and RootFrame the frame, that every tree starts from.
const (
	Root      ID      = 0
	RootFrame FrameID = 0
)

// None stands for no context: the root's parent, or one that was dropped.
const None ID = -1

type edge struct {
	parent ID
	frame  FrameID
}

// Builder grows a tree in any order; equal paths become one context. Its ids
// follow arrival, parents first. It is not safe for concurrent use.
type Builder struct {
	frames   []Frame
	frameIDs map[Frame]FrameID
	nodes    []edge
	children map[edge]ID
}

// NewBuilder returns a builder that holds the root alone.
func NewBuilder() *Builder {
	return &Builder{
		frames:   []Frame{rootFrame},
		frameIDs: map[Frame]FrameID{rootFrame: RootFrame},
		nodes:    []edge{{None, RootFrame}},
		children: map[edge]ID{},
	}
}

// Intern returns the id of f, adding it if it is new.
func (b *Builder) Intern(f Frame) FrameID {
	id, ok := b.frameIDs[f]
	if !ok {
		id = FrameID(len(b.frames))
		b.frames = append(b.frames, f)
		b.frameIDs[f] = id
	}
	return id
}

// Child returns the context of frame below parent, adding it if it is new.
func (b *Builder) Child(parent ID, frame FrameID) ID {
	key := edge{parent, frame}
	id, ok := b.children[key]
	if !ok {
		id = ID(len(b.nodes))
		b.nodes = append(b.nodes, key)
		b.children[key] = id
	}
	return id
}

// Canonical returns the tree in the one numbering that does not depend on the
// order of arrival, and the new id of each of the builder's contexts. Frames
// are numbered by identity, contexts in pre-order with siblings by frame.
func (b *Builder) Canonical() (*Tree, []ID) {
	order := make([]FrameID, 0, len(b.frames))
	used := make([]bool, len(b.frames))
	for _, node := range b.nodes {
		if !used[node.frame] {
			used[node.frame] = true
			order = append(order, node.frame)
		}
	}
	slices.SortFunc(order[1:], func(x, y FrameID) int { return compareFrames(&b.frames[x], &b.frames[y]) })

	frames := make([]Frame, len(order))
	newFrame := make([]FrameID, len(b.frames))
	for id, old := range order {
		frames[id], newFrame[old] = b.frames[old], FrameID(id)
	}
	nodes := make([]edge, len(b.nodes))
	for id, node := range b.nodes {
		nodes[id] = edge{node.parent, newFrame[node.frame]}
	}
	return preorder(frames, nodes)
}

// preorder numbers nodes, whose parents come first, without recursion: a
// context starts where its elder siblings' subtrees end.
func preorder(frames []Frame, nodes []edge) (*Tree, []ID) {
	size := make([]ID, len(nodes))
	for id := len(nodes) - 1; id >= 0; id-- {
		size[id]++
		if id > 0 {
			size[nodes[id].parent] += size[id]
		}
	}
	byFrame := make([]uint64, 0, len(nodes))
	for id := 1; id < len(nodes); id++ {
		byFrame = append(byFrame, uint64(nodes[id].frame)<<32|uint64(id))
	}
	slices.Sort(byFrame)
	newID := make([]ID, len(nodes)) // at first, the distance from the parent
	placed := make([]ID, len(nodes))
	for _, key := range byFrame {
		id := uint32(key)
		parent := nodes[id].parent
		newID[id] = placed[parent] + 1
		placed[parent] += size[id]
	}

	parents, frameIDs := make([]ID, len(nodes)), make([]FrameID, len(nodes))
	parents[Root] = None
	for id := 1; id < len(nodes); id++ {
		parent := newID[nodes[id].parent]
		newID[id] += parent
		parents[newID[id]], frameIDs[newID[id]] = parent, nodes[id].frame
	}
	return newTree(frames, parents, frameIDs), newID
}
