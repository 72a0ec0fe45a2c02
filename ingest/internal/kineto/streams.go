package kineto

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/eventcost"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// streams ties a file's GPU operations to their launches.
type streams struct {
	*file
	threads *threads
	steps   []schemas.Step
	linked  *spool.Sorter[operation] // by stream and time
	// unlinkedCosts holds, by lane, the costs that no thread can be charged with.
	unlinkedCosts map[uint32]eventcost.Profile

	unlinked int64
}

// operation is a GPU operation that has its context.
type operation struct {
	event
	launch   launch
	isLinked bool
	ctx      cct.ID
}

func newStreams(f *file, t *threads, steps []schemas.Step) *streams {
	s := &streams{file: f, threads: t, steps: steps, unlinkedCosts: map[uint32]eventcost.Profile{}}
	s.linked = spool.NewSorter(f.scratch, f.memory/2, func(o *operation) spool.Key { return byLaneAndTime(&o.event) },
		func(a, b *operation) int { return cmp.Compare(b.end, a.end) })
	return s
}

// link gives each operation its launch.
func (s *streams) link() {
	linker := tracing.NewLinker(s.threads.launches, func(l *launch) tracing.Call {
		return tracing.Call{Correlation: spool.Key{Value: l.link}, Start: l.start - s.base, IsLaunch: l.issuesWork}
	})
	for e := range s.ops.All(s.ctx) {
		op := operation{event: *e}
		if e.traits&hasCorrelation != 0 {
			if l := linker.Find(spool.Key{Value: e.link}, e.start); l != nil {
				op.launch, op.isLinked = *l, true
			}
		}
		s.place(&op)
	}
	linker.Finish(s.out, s.name)
}

// place gives an operation its context and charges its cost.
func (s *streams) place(op *operation) {
	hasTime := !s.hasNoTime(&op.event)
	if !hasTime {
		op.end = op.start
		s.census.timeless++
	} else if !s.shift(&op.event) {
		return
	}
	var charged eventcost.Profile
	if op.isLinked {
		op.ctx, charged = s.out.Child(op.launch.ctx, op.frame), s.threads.costs[op.launch.profile]
	} else {
		op.ctx = s.out.Child(s.out.Frame(cct.Root, cct.Placeholder(cct.Unlinked)), op.frame)
		if s.unlinkedCosts[op.lane] == nil {
			s.unlinkedCosts[op.lane] = eventcost.Profile{}
		}
		if charged = s.unlinkedCosts[op.lane]; op.class != syncRecord {
			s.unlinked++
		}
	}
	if addOperation(charged.At(op.ctx), &op.event); hasTime {
		s.linked.Add(op)
	}
}

// write reports the streams.
func (s *streams) write() {
	var out sink.Event
	var lane uint32
	var overlaps tracing.Overlaps
	begun := false
	for op := range s.linked.All(s.ctx) {
		if !begun || op.lane != lane {
			lane, begun = op.lane, true
			overlaps.NextStream()
			s.begin(lane)
		}
		out.Reset(op.start, op.end, op.ctx, opKinds[op.class])
		if op.describe(&out); op.isLinked {
			s.describeLaunch(op, &out)
		}
		if s.out.Event(&out); op.class != syncRecord {
			overlaps.Add(op.start, op.end)
		}
	}
	for _, lane := range slices.Sorted(maps.Keys(s.unlinkedCosts)) { // those whose operations all lack a time
		s.begin(lane)
	}
	s.count(sink.UnlinkedOperations, s.unlinked, "GPU operation", "without a launch in the file")
	overlaps.Report(s.out, s.name)
}

func (s *streams) begin(lane uint32) {
	s.out.BeginProfile(s.identity(lane))
	writeCosts(s.out, s.unlinkedCosts[lane])
	delete(s.unlinkedCosts, lane)
}

func (s *streams) describeLaunch(op *operation, out *sink.Event) {
	l := &op.launch
	out.Set(sink.LaunchProfile, int64(l.profile))
	out.Set(sink.LaunchSeq, l.seq)
	out.Set(sink.LaunchNS, l.start)
	if l.collective != 0 {
		out.Set(sink.CollectiveArgs, int64(l.collective))
	}
	if forward := s.threads.forwards[l.backward]; forward != cct.Root {
		out.Set(sink.ForwardCtx, int64(forward))
	}
	if i, ok := tracing.StepAt(s.steps, l.start); ok {
		if out.Set(sink.StepIndex, int64(i)); op.class != syncRecord {
			tracing.AddWork(&s.steps[i], op.start, op.end)
		}
	}
}
