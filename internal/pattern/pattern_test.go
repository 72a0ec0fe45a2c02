package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/cct"
)

// grow returns the tree of paths such as "a/b"; a step such as "x.c:1" is a line.
func grow(paths ...string) *cct.Tree {
	b := cct.NewBuilder()
	for _, path := range paths {
		at := cct.Root
		for name := range strings.SplitSeq(path, "/") {
			frame := cct.Frame{Kind: cct.KindFunction, Name: name}
			if strings.HasPrefix(name, "x.c:") {
				frame.Kind = cct.KindLine
			}
			at = b.Child(at, b.Intern(frame))
		}
	}
	tree, _ := b.Canonical()
	return tree
}

func pathOf(tree *cct.Tree, id cct.ID) string {
	var names []string
	for _, step := range tree.Path(id) {
		names = append(names, tree.Frame(step).Name)
	}
	return strings.Join(names, "/")
}

func TestNames(t *testing.T) {
	tree := grow("main/x.c:1/f(char*)/x.c:2", "main/f(char**)", "main/void g<v<int> > (int)/operator<(a, b)/main")
	for pattern, want := range map[string][]string{
		"f":             {"main/f(char*)", "main/f(char**)"},
		"f(char*)":      {"main/f(char*)"},
		"main > *(*r*)": {"main/f(char*)", "main/f(char**)"},
		"f > *":         nil,
		"f > x.c:2":     {"main/f(char*)/x.c:2"},
		"<root>":        {""},
		"<root> > main": {"main"},
		"mai":           nil,

		"main > void g<v<int> > (int) > operator< > main": {"main/void g<v<int> > (int)/operator<(a, b)/main"},
	} {
		marks, err := Match(tree, pattern)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for id, mark := range marks {
			if mark&Matches != 0 {
				got = append(got, pathOf(tree, cct.ID(id)))
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
	for _, pattern := range []string{"", "...", "a >  > b", strings.Repeat("a > ", maxSteps) + "a"} {
		if _, err := Match(tree, pattern); err == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}

func TestAgainstRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(n int, choices ...string) (picked []string) {
		for range 1 + random.IntN(n) {
			picked = append(picked, choices[random.IntN(len(choices))])
		}
		return picked
	}
	for range 300 {
		var paths []string
		for range 8 {
			paths = append(paths, strings.Join(pick(7, "a", "b", "c", "x.c:1"), "/"))
		}
		tree, steps := grow(paths...), append(pick(3, "a", "b", "*", "..."), pick(1, "a", "*")...)
		if random.IntN(4) == 0 {
			steps = append(steps, "...")
		}
		asRegexp := regexp.MustCompile(strings.NewReplacer("/...", `(/\w)*`, "*", `\w`).Replace("/"+strings.Join(steps, "/")) + "$")
		marks, err := Match(tree, strings.Join(steps, cct.PathSeparator))
		if err != nil {
			t.Fatal(err)
		}
		for id := cct.Root + 1; int(id) < tree.Len(); id++ {
			want := marks[tree.Parent(id)] & Under
			if asRegexp.MatchString("/" + pathOf(tree, id)) {
				want = Matches | Under
			}
			if marks[id] != want {
				t.Fatalf("%q on %s: got %d, want %d", steps, pathOf(tree, id), marks[id], want)
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	tree := grow("main/x.c:1/f(char*)", "main/g<a<b> >")
	f.Add("main > ... > g<a<b> > > *")
	f.Fuzz(func(t *testing.T, pattern string) {
		if marks, err := Match(tree, pattern); err == nil && (len(marks) != tree.Len() || slices.Contains(marks, Matches)) {
			t.Errorf("marks %v", marks)
		}
	})
}
