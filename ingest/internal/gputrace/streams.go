package gputrace

import (
	"cmp"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
)

// streams ties GPU operations to their launches.
type streams struct {
	*Trace
	placed *spool.Sorter[placed]

	unlinked, graphs int64
}

// placed is an operation that has its context.
type placed struct {
	operation
	launchSeq, launchNS int64
	ctx                 cct.ID
	launchPlace         int32 // negative if it has no launch
}

// link gives each operation its launch.
func (t *Trace) link(launches *spool.Sorter[launch]) *streams {
	s := &streams{Trace: t}
	s.placed = spool.NewSorter(t.scratch, t.memory, func(p *placed) spool.Key { return spool.Key{Group: uint32(p.lane), Value: p.start} },
		func(a, b *placed) int { return cmp.Compare(b.end, a.end) })
	linker := tracing.NewLinker(launches, func(l *launch) tracing.Call {
		return tracing.Call{Correlation: t.correlationKey(l.lane, l.correlation), Start: l.start, IsLaunch: l.expectsWork}
	})
	for o := range t.ops.All(t.ctx) {
		s.place(o, linker.Find(t.correlationKey(o.lane, o.correlation), o.start)) // no launch has the correlation 0
	}
	linker.Finish(t.out, t.file)
	return s
}

// place gives an operation its context, and charges the thread that launched it, or else its stream.
func (s *streams) place(o *operation, l *launch) {
	p, payer := placed{operation: *o, launchPlace: -1}, &s.all[o.lane]
	if l != nil {
		payer = &s.all[l.lane]
		p.ctx, p.launchPlace, p.launchSeq, p.launchNS = l.ctx, int32(payer.place), l.seq, l.start
	} else if p.ctx = s.out.Frame(cct.Root, cct.Placeholder(cct.Unlinked)); o.kind != wait {
		s.unlinked++
	}
	if p.ctx = s.out.Child(p.ctx, o.frame); o.kind != wait {
		payer.costs.At(p.ctx).AddOperation(timeOfKind[o.kind], o.end-o.start, o.bytes)
	}
	if o.kind == graph {
		s.graphs++
	}
	if !o.isTimeless {
		s.placed.Add(&p)
	}
}

func (s *streams) write() {
	var e sink.Event
	var current *lane
	var overlaps tracing.Overlaps
	for p := range s.placed.All(s.ctx) {
		if l := &s.all[p.lane]; l != current {
			current = l
			overlaps.NextStream()
			l.open(s.out)
		}
		e.Reset(p.start, p.end, p.ctx, kinds[p.kind])
		if describe(&e, p.correlation, p.arguments); p.bytes >= 0 {
			e.Set(sink.Bytes, p.bytes)
		}
		if p.launchPlace >= 0 {
			e.Set(sink.LaunchProfile, int64(p.launchPlace))
			e.Set(sink.LaunchSeq, p.launchSeq)
			e.Set(sink.LaunchNS, p.launchNS)
			s.joinStep(current.process, p, &e)
		}
		if s.out.Event(&e); p.kind != wait && current.number.Valid {
			overlaps.Add(p.start, p.end)
		}
	}
	if s.hasLaunches {
		s.Count(sink.UnlinkedOperations, s.unlinked, "GPU operation", "without a launch in the file")
	} else {
		s.Count(sink.NoLaunches, s.unlinked, "GPU operation", "and no API call")
	}
	overlaps.Report(s.out, s.file)
	s.Count(sink.WholeGraphs, s.graphs, "graph replay", "recorded without kernels")
}
