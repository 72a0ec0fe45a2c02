// Package advise looks for known faults in a run and says what each costs. A rule is one file
// that points at instances and the time they lose; the rest shares that time out and ranks.
package advise

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/analysis"
	"github.com/hpcq/hpcq/schemas"
)

// Analysis fills the tables of advice.
var Analysis = analysis.Analysis{Tables: []*schemas.Table{schemas.Findings.Table, schemas.NotChecked.Table, schemas.RankedWindows.Table}, Run: advise}

// adviser holds what outlasts a recording.
type adviser struct {
	*activity.Run
	names      *names
	details    *details
	tallies    map[*Rule]*tally
	rankings   ranking
	simulation simulation
	kernels    *sampledKernels

	recordings, processes int
	examined              int64 // the time of all steps of all processes
	unclaimed             int64 // the part of that which no rule has
}

func advise(ctx context.Context, run *activity.Run, out analysis.Output) error {
	a := &adviser{Run: run, names: newNames(run.Tree), tallies: map[*Rule]*tally{}, rankings: ranking{tree: run.Tree}}
	for _, rule := range Rules {
		a.tallies[rule] = &tally{groups: map[cct.ID]*group{}}
	}
	var err error
	if a.details, err = openDetails(ctx, run); err != nil {
		return err
	}
	defer a.details.close()
	if a.kernels, err = findSampledKernels(ctx, run); err != nil {
		return err
	}
	processes, current := run.Processes(), -1
	err = run.Each(ctx, func(r *activity.Recording) error {
		if r.Process != current {
			current, a.processes = r.Process, a.processes+1
			a.rankings.endProcess()
			if err := a.details.load(processes[current]); err != nil {
				return err
			}
		}
		return a.examine(ctx, newScene(a, r))
	})
	if err != nil {
		return err
	} else if err := a.simulate(ctx); err != nil {
		return err
	}
	a.kernels.settle(a)
	for _, rule := range Rules {
		if rule.checkRun != nil {
			if err := rule.checkRun(ctx, a, a.tallies[rule]); err != nil {
				return err
			}
		}
	}
	return cmp.Or(analysis.Put(out, schemas.Findings, a.findings()), analysis.Put(out, schemas.NotChecked, a.notChecked()),
		analysis.Put(out, schemas.RankedWindows, a.rankings.ranked()), a.simulation.Put(out))
}

func (a *adviser) examine(ctx context.Context, s *scene) error {
	a.recordings, a.examined = a.recordings+1, a.examined+s.scope.Len()
	for _, rule := range Rules {
		if rule.check == nil || ctx.Err() != nil {
			continue
		}
		s.found, s.missing = s.found[:0], ""
		for _, need := range rule.needs {
			if s.missing = need(s); s.missing != "" {
				break
			}
		}
		if s.missing == "" {
			rule.check(s)
		}
		t := a.tallies[rule]
		if s.missing != "" && len(s.found) == 0 {
			t.skip(s.missing)
		}
		t.add(s, s.claim(rule))
	}
	a.kernels.add(s)
	a.unclaimed += s.unclaimed.Len()
	a.rankings.add(s)
	return ctx.Err()
}

func (a *adviser) notChecked() (rows []schemas.UncheckedRule) {
	for _, rule := range Rules {
		switch t := a.tallies[rule]; {
		case rule.check != nil && a.recordings == 0:
			rows = append(rows, schemas.UncheckedRule{Rule: rule.ID, Reason: "the run has no trace, only sums"})
		case rule.check != nil && t.skipped > 0 && t.skipped < a.recordings:
			rows = append(rows, schemas.UncheckedRule{Rule: rule.ID, Reason: fmt.Sprintf("in %d of %d recordings, %s", t.skipped, a.recordings, t.reason)})
		case t.skipped > 0:
			rows = append(rows, schemas.UncheckedRule{Rule: rule.ID, Reason: t.reason})
		}
	}
	return append(rows, a.kernels.notChecked()...)
}
