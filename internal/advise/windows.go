package advise

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

const (
	// partsOfTrace is the number of windows in a recording without steps.
	partsOfTrace = 32
	// leastPeers is the fewest windows that have a median to be unlike.
	leastPeers = 3
	// mentioned is how many rules and functions describe a window.
	mentioned = 3
)

// window is a step or a part of a trace.
type window struct {
	period
	rank   schemas.Null[int32]
	losses []loss
	usage  []usage // by frame
}

type loss struct {
	rule *Rule
	ns   int64
}

// usage is what one function did in a window, by measure.
type usage struct {
	frame   cct.FrameID
	amounts [measures]float64
}

const (
	byTime = iota
	byCalls
	measures
)

func windowsOf(periods []period) (windows []window) {
	if whole := periods[0]; whole.step == nil {
		length := whole.Len()/partsOfTrace + 1
		for start := whole.Start; start < whole.End; start += min(length, whole.End-start) {
			windows = append(windows, window{period: period{Interval: interval.Interval{Start: start, End: start + min(length, whole.End-start)}}})
		}
		return windows
	}
	for _, p := range periods {
		windows = append(windows, window{period: p})
	}
	return windows
}

func (w *window) charge(rule *Rule, claimed interval.Set) {
	if ns := setOf(w.Interval).And(claimed).Len(); ns > 0 {
		w.losses = append(w.losses, loss{rule, ns})
	}
}

// ranking compares the windows of one process after another.
type ranking struct {
	tree    *cct.Tree
	waiting []window
	rows    []schemas.RankedWindow
	scratch [][measures]float64 // by frame; zero between windows
}

// add measures a scene's windows: the program's line of control and the GPUs.
func (r *ranking) add(s *scene) {
	if r.scratch == nil {
		r.scratch = make([][measures]float64, len(r.tree.Frames()))
	}
	var used []cct.FrameID
	note := func(id cct.ID, measure int, amount int64) {
		frame := r.tree.FrameID(r.tree.Function(id))
		if r.scratch[frame] == [measures]float64{} && amount > 0 {
			used = append(used, frame)
		}
		r.scratch[frame][measure] += float64(amount)
	}
	for _, w := range s.windows {
		onCPU := w.Interval
		if w.step != nil {
			onCPU = interval.Interval{Start: w.step.StartNS, End: w.step.EndNS}
		}
		for _, slice := range s.driving.Touching(onCPU) {
			note(slice.Ctx, byTime, slice.Clip(onCPU).Len())
		}
		for _, t := range s.Threads {
			if t == s.Main || t.IsAutograd {
				for _, c := range between(t.Calls, onCPU.Start, onCPU.End, func(c *activity.Call) int64 { return c.Start }) {
					note(c.Ctx, byCalls, 1)
				}
			}
		}
		for _, op := range between(s.Ops, w.Start, w.End, func(op *activity.Op) int64 { return op.Start }) {
			note(op.Ctx, byTime, op.Len())
			note(op.Ctx, byCalls, 1)
		}
		slices.Sort(used)
		for _, frame := range used {
			w.usage, r.scratch[frame] = append(w.usage, usage{frame, r.scratch[frame]}), [measures]float64{}
		}
		w.rank, used = s.Rank, used[:0]
		r.waiting = append(r.waiting, w)
	}
}

// endProcess scores the windows that have been added. A serving engine's steps are compared within their phase.
func (r *ranking) endProcess() {
	phases := map[string][]window{}
	for _, w := range r.waiting {
		phase := ""
		if w.step != nil {
			phase = w.step.Phase
		}
		phases[phase] = append(phases[phase], w)
	}
	for _, phase := range slices.Sorted(maps.Keys(phases)) {
		usual := medianOf(phases[phase])
		for _, w := range phases[phase] {
			r.rows = append(r.rows, r.score(w, usual))
		}
	}
	r.waiting = nil
}

func (r *ranking) score(w window, usual typical) schemas.RankedWindow {
	row := schemas.RankedWindow{Rank: w.rank, StartNS: w.Start, EndNS: w.End, TypicalNS: usual.length}
	if w.step != nil {
		row.Step = schemas.Some(w.step.Step)
	}
	slices.SortStableFunc(w.losses, func(a, b loss) int { return cmp.Compare(b.ns, a.ns) })
	var losses []string
	for i, l := range w.losses {
		if row.LostNS += l.ns; i < mentioned {
			losses = append(losses, l.rule.ID+" "+text.Duration(l.ns))
		}
	}
	if row.Losses = strings.Join(losses, ", "); usual.windows >= leastPeers {
		row.Unlikeness, row.Unusual = schemas.Some(usual.distance(w)), usual.exceededBy(w, r.tree)
	}
	row.Score = float64(row.LostNS)/float64(w.Len()) + row.Unlikeness.Value
	return row
}

func (r *ranking) ranked() []schemas.RankedWindow {
	r.endProcess()
	slices.SortStableFunc(r.rows, func(a, b schemas.RankedWindow) int { return cmp.Compare(b.Score, a.Score) })
	return r.rows
}
