package sink

import (
	"sync"
	"sync/atomic"

	"github.com/hpcq/hpcq/cct"
)

// sharedTree is the provisional tree that all sinks grow together.
//
// It is asked once for every node of every file, and nearly always has the
// answer. So a context's first few children form a list that is read without
// the lock, and that lies close to it in memory because files list a parent
// just before its children. Only further children go into a map, in which every
// lookup waits for main memory; see BenchmarkContextLookup.
type sharedTree struct {
	chunks atomic.Pointer[[]*[chunkNodes]sharedNode]

	mu       sync.Mutex
	size     cct.ID
	depths   []int32 // apart from the nodes, which every lookup reads
	further  map[Step]cct.ID
	frames   []cct.Frame
	frameIDs map[cct.Frame]uint64
}

// sharedNode never moves, and only its child changes once another node links to it.
type sharedNode struct {
	step    Step
	child   atomic.Int32 // the latest listed one; cct.Root for none
	sibling cct.ID       // the one listed before it
}

const (
	chunkNodes     = 1 << 13
	listedChildren = 6
)

func newSharedTree() *sharedTree {
	t := &sharedTree{size: 1, depths: []int32{0}, further: map[Step]cct.ID{}, frameIDs: map[cct.Frame]uint64{}}
	t.chunks.Store(&[]*[chunkNodes]sharedNode{{}})
	t.node(cct.Root).step.Parent = cct.None
	return t
}

func (t *sharedTree) node(id cct.ID) *sharedNode {
	return &(*t.chunks.Load())[uint32(id)/chunkNodes][uint32(id)%chunkNodes]
}

// listed looks for a step in its parent's list. It returns cct.Root, and the list's length, if it is not there.
func (t *sharedTree) listed(step Step) (id cct.ID, length int) {
	for id = cct.ID(t.node(step.Parent).child.Load()); id != cct.Root; length++ {
		n := t.node(id)
		if n.step == step {
			break
		}
		id = n.sibling
	}
	return id, length
}

// within returns the context that a step leads to, adding it if it is new; or cct.None rather than add one below a depth.
func (t *sharedTree) within(depth int32, step Step) cct.ID {
	t.mu.Lock()
	defer t.mu.Unlock()
	id, length := t.listed(step)
	if id == cct.Root && length == listedChildren {
		id = t.further[step]
	}
	if id != cct.Root {
		return id
	} else if t.depths[step.Parent] >= depth {
		return cct.None
	}
	t.depths = append(t.depths, t.depths[step.Parent]+1)
	if id = t.size; id%chunkNodes == 0 {
		t.chunks.Store(new(append(*t.chunks.Load(), new([chunkNodes]sharedNode))))
	}
	t.size++
	n, parent := t.node(id), t.node(step.Parent)
	if n.step = step; length == listedChildren {
		t.further[step] = id
	} else {
		n.sibling = cct.ID(parent.child.Load())
		parent.child.Store(int32(id))
	}
	return id
}

func (t *sharedTree) frame(f cct.Frame) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	id, ok := t.frameIDs[f]
	if !ok {
		id = uint64(len(t.frames))
		t.frames = append(t.frames, f)
		t.frameIDs[f] = id
	}
	return id
}

func (t *sharedTree) steps() []Step {
	steps := make([]Step, t.size)
	for id := range t.size {
		steps[id] = t.node(id).step
	}
	return steps
}
