package gputrace

import (
	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
)

// Stack is a native call stack. The zero value is empty.
type Stack uint32

type stackNode struct {
	caller Stack
	frame  sink.FrameRef
}

type graft struct {
	below cct.ID
	stack Stack
}

// stacks is a tree of its own, as the ranges that a stack hangs below are known only after sorting.
type stacks struct {
	nodes  []stackNode
	stack  map[stackNode]Stack
	grafts map[graft]cct.ID
	path   []sink.FrameRef
}

func newStacks() stacks {
	return stacks{nodes: make([]stackNode, 1), stack: map[stackNode]Stack{}, grafts: map[graft]cct.ID{}}
}

// Function names a frame of a native stack. It is slow: keep the result.
func (t *Trace) Function(frame cct.Frame) Name { return Name{frame: t.intern(frame)} }

// Callee returns a stack with one more frame.
func (s *stacks) Callee(caller Stack, name Name) Stack {
	node := stackNode{caller, name.frame}
	id, ok := s.stack[node]
	if !ok {
		id = Stack(len(s.nodes))
		s.stack[node], s.nodes = id, append(s.nodes, node)
	}
	return id
}

// contextOf hangs a stack below a context.
func (t *Trace) contextOf(below cct.ID, stack Stack) cct.ID {
	if stack == 0 {
		return below
	}
	ctx, ok := t.grafts[graft{below, stack}]
	if ok {
		return ctx
	}
	t.path = t.path[:0]
	for at := stack; at != 0; at = t.nodes[at].caller {
		t.path = append(t.path, t.nodes[at].frame)
	}
	ctx = below
	for i := len(t.path) - 1; i >= 0; i-- {
		ctx = t.out.Child(ctx, t.path[i])
	}
	return tracing.Remember(t.grafts, graft{below, stack}, ctx)
}
