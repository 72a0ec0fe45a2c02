package sink

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Identity says which thread or stream a profile is.
type Identity struct {
	GPU        bool
	Host       string
	Program    string
	Name       string // what the input calls it, if anything
	Rank       schemas.Null[int32]
	PID        schemas.Null[int64]
	Thread     schemas.Null[int64]
	Device     schemas.Null[int32]
	Stream     schemas.Null[int64]
	GPUContext schemas.Null[int64]
	// Process names a process that has no number, to tell it from others.
	Process string
	// Idle marks the operating system's idle task, which reports leave out.
	Idle bool
}

// Profile is a thread or stream whose costs and spans lie in the spool.
type Profile struct {
	Identity
	ID    int32 // given once all are sorted
	Run   *Run
	Input *Input // nil unless the reader described it
	// Job and Place, its number among the job's profiles, settle ties in sorting.
	Job, Place int
	Costs      []CostBlock
	Spans      int64
	Events     bool  // its spans are events, not samples
	Start, End int64 // of the spans, if there are any
	SpanBlocks []spool.Ref

	origin *origin // nil unless its spans lie in a snapshot
}

// Sink takes what one job at a time reports. Each worker has its own.
// Contexts, modules and metrics hold for all jobs of a run, in any sink.
type Sink struct {
	store      *Store
	stepCache  map[Step]cct.ID
	frameCache map[cct.Frame]uint64
	marked     []bool // the contexts in used
	encoded    []byte

	run      *Run
	job      int
	profiles []*Profile
	problems []schemas.Problem
	input    *Input
	used     []cct.ID
	written  time.Time
	err      error // of the spool, not of the input
	// refuse ends the job for exceeding a limit. Any goroutine may call it.
	refuse context.CancelCauseFunc

	profile *Profile
	costs   costBuffer
	lane    lane
}

// NewSink returns a sink for one worker.
func (st *Store) NewSink() *Sink {
	return &Sink{store: st, stepCache: map[Step]cct.ID{}, frameCache: map[cct.Frame]uint64{}, refuse: func(error) {}}
}

// Do runs one job and keeps what it reports, unless it fails. inputErr is the
// job's own error; err means that the ingest cannot go on.
func (s *Sink) Do(ctx context.Context, run *Run, job int) (inputErr, err error) {
	return s.Amend(ctx, run, job, run.Jobs[job].Read)
}

// Amend is Do with another function, which adds to what the job has reported.
func (s *Sink) Amend(ctx context.Context, run *Run, job int, report func(context.Context, *Sink) error) (inputErr, err error) {
	s.run, s.job, s.input, s.written = run, job, nil, time.Time{}
	var jobCtx context.Context
	jobCtx, s.refuse = context.WithCancelCause(ctx)
	defer s.refuse(nil)
	inputErr = report(jobCtx, s)
	if cause := context.Cause(jobCtx); errors.Is(cause, limits.ErrExceeded) {
		inputErr = cause
	}
	s.endProfile()
	s.endInput()
	if inputErr == nil && s.err == nil {
		s.store.commit(s)
	}
	for _, id := range s.used {
		s.marked[id] = false
	}
	s.profiles, s.problems, s.used = s.profiles[:0], s.problems[:0], s.used[:0]
	if errors.Is(s.err, context.Canceled) && errors.Is(inputErr, limits.ErrExceeded) {
		s.err = nil // a sort that the refusal stopped
	}
	if s.err != nil {
		return nil, s.err
	}
	return inputErr, ctx.Err()
}

// BeginProfile starts the profile that later costs, samples, operations and
// events belong to, and ends the one before. It returns its place in the job.
func (s *Sink) BeginProfile(identity Identity) (place int) {
	s.endProfile()
	s.profile = &Profile{Identity: identity, Run: s.run, Job: s.job, Place: len(s.profiles)}
	s.profiles = append(s.profiles, s.profile)
	return s.profile.Place
}

// ResumeProfile opens one of the job's profiles again, for more costs.
func (s *Sink) ResumeProfile(place int) {
	s.endProfile()
	s.profile = s.profiles[place]
}

func (s *Sink) endProfile() {
	if s.profile != nil {
		s.flushCosts()
		s.flushLane()
		s.profile = nil
	}
}

// Problem records that file, a name in the run's folder, falls short in count places.
func (s *Sink) Problem(kind *ProblemKind, file string, count int64, format string, args ...any) {
	s.problems = append(s.problems, kind.Row(path.Join(s.run.Folder.Relative, file), count, fmt.Sprintf(format, args...)))
}

// Count records a problem that concerns n things, such as "3 events" "without a time", if there are any.
func (s *Sink) Count(kind *ProblemKind, file string, n int64, noun, what string) {
	if n > 0 {
		s.Problem(kind, file, n, "%s %s", text.Count(n, noun), what)
	}
}

// Advance reports that so many more of the job's bytes have been read.
func (s *Sink) Advance(bytes int64) { s.store.read.Add(bytes) }

// Written reports when the job's input was last modified. Where no trace
// gives a date, that is the best guess at the time of the run.
func (s *Sink) Written(when time.Time) { s.written = when }

func (s *Sink) jobProblem(kind *ProblemKind, count int64, format string) {
	if count > 0 {
		s.Problem(kind, s.run.Jobs[s.job].File, count, format, count)
	}
}

func (s *Sink) use(ctx cct.ID) {
	if int(ctx) >= len(s.marked) {
		s.marked = append(s.marked, make([]bool, int(ctx)+1-len(s.marked))...)
	}
	if !s.marked[ctx] {
		s.marked[ctx] = true
		s.used = append(s.used, ctx)
	}
}

func (s *Sink) put(block []byte) spool.Ref {
	ref, err := s.store.spool.Put(block)
	if s.err == nil {
		s.err = err
	}
	return ref
}
