package perf

import (
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

const (
	sortBytes = 48 << 20
	// Threads and events stay in memory, so a file with more of either is refused.
	maxThreads, maxEvents = limits.SampledLanes, 10_000
)

// sample is what is kept of a sample until all threads' are in order. It holds no pointers.
type sample struct {
	time, period int64
	ctx          cct.ID
	thread       uint32
	event        uint16
	hasTime      bool
}

type thread struct {
	pid schemas.Null[int64]
	tid int64
}

// recording gathers the samples of all threads, which perf interleaves.
type recording struct {
	file    *single.File
	scratch *spool.Spool
	samples *spool.Sorter[sample] // by thread and time

	threads   []thread
	comms     []string // each thread's last name: the first is its parent's
	threadIDs map[thread]uint32
	events    events
	facts     map[string]string
	epoch     int64 // the wall-clock time of perf's 0, if known
	digest    uint64
	excess    error
}

func newRecording(file *single.File) *recording {
	share := file.Out.Share()
	r := &recording{file: file, scratch: spool.New(share.TempDir, 0), threadIDs: map[thread]uint32{}, facts: map[string]string{}}
	r.samples = spool.NewSorter(r.scratch, min(sortBytes, share.Memory/4), func(s *sample) spool.Key { return spool.Key{Group: s.thread, Value: s.time} }, nil)
	return r
}

func (r *recording) close() { _ = r.scratch.Close() } // it has no name, and all of it has been read

func (r *recording) add(s sample, who thread, comm, event []byte, hasPeriod bool) {
	var known bool
	if s.thread, known = r.threadIDs[who]; !known {
		s.thread = uint32(len(r.threads))
		r.threadIDs[who], r.threads, r.comms = s.thread, append(r.threads, who), append(r.comms, "")
	}
	if r.comms[s.thread] != string(comm) {
		r.comms[s.thread] = string(comm)
	}
	if !hasPeriod {
		s.period = 1
	}
	s.event = r.events.count(event, hasPeriod, s.period)
	r.samples.Add(&s)
	// Thread and µs are all that every way of printing a sample has in common.
	if s.hasTime {
		high, low := bits.Mul64(uint64(s.time/1000)^uint64(who.tid)<<40, 0x9e3779b97f4a7c15)
		r.digest += high ^ low
	}
	if len(r.threads) > maxThreads || len(r.events.all) > maxEvents {
		r.excess = fmt.Errorf("it has more than %d threads or %d kinds of event, which is hpcq's limit for one file", maxThreads, maxEvents)
	}
}

func (r *recording) write(ctx context.Context) error {
	if r.excess != nil {
		return r.excess
	} else if r.samples.Len() == 0 {
		r.file.Problem(sink.CutProfile, 1, "it holds no sample")
		return nil
	}
	out := r.file.Out
	if out.Input().Digest = r.digest; len(r.facts) > 0 {
		facts, _ := json.Marshal(r.facts) // strings always can be
		out.Input().Metadata = string(facts)
	}
	r.events.declare(out)
	next := r.samples.Sorted()
	for s := next(); s != nil && ctx.Err() == nil; {
		id, who := s.thread, r.identity(s.thread)
		out.BeginProfile(who)
		var costs single.Costs
		lane := lane{out: out}
		for ; s != nil && s.thread == id; s = next() {
			e := r.events.all[s.event]
			// Every CPU's idle task has the number 0, so their samples make no one lane.
			if costs.Add(s.ctx, e.metric, float64(s.period)); e.drawn && s.hasTime && !who.Idle {
				lane.add(r.epoch+s.time, s.ctx, e.duration(s.period))
			}
		}
		lane.finish()
		costs.Flush(out)
	}
	out.Fail(r.samples.Err())
	return ctx.Err()
}

func (r *recording) identity(id uint32) sink.Identity {
	t, comm := r.threads[id], strings.ToValidUTF8(r.comms[id], "\uFFFD")
	who := r.file.Identity()
	who.Host, who.PID, who.Thread, who.Name, who.Program = r.facts["hostname"], t.pid, schemas.Some(t.tid), comm, comm
	if main, ok := r.threadIDs[thread{t.pid, t.pid.Value}]; ok && t.pid.Valid {
		who.Program = strings.ToValidUTF8(r.comms[main], "\uFFFD")
	}
	if who.Idle = t.tid == 0 && strings.HasPrefix(comm, "swapper"); who.Idle {
		who.Program = ""
	}
	if t.pid.Valid {
		who.Process = ""
	}
	return who
}
