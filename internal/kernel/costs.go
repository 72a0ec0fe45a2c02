package kernel

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// site is a context with samples.
type site struct {
	ctx cct.ID
	// function is the context of the kernel or device function that it lies in.
	function cct.ID
	all      float64
	// stalled is HPCToolkit's sum of the idle samples, which it alone gives reasons.
	stalled  float64
	byReason map[string]float64
	offset   schemas.Null[int64]
	points   []*stalls.Point
}

// isSummed reports whether a metric is one of HPCToolkit's sums over launches.
func isSummed(name string) bool {
	return strings.HasPrefix(name, "gker_") || strings.HasPrefix(name, "gsamp_") || name == schemas.GPUKernelCount
}

func isIdleSum(name string) bool { return name == "gins_stl_any" || name == "gcycles_stl" }

// readCosts finds the kernels and their samples in the tree.
func (l *loader) readCosts(ctx context.Context) error {
	sites := map[cct.ID]*site{}
	siteAt := func(id cct.ID) *site {
		if sites[id] == nil {
			sites[id] = &site{ctx: id, byReason: map[string]float64{}}
		}
		return sites[id]
	}
	type sum struct {
		ctx    cct.ID
		metric string
		value  float64
	}
	var sums []sum
	readers, wanted := map[int32]func(cct.ID, float64){}, parquetio.Range{Column: "metric_id", Min: math.MaxInt32}
	for _, m := range l.Metrics {
		switch reason, isStall := strings.CutPrefix(m.Name, schemas.StallPrefix); {
		case !m.Total.Valid:
			continue
		case m.Name == schemas.GPUKernelTime:
			readers[m.ID] = func(id cct.ID, ns float64) { l.at(l.Tree.Function(id)).times[l.Tree.Function(id)] += ns }
		case m.Name == schemas.GPUSamples:
			l.sampleUnit, readers[m.ID] = m.Unit, func(id cct.ID, n float64) { siteAt(id).all = n }
		case isIdleSum(m.Name):
			readers[m.ID] = func(id cct.ID, n float64) { siteAt(id).stalled += n }
		case isStall && m.PartOf != "":
			readers[m.ID] = func(id cct.ID, n float64) { siteAt(id).byReason[reason] = n }
		case isSummed(m.Name):
			readers[m.ID] = func(id cct.ID, value float64) { sums = append(sums, sum{id, m.Name, value}) }
		default:
			continue
		}
		wanted.Min, wanted.Max = min(wanted.Min, int64(m.ID)), int64(m.ID)
	}
	err := store.Each(ctx, l.DB, schemas.ContextCosts, []parquetio.Range{wanted}, func(c *schemas.ContextCost) error {
		if !l.HasContext(c.CtxID) {
			return store.ErrDangling
		} else if read := readers[c.MetricID]; read != nil && c.Self > 0 {
			read(cct.ID(c.CtxID), c.Self)
		}
		return nil
	})
	launched := map[cct.ID][]cct.ID{}
	for id := range l.owners {
		launched[l.Tree.Parent(id)] = append(launched[l.Tree.Parent(id)], id)
	}
	for _, s := range sums {
		if s.metric == schemas.GPUKernelCount {
			l.at(l.Tree.Function(s.ctx)).sums[s.metric] += s.value
		} else {
			l.at(l.kernelAround(s.ctx, launched)).sums[s.metric] += s.value
		}
	}
	for _, id := range slices.Sorted(maps.Keys(sites)) {
		if s := sites[id]; s.all > 0 {
			own := l.kernelAround(id, launched)
			s.function = l.functionAround(id, own)
			l.at(own).sites = append(l.at(own).sites, s)
			l.at(own).model.OnlyIdle = l.at(own).model.OnlyIdle || s.stalled > 0
		}
	}
	return err
}

// kernelAround returns the context of the kernel that id lies in. Without a structure file, HPCToolkit's
// samples lie beside their kernel, below the placeholder of its launch.
func (l *loader) kernelAround(id cct.ID, launched map[cct.ID][]cct.ID) cct.ID {
	for at := id; at != cct.Root; at = l.Tree.Parent(at) {
		switch frame := l.Tree.Frame(at); {
		case frame.Kind == cct.KindKernel:
			return at
		case frame.Name == cct.GPUKernel && len(launched[at]) == 1:
			return launched[at][0]
		case frame.Name == cct.GPUKernel:
			return at
		}
	}
	return l.Tree.Function(id)
}

// functionAround returns the context of the named function that holds id's code, or else the kernel's.
func (l *loader) functionAround(id, kernel cct.ID) cct.ID {
	for l.Tree.Frame(id).Kind.InsideFunction() || l.Tree.Frame(id).Kind == cct.KindInlined {
		id = l.Tree.Parent(id)
	}
	if frame := l.Tree.Frame(id); frame.Kind == cct.KindFunction && !frame.IsUnnamed() {
		return id
	}
	return kernel
}

// stalls returns a site's samples by reason. They sum to all.
func (s *site) stalls(onlyIdle bool) (found []stalls.Stall) {
	const noise = 1e-9
	rest := s.all
	add := func(reason string, n float64, isIdle bool) {
		if n = min(n, rest); n > noise*s.all {
			found, rest = append(found, stalls.Stall{Reason: reason, Samples: stalls.Samples{All: n}}), rest-n
			if isIdle {
				found[len(found)-1].Idle = n
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(s.byReason)) {
		if reason != otherReason {
			add(reason, s.byReason[reason], onlyIdle)
		}
	}
	if !onlyIdle {
		add(otherReason, rest, false)
		return found
	}
	add(otherReason, max(s.stalled-(s.all-rest), s.byReason[otherReason]), true)
	add(stalls.Active, rest, false)
	return found
}

const otherReason = "other"
