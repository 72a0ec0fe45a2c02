package advise

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// pattern matches the names of frames.
type pattern = *regexp.Regexp

func named(expression string) pattern { return regexp.MustCompile(expression) }

// names answers questions about the tree, and remembers the answers.
type names struct {
	tree      *cct.Tree
	verdicts  map[pattern][]verdict // by frame
	outermost map[pattern][]cct.ID  // by context
}

type verdict uint8

const (
	untried verdict = iota
	differs
	matches
)

func newNames(tree *cct.Tree) *names {
	return &names{tree, map[pattern][]verdict{}, map[pattern][]cct.ID{}}
}

// is reports whether a context's own frame matches.
func (n *names) is(id cct.ID, p pattern) bool {
	verdicts := n.verdicts[p]
	if verdicts == nil {
		verdicts = make([]verdict, len(n.tree.Frames()))
		n.verdicts[p] = verdicts
	}
	v := &verdicts[n.tree.FrameID(id)]
	if *v == untried {
		f := n.tree.Frame(id)
		if *v = differs; !f.HasAddress && !f.Kind.InsideFunction() && p.MatchString(f.Name) {
			*v = matches
		}
	}
	return *v == matches
}

// tops returns, for each context, the first on its path that matches, or the root. It is nil if none does.
func (n *names) tops(p pattern) []cct.ID {
	tops, ok := n.outermost[p]
	if ok {
		return tops
	}
	for id := cct.Root + 1; int(id) < n.tree.Len(); id++ {
		if !n.is(id, p) {
			continue
		} else if tops == nil {
			tops = make([]cct.ID, n.tree.Len())
		}
		for below := id; below <= n.tree.Last(id); below++ {
			tops[below] = id
		}
		id = n.tree.Last(id)
	}
	n.outermost[p] = tops
	return tops
}

// within reports whether a context or one of its callers matches.
func (n *names) within(id cct.ID, p pattern) bool {
	tops := n.tops(p)
	return tops != nil && tops[id] != cct.Root
}

func (n *names) short(id cct.ID) string { return shortName(n.tree.Frame(id)) }

func shortName(f *cct.Frame) string {
	const longest = 80
	return text.Truncate(text.Safe(f.ShortName()), longest)
}

var libraryFile = regexp.MustCompile(`(^|/)(torch|triton|jax/_src|lib/python[\d.]+)/|^(/usr/|<|\[)|(^|/)(contextlib|functools|runpy|threading)\.py$`)

// source returns the innermost place on a path that is the program's own.
func (n *names) source(id cct.ID) (file string, line schemas.Null[int32]) {
	for ; id != cct.Root; id = n.tree.Parent(id) {
		if f := n.tree.Frame(id); f.File != "" && f.Line > 0 && !libraryFile.MatchString(f.File) {
			return f.File, schemas.Some(f.Line)
		}
	}
	return "", line
}

// shortPath spells a path for people.
func (n *names) shortPath(id cct.ID) string {
	var steps []string
	for _, at := range n.tree.Path(id) {
		f := n.tree.Frame(at)
		if at == id || f.Kind != cct.KindPython || !libraryFile.MatchString(f.File) && !strings.HasPrefix(f.Name, "<built-in ") {
			steps = append(steps, n.short(at))
		}
	}
	const first, last = 2, 6
	if steps = slices.Compact(steps); len(steps) > first+last+1 {
		steps = slices.Replace(steps, first, len(steps)-last, "...")
	}
	return strings.Join(steps, cct.PathSeparator)
}
