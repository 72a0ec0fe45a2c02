package activity

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Each visits every recording, by rank and time. Only those of one process are in memory at once.
func (r *Run) Each(ctx context.Context, visit func(*Recording) error) error {
	spans := store.NewCursor(ctx, r.DB, schemas.Spans, nil)
	defer spans.Close()
	innermost := store.NewCursor(ctx, r.DB, schemas.EventSlices, nil)
	defer innermost.Close()
	ops := store.NewCursor(ctx, r.DB, schemas.GPUOps, nil)
	defer ops.Close()
	steps := map[int32][]schemas.Step{}
	for _, step := range r.Steps {
		steps[step.InputID] = append(steps[step.InputID], step)
	}
	for place, profiles := range r.Processes() {
		l, last := r.newLoader(profiles, steps), profiles[len(profiles)-1].ID
		err := cmp.Or(
			spans.Until(func(s *schemas.Span) bool { return s.ProfileID > last }, l.addSpan),
			innermost.Until(func(s *schemas.EventSlice) bool { return s.ProfileID > last }, l.addSlice),
			ops.Until(func(op *schemas.GPUOp) bool { return op.ProfileID > last }, l.addOp), ctx.Err())
		if err != nil {
			return err
		}
		for _, recording := range l.recordings {
			recording.Process = place
			if l.finish(recording); len(recording.Threads)+len(recording.Ops) == 0 {
				continue
			}
			if err := visit(recording); err != nil {
				return err
			}
		}
	}
	return nil
}

// loader sorts the rows of one process into its recordings.
type loader struct {
	*Run
	first      int32        // the id of its first profile
	owners     []*Recording // by profile from first on, like threads
	threads    []*Thread
	recordings []*Recording
	waitedFor  map[launchKey]int32 // the stream that the profiler says a call waits for
}

type launchKey struct {
	thread *Thread
	seq    int32
}

// newLoader makes a recording of each run of inputs whose windows overlap. HPCToolkit has
// an input for each thread and stream, so there they are all one.
func (r *Run) newLoader(profiles []schemas.Profile, steps map[int32][]schemas.Step) *loader {
	l := &loader{Run: r, first: profiles[0].ID, owners: make([]*Recording, len(profiles)), threads: make([]*Thread, len(profiles)), waitedFor: map[launchKey]int32{}}
	var inputs []*schemas.Input
	owner := map[int32]*Recording{}
	for _, p := range profiles {
		if _, seen := owner[p.InputID]; !seen && r.Inputs[p.InputID].StartNS.Valid {
			inputs, owner[p.InputID] = append(inputs, &r.Inputs[p.InputID]), nil
		}
	}
	slices.SortStableFunc(inputs, func(a, b *schemas.Input) int { return cmp.Compare(a.StartNS.Value, b.StartNS.Value) })
	var open *Recording
	for _, in := range inputs {
		if open == nil || in.StartNS.Value > open.End && !strings.HasPrefix(in.Format, "hpc") {
			open = &Recording{Interval: interval.Interval{Start: in.StartNS.Value}, Rank: profiles[0].Rank}
			l.recordings = append(l.recordings, open)
		}
		open.End, owner[in.ID] = max(open.End, in.EndNS.Value), open
		for _, step := range steps[in.ID] {
			if step.Rank == open.Rank {
				open.Steps = append(open.Steps, step)
			}
		}
	}
	for i := range profiles {
		if l.owners[i] = owner[profiles[i].InputID]; l.owners[i] != nil && profiles[i].Kind == schemas.CPU {
			l.threads[i] = &Thread{Profile: &profiles[i], IssuesGPUWork: r.issuesGPUWork[profiles[i].ID]}
			l.owners[i].Threads = append(l.owners[i].Threads, l.threads[i])
		}
	}
	return l
}

func (l *loader) thread(profile int32) *Thread {
	if i := int(profile - l.first); i >= 0 && i < len(l.threads) {
		return l.threads[i]
	}
	return nil
}

// push appends by doubling: append's own smaller steps would copy a long trace five times over.
func push[T any](all []T, one T) []T {
	if len(all) == cap(all) {
		all = append(make([]T, 0, 2*len(all)+1), all...)
	}
	return append(all, one)
}

func (l *loader) addSpan(span *schemas.Span) error {
	t, during := l.thread(span.ProfileID), interval.Interval{Start: span.StartNS, End: span.EndNS}
	switch {
	case !l.HasContext(span.CtxID):
		return store.ErrDangling
	case t == nil:
	case !span.Samples.Valid:
		t.Calls = push(t.Calls, Call{during, cct.ID(span.CtxID)})
	case during.Len() > 0:
		t.Slices = push(t.Slices, Slice{during, cct.ID(span.CtxID), span.ProfileID})
	}
	return nil
}

func (l *loader) addSlice(s *schemas.EventSlice) error {
	if !l.HasContext(s.CtxID) {
		return store.ErrDangling
	} else if t := l.thread(s.ProfileID); t != nil {
		t.Slices = push(t.Slices, Slice{interval.Interval{Start: s.StartNS, End: s.StartNS + s.DurationNS}, cct.ID(s.CtxID), s.ProfileID})
	}
	return nil
}

func (l *loader) addOp(row *schemas.GPUOp) error {
	if !l.HasContext(row.CtxID) || row.ProfileID < l.first || l.owners[row.ProfileID-l.first] == nil {
		return store.ErrDangling
	}
	op := Op{
		Interval: interval.Interval{Start: row.StartNS, End: row.EndNS}, Seq: row.Seq, Step: row.Step, Bytes: row.Bytes.Value,
		Ctx: cct.ID(row.CtxID), Profile: row.ProfileID, Kind: row.Kind,
	}
	if t := l.thread(row.LaunchProfileID.Value); t != nil && row.LaunchSeq.Valid && uint64(row.LaunchSeq.Value) < uint64(len(t.Calls)) {
		op.Thread, op.LaunchSeq = t, int32(row.LaunchSeq.Value)
	}
	switch row.Kind {
	case schemas.OpCopy, schemas.OpMemset:
		op.Class = Copy
	case schemas.OpKernel, schemas.OpGraph:
		if l.Is(op.Ctx, Communicates) {
			op.Class = Communication
		}
	default:
		if row.Kind == schemas.OpSync && strings.Contains(row.Name, "Stream Sync") {
			l.waitedFor[launchKey{op.Thread, op.LaunchSeq}] = row.ProfileID
		}
		return nil
	}
	owner := l.owners[row.ProfileID-l.first]
	owner.Ops = push(owner.Ops, op)
	return nil
}
