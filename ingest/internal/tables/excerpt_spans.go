package tables

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// lane is what an excerpt keeps of a profile's spans.
type lane struct {
	window
	spans       int64
	kept, syncs renumbering
}

// renumbering maps some seqs to new ones. A step's spans are neighbours, so it holds runs.
type renumbering []seqRun

type seqRun struct{ from, to, length int64 }

// add takes seqs in rising order.
func (r *renumbering) add(from, to int64) {
	if last := len(*r) - 1; last >= 0 {
		if run := &(*r)[last]; run.from+run.length == from && run.to+run.length == to {
			run.length++
			return
		}
	}
	*r = append(*r, seqRun{from, to, 1})
}

func (r renumbering) find(from int64) (to int64, ok bool) {
	i := sort.Search(len(r), func(i int) bool { return r[i].from+r[i].length > from })
	if i == len(r) || r[i].from > from {
		return 0, false
	}
	return r[i].to + from - r[i].from, true
}

// take counts a span, or a further piece of one if seq is continued.
func (l *lane) take(seq, start, end int64) {
	if l.spans == 0 {
		l.window = window{start, end}
	}
	if seq != continued {
		l.kept.add(seq, l.spans)
	}
	l.spans, l.end = l.spans+1, max(l.end, end)
}

// renumber gives a span its new seq, and reports whether it is kept.
func (x *excerpt) renumber(profile int32, seq *int64) (isKept bool) {
	if isPlace(profile, len(x.lanes)) {
		*seq, isKept = x.lanes[profile].kept.find(*seq)
	}
	return isKept
}

// chooseOperations keeps the operations that were launched in a wanted step, whole.
func (x *excerpt) chooseOperations(ctx context.Context) error {
	return store.Each(ctx, x.whole, schemas.GPUOps, nil, func(op *schemas.GPUOp) error {
		if !op.Step.Valid || !x.wanted.Has(op.Step.Value) {
			return nil
		}
		if !isPlace(op.ProfileID, len(x.rows)) || !isPlace(op.LaunchProfileID.Value, len(x.rows)) || !isPlace(op.CtxID, x.tree.Len()) {
			return store.ErrDangling
		}
		l := &x.lanes[op.ProfileID]
		if l.take(op.Seq, op.StartNS, op.EndNS); op.Kind == schemas.OpSync {
			l.syncs.add(op.Seq, op.Seq)
		}
		for id := range x.metrics {
			x.charge(id, op.LaunchProfileID.Value, cct.ID(op.CtxID), op.Cost(x.metrics[id].Name))
		}
		return nil
	})
}

// continued is the seq of a span's pieces after the first.
const continued = -1

// clipper cuts a thread's spans to windows. One that reaches over several gives a piece in each.
type clipper struct {
	windows []window // the current one and those to come
	carried []schemas.Span
	emit    func(schemas.Span)
}

func (c *clipper) add(span schemas.Span) {
	for len(c.windows) > 0 && span.StartNS >= c.windows[0].end {
		c.nextWindow()
	}
	if len(c.windows) == 0 {
		return
	}
	w, piece := c.windows[0], span
	if span.StartNS >= w.start || span.EndNS > w.start {
		piece.StartNS, piece.EndNS = max(span.StartNS, w.start), min(span.EndNS, w.end)
		c.emit(piece)
	}
	if span.Seq = continued; span.EndNS > w.end {
		c.carried = append(c.carried, span)
	}
}

func (c *clipper) nextWindow() {
	carried := c.carried
	c.windows, c.carried = c.windows[1:], nil
	for _, span := range carried {
		c.add(span)
	}
}

func (c *clipper) finish() {
	for len(c.carried) > 0 {
		c.nextWindow()
	}
}

