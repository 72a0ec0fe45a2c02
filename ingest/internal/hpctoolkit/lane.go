package hpctoolkit

import (
	"cmp"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// Target is what a trace record refers to.
type Target struct {
	Ctx cct.ID         // trace.Idle for no activity, and cct.Root if the id is unknown
	Op  schemas.OpKind // of the nearest GPU placeholder above it, if any
}

// Lane feeds the records of one trace to the open profile.
type Lane struct {
	out    *sink.Sink
	stream bool
	lookup func(id uint32) Target

	known   *contextCache
	records []trace.Record
	running Target // the stream's operation that has not ended; idle if none
	started int64
	bad     int64
	// Latest is the greatest time so far.
	Latest int64
}

const laneBatch = 2048

// Start begins a trace. lookup gives meaning to the ids in its records.
// One Lane may serve many traces in turn.
func (l *Lane) Start(out *sink.Sink, stream bool, lookup func(id uint32) Target) {
	*l = Lane{out: out, stream: stream, lookup: lookup, known: l.known.emptied(), records: l.records[:0], running: Target{Ctx: trace.Idle}}
}

// Add takes the next record in the order of the file.
func (l *Lane) Add(time uint64, id uint32) {
	if time >= sink.MaxTime || time == 0 {
		l.bad++
		return
	}
	now := int64(time)
	l.Latest = max(l.Latest, now)
	if l.stream {
		// A stream's records come in pairs, start and end, and whole pairs
		// can be out of order. So pair them first and let the sink sort.
		l.endOperation(now)
		l.running, l.started = l.aim(id), now
		return
	}
	ctx, ok := l.known.get(id)
	if !ok {
		ctx = l.aim(id).Ctx
	}
	l.records = append(l.records, trace.Record{Time: now, Ctx: ctx})
	if len(l.records) == laneBatch {
		l.out.Samples(l.records)
		l.records = l.records[:0]
	}
}

func (l *Lane) aim(id uint32) Target {
	target := l.lookup(id)
	if target.Ctx == cct.Root { // not cached, so that each such record is counted
		target.Ctx = l.out.Frame(cct.Root, cct.Placeholder(cct.Unknown))
		l.bad++
	} else if !l.stream {
		l.known.put(id, target.Ctx)
	}
	return target
}

func (l *Lane) endOperation(now int64) {
	if l.running.Ctx != trace.Idle {
		l.out.Operation(l.running.Ctx, cmp.Or(l.running.Op, schemas.OpKernel), l.started, now)
	}
}

// Finish ends the trace, which lies in file.
func (l *Lane) Finish(file string) {
	l.endOperation(l.started)
	l.out.Samples(l.records)
	if l.bad > 0 {
		l.out.Problem(sink.BadRecords, file, l.bad, "%d records have an impossible time or an unknown context", l.bad)
	}
}
