package gputrace

import (
	"cmp"
	"slices"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// step is a range that marks one.
type step struct {
	schemas.Step
	thread    Lane
	isEndless bool
}

// chooseSteps gives each process its steps, in order and without one inside another.
func (t *Trace) chooseSteps() {
	for i := range t.steps {
		if s := &t.steps[i]; s.isEndless {
			s.EndNS = t.latest
		}
	}
	slices.SortStableFunc(t.steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(t.all[a.thread].process.number, t.all[b.thread].process.number),
			cmp.Compare(a.StartNS, b.StartNS), cmp.Compare(b.EndNS, a.EndNS))
	})
	in := t.out.Input()
	for _, s := range t.steps {
		thread := &t.all[s.thread]
		p := thread.process
		if p.endStep == 0 {
			p.firstStep = len(in.Steps)
		} else if s.EndNS <= in.Steps[p.endStep-1].EndNS {
			continue
		}
		in.Steps, in.StepProfiles = append(in.Steps, s.Step), append(in.StepProfiles, thread.place)
		p.endStep = len(in.Steps)
	}
	if pattern := t.options.StepPattern; pattern != nil && len(in.Steps) == 0 {
		t.out.Problem(sink.NoSteps, t.file, 1, "no range matches %.200s", pattern)
	}
}

// joinStep gives an operation the step of its process in which it was launched, if there is one.
func (t *Trace) joinStep(process *Process, p *placed, e *sink.Event) {
	steps := t.out.Input().Steps[process.firstStep:process.endStep]
	if i, ok := tracing.StepAt(steps, p.launchNS); ok {
		if e.Set(sink.StepIndex, int64(process.firstStep+i)); p.kind != wait {
			tracing.AddWork(&steps[i], p.start, p.end)
		}
	}
}
