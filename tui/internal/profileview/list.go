package profileview

import (
	"context"
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Rows are known by the hashes of their frames, so that what is open, zoomed
// and under the cursor outlasts a change of order or of selection.
type hash uint64

var seed = maphash.MakeSeed()

func hashOf(f *cct.Frame) hash { return hash(maphash.Comparable(seed, *f)) }

// then returns the hash of a path with one more frame.
func (h hash) then(frame hash) hash { return hash(maphash.Comparable(seed, [2]hash{h, frame})) }

// node is a row with its children, once they are known. Jobs fill them in too.
type node struct {
	*calltree.Row
	frame    hash
	children atomic.Pointer[[]*node]
	short    string // only drawing touches it
}

// shortName is kept, as shortening a kernel's name takes longer than drawing a row.
func (n *node) shortName() string {
	if n.short == "" {
		n.short = n.Frame.ShortName()
	}
	return n.short
}

// line is a row on the screen.
type line struct {
	*node
	path          hash
	parent, depth int32 // the parent is a place in the list, or -1
	isLast        bool  // among its siblings
}

// plan is all that the user has said about a list.
type plan struct {
	open         map[hash]bool // by path
	zoom, cursor []hash        // frames from the root
	// hot continues from the cursor along the hot path; hotIfLost only if the cursor's row has gone.
	hot, hotIfLost bool
}

// listing is a plan carried out.
type listing struct {
	shown  *calltree.Tree
	open   map[hash]bool
	zoom   []hash
	lines  []line
	cursor int
}

// list is the state of one shape of the profile.
type list struct {
	listing
	shape    calltree.Shape
	order    calltree.Order
	tree     *calltree.Tree // what is to be shown
	root     *node
	building ui.Job[listing]
	top      int
	// jumped asks the next drawing to show some rows beyond the cursor.
	jumped bool
}

func (l *list) shows(profile *rundb.Profile) bool {
	return l.shown != nil && l.shown.Profile == profile
}

func (l *list) forget() {
	l.building.Cancel()
	l.listing, l.tree, l.top = listing{}, nil, 0
}

// show starts over from the root if the profile or the order has changed.
func (l *list) show(ctx context.Context, profile *rundb.Profile) tea.Cmd {
	if l.tree != nil && l.tree.Profile == profile && l.tree.Order == l.order {
		return nil
	}
	l.tree = calltree.New(profile, l.shape, l.order)
	l.root = &node{Row: l.tree.Root()}
	p := l.plan()
	p.hot, p.hotIfLost = l.shown == nil && l.shape == calltree.TopDown, l.shape == calltree.TopDown
	if l.shape != calltree.TopDown && (l.shown == nil || l.shown.Order != l.order) {
		p.cursor = slices.Clone(p.zoom) // the point of a new order is its first rows
	}
	return l.carryOut(ctx, p)
}

// plan returns the plan of the list as it stands.
func (l *list) plan() plan {
	p := plan{open: map[hash]bool{}, zoom: l.zoom}
	if maps.Copy(p.open, l.open); len(l.lines) > 0 {
		p.cursor = l.pathOf(l.cursor)
	}
	return p
}

func (l *list) pathOf(place int) (path []hash) {
	for at := l.lines[place]; at.parent >= 0; at = l.lines[at.parent] {
		path = append(path, at.frame)
	}
	slices.Reverse(path)
	return slices.Concat(l.zoom, path)
}

// quickWork is how many nodes a key may look at before the work goes to the background.
const quickWork = 30_000

var errSlow = errors.New("too much work for one key")

func (l *list) carryOut(ctx context.Context, p plan) tea.Cmd {
	l.building.Cancel()
	b := builder{ctx: ctx, tree: l.tree, root: l.root, plan: p, hurried: true}
	if done, err := b.build(); err == nil {
		l.take(done)
		return nil
	}
	return l.building.Start(ctx, func(ctx context.Context) (listing, error) {
		b.ctx, b.hurried = ctx, false
		return b.build()
	})
}

func (l *list) receive(msg tea.Msg) {
	if done, ok := l.building.Done(msg); ok && done.Err == nil { // it fails only when cancelled
		l.take(done.Value)
	}
}

func (l *list) take(done listing) {
	if l.top > 0 && l.lines[l.cursor].path == done.lines[done.cursor].path {
		l.top += done.cursor - l.cursor // the row stays where it is on the screen
	} else {
		l.jumped = true
	}
	l.listing = done
}

func (l *list) move(rows int) { l.cursor = max(min(l.cursor+rows, len(l.lines)-1), 0) }

func (l *list) isOpen(place int) bool {
	return place+1 < len(l.lines) && int(l.lines[place+1].parent) == place
}

// setOpen opens or closes the row under the cursor.
func (l *list) setOpen(ctx context.Context, open bool) tea.Cmd {
	p := l.plan()
	p.open[l.lines[l.cursor].path] = open
	command := l.carryOut(ctx, p)
	l.jumped = l.jumped || open
	return command
}

func (l *list) hotPath(ctx context.Context) tea.Cmd {
	p := l.plan()
	p.hot = true
	return l.carryOut(ctx, p)
}

func (l *list) goTo(ctx context.Context, frames []*cct.Frame) tea.Cmd {
	p := l.plan()
	p.cursor = hashesOf(frames)
	if len(p.zoom) > len(p.cursor) || !slices.Equal(p.zoom, p.cursor[:len(p.zoom)]) {
		p.zoom = nil
	}
	return l.carryOut(ctx, p)
}

// zoomTo makes the first line the row at so many frames down the cursor's path.
func (l *list) zoomTo(ctx context.Context, depth int) tea.Cmd {
	p := l.plan()
	p.zoom = p.cursor[:depth]
	return l.carryOut(ctx, p)
}

func hashesOf(frames []*cct.Frame) []hash {
	hashes := make([]hash, len(frames))
	for i, f := range frames {
		hashes[i] = hashOf(f)
	}
	return hashes
}
