package profileview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

type search struct {
	text    string // in lower case; "" if nothing is sought
	job     ui.Job[searchResult]
	of      searched
	matches []cct.ID // costliest first
	at      int
}

// searched is what the matches depend on.
type searched struct {
	profile    *rundb.Profile
	text       string
	column     int
	byFunction bool
}

func (s *search) finds(f *cct.Frame) bool { return s.text != "" && contains(f, s.text) }

func contains(f *cct.Frame, lower string) bool {
	return strings.Contains(strings.ToLower(f.Name), lower)
}

func (v *View) find(sought string) tea.Cmd {
	v.search.text, v.search.of = strings.ToLower(sought), searched{}
	if sought == "" {
		return nil
	}
	return v.nextMatch(0)
}

func (v *View) nextMatch(step int) tea.Cmd {
	s := &v.search
	of := searched{v.profile, s.text, v.list().order.Column, v.mode == BottomUp || v.mode == Flat}
	switch {
	case s.text == "":
		return ui.Send(ui.Say{Text: "Press / to find a name."})
	case s.of != of:
		s.of, s.matches = searched{}, nil
		return s.job.Start(v.ctx, func(context.Context) (searchResult, error) { return searchResult{of, of.run()}, nil })
	case len(s.matches) == 0:
		return ui.Fail(fmt.Errorf("nothing with a cost has %q in its name", s.text))
	}
	s.at = (s.at + step + len(s.matches)) % len(s.matches)
	return tea.Batch(v.reveal(s.matches[s.at]), ui.Send(ui.Say{Text: fmt.Sprintf("Match %s of %s, costliest first. n goes on, N back.", text.Integer(s.at+1), text.Integer(len(s.matches)))}))
}

type searchResult struct {
	of      searched
	matches []cct.ID
}

func (v *View) found(done ui.Result[searchResult]) tea.Cmd {
	v.search.of, v.search.matches, v.search.at = done.Value.of, done.Value.matches, 0
	if v.current() == nil {
		return nil
	}
	return v.nextMatch(0)
}

func (s searched) run() (matches []cct.ID) {
	tree, rows := s.profile.Tree, calltree.New(s.profile, calltree.TopDown, calltree.Order{Column: s.column})
	isMatch := make([]bool, len(tree.Frames()))
	for id := range isMatch {
		f := &tree.Frames()[id]
		isMatch[id] = contains(f, s.text) && (!s.byFunction || !f.Kind.InsideFunction())
	}
	for id := cct.Root + 1; int(id) < tree.Len(); id++ {
		if isMatch[tree.FrameID(id)] && rows.HasCost(id) {
			matches = append(matches, id)
		}
	}
	cost := func(id cct.ID) float64 { return rows.Leading().Inclusive[id] }
	if s.byFunction {
		functions, seen := tree.Functions(), map[cct.FrameID]bool{}
		_, inclusive := functions.Sums(tree.Tree, rows.Leading().Self)
		cost = func(id cct.ID) float64 { return inclusive[functions.Of[id]] }
		matches = slices.DeleteFunc(matches, func(id cct.ID) (isRepeat bool) {
			isRepeat, seen[functions.Of[id]] = seen[functions.Of[id]], true
			return isRepeat
		})
	}
	slices.SortStableFunc(matches, func(a, b cct.ID) int { return cmp.Compare(cost(b), cost(a)) })
	return matches
}
