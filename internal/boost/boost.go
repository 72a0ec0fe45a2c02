// Package boost fits gradient-boosted regression trees under absolute error. It draws
// no random numbers, so the same examples always give the same model.
package boost

import (
	"context"
	"slices"

	"github.com/hpcq/hpcq/internal/stats"
)

const (
	rounds    = 100
	rate      = 0.15
	depth     = 6
	leastLeaf = 20
)

// Examples are what is learnt from.
type Examples struct {
	// IsCategory has an entry for each feature. A category is a number that has no order.
	IsCategory []bool
	// Features holds one row after the other; NaN is a missing value.
	Features []float64
	Targets  []float64
}

// Model is a sum of trees.
type Model struct {
	scales []scale
	base   float64
	roots  []int32
	nodes  []node
}

// node is a leaf if left is 0. Otherwise its children are left and left + 1.
type node struct {
	toRight       uint64 // a bit for each bin of the feature
	left, feature int32
	value         float64
}

// Fit learns the median of the targets, given the features.
func Fit(ctx context.Context, e Examples) (*Model, error) {
	m, width := &Model{}, len(e.IsCategory)
	if len(e.Targets) == 0 {
		return m, nil
	}
	bins, column := make([]uint8, len(e.Features)), make([]float64, len(e.Targets))
	for feature, isCategory := range e.IsCategory {
		for row := range column {
			column[row] = e.Features[row*width+feature]
		}
		s := newScale(column, isCategory)
		for row, value := range column {
			bins[row*width+feature] = s.bin(value)
		}
		m.scales = append(m.scales, s)
	}
	m.base = stats.Median(slices.Clone(e.Targets))
	g := newGrower(m, bins, e.Targets)
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		g.addTree()
	}
	return m, nil
}

// Predict returns the estimate for one row of features.
func (m *Model) Predict(features []float64) float64 {
	bins := make([]uint8, 0, 32)
	for feature, s := range m.scales {
		bins = append(bins, s.bin(features[feature]))
	}
	sum := m.base
	for _, root := range m.roots {
		n := &m.nodes[root]
		for n.left != 0 {
			n = &m.nodes[n.left+n.side(bins[n.feature])]
		}
		sum += n.value
	}
	return sum
}

func (n *node) side(bin uint8) int32 { return int32(n.toRight >> (bin % maxBins) & 1) }