// eachPiece visits the spans of the excerpt in order, with the seqs that they have in the whole.
func (x *excerpt) eachPiece(ctx context.Context, visit func(schemas.Span)) error {
	profile, c := int32(-1), clipper{emit: visit}
	defer c.finish()
	return store.Each(ctx, x.whole, schemas.Spans, nil, func(span *schemas.Span) error {
		if !isPlace(span.ProfileID, len(x.rows)) || !isPlace(span.CtxID, x.tree.Len()) {
			return store.ErrDangling
		}
		if span.ProfileID != profile {
			c.finish()
			profile, c.windows = span.ProfileID, x.windowsOf(span.ProfileID)
		}
		if x.rows[profile].Kind == schemas.CPU {
			c.add(*span)
		} else if _, isKept := x.lanes[profile].kept.find(span.Seq); isKept {
			visit(*span)
		}
		return nil
	})
}

// measureLanes counts the threads' pieces, and charges each with its length less the union of its children.
func (x *excerpt) measureLanes(ctx context.Context) error {
	wallTime := slices.IndexFunc(x.metrics, func(m schemas.Metric) bool { return m.Name == schemas.WallTime })
	// Clipping changes which span holds which, so the tree must say. StartNS moves on as children cover it.
	var open []schemas.Span
	return x.eachPiece(ctx, func(piece schemas.Span) {
		if x.rows[piece.ProfileID].Kind != schemas.CPU {
			return
		}
		x.lanes[piece.ProfileID].take(piece.Seq, piece.StartNS, piece.EndNS)
		x.charge(wallTime, piece.ProfileID, cct.ID(piece.CtxID), float64(piece.EndNS-piece.StartNS))
		for ; len(open) > 0; open = open[:len(open)-1] {
			top := &open[len(open)-1]
			if top.ProfileID == piece.ProfileID && top.CtxID < piece.CtxID && cct.ID(piece.CtxID) <= x.tree.Last(cct.ID(top.CtxID)) {
				if from, to := max(piece.StartNS, top.StartNS), min(piece.EndNS, top.EndNS); to > from {
					x.charge(wallTime, top.ProfileID, cct.ID(top.CtxID), float64(from-to))
					top.StartNS = to
				}
				break
			}
		}
		open = append(open, piece)
	})
}

func (x *excerpt) writeLanes(ctx context.Context, files *fileSet) error {
	return x.writeLanesOf(ctx, files, x.eachPiece)
}

// writeLanesOf writes the spans that each gives, and their slices and index anew.
func (x *excerpt) writeLanesOf(ctx context.Context, files *fileSet, each func(context.Context, func(schemas.Span)) error) error {
	w := x.newSpanWriter(files)
	w.profile = -1
	slicer := w.newSlicer()
	endLane := func() {
		slicer.Finish()
		w.endLane()
	}
	defer endLane()
	return each(ctx, func(piece schemas.Span) {
		l := &x.lanes[piece.ProfileID]
		if piece.ProfileID != w.profile {
			endLane()
			w.profile, w.seq = piece.ProfileID, 0
			w.startLane(l.spans, l.start, l.end)
		}
		span := trace.Span{Start: piece.StartNS, End: piece.EndNS, Ctx: cct.ID(piece.CtxID), Samples: piece.Samples.Value}
		w.write(span)
		if _, isSync := l.syncs.find(piece.Seq); piece.Samples.Valid {
			w.indexer.Add(span)
		} else if !isSync {
			slicer.Add(span)
		}
	})
}

func (x *excerpt) writeSpanArgs(ctx context.Context, files *fileSet) error {
	return writeKept(ctx, x, files, schemas.SpanArgs, func(a *schemas.SpanArg) bool { return x.renumber(a.ProfileID, &a.Seq) })
}

func (x *excerpt) writeOperations(ctx context.Context, files *fileSet) error {
	return cmp.Or(
		writeKept(ctx, x, files, schemas.GPUOps, func(op *schemas.GPUOp) bool {
			op.LaunchSeq.Valid = op.LaunchSeq.Valid && x.renumber(op.LaunchProfileID.Value, &op.LaunchSeq.Value)
			return x.renumber(op.ProfileID, &op.Seq)
		}),
		writeKept(ctx, x, files, schemas.CollectiveOps, func(c *schemas.CollectiveOp) bool { return x.renumber(c.ProfileID, &c.Seq) }),
	)
}
