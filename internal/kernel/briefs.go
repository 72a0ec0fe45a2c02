package kernel

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/schemas"
)

// loader gathers the kernels of a run.
type loader struct {
	*activity.Run
	kernels  map[string]*draft
	owners   map[cct.ID]*draft // by the context of the kernel itself
	replays  []*replay         // by id
	listings listings
	sources  map[string][]string
	// sampleUnit is that of the metric gpu_samples; empty if there are none.
	sampleUnit string
}

// draft is a brief with what it is made from.
type draft struct {
	Brief
	model stalls.Kernel
	// times is by context. What the profiler charged counts, and else what its trace shows.
	times, tracedTimes map[cct.ID]float64
	tracedLaunches     int64
	sums               map[string]float64 // of the metrics in summed
	traced             shapes
	estimated          mean
	replays            []*replay
	sites              []*site
}

// Briefs returns those of a run's kernels, by their time and then by their samples.
func Briefs(ctx context.Context, run *activity.Run) ([]*Brief, error) {
	l := &loader{Run: run, kernels: map[string]*draft{}, owners: map[cct.ID]*draft{}}
	for _, step := range []func(context.Context) error{
		l.readCosts, l.readOperations, l.readReplays, l.readListings, l.readReplayedCode, l.readSampledCode, l.readSources,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	outline, err := run.DB.OutlineWithNodes()
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(l.owners)) {
		l.owners[id].contexts = append(l.owners[id].contexts, id)
	}
	briefs, total := make([]*Brief, 0, len(l.kernels)), int64(0)
	for _, d := range l.kernels {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		d.settleTime(outline)
		d.settleLaunch()
		l.settleSamples(d)
		briefs, total = append(briefs, new(d.Brief)), total+d.TotalNS.Value
	}
	for _, b := range briefs {
		if b.TotalNS.Valid && total > 0 {
			b.Share = schemas.Some(float64(b.TotalNS.Value) / float64(total))
		}
	}
	slices.SortFunc(briefs, func(a, b *Brief) int {
		return cmp.Or(cmp.Compare(b.TotalNS.Value, a.TotalNS.Value), cmp.Compare(b.Samples, a.Samples), cmp.Compare(a.Name, b.Name))
	})
	return briefs, nil
}

// HasSamples reports whether any kernel of a run was sampled.
func HasSamples(run *activity.Run) bool {
	return slices.ContainsFunc(run.Metrics, func(m schemas.Metric) bool { return m.Name == schemas.GPUSamples && m.Total.Value > 0 })
}

func (l *loader) named(name string) *draft {
	if l.kernels[name] == nil {
		l.kernels[name] = &draft{
			Brief: Brief{Name: name, ShortName: cct.ShortName(name)},
			times: map[cct.ID]float64{}, tracedTimes: map[cct.ID]float64{}, sums: map[string]float64{}, traced: shapes{},
		}
	}
	return l.kernels[name]
}

// at returns the kernel whose own context is id.
func (l *loader) at(id cct.ID) *draft {
	if l.owners[id] == nil {
		l.owners[id] = l.named(l.Tree.Frame(id).Name)
	}
	return l.owners[id]
}

// Contexts returns those of the kernel itself, in order. The caller must not change them.
func (b *Brief) Contexts() []cct.ID { return b.contexts }

// Find returns the kernels that a user may mean: the one in that place from 1, else those with that
// whole or short name, else those whose names hold it in any case.
func Find(briefs []*Brief, name string) (found []*Brief) {
	for place, b := range briefs {
		if fmt.Sprint(place+1) == name {
			return []*Brief{b}
		}
	}
	for _, fits := range []func(*Brief) bool{
		func(b *Brief) bool { return b.Name == name },
		func(b *Brief) bool { return b.ShortName == name || strings.HasSuffix(b.ShortName, "::"+name) },
		func(b *Brief) bool { return strings.Contains(strings.ToLower(b.Name), strings.ToLower(name)) },
	} {
		if found = slices.DeleteFunc(slices.Clone(briefs), func(b *Brief) bool { return !fits(b) }); len(found) > 0 {
			break
		}
	}
	return found
}

// greatest returns a map's keys by their values, the greatest first.
func greatest[Key cmp.Ordered](values map[Key]float64) []Key {
	return slices.SortedFunc(maps.Keys(values), func(a, b Key) int { return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b)) })
}

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// mean is a weighted one of values that may be unknown.
type mean struct{ sum, weight float64 }

func (m *mean) add(value schemas.Null[float64], weight float64) {
	if value.Valid {
		m.sum, m.weight = m.sum+value.Value*weight, m.weight+weight
	}
}

func (m mean) value() schemas.Null[float64] {
	if m.weight <= 0 {
		return schemas.Null[float64]{}
	}
	return schemas.Some(m.sum / m.weight)
}
