package kineto

import (
	"cmp"
	"slices"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// chooseSteps returns the file's steps, in order and without one inside another:
// the user's if there is a pattern; else the profiler's, unless a serving
// engine marks more. One of the profiler's takes the batch of the engine's within it.
func (f *file) chooseSteps() []schemas.Step {
	var bySource [byPattern + 1][]schemas.Step
	slices.SortStableFunc(f.steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.StartNS, b.StartNS), cmp.Compare(b.EndNS, a.EndNS)) })
	for _, s := range f.steps {
		if f.rows[s.lane].isDrawn || f.hasNoTime(&event{start: s.StartNS, end: s.EndNS}) || s.EndNS >= sink.MaxTime-f.base {
			continue
		}
		s.StartNS, s.EndNS = s.StartNS+f.base, s.EndNS+f.base
		if list := &bySource[s.source]; len(*list) == 0 || s.EndNS > (*list)[len(*list)-1].EndNS {
			*list = append(*list, s.Step)
		}
	}
	served, profiled := bySource[byServingEngine], bySource[byProfiler]
	switch {
	case f.folder.Options.StepPattern != nil:
		if len(bySource[byPattern]) == 0 {
			f.out.Problem(sink.NoSteps, f.name, 1, "no range matches %.200s", f.folder.Options.StepPattern)
		}
		return bySource[byPattern]
	case len(served) > len(profiled):
		return served
	}
	for _, batch := range served {
		if i, ok := tracing.StepAt(profiled, batch.StartNS); ok {
			whole := profiled[i]
			batch.Step, batch.Name, batch.StartNS, batch.EndNS = whole.Step, whole.Name, whole.StartNS, whole.EndNS
			profiled[i] = batch
		}
	}
	return profiled
}
