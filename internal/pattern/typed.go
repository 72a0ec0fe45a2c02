package pattern

import (
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/cct"
)

// MatchTyped marks, by tree and context, the matches of any of the patterns that a person has typed.
// Each must match in some tree.
func MatchTyped(patterns []string, trees ...*cct.Tree) ([][]Mark, error) {
	all := make([][]Mark, len(trees))
	for i, tree := range trees {
		all[i] = make([]Mark, tree.Len())
	}
	for _, pattern := range patterns {
		// It is taken for a part of a name only if no tree has that very name, so that it means the same in all.
		found, err := addMatches(all, trees, pattern)
		if err == nil && !found {
			found, err = addMatches(all, trees, "*"+pattern+"*")
		}
		switch {
		case err != nil:
			return nil, err
		case !found && len(trees) > 1:
			return nil, fmt.Errorf("no call path of any run matches %q", pattern)
		case !found:
			return nil, fmt.Errorf("no call path matches %q", pattern)
		}
	}
	return all, nil
}

func addMatches(all [][]Mark, trees []*cct.Tree, pattern string) (found bool, _ error) {
	for i, tree := range trees {
		marks, err := Match(tree, pattern)
		if err != nil {
			return false, err
		}
		for id, mark := range marks {
			all[i][id] |= mark
		}
		found = found || slices.Max(marks) != 0
	}
	return found, nil
}
