package sink

import (
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// Span is a span at a provisional context.
type Span struct {
	trace.Span
	op uint8
}

var opKinds = []schemas.OpKind{
	"", schemas.OpKernel, schemas.OpCopy, schemas.OpMemset, schemas.OpGraph, schemas.OpAlloc, schemas.OpDelete, schemas.OpSync,
}

// Op returns the kind of GPU operation that the span is, or "" if it is none.
func (s Span) Op() schemas.OpKind { return opKinds[s.op] }

// When returns the span's start.
func (s Span) When() int64 { return s.Start }

// MaxTime bounds the times that a reader may report: the year 2116.
const MaxTime = 1 << 62

// blockBytes is the size from which encoded spans go to the spool.
const blockBytes = 256 << 10

// lane is the open profile's trace on its way to the spool.
type lane struct {
	records    trace.Sorter[trace.Record]
	runs       trace.Runs
	finished   []trace.Span
	operations trace.Sorter[Span]
	clipped    int64
	lastStart  int64
	blockEnd   int64 // end of the last span in the open block
}

// Samples adds the trace records of a sampled thread, nearly in the order of
// time. Times must lie between 0 and MaxTime.
func (s *Sink) Samples(records []trace.Record) { s.lane.records.Push(records, s.takeRecords) }

// Operation adds an operation to a GPU stream that does one thing at a time.
// Times must lie between 0 and MaxTime. If it starts after it ends, only its
// end is believed.
func (s *Sink) Operation(ctx cct.ID, kind schemas.OpKind, start, end int64) {
	if start > end {
		start = end
		s.lane.clipped++
	}
	op := Span{trace.Span{Start: start, End: end, Ctx: ctx, Samples: 1}, uint8(slices.Index(opKinds, kind))}
	s.lane.operations.Push([]Span{op}, s.takeOperations)
}

func (s *Sink) takeRecords(records []trace.Record) {
	l := &s.lane
	for batch := range slices.Chunk(records, 4096) {
		l.finished = l.runs.Append(l.finished[:0], batch)
		for _, span := range l.finished {
			s.encode(Span{Span: span})
		}
	}
}

func (s *Sink) takeOperations(operations []Span) {
	for _, op := range operations {
		if op.Start == op.End {
			op.Start = max(op.Start, s.lane.lastStart)
		} else if op.Start < s.profile.End {
			op.Start = s.profile.End
			s.lane.clipped++
		}
		op.End = max(op.End, op.Start)
		s.lane.lastStart = op.Start
		s.encode(op)
	}
}

func (s *Sink) encode(span Span) {
	if len(s.encoded) >= blockBytes {
		s.flushBlock()
	}
	p := s.profile
	if p.Spans == 0 {
		p.Start, p.End = span.Start, span.End
	}
	p.Spans++
	p.End = max(p.End, span.End)
	s.use(span.Ctx)
	s.encoded, s.lane.blockEnd = appendSpan(s.encoded, span, s.lane.blockEnd), span.End
}

func (s *Sink) flushBlock() {
	if len(s.encoded) > 0 {
		s.profile.SpanBlocks = append(s.profile.SpanBlocks, s.put(append(s.encoded, spanPadding[:]...)))
	}
	s.encoded, s.lane.blockEnd = s.encoded[:0], 0
}

func (s *Sink) flushLane() {
	l := &s.lane
	l.records.Flush(s.takeRecords)
	for _, span := range l.runs.Finish(l.finished[:0]) {
		s.encode(Span{Span: span})
	}
	l.operations.Flush(s.takeOperations)
	s.flushBlock()
	s.jobProblem(DisorderedTrace, l.runs.Late, "%d trace records are far out of order")
	s.jobProblem(ClippedOperations, l.clipped, "%d GPU operations have no usable start")
	l.runs, l.clipped, l.lastStart = trace.Runs{}, 0, 0
}

// Spans calls visit with successive batches of a profile's spans, in the order
// of their starts. A batch may be changed, and is valid only during the call.
func (r *Replay) Spans(p *Profile, visit func([]Span) error) error {
	previous := p.Start
	for _, ref := range p.SpanBlocks {
		data, err := r.spool.Get(ref, &r.buffer)
		if err != nil {
			return err
		} else if p.origin != nil && !isDecodable(data, false) {
			return ref.Damaged()
		}
		r.spans = decodeSpans(r.spans[:0], data)
		for i := 0; p.origin != nil && i < len(r.spans); i++ {
			if err := lookUp(p.origin.archive, p.origin.contexts, &r.spans[i].Ctx); err != nil || !p.admits(r.spans[i], previous) {
				return ref.Damaged()
			}
			previous = r.spans[i].Start
		}
		if err := visit(r.spans); err != nil {
			return err
		}
	}
	return nil
}
