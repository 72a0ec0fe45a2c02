package rundb

import (
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
	"github.com/hpcq/hpcq/trace"
)

// painter draws one row after another.
type painter struct {
	*Timeline
	marks *Marks
	// shares has the functions met so far, numbered as keys of the raster.
	shares     []Share
	keys       map[functionKey]int32
	recordedNS float64

	colouring colouring
	known     []shown // by context, modulo its length
	byFrame   []int32 // unmarked functions' keys, plus one
	deepest   int32
	raster    trace.Raster
}

// colouring is a depth and how to take it. The zero value is none.
type colouring struct {
	depth                int32
	nested, stream, made bool
}

// shown is what a context is drawn as.
type shown struct {
	colouring
	ctx        cct.ID
	key, depth int32
}

const noKey = -1

// mostKnown keeps what a picture allocates from growing with the tree. It is a power of two.
const mostKnown = 1 << 15

func (t *Timeline) newPainter(marks *Marks) *painter {
	p := &painter{
		Timeline: t, marks: marks, keys: map[functionKey]int32{},
		known: make([]shown, min(len(t.nodes), mostKnown)), byFrame: make([]int32, min(len(t.Tree.Frames()), mostKnown)),
	}
	// A fresh page that is read before it is written faults twice, and interrupts the other cores.
	clear(p.known)
	clear(p.byFrame)
	return p
}

func (t *Timeline) colouringOf(row Row, lane int) colouring {
	if t.Lanes[lane].GPU && !row.Nested {
		return colouring{stream: true, made: true}
	}
	return colouring{depth: int32(row.Depth), nested: row.Nested, made: true}
}

// shownNode returns the node whose function stands for a context, or cct.None.
func (t *Timeline) shownNode(ctx cct.ID, c colouring) cct.ID {
	above := t.depth(ctx) - int(c.depth)
	if above < 0 && c.nested {
		return cct.None
	} else if above < 0 || c.depth == 0 {
		above = 0
	}
	return t.function(ctx, above)
}

func (p *painter) key(ctx cct.ID) int32 {
	known := &p.known[ctx&(mostKnown-1)]
	if known.colouring != p.colouring || known.ctx != ctx {
		*known = shown{p.colouring, ctx, p.findKey(ctx), int32(p.depth(ctx))}
	}
	p.deepest = max(p.deepest, known.depth)
	return known.key
}

func (p *painter) findKey(ctx cct.ID) int32 {
	node, top := p.shownNode(ctx, p.colouring), cct.None
	switch {
	case node == cct.None:
		return noKey
	case p.marks == nil:
	case p.colouring.nested:
		top = p.marks.tops[node]
	default:
		if top = p.marks.tops[p.nodes[ctx]]; top != cct.None && !p.colouring.stream {
			node = top
		}
	}
	frame := p.Tree.FrameID(node)
	isListed := top == cct.None && int(frame) < len(p.byFrame)
	if isListed && p.byFrame[frame] > 0 {
		return p.byFrame[frame] - 1
	}
	share := Share{Function: p.Tree.Frame(node), Marked: top != cct.None}
	key, ok := p.keys[share.key()]
	if !ok {
		key = int32(len(p.shares))
		p.keys[share.key()], p.shares = key, append(p.shares, share)
	}
	if isListed {
		p.byFrame[frame] = key + 1
	}
	return key
}

func (p *painter) paint(ctx context.Context, w trace.Window, row Row, plan rowPlan) (Strip, error) {
	p.raster.Reset(w)
	p.deepest = 0
	for _, reading := range plan.readings {
		p.colouring = p.colouringOf(row, reading.lane)
		if err := p.add(ctx, w, reading); err != nil {
			return Strip{}, err
		}
	}
	recorded, watched := p.recorded(w, row.Lanes), []float64(nil)
	if watched = recorded; len(plan.lanes) < len(row.Lanes) {
		watched = p.recorded(w, plan.lanes)
	}
	strip := Strip{make([]Cell, w.Cells), int(p.deepest)}
	for i := range strip.Cells {
		shares := p.raster.Shares(i)
		strip.Cells[i] = p.cell(shares, watched[i])
		strip.Cells[i].Unrecorded = recorded[i] == 0 && len(shares) == 0
		if row.Nested {
			continue
		}
		weight := 1.0 // a draft's lanes stand for the others
		if watched[i] > 0 {
			weight = recorded[i] / watched[i]
		}
		for _, s := range shares {
			p.shares[s.Key].NS += weight * float64(s.NS)
		}
		p.recordedNS += recorded[i]
	}
	return strip, nil
}

func (p *painter) add(ctx context.Context, w trace.Window, r reading) error {
	for _, page := range r.slices {
		all, err := page.Load()
		if err != nil {
			return err
		}
		for _, slice := range pages.Within(all, r.profile, w.Start, w.End()) {
			if key := p.key(slice.Ctx); key != noKey {
				p.raster.Add(slice.Start, slice.End, key)
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for _, page := range r.level.Pages {
		cells, err := page.Load()
		if err != nil {
			return err
		}
		p.addBuckets(w, r, cells)
	}
	return nil
}

// addBuckets spreads the cells of the index over their buckets. Neighbours are relatives, and often have one key.
func (p *painter) addBuckets(w trace.Window, r reading, cells []pages.Cell) {
	for i := 0; i < len(cells); {
		bucket := cells[i].Bucket
		from, to := max(bucket<<r.level.Shift, r.Start), min((bucket+1)<<r.level.Shift, r.End)
		if from >= min(to, w.End()) || to <= w.Start {
			i++
			continue
		}
		key, ns := p.key(cells[i].Ctx), cells[i].NS
		for i++; i < len(cells) && cells[i].Bucket == bucket && p.key(cells[i].Ctx) == key; i++ {
			ns += cells[i].NS
		}
		if key != noKey {
			p.raster.Spread(from, to, key, ns)
		}
	}
}

func (p *painter) cell(shares []trace.Share, recorded float64) Cell {
	var best Share
	var busy, marked float64
	for _, s := range shares {
		share := p.shares[s.Key]
		if share.NS = float64(s.NS); best.Function == nil || compareShares(share, best) < 0 {
			best = share
		}
		if busy += share.NS; share.Marked {
			marked += share.NS
		}
	}
	if best.Function == nil {
		return Cell{}
	} else if best.Marked {
		busy = marked
	}
	return Cell{Function: best.Function, Busy: float32(busy / max(recorded, busy)), Marked: best.Marked}
}

// recorded sums, for each cell, the time for which the processes of some lanes were watched.
func (t *Timeline) recorded(w trace.Window, lanes []int) []float64 {
	ns := make([]float64, w.Cells)
	running := make([]int, w.Cells+1) // how the number of lanes changes at each cell
	for _, lane := range lanes {
		for _, capture := range t.Lanes[lane].process.recorded {
			if from, to := max(capture.Start, w.Start), min(capture.End, w.End()); from < to {
				first, last := w.Cell(from), w.Cell(to-1)
				running[first]++
				running[last+1]--
				ns[first] -= float64(from - w.Time(first))
				ns[last] -= float64(w.Time(last+1) - to)
			}
		}
	}
	count := 0
	for i := range ns {
		count += running[i]
		ns[i] += float64(count) * float64(w.CellNS)
	}
	return ns
}
