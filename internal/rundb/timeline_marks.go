package rundb

import (
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
)

// Marks is a part of the program whose occurrences are looked for.
type Marks struct {
	// Name says what was asked for.
	Name string
	tops []cct.ID // for each node, the outermost marked one at or above it
}

// Mark marks the subtree of a node of the outline or, for function, those of all nodes with its name and module.
func (t *Timeline) Mark(node cct.ID, function bool) *Marks {
	if !function {
		return t.mark(t.Tree.Frame(node).ShortName(), func(id cct.ID) bool { return id == node })
	}
	wanted := t.Tree.Frame(t.Tree.Function(node))
	return t.mark(wanted.ShortName(), func(id cct.ID) bool {
		f := t.Tree.Frame(id)
		return f.Name == wanted.Name && f.Module == wanted.Module
	})
}

// MarkNamed marks the functions that have part in their name, in either case.
func (t *Timeline) MarkNamed(part string) *Marks {
	matches, lower := make([]bool, len(t.Tree.Frames())), strings.ToLower(part)
	for id, f := range t.Tree.Frames() {
		matches[id] = f.Kind != cct.KindRoot && !f.Kind.InsideFunction() && strings.Contains(strings.ToLower(f.Name), lower)
	}
	return t.mark(part, func(id cct.ID) bool { return matches[t.Tree.FrameID(id)] })
}

func (t *Timeline) mark(name string, isTop func(cct.ID) bool) *Marks {
	m := &Marks{name, slices.Repeat([]cct.ID{cct.None}, t.Tree.Len())}
	for top := cct.Root; int(top) < len(m.tops); top++ {
		if isTop(top) {
			for id := top; id <= t.Tree.Last(top); id++ {
				m.tops[id] = top
			}
			top = t.Tree.Last(top)
		}
	}
	return m
}
