package rundb

import (
	"context"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
	"github.com/hpcq/hpcq/schemas"
)

// Timeline is what each thread and stream did over time. Its queries cost what
// they show, not what the run holds. It is safe for concurrent use.
type Timeline struct {
	interval.Interval
	Lanes []Lane
	// Captures are the stretches in which something was recorded, in order.
	Captures []interval.Interval
	// Steps has each step once, from the first rank's start to the last one's end.
	Steps []Step
	Tree  cct.Outline

	db       *DB
	traces   *pages.Traces
	contexts *cct.Tree
	nodes    []cct.ID // of each context
	depths   []int32  // of each node, in functions
	guests   []guest
}

// Step is one iteration.
type Step struct {
	interval.Interval
	Number int64
}

// guest is contexts that the outline hangs below another thread's functions, of which there are hosts.
type guest struct {
	first, last cct.ID
	hosts       int32
}

// Timeline opens the run's traces. A run without spans gives one with no lanes.
func (db *DB) Timeline(ctx context.Context) (*Timeline, error) {
	t := &Timeline{db: db, traces: pages.Open(db.store)}
	if db.Manifest().Rows(schemas.Spans.Name) == 0 {
		return t, nil
	}
	var loading errgroup.Group
	loading.Go(t.loadTrees)
	if db.Manifest().Rows(schemas.Outline.Name) < db.Manifest().Rows(schemas.Contexts.Name) {
		loading.Go(func() error { // beside the outline, rather than after it
			_, err := db.store.Tree()
			return err
		})
	}
	loading.Go(func() error { return t.loadLanes(ctx) })
	return t, loading.Wait()
}

func (t *Timeline) loadTrees() (err error) {
	if t.Tree, err = t.db.store.Outline(); err != nil {
		return err
	}
	if int64(t.Tree.Len()) == t.db.Manifest().Rows(schemas.Contexts.Name) && !mayFold(t.Tree.Tree) { // the outline is the whole tree
		t.contexts, t.nodes = t.Tree.Tree, make([]cct.ID, t.Tree.Len())
		for id := range t.nodes {
			t.nodes[id] = cct.ID(id)
		}
	} else if t.contexts, err = t.db.store.Tree(); err != nil {
		return err
	} else if t.nodes, err = t.db.store.Nodes(); err != nil {
		return err
	}
	isInside := make([]bool, len(t.Tree.Frames()))
	for id := range isInside {
		isInside[id] = t.Tree.Frames()[id].Kind.InsideFunction()
	}
	t.depths = make([]int32, t.Tree.Len())
	for node := cct.Root + 1; int(node) < len(t.depths); node++ {
		if t.depths[node] = t.depths[t.Tree.Parent(node)]; !isInside[t.Tree.FrameID(node)] {
			t.depths[node]++
		}
	}
	for top := range t.contexts.Children(cct.Root) {
		if hosts := t.depths[t.nodes[top]] - 1; hosts > 0 {
			t.guests = append(t.guests, guest{top, t.contexts.Last(top), hosts})
		}
	}
	return nil
}

// depth counts the functions that a context's own thread has on its stack.
func (t *Timeline) depth(ctx cct.ID) int {
	depth := t.depths[t.nodes[ctx]]
	if i := sort.Search(len(t.guests), func(i int) bool { return t.guests[i].last >= ctx }); i < len(t.guests) && t.guests[i].first <= ctx {
		depth -= t.guests[i].hosts
	}
	return int(max(depth, 0))
}

// function returns the node of the function that lies so many calls above a context's own.
func (t *Timeline) function(ctx cct.ID, above int) cct.ID {
	node := t.nodes[ctx]
	for depth := t.depths[node] - int32(above); node != cct.Root && t.depths[t.Tree.Parent(node)] >= depth; {
		node = t.Tree.Parent(node)
	}
	return node
}
