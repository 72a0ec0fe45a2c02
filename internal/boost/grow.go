package boost

import (
	"cmp"
	"slices"

	"github.com/hpcq/hpcq/internal/stats"
)

// medianSample is the most residuals that a leaf's value is taken from.
const medianSample = 101

// tally has a number of rows in its low half, and in its high half the sum of their residuals' signs.
type tally int64

func (t tally) rows() int64  { return int64(uint32(t)) }
func (t tally) signs() int64 { return int64(t >> 32) }

// purity is what a split seeks to raise.
func (t tally) purity() float64 { return float64(t.signs()*t.signs()) / float64(t.rows()) }

// histogram has a tally for each bin of each feature.
type histogram [][maxBins]tally

// grower adds trees to a model, each fitted to what those before it left.
type grower struct {
	*Model
	bins       []uint8
	residuals  []float64
	tallies    []tally // of each row alone
	rows, held []int32
	histograms [depth]histogram
	sample     []float64
}

func newGrower(m *Model, bins []uint8, targets []float64) *grower {
	count := len(targets)
	g := &grower{Model: m, bins: bins, sample: make([]float64, medianSample), tallies: make([]tally, count), rows: make([]int32, count), held: make([]int32, count)}
	for _, target := range targets {
		g.residuals = append(g.residuals, target-m.base)
	}
	for level := range g.histograms {
		g.histograms[level] = make(histogram, len(m.scales))
	}
	return g
}

func (g *grower) addTree() {
	var all tally
	for row, residual := range g.residuals {
		g.rows[row], g.tallies[row] = int32(row), tally(cmp.Compare(residual, 0))<<32+1
		all += g.tallies[row]
	}
	root := int32(len(g.nodes))
	g.roots, g.nodes = append(g.roots, root), append(g.nodes, node{})
	g.count(g.histograms[0], g.rows)
	g.grow(root, g.rows, all, g.histograms[0], 1)
}

func (g *grower) count(into histogram, rows []int32) {
	clear(into)
	for _, row := range rows {
		one := g.tallies[row]
		for feature, bin := range g.bins[int(row)*len(into):][:len(into)] {
			into[feature][bin%maxBins] += one
		}
	}
}

// grow makes node id a leaf, or splits it into children at a level. It uses h up.
func (g *grower) grow(id int32, rows []int32, all tally, h histogram, level int) {
	var best split
	if level <= depth && len(rows) >= 2*leastLeaf {
		best = g.bestSplit(h, all)
	}
	if best.right == 0 {
		g.nodes[id].value = g.settle(rows)
		return
	}
	best.left = int32(len(g.nodes))
	g.nodes[id] = best.node
	g.nodes = append(g.nodes, node{}, node{})

	parts, tallies := g.partition(rows, &best.node), [2]tally{all - best.right, best.right}
	small := int32(0)
	if len(parts[1]) < len(parts[0]) {
		small = 1
	}
	// Only the smaller child is counted; the other has the rest.
	var ofSmall histogram
	if level < depth {
		ofSmall = g.histograms[level]
		g.count(ofSmall, parts[small])
		for feature := range h {
			for bin := range g.scales[feature].bins() {
				h[feature][bin] -= ofSmall[feature][bin]
			}
		}
	}
	g.grow(best.left+small, parts[small], tallies[small], ofSmall, level+1)
	g.grow(best.left+1-small, parts[1-small], tallies[1-small], h, level+1)
}

// partition puts the rows that go left first, keeping their order.
func (g *grower) partition(rows []int32, n *node) [2][]int32 {
	var left, right int32
	for _, row := range rows {
		side := n.side(g.bins[int(row)*len(g.scales)+int(n.feature)])
		rows[left], g.held[right] = row, row
		left, right = left+1-side, right+side
	}
	copy(rows[left:], g.held[:right])
	return [2][]int32{rows[:left], rows[left:]}
}

// settle returns the value of a leaf, and takes it off its rows' residuals.
func (g *grower) settle(rows []int32) float64 {
	g.sample = g.sample[:min(len(rows), medianSample)]
	for i := range g.sample {
		g.sample[i] = g.residuals[rows[i*len(rows)/len(g.sample)]]
	}
	value := rate * stats.Median(g.sample)
	for _, row := range rows {
		g.residuals[row] -= value
	}
	return value
}

type split struct {
	node
	right  tally
	purity float64
}

func (g *grower) bestSplit(h histogram, all tally) split {
	best := split{purity: all.purity() + 1e-9}
	for feature := range h {
		bins, order := &h[feature], make([]uint8, 0, maxBins)
		for bin := missing + 1; bin < g.scales[feature].bins(); bin++ {
			if bins[bin] != 0 {
				order = append(order, uint8(bin))
			}
		}
		isCategory := g.scales[feature].isCategory
		if isCategory {
			slices.SortStableFunc(order, func(a, b uint8) int {
				return cmp.Compare(bins[a].signs()*bins[b].rows(), bins[b].signs()*bins[a].rows())
			})
		}
		var left tally
		var toLeft uint64
		for _, bin := range order {
			if left, toLeft = left+bins[bin], toLeft|1<<bin; !isCategory {
				toLeft = (1<<bin - 1) << 1
			}
			// Missing values try both sides. If there are none, those to come follow the majority.
			hasMissing, isMajority := bins[missing] != 0, 2*left.rows() >= all.rows()
			if hasMissing || isMajority {
				best.consider(feature, toLeft|1<<missing, left+bins[missing], all)
			}
			if hasMissing || !isMajority {
				best.consider(feature, toLeft, left, all)
			}
		}
	}
	return best
}

func (s *split) consider(feature int, toLeft uint64, left, all tally) {
	if right := all - left; min(left.rows(), right.rows()) >= leastLeaf {
		if purity := left.purity() + right.purity(); purity > s.purity {
			*s = split{node{toRight: ^toLeft, feature: int32(feature)}, right, purity}
		}
	}
}
