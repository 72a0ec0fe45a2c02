package cct

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Tree is a finished tree whose contexts are numbered in pre-order, so that a
// subtree is the range id..Last(id). It never changes and may be shared.
type Tree struct {
	frames []Frame
	parent []ID
	frame  []FrameID
	last   []ID
	depth  []int32
}

// NewTree returns the tree with the given parent and frame for each context.
// It fails unless they describe one tree in pre-order.
func NewTree(frames []Frame, parents []ID, frameIDs []FrameID) (*Tree, error) {
	if len(parents) == 0 || len(parents) != len(frameIDs) || parents[Root] != None {
		return nil, errors.New("the tree has no root")
	}
	open := []ID{None}
	for id, parent := range parents {
		for len(open) > 0 && open[len(open)-1] != parent {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || (id > 0 && parent == None) {
			return nil, fmt.Errorf("context %d with parent %d is not in pre-order", id, parent)
		}
		open = append(open, ID(id))
		if frame := frameIDs[id]; frame < 0 || int(frame) >= len(frames) {
			return nil, fmt.Errorf("context %d has frame %d, which does not exist", id, frame)
		}
	}
	return newTree(frames, parents, frameIDs), nil
}

func newTree(frames []Frame, parents []ID, frameIDs []FrameID) *Tree {
	n := len(parents)
	t := &Tree{frames: frames, parent: parents, frame: frameIDs, last: make([]ID, n), depth: make([]int32, n)}
	for id := 1; id < n; id++ {
		t.depth[id] = t.depth[parents[id]] + 1
	}
	for id := ID(n - 1); id > Root; id-- {
		t.last[id] = max(t.last[id], id)
		t.last[parents[id]] = max(t.last[parents[id]], t.last[id])
	}
	return t
}

// Len returns the number of contexts, the root included.
func (t *Tree) Len() int { return len(t.parent) }

// Frames returns all frames, indexed by FrameID. The caller must not change them.
func (t *Tree) Frames() []Frame { return t.frames }

// Parent returns the context above id, or None for the root.
func (t *Tree) Parent(id ID) ID { return t.parent[id] }

// Last returns the greatest id in the subtree of id.
func (t *Tree) Last(id ID) ID { return t.last[id] }

// Depth returns the number of contexts above id.
func (t *Tree) Depth(id ID) int32 { return t.depth[id] }

// FrameID returns the id of the frame of a context.
func (t *Tree) FrameID(id ID) FrameID { return t.frame[id] }

// Frame returns the frame of a context. The caller must not change it.
func (t *Tree) Frame(id ID) *Frame { return &t.frames[t.frame[id]] }

// Children yields the contexts directly below id.
func (t *Tree) Children(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for child := id + 1; child <= t.last[id] && yield(child); {
			child = t.last[child] + 1
		}
	}
}

// CommonAncestor returns the deepest context that has both a and b in its subtree.
func (t *Tree) CommonAncestor(a, b ID) ID {
	for a > b || t.last[a] < b {
		a = t.parent[a]
	}
	return a
}

// Function returns the context of the function that id lies in: id itself,
// unless it is a loop, a line or an instruction.
func (t *Tree) Function(id ID) ID {
	for id != Root && t.Frame(id).Kind.InsideFunction() {
		id = t.parent[id]
	}
	return id
}

// Path returns the functions that lead from the root to id, and then id itself
// whatever its kind. The root is left out.
func (t *Tree) Path(id ID) []ID {
	var path []ID
	for ; id != Root; id = t.Function(t.parent[id]) {
		path = append(path, id)
	}
	slices.Reverse(path)
	return path
}

// PathSeparator stands between the frames of a path.
const PathSeparator = " > "

// PathText spells Path with whole names, as in "main > solve > MPI_Wait".
func (t *Tree) PathText(id ID) string {
	names := make([]string, 0, 64) // on the stack, so that only the text is allocated
	for ; id != Root; id = t.Function(t.parent[id]) {
		names = append(names, t.Frame(id).Name)
	}
	slices.Reverse(names)
	return strings.Join(names, PathSeparator)
}
