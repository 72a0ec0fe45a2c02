package predict

import (
	"math"

	"github.com/hpcq/hpcq/internal/stats"
)

// lookupTable takes a speed to be the sum of a figure for the workload and one for the hardware.
type lookupTable struct {
	relative []float64 // by hardware; NaN if nothing has run on it
	// group is the same for kinds that shared workloads connect, in any number of hops. No others compare.
	group []int
	// main is the group with the most workloads, and typical the figure of their median. Only it can be ranked cold.
	main    int
	typical float64
}

func fitLookup(history []*workload, kinds int) *lookupTable {
	// These are the normal equations of least squares, with the workloads' figures eliminated.
	equations, isSeen := make([][]float64, kinds), make([]bool, kinds)
	for i := range equations {
		equations[i] = make([]float64, kinds+1)
	}
	t := &lookupTable{relative: make([]float64, kinds)}
	for _, w := range history {
		mean := t.level(w)
		for _, r := range w.runs {
			equation := equations[r.hardware]
			for _, other := range w.runs {
				equation[other.hardware] -= 1 / float64(len(w.runs))
			}
			equation[r.hardware]++
			equation[kinds] += r.speed - mean
			isSeen[r.hardware] = true
		}
	}
	t.group = connect(equations)
	for i, equation := range equations {
		for j := range kinds {
			if t.group[i] == t.group[j] { // this makes each group's figures sum to 0
				equation[j]++
			}
		}
	}
	for i, value := range solve(equations) {
		if t.relative[i] = value; !isSeen[i] {
			t.relative[i] = math.NaN()
		}
	}
	levels := make([][]float64, kinds)
	for _, w := range history {
		group := t.group[w.runs[0].hardware]
		levels[group] = append(levels[group], t.level(w))
	}
	for group, list := range levels {
		if len(list) > len(levels[t.main]) {
			t.main = group
		}
	}
	t.typical = stats.Median(levels[t.main])
	return t
}

// level returns the figure of a workload.
func (t *lookupTable) level(w *workload) (mean float64) {
	for _, r := range w.runs {
		mean += (r.speed - t.relative[r.hardware]) / float64(len(w.runs))
	}
	return mean
}

// connect gives each unknown the least one that equations link it to.
func connect(equations [][]float64) []int {
	group, isReached := make([]int, len(equations)), make([]bool, len(equations))
	var reach func(i, first int)
	reach = func(i, first int) {
		if isReached[i] {
			return
		}
		group[i], isReached[i] = first, true
		for j := range group {
			if equations[i][j] != 0 {
				reach(j, first)
			}
		}
	}
	for i := range group {
		reach(i, i)
	}
	return group
}

// solve eliminates without pivoting, which a positive definite system allows. Each equation ends in its right side.
// With gonum's Cholesky, hardware that only another job names would change the last digits of an answer.
func solve(equations [][]float64) (solution []float64) {
	for i, pivot := range equations {
		for j, equation := range equations {
			if factor := equation[i] / pivot[i]; j != i && factor != 0 {
				for k := i; k < len(equation); k++ {
					equation[k] -= factor * pivot[k]
				}
			}
		}
	}
	for i, equation := range equations {
		solution = append(solution, equation[len(equations)]/equation[i])
	}
	return solution
}

func (t *lookupTable) estimate(q question) float64 {
	switch {
	case q.prior == nil && t.group[q.target] == t.main:
		return t.typical + t.relative[q.target]
	case q.prior == nil || t.group[q.prior.hardware] != t.group[q.target]:
		return math.NaN()
	}
	return q.prior.speed + t.relative[q.target] - t.relative[q.prior.hardware]
}
