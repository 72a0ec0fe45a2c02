package diff

import (
	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/pattern"
)

// under returns a test for the nodes at or below the patterns' matches. What a match was renamed to or replaced by counts too.
func (c *Comparison) under(patterns ...string) (func(run, node int) bool, error) {
	if len(patterns) == 0 {
		return func(int, int) bool { return false }, nil
	}
	marks, err := pattern.MatchTyped(patterns, treesOf(c.runs)...)
	if err != nil {
		return nil, err
	}
	m := c.matched
	shared, replacement := make([]bool, m.Len()), m.replacements()
	sides := map[cct.ID]presence{} // by replacement, those that have a match in it
	for run, r := range c.runs {
		for node, mark := range marks[run] {
			id := m.places[run][node]
			if above := r.profile.Tree.Parent(cct.ID(node)); mark&pattern.Matches != 0 && above != cct.None && id != m.places[run][r.profile.Tree.Function(above)] {
				shared[id] = true
				sides[replacement[id]] |= r.presence()
			}
		}
	}
	for holder, found := range sides {
		shared[holder] = holder != cct.Root && found != inBoth
	}
	for id := cct.Root + 1; int(id) < m.Len(); id++ {
		shared[id] = shared[id] || shared[m.Parent(id)]
	}
	return func(run, node int) bool { return marks[run][node] != 0 || shared[m.places[run][node]] }, nil
}

// selection returns a test for the nodes that --filter and --drop leave.
func (c *Comparison) selection() (func(run, node int) bool, error) {
	s := c.Options.Selection
	isDropped, err := c.under(s.Drop...)
	if err != nil || s.Filter == "" {
		return func(run, node int) bool { return !isDropped(run, node) }, err
	}
	isKept, err := c.under(s.Filter)
	return func(run, node int) bool { return isKept(run, node) && !isDropped(run, node) }, err
}
