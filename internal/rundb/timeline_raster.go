package rundb

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/trace"
)

// Row says what one row of a picture shows.
type Row struct {
	// Lanes are folded into one.
	Lanes []int
	// Depth counts functions from the root: 1 is the outermost, and 0 the innermost.
	// A shallower stack shows its innermost function, and a stream its operation.
	Depth int
	// Nested makes the row one level of an opened lane: it shows that very depth
	// or nothing, on a stream too, and its time counts for no share.
	Nested bool
}

// Request says what Raster is to draw.
type Request struct {
	trace.Window
	Rows []Row
	// Marks, if any, take a cell from all other functions, however short they are.
	// A thread then shows the marked function, at whatever depth.
	Marks  *Marks
	Effort Effort
}

// Effort bounds the work on a picture, which is approximate if an exact one takes more.
type Effort int

// The efforts, from the most.
const (
	Exact Effort = iota
	// Draft takes the index where it must, and leaves out lanes only of very large runs.
	Draft
	// Glance takes no longer than a frame may.
	Glance
)

// Picture is a window of some rows.
type Picture struct {
	Rows []Strip
	// Shares is the time of each function over all lanes, longest first.
	Shares []Share
	// BusyNS is the sum of the shares, and RecordedNS the time for which the lanes were watched.
	BusyNS, RecordedNS float64
	Approximate        bool
}

// Strip is one row of a picture.
type Strip struct {
	Cells []Cell
	// Deepest is the depth of the deepest stack in it.
	Deepest int
}

// Cell is what a row shows of one cell of the window.
type Cell struct {
	// Function takes more of the cell than any other. It is nil if nothing runs.
	Function *cct.Frame
	// Busy is the part of the recorded time in which anything runs or, if Marked, anything marked.
	Busy   float32
	Marked bool
	// Unrecorded says that no lane of the row was watched, as between two capture windows.
	Unrecorded bool
}

// Share is the time of a function.
type Share struct {
	Function *cct.Frame
	NS       float64
	Marked   bool
}

// Raster draws a window.
func (t *Timeline) Raster(ctx context.Context, r Request) (*Picture, error) {
	plans, approximate, err := t.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	p := &Picture{Rows: make([]Strip, len(r.Rows)), Approximate: approximate}
	painters := make([]*painter, min(runtime.GOMAXPROCS(0), len(r.Rows)))
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for i := range painters {
		painters[i] = t.newPainter(r.Marks)
		group.Go(func() (err error) {
			for row := int(taken.Add(1)) - 1; row < len(r.Rows) && err == nil; row = int(taken.Add(1)) - 1 {
				p.Rows[row], err = painters[i].paint(ctx, r.Window, r.Rows[row], plans[row])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p.sum(painters)
	return p, nil
}

func (p *Picture) sum(painters []*painter) {
	places := map[functionKey]int{}
	for _, painter := range painters {
		p.RecordedNS += painter.recordedNS
		for _, share := range painter.shares {
			if share.NS == 0 {
				continue
			}
			p.BusyNS += share.NS
			if place, ok := places[share.key()]; ok {
				p.Shares[place].NS += share.NS
			} else {
				places[share.key()], p.Shares = len(p.Shares), append(p.Shares, share)
			}
		}
	}
	slices.SortFunc(p.Shares, compareShares)
}

// compareShares puts what is marked first, and then the longer.
func compareShares(a, b Share) int {
	switch {
	case a.Marked != b.Marked && a.Marked:
		return -1
	case a.Marked != b.Marked:
		return 1
	case a.NS != b.NS:
		return cmp.Compare(b.NS, a.NS)
	}
	return cmp.Or(cmp.Compare(a.Function.Name, b.Function.Name), cmp.Compare(a.Function.Module, b.Function.Module))
}

type functionKey struct {
	name, module string
	marked       bool
}

func (s Share) key() functionKey { return functionKey{s.Function.Name, s.Function.Module, s.Marked} }
