package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// window is the times from start up to, but without, end.
type window struct{ start, end int64 }

func (w window) interval() interval.Interval { return interval.Interval{Start: w.start, End: w.end} }

// listedRanges keeps an error about a run with scattered steps to one line.
const listedRanges = 12

// chooseSteps finds the wanted steps, and the windows that they give each input.
func (x *excerpt) chooseSteps(ctx context.Context) error {
	all, err := store.ReadAll(ctx, x.whole, schemas.Steps)
	if err != nil {
		return err
	} else if len(all) == 0 {
		return errors.New("this run has no steps; for a trace, 'hpcq ingest --step-pattern' says which ranges to take for them")
	}
	var present, chosen numbers.Set
	for range x.inputs {
		x.windows = append(x.windows, map[schemas.Null[int32]][]window{})
	}
	for _, step := range all {
		if !isPlace(step.InputID, len(x.inputs)) {
			return store.ErrDangling
		}
		number, windows := numbers.Range{First: step.Step, Last: step.Step}, x.windows[step.InputID][step.Rank]
		x.windows[step.InputID][step.Rank] = windows // a rank whose steps are all unwanted has none
		// Where two steps overlap, the later has the time, as it has the launches.
		if last := len(windows) - 1; last >= 0 {
			windows[last].end = min(windows[last].end, step.StartNS)
		}
		if present = append(present, number); x.wanted.Has(step.Step) {
			chosen, x.steps = append(chosen, number), append(x.steps, step)
			x.windows[step.InputID][step.Rank] = append(windows, window{step.StartNS, step.EndNS})
		}
	}
	for _, r := range x.wanted {
		if !slices.ContainsFunc(x.steps, func(s schemas.Step) bool { return r.Has(s.Step) }) {
			return fmt.Errorf("there is no step %s; this run has: %s", r, present.Abridged(listedRanges))
		}
	}
	for _, byRank := range x.windows {
		for rank, windows := range byRank {
			byRank[rank] = slices.DeleteFunc(windows, func(w window) bool { return w.end <= w.start })
		}
	}
	x.run.OnlySteps = chosen.String()
	return nil
}

// windowsOf returns the windows of a profile's rank, or else those of its input's only rank with steps.
func (x *excerpt) windowsOf(profile int32) []window {
	p := &x.rows[profile]
	byRank := x.windows[p.InputID]
	if len(byRank) == 1 {
		for _, windows := range byRank {
			return windows
		}
	}
	return byRank[p.Rank]
}

// inStep reports whether any rank of an input is in a wanted step.
func (x *excerpt) inStep(input int32, time int64) bool {
	if !isPlace(input, len(x.windows)) {
		return false
	}
	for _, windows := range x.windows[input] {
		if i := sort.Search(len(windows), func(i int) bool { return windows[i].end > time }); i < len(windows) && windows[i].start <= time {
			return true
		}
	}
	return false
}

// settleWindows says what times the profiles, the inputs and the run now cover.
func (x *excerpt) settleWindows() {
	var unknown schemas.Null[int64]
	for id := range x.inputs {
		x.inputs[id].StartNS, x.inputs[id].EndNS = unknown, unknown
	}
	for id, l := range x.lanes {
		p := &x.rows[id]
		if p.StartNS, p.EndNS = unknown, unknown; l.spans > 0 {
			widen(&p.StartNS, &p.EndNS, l.window)
			widen(&x.inputs[p.InputID].StartNS, &x.inputs[p.InputID].EndNS, l.window)
		}
	}
	var onCPU, withGPU []interval.Interval
	x.run.StartNS, x.run.EndNS = unknown, unknown
	for _, step := range x.steps {
		whole := window{step.StartNS, step.EndNS}
		if onCPU = append(onCPU, whole.interval()); step.GPUStartNS.Valid {
			whole = window{min(whole.start, step.GPUStartNS.Value), max(whole.end, step.GPUEndNS.Value)}
		}
		withGPU = append(withGPU, whole.interval())
		widen(&x.run.StartNS, &x.run.EndNS, whole)
	}
	x.run.StepsCPUNS, x.run.ElapsedNS = schemas.Some(interval.Union(onCPU).Len()), schemas.Some(interval.Union(withGPU).Len())
}

func widen(start, end *schemas.Null[int64], w window) {
	if start.Valid {
		w = window{min(w.start, start.Value), max(w.end, end.Value)}
	}
	*start, *end = schemas.Some(w.start), schemas.Some(w.end)
}
