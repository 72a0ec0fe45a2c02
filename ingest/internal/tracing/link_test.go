package tracing

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/hpcq/hpcq/ingest/internal/spool"
)

func TestLinksAgainstASearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	some := func() (calls []Call) {
		for _, start := range random.Perm(random.IntN(12)) {
			calls = append(calls, Call{spool.Key{Group: random.Uint32N(2), Value: random.Int64N(4) - 1}, int64(start), random.IntN(2) == 0})
		}
		slices.SortFunc(calls, func(a, b Call) int {
			return cmp.Or(cmp.Compare(a.Correlation.Group, b.Correlation.Group), cmp.Compare(a.Correlation.Value, b.Correlation.Value), cmp.Compare(a.Start, b.Start))
		})
		return calls
	}
	scratch := spool.New(t.TempDir(), 0)
	defer scratch.Close()
	for range 2000 {
		calls, operations := some(), some()
		sorter := spool.NewSorter(scratch, 1<<20, func(c *Call) spool.Key { return c.Correlation }, nil)
		for _, c := range calls {
			sorter.Add(&c)
		}
		linker := NewLinker(sorter, func(c *Call) Call { return *c })
		var shared int64
		for _, op := range operations {
			var want *Call
			candidates := slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.Correlation != op.Correlation })
			for i, c := range candidates {
				if i == 0 || c.Start <= op.Start {
					want = &c
				}
			}
			if len(candidates) > 1 {
				shared++
			}
			if got := linker.Find(op.Correlation, op.Start); (got == nil) != (want == nil) || got != nil && *got != *want {
				t.Fatalf("of %v, %v gets %v, want %v", calls, op, got, want)
			}
		}
		if linker.shared != shared {
			t.Fatalf("%d of %v are in doubt among %v, want %d", linker.shared, operations, calls, shared)
		}
	}
}

func TestAStepsFrameHasNoNumber(t *testing.T) {
	for _, c := range []struct {
		pattern, name, frame string
		number               int64
	}{
		{ProfilerStep.String(), "ProfilerStep#12", "ProfilerStep", 12},
		{`epoch (\d+)`, "epoch 3 (train)", "epoch (train)", 3},
		{`^iter`, "iter_17", "iter", Unnumbered},
		{`^(train)`, "train:", "train:", Unnumbered},
		{`^\d+$`, "7", "step", Unnumbered},
	} {
		if frame, number, ok := MatchStep(regexp.MustCompile(c.pattern), c.name); !ok || frame != c.frame || number != c.number {
			t.Errorf("%s in %q gives %q, %d, %t", c.pattern, c.name, frame, number, ok)
		}
	}
}
