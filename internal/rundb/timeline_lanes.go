package rundb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
	"github.com/hpcq/hpcq/schemas"
)

// Lane is a thread or a stream that has spans, through all capture windows.
type Lane struct {
	interval.Interval
	Label string
	// Waiting marks a thread that only waits in a runtime's event loop.
	GPU, Waiting bool
	Rank         schemas.Null[int32]

	parts   []lanePart // in the order of time
	process *process
}

// lanePart is the profile of one capture window.
type lanePart struct {
	interval.Interval
	profile int32
}

type process struct {
	processID
	recorded []interval.Interval
}

type processID struct {
	host string
	rank schemas.Null[int32]
	pid  schemas.Null[int64]
}

func processOf(p *schemas.Profile) processID { return processID{p.Host, p.Rank, p.PID} }

func (t *Timeline) loadLanes(ctx context.Context) error {
	steps, err := ReadAll(ctx, t.db, schemas.Steps)
	if err != nil {
		return err
	}
	t.Steps = joinSteps(steps)
	captured, err := t.db.excerptWindows(ctx, steps)
	if err != nil {
		return err
	}
	var owner *process
	var processes []*process
	extents := map[int32]interval.Interval{} // of each input of the current process
	finish := func() {
		for input, extent := range extents {
			if windows := captured[input]; windows != nil {
				owner.recorded = append(owner.recorded, windows...)
			} else {
				owner.recorded = append(owner.recorded, extent)
			}
		}
		clear(extents)
	}
	t.Lanes = make([]Lane, 0, min(max(t.db.Manifest().Rows(schemas.Profiles.Name), 0), 1<<16))
	err = pages.EachProfile(t.db.store, func(p *schemas.Profile) error {
		if !p.StartNS.Valid {
			return nil
		}
		extent := interval.Interval{Start: p.StartNS.Value, End: p.EndNS.Value}
		if extent.End < extent.Start {
			return fmt.Errorf("profile %d ends before it starts", p.ID)
		}
		if owner == nil || owner.processID != processOf(p) {
			finish()
			owner = &process{processID: processOf(p)}
			processes = append(processes, owner)
		}
		if before, ok := extents[p.InputID]; ok {
			extents[p.InputID] = before.Hull(extent)
		} else {
			extents[p.InputID] = extent
		}
		t.addLane(p, lanePart{extent, p.ID}, owner)
		return nil
	})
	if finish(); err != nil || len(t.Lanes) == 0 {
		return err
	}
	t.Interval = t.Lanes[0].Interval
	for _, p := range processes {
		p.recorded = interval.Join(p.recorded)
		t.Captures = append(t.Captures, p.recorded...)
	}
	for _, lane := range t.Lanes {
		t.Interval = t.Hull(lane.Interval)
	}
	if t.Captures = interval.Join(t.Captures); t.End > maxTime || t.Start < -maxTime || t.End-maxRunNS > t.Start {
		return fmt.Errorf("%s: the traces reach from %d to %d ns, which is too far to draw", t.db.Dir(), t.Start, t.End)
	}
	return nil
}

// These leave room for a window's arithmetic.
const (
	maxTime  = 3 << 61
	maxRunNS = 1 << 61
)

// addLane continues the last lane if p is the same thread in another capture window.
func (t *Timeline) addLane(p *schemas.Profile, part lanePart, owner *process) {
	waiting := p.Activity == schemas.Waiting
	if n := len(t.Lanes); n > 0 {
		last := &t.Lanes[n-1]
		overlaps := func(other lanePart) bool { return other.Start < part.End && part.Start < other.End }
		if last.process == owner && last.Label == p.Name && !slices.ContainsFunc(last.parts, overlaps) {
			last.Interval, last.Waiting, last.parts = last.Hull(part.Interval), last.Waiting && waiting, append(last.parts, part)
			slices.SortFunc(last.parts, func(a, b lanePart) int { return cmp.Compare(a.Start, b.Start) })
			return
		}
	}
	t.Lanes = append(t.Lanes, Lane{part.Interval, p.Name, p.Kind == schemas.GPU, waiting, p.Rank, []lanePart{part}, owner})
}

// excerptWindows returns, for a database that --step has made, what is left of each input.
func (db *DB) excerptWindows(ctx context.Context, steps []schemas.Step) (map[int32][]interval.Interval, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	run, err := db.Run(ctx)
	if err != nil || run.OnlySteps == "" {
		return nil, err
	}
	windows := map[int32][]interval.Interval{}
	for _, step := range steps {
		window := interval.Interval{Start: step.StartNS, End: step.EndNS}
		if step.GPUEndNS.Valid {
			window.End = max(window.End, step.GPUEndNS.Value)
		}
		windows[step.InputID] = append(windows[step.InputID], window)
	}
	return windows, nil
}

func joinSteps(rows []schemas.Step) (steps []Step) {
	slices.SortFunc(rows, func(a, b schemas.Step) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.StartNS, b.StartNS))
	})
	for _, row := range rows {
		next := Step{interval.Interval{Start: row.StartNS, End: row.EndNS}, row.Step}
		if last := len(steps) - 1; last >= 0 && steps[last].Number == next.Number && next.Start <= steps[last].End {
			steps[last].Interval = steps[last].Hull(next.Interval)
		} else {
			steps = append(steps, next)
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.Start, b.Start) })
	return steps
}

// Select returns the lanes of some ranks, or of all, and how many waiting threads it left out.
func (t *Timeline) Select(ranks []RankRange, waiting bool) (lanes []int, hidden int) {
	for i := range t.Lanes {
		lane := &t.Lanes[i]
		has := func(r RankRange) bool {
			return lane.Rank.Valid && r.First <= lane.Rank.Value && lane.Rank.Value <= r.Last
		}
		switch {
		case len(ranks) > 0 && !slices.ContainsFunc(ranks, has):
		case lane.Waiting && !waiting:
			hidden++
		default:
			lanes = append(lanes, i)
		}
	}
	if len(lanes) == 0 && hidden > 0 {
		return t.Select(ranks, true)
	}
	return lanes, hidden
}

func (t *Timeline) laneOf(profile int32) (int, error) {
	lane := slices.IndexFunc(t.Lanes, func(l Lane) bool {
		return slices.ContainsFunc(l.parts, func(p lanePart) bool { return p.profile == profile })
	})
	if lane < 0 {
		return 0, fmt.Errorf("profile %d has no trace", profile)
	}
	return lane, nil
}
