package profileview

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// loaded is a profile, and what is to be done once it has loaded without error.
type loaded struct {
	profile *rundb.Profile
	then    func()
	warning string
}

func (v *View) loadFirst() tea.Cmd {
	if v.compared != nil {
		return v.compare(rundb.Selection{}, nil)
	}
	db := v.db
	return v.loading.Start(v.ctx, func(ctx context.Context) (loaded, error) {
		profile, err := db.Preview(ctx)
		if profile == nil && err == nil {
			profile, err = db.Profile(ctx, rundb.Selection{})
		}
		return loaded{profile: profile}, err
	})
}

// load replaces the profile, which stays on the screen meanwhile, and for good if this fails.
func (v *View) load(selection rundb.Selection, then func()) tea.Cmd {
	if v.compared != nil {
		return v.compare(selection, then)
	}
	db := v.db
	v.wanted = selection
	return v.loading.Start(v.ctx, func(ctx context.Context) (loaded, error) {
		profile, err := db.Profile(ctx, selection)
		if err == nil && len(profile.Columns) == 0 {
			err = errors.New("no metric has a value there")
		}
		return loaded{profile: profile, then: then}, err
	})
}

func (v *View) adopt(done ui.Result[loaded]) tea.Cmd {
	if done.Err != nil {
		if v.pending = nil; v.profile == nil || v.profile.IsPreview {
			v.profile, v.err = nil, done.Err
			return nil
		}
		v.wanted = v.profile.Selection
		return ui.Fail(done.Err)
	}
	if done.Value.then != nil {
		done.Value.then()
	}
	if v.profile = done.Value.profile; v.profile.IsPreview {
		return v.load(rundb.Selection{}, nil)
	} else if done.Value.warning != "" {
		return ui.Fail(errors.New(done.Value.warning))
	}
	return nil
}

// choose changes the selection in a way that can be undone. change must not write into its slices.
func (v *View) choose(change func(*rundb.Selection), then ...func()) tea.Cmd {
	selection := v.wanted
	change(&selection)
	return v.load(selection, func() {
		v.undo = append(v.undo, v.profile.Selection)
		for _, action := range then {
			action()
		}
	})
}

func (v *View) undoChoice() tea.Cmd {
	if len(v.undo) == 0 {
		return ui.Send(ui.Say{Text: "There is nothing to undo."})
	}
	last := len(v.undo) - 1
	return v.load(v.undo[last], func() { v.undo = v.undo[:last] })
}

// cancel stops what is under way, and reports whether anything was.
func (v *View) cancel() bool {
	l := v.list()
	// A list that is being made from its root has nothing to fall back on.
	if !v.isBusy() || v.current() == nil || v.profile.IsPreview || v.mode != Flame && l.shown != l.tree {
		return false
	}
	if l.shown == l.tree {
		l.building.Cancel()
	}
	v.loading.Cancel()
	v.search.job.Cancel()
	v.locating.Cancel()
	v.wanted, v.pending = v.profile.Selection, nil
	return true
}

func (v *View) chooseWindow(from, to int64) tea.Cmd {
	return v.choose(func(s *rundb.Selection) {
		if !s.HasWindow() {
			s.Metrics = nil // traces give other metrics than costs do
		}
		s.From, s.To = from, max(to, from+1)
	}, v.startOver)
}

// startOver lets every mode open as it did at first.
func (v *View) startOver() {
	for i := range v.lists {
		v.lists[i].forget()
	}
	v.flame = flame{}
}

func with(list []string, item string) []string { return append(slices.Clip(list), item) }

// leaveOut hides or drops the frame under the cursor, everywhere.
func (v *View) leaveOut(drop bool) tea.Cmd {
	row := v.current()
	if row.IsGroup || row.Node == cct.Root {
		return ui.Send(ui.Say{Text: "Choose a function to leave out."})
	}
	return v.leaveOutPattern(row.Frame.Name, drop)
}

func (v *View) leaveOutPattern(pattern string, drop bool) tea.Cmd {
	if pattern == "" {
		return nil
	}
	return v.choose(func(s *rundb.Selection) {
		if drop {
			s.Drop = with(s.Drop, pattern)
		} else {
			s.Hide = with(s.Hide, pattern)
		}
	})
}

// askNumbers asks for the ranks or threads to count.
func askNumbers[T int32 | int64](v *View, noun string, field func(*rundb.Selection) *[]rundb.Range[T]) {
	v.ask("Only "+noun+"s", "such as 2 or 0-3,8; nothing for all", rundb.JoinRanges(*field(&v.wanted)), func(answer string) tea.Cmd {
		set, ok := numbers.Parse(answer)
		var ranges []rundb.Range[T]
		for _, r := range set {
			ranges, ok = append(ranges, rundb.Range[T]{First: T(r.First), Last: T(r.Last)}), ok && int64(T(r.Last)) == r.Last
		}
		if !ok && answer != "" {
			return ui.Fail(fmt.Errorf("%q is no list of %ss, such as 2 or 0-3,8", answer, noun))
		}
		return v.choose(func(s *rundb.Selection) { *field(s) = ranges })
	})
}
