package advise

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
)

// thread adds to a thread's calls how they nest and what they launched.
type thread struct {
	*activity.Thread
	// after holds, by seq, the first call that is not within that one.
	after   []int32
	byFrame map[cct.FrameID][]int32
	// operators holds the calls of ATen that the program made itself: none is within another.
	operators []call
	ops       []*activity.Op // by launch
}

// call is a recorded call or, in a sampled thread, a run of samples below one context.
type call struct {
	activity.Call
	thread *thread
	seq    int32 // sampled for samples
}

const sampled = -1

var atenOperator = named(`^aten::`)

func (s *scene) indexThreads() {
	outermost := s.names.tops(atenOperator)
	for _, recorded := range s.Threads {
		t := &thread{Thread: recorded, after: make([]int32, len(recorded.Calls)), byFrame: map[cct.FrameID][]int32{}}
		s.threads, s.threadOf[recorded] = append(s.threads, t), t
		var open []int32
		for i, c := range t.Calls {
			for ; len(open) > 0; open = open[:len(open)-1] {
				top := open[len(open)-1]
				if caller := t.Calls[top]; caller.Ctx < c.Ctx && c.Ctx <= s.Tree.Last(caller.Ctx) && c.Start <= caller.End {
					break
				}
				t.after[top] = int32(i)
			}
			frame := s.Tree.FrameID(c.Ctx)
			open, t.after[i], t.byFrame[frame] = append(open, int32(i)), int32(len(t.Calls)), append(t.byFrame[frame], int32(i))
			if outermost != nil && outermost[c.Ctx] == c.Ctx {
				t.operators, s.hasOperators = append(t.operators, t.call(int32(i))), true
			}
		}
	}
	for i := range s.Ops {
		if t := s.threadOf[s.Ops[i].Thread]; t != nil {
			t.ops = append(t.ops, &s.Ops[i])
		}
	}
	for _, t := range s.threads {
		slices.SortStableFunc(t.ops, func(a, b *activity.Op) int { return cmp.Compare(a.LaunchSeq, b.LaunchSeq) })
	}
}

func (t *thread) call(seq int32) call { return call{t.Calls[seq], t, seq} }

// calls returns those whose names match, by thread and time, less any within another of them.
func (s *scene) calls(p pattern) (found []call) {
	for _, t := range s.threads {
		if len(t.Calls) == 0 {
			found = append(found, t.sampledCalls(s.names.tops(p))...)
			continue
		}
		var all []int32
		for _, seqs := range t.byFrame {
			if s.is(t.Calls[seqs[0]].Ctx, p) {
				all = append(all, seqs...)
			}
		}
		slices.Sort(all)
		next := int32(0)
		for _, seq := range all {
			if seq >= next {
				found, next = append(found, t.call(seq)), t.after[seq]
			}
		}
	}
	return found
}

func (t *thread) sampledCalls(tops []cct.ID) (found []call) {
	if tops == nil {
		return nil
	}
	for _, slice := range t.Slices {
		top := tops[slice.Ctx]
		if last := len(found) - 1; last >= 0 && found[last].Ctx == top && found[last].End == slice.Start {
			found[last].End = slice.End
		} else if top != cct.Root {
			found = append(found, call{activity.Call{Interval: slice.Interval, Ctx: top}, t, sampled})
		}
	}
	return found
}

// has reports whether any thread is ever in a function whose name matches.
func (s *scene) has(p pattern) bool {
	for _, t := range s.threads {
		for _, seqs := range t.byFrame {
			if s.is(t.Calls[seqs[0]].Ctx, p) {
				return true
			}
		}
		if len(t.Calls) == 0 && len(t.sampledCalls(s.names.tops(p))) > 0 {
			return true
		}
	}
	return false
}

// inside returns the calls within one, at any depth, whose names match.
func (s *scene) inside(c call, p pattern) (found []call) {
	for seq := c.seq + 1; c.seq != sampled && seq < c.thread.after[c.seq]; seq++ {
		if s.is(c.thread.Calls[seq].Ctx, p) {
			found = append(found, c.thread.call(seq))
		}
	}
	return found
}

// operators returns the program's own calls of ATen within a call.
func (c call) operators() []call {
	return within(c, c.thread.operators, func(o *call) int32 { return o.seq })
}

// launched returns the GPU work of a call and of those within it.
func (c call) launched() []*activity.Op {
	return within(c, c.thread.ops, func(op **activity.Op) int32 { return (*op).LaunchSeq })
}

// within returns the items, which are in the order of seq, that belong to a call or to those within it.
func within[T any](c call, all []T, seqOf func(*T) int32) []T {
	if c.seq == sampled {
		return nil
	}
	return between(all, c.seq, c.thread.after[c.seq], seqOf)
}

// between returns the items, which are in the order of their keys, with a key from one up to another.
func between[T any, Key cmp.Ordered](all []T, from, to Key, keyOf func(*T) Key) []T {
	all = all[sort.Search(len(all), func(i int) bool { return keyOf(&all[i]) >= from }):]
	return all[:sort.Search(len(all), func(i int) bool { return keyOf(&all[i]) >= to })]
}

// eachOperator visits the program's own calls of ATen whose names match, each as a place among all of its thread's.
func (s *scene) eachOperator(p pattern, visit func(all []call, i int)) {
	for _, t := range s.threads {
		for i := range t.operators {
			if s.is(t.operators[i].Ctx, p) {
				visit(t.operators, i)
			}
		}
	}
}
