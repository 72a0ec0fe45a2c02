package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/schemas"
)

// Kernel is a kernel's time, in ns, over all its call paths.
type Kernel struct {
	Name   string `json:"name"`
	Was    string `json:"was,omitempty"`
	Status Status `json:"status"`
	Pair
	Ratio schemas.Null[float64] `json:"ratio"`
	Count Pair                  `json:"count"`
}

// Kernels returns those whose name, time or number of launches differs, the greatest change first.
func (c *Comparison) Kernels() []Kernel {
	if !slices.ContainsFunc(c.runs, func(r *run) bool { return r.self[kernelTime] != nil }) {
		return []Kernel{}
	}
	times, counts := c.inclusive(c.means(c.costsOf(kernelTime, c.counts))), c.inclusive(c.means(c.costsOf(kernelCount, c.counts)))
	byNames := ledger.Ledger[[2]string, Kernel]{Rows: []Kernel{}}
	for id := cct.Root; int(id) < c.matched.Len(); id++ {
		f := c.matched.Frame(id)
		if f.Kind != cct.KindKernel {
			continue
		}
		names := [2]string{f.Name, c.matched.was[id].Name}
		k := byNames.At(names, Kernel{Name: names[0], Was: names[1]})
		k.add(times[id])
		k.Count.add(counts[id])
		id = c.matched.Last(id)
	}
	kernels := slices.DeleteFunc(byNames.Rows, func(k Kernel) bool {
		return !k.differs() && !k.Count.differs() && (k.Was == "" || k.Pair == Pair{})
	})
	for i := range kernels {
		k := &kernels[i]
		switch k.Ratio = finite(noise.Ratio(k.Before, k.After)); {
		case k.Was != "":
			k.Status = Renamed
		case k.Before == 0 && k.Count.Before == 0:
			k.Status = New
		case k.After == 0 && k.Count.After == 0:
			k.Status = Vanished
		default:
			k.Status = Changed
		}
	}
	slices.SortFunc(kernels, func(a, b Kernel) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Change()), math.Abs(a.Change())), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Was, b.Was))
	})
	return kernels
}
