package rundb

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// Series is a counter over a window.
type Series struct {
	Name, Unit string
	// Values has the greatest value of each cell, or NaN before the first and where nothing was recorded.
	Values []float64
	// Min and Max are those of the whole run, so that the scale stays as the window moves.
	Min, Max float64
}

// HasCounters reports whether Counters has anything to look through.
func (t *Timeline) HasCounters() bool {
	return t.db.Manifest().Rows(schemas.Counters.Name)+t.db.Manifest().Rows(schemas.MemoryEvents.Name) > 0
}

// Counters returns the first so many of the allocator's and the counter tracks
// that the processes of some lanes have. It reads all their values, but keeps none.
func (t *Timeline) Counters(ctx context.Context, w trace.Window, lanes []int, most int) ([]Series, error) {
	if !t.HasCounters() {
		return nil, nil
	}
	byProfile, byInput, err := t.owners(ctx, lanes)
	if err != nil {
		return nil, err
	}
	tracks := trackSet{window: w, most: most, places: map[trackKey]*track{}}
	err = store.Each(ctx, t.db.store, schemas.MemoryEvents, nil, func(e *schemas.MemoryEvent) error {
		if owner := byProfile[e.ProfileID]; owner != nil && e.TotalAllocated.Valid {
			tracks.add(trackKey{owner: owner, name: e.DeviceType, device: e.Device, unit: schemas.Bytes}, e.TimeNS, float64(e.TotalAllocated.Value))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = store.Each(ctx, t.db.store, schemas.Counters, nil, func(c *schemas.Counter) error {
		if owner := byInput[c.InputID]; owner != nil {
			tracks.add(trackKey{owner: owner, pid: c.PID, name: c.Name, series: c.Series}, c.TimeNS, c.Value)
		}
		return nil
	})
	series := make([]Series, len(tracks.all))
	for i, track := range tracks.all {
		series[i] = track.series(w)
	}
	return series, err
}

// owners returns the process of each profile and input of some lanes' processes.
func (t *Timeline) owners(ctx context.Context, lanes []int) (byProfile, byInput map[int32]*process, _ error) {
	wanted := map[processID]*process{}
	for _, lane := range lanes {
		wanted[t.Lanes[lane].process.processID] = t.Lanes[lane].process
	}
	byProfile, byInput = map[int32]*process{}, map[int32]*process{}
	return byProfile, byInput, store.Each(ctx, t.db.store, schemas.Profiles, nil, func(p *schemas.Profile) error {
		if owner := wanted[processOf(p)]; owner != nil {
			byProfile[p.ID], byInput[p.InputID] = owner, cmp.Or(byInput[p.InputID], owner)
		}
		return nil
	})
}

type trackKey struct {
	owner                   *process
	pid, name, series, unit string
	device                  schemas.Null[int32]
}

func (k trackKey) String() string {
	words := []string{k.name, k.series}
	if k.unit == schemas.Bytes {
		if words[1] = "memory"; k.device.Valid {
			words[0] += fmt.Sprintf(":%d", k.device.Value)
		}
	} else if k.series == k.name || k.series == "value" {
		words = words[:1]
	}
	if k.owner.rank.Valid {
		words = slices.Insert(words, 0, fmt.Sprintf("rank %d", k.owner.rank.Value))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// track takes values in any order. Its cell 0 is all time before the window.
type track struct {
	trackKey
	cells    []trackCell
	min, max float64
}

type trackCell struct {
	isSet          bool
	earliest, time int64
	last, peak     float64
}

type trackSet struct {
	window trace.Window
	most   int
	all    []*track
	places map[trackKey]*track
}

func (s *trackSet) add(key trackKey, time int64, value float64) {
	t := s.places[key]
	if math.IsNaN(value) || math.IsInf(value, 0) || t == nil && len(s.all) >= s.most {
		return
	} else if t == nil {
		t = &track{key, make([]trackCell, s.window.Cells+1), value, value}
		s.places[key], s.all = t, append(s.all, t)
	}
	if t.min, t.max = min(t.min, value), max(t.max, value); time >= s.window.End() {
		return
	}
	cell := &t.cells[0]
	if time >= s.window.Start {
		cell = &t.cells[1+s.window.Cell(time)]
	}
	if !cell.isSet {
		*cell = trackCell{true, time, time, value, value}
	} else if cell.earliest, cell.peak = min(cell.earliest, time), max(cell.peak, value); time >= cell.time {
		cell.time, cell.last = time, value
	}
}

func (t *track) series(w trace.Window) Series {
	s := Series{t.String(), t.unit, make([]float64, w.Cells), t.min, t.max}
	held := t.cells[0]
	for i, cell := range t.cells[1:] {
		isRecorded := slices.ContainsFunc(t.owner.recorded, func(r interval.Interval) bool { return r.Start < w.Time(i+1) && w.Time(i) < r.End })
		switch {
		case cell.isSet && held.isSet && cell.earliest > w.Time(i):
			s.Values[i], held = max(cell.peak, held.last), cell
		case cell.isSet:
			s.Values[i], held = cell.peak, cell
		case held.isSet && isRecorded:
			s.Values[i] = held.last
		default:
			s.Values[i] = math.NaN()
		}
	}
	return s
}
