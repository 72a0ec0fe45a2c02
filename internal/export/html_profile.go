package export

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

const (
	maxFlameNodes = 30_000
	maxTableRows  = 200
)

// flameTree is the costliest nodes, parents first.
type flameTree struct {
	Parent []int `json:"parent"`
	Frame  []int `json:"frame"`
	// LeftOut counts the nodes with a cost that did not fit. Their callers' costs still hold theirs.
	LeftOut int `json:"leftOut"`
}

type pageMetric struct {
	Name  string  `json:"name"`
	Unit  string  `json:"unit"`
	Total float64 `json:"total"`
	// Inclusive and Exclusive are by node of the flame graph.
	Inclusive []float64 `json:"inclusive"`
	Exclusive []float64 `json:"exclusive"`
	// Functions are those that cost most themselves, summed over the whole tree.
	Functions []functionRow `json:"functions"`
}

type functionRow struct {
	Frame     int     `json:"frame"`
	Exclusive float64 `json:"exclusive"`
	Inclusive float64 `json:"inclusive"`
}

type kernelRow struct {
	Frame int     `json:"frame"`
	NS    float64 `json:"ns"`
	Count float64 `json:"count"`
	Share float64 `json:"share"`
}

func (d *pageData) addProfile(all paths) {
	var selves, inclusives [][]float64
	shares := make([]float64, all.Len()) // the greatest of any metric, and never less than a callee's
	for i, m := range all.metrics {
		if !slices.ContainsFunc(all.self[i], func(value float64) bool { return value != 0 }) {
			continue
		}
		inclusive := all.Inclusive(all.self[i])
		greatest := max(slices.Max(inclusive), -slices.Min(inclusive))
		for id, value := range inclusive {
			shares[id] = max(shares[id], math.Abs(value)/greatest)
		}
		selves, inclusives = append(selves, all.self[i]), append(inclusives, inclusive)
		d.Metrics = append(d.Metrics, pageMetric{Name: m.Name, Unit: m.Unit, Total: inclusive[cct.Root], Functions: d.functions(all.Tree, all.self[i])})
	}
	for id := cct.ID(all.Len() - 1); id > cct.Root; id-- {
		shares[all.Parent(id)] = max(shares[all.Parent(id)], shares[id])
	}

	places := map[cct.ID]int{cct.None: -1}
	for _, id := range d.chooseNodes(shares) {
		places[id] = len(d.Tree.Parent)
		d.Tree.Parent, d.Tree.Frame = append(d.Tree.Parent, places[all.Parent(id)]), append(d.Tree.Frame, d.frame(all.Frame(id)))
		for i := range d.Metrics {
			m := &d.Metrics[i]
			m.Inclusive, m.Exclusive = append(m.Inclusive, inclusives[i][id]), append(m.Exclusive, selves[i][id])
		}
	}
}

// chooseNodes returns those with the greatest shares, in order. A parent comes before its children, so it wins a tie.
func (d *pageData) chooseNodes(shares []float64) (chosen []cct.ID) {
	for id, share := range shares {
		if share > 0 {
			chosen = append(chosen, cct.ID(id))
		}
	}
	if len(chosen) > maxFlameNodes {
		slices.SortFunc(chosen, func(a, b cct.ID) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) })
		chosen, d.Tree.LeftOut = chosen[:maxFlameNodes], len(chosen)-maxFlameNodes
		slices.Sort(chosen)
	}
	return chosen
}

// costliest returns the frames that have a value, the greatest first.
func costliest(values []float64) (ids []int) {
	for id, value := range values {
		if value != 0 && id != int(cct.RootFrame) {
			ids = append(ids, id)
		}
	}
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(math.Abs(values[b]), math.Abs(values[a])) })
	return ids
}

func (d *pageData) functions(tree *cct.Tree, self []float64) []functionRow {
	exclusive, inclusive := tree.Functions().Sums(tree, self)
	ids, rows := costliest(exclusive), []functionRow{}
	for _, id := range ids[:min(len(ids), maxTableRows)] {
		rows = append(rows, functionRow{d.frame(&tree.Frames()[id]), exclusive[id], inclusive[id]})
	}
	return rows
}

// addKernels lists the kernels of the selection, whichever metrics the page shows.
func (d *pageData) addKernels(ctx context.Context, source Source, shown *rundb.Profile) error {
	if metricset.FirstNamed(shown.Metrics, schemas.GPUKernelTime) == nil {
		return nil
	}
	selection := source.Selection
	if selection.Metrics = []string{schemas.GPUKernelTime}; metricset.FirstNamed(shown.Metrics, schemas.GPUKernelCount) != nil {
		selection.Metrics = append(selection.Metrics, schemas.GPUKernelCount)
	}
	p, err := source.DB.Profile(ctx, selection)
	if err != nil {
		return err
	}
	tree, functions := p.Tree.Tree, p.Tree.Functions()
	times, _ := functions.Sums(tree, p.Sums[0].Self)
	counts := make([]float64, len(times))
	if len(p.Sums) > 1 {
		counts, _ = functions.Sums(tree, p.Sums[1].Self)
	}
	ids := costliest(times)
	for _, id := range ids[:min(len(ids), maxTableRows)] {
		d.Kernels = append(d.Kernels, kernelRow{d.frame(&tree.Frames()[id]), times[id], counts[id], times[id] / cmp.Or(p.Sums[0].Inclusive[cct.Root], 1)})
	}
	d.MoreKernels = len(ids) - len(d.Kernels)
	return nil
}
