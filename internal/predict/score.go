package predict

import (
	"math"
	"slices"

	"github.com/hpcq/hpcq/internal/stats"
)

// Score is how one method did, in percent; nil where there was nothing to score. docs/predict.md defines the figures.
type Score struct {
	Method    Method   `json:"method"`
	HasPrior  bool     `json:"prior"`
	Top1      *float64 `json:"top1_percent"`
	Pairwise  *float64 `json:"pairwise_percent"`
	MAPE      *float64 `json:"mape_percent"`
	MedianAPE *float64 `json:"median_ape_percent"`
	Top1AtPar *float64 `json:"top1_at_par_percent"`
	Coverage  *float64 `json:"coverage_percent"`
	Answered  *float64 `json:"answered_percent"`
}

// tie is the difference in speed that is only rounding.
const tie = 1e-9

// trial is an estimate beside the run that it was to foresee.
type trial struct {
	run
	estimate, reach float64
	isPrior         bool
}

func (t trial) isAnswered() bool { return !math.IsNaN(t.estimate) }

// par prices each kind of hardware at its usual speed, so that only knowing the workload can tell which to take.
type par struct {
	price []float64
	wins  []mean // in training, among the workloads that ran there; they settle ties
}

func newPar(table *lookupTable, training []*workload) par {
	p := par{table.relative, make([]mean, len(table.relative))}
	for _, w := range training {
		winner := leaders(w.runs, func(r run) float64 { return r.speed - p.price[r.hardware] })[0]
		for i := 0; i < len(w.runs) && len(w.runs) > 1; i++ {
			p.wins[w.runs[i].hardware].count(w.runs[i].hardware == winner.hardware, 1)
		}
	}
	return p
}

// leaders returns the items that tie for the greatest value.
func leaders[T any](items []T, value func(T) float64) (best []T) {
	most := math.Inf(-1)
	for _, item := range items {
		most = max(most, value(item))
	}
	for _, item := range items {
		if value(item) >= most-tie {
			best = append(best, item)
		}
	}
	return best
}

type scorer struct {
	top1, pairwise, ape, atPar, coverage, answered mean
	apes                                           []float64
}

// add scores the trials of one workload with one prior, or none.
func (s *scorer) add(all []trial, p par, weight float64) {
	var ape, pairwise mean
	for _, t := range all {
		if t.isPrior {
			continue
		}
		if s.answered.count(t.isAnswered(), 1); t.isAnswered() {
			s.apes = append(s.apes, math.Abs(math.Expm1(t.estimate-t.speed)))
			if ape.add(s.apes[len(s.apes)-1], 1); !math.IsNaN(t.reach) {
				s.coverage.count(math.Abs(t.estimate-t.speed) <= t.reach+tie, 1)
			}
		}
	}
	trials := slices.DeleteFunc(slices.Clone(all), func(t trial) bool { return !t.isAnswered() })
	if len(trials) < 2 {
		return
	}
	for i, a := range trials {
		for _, b := range trials[:i] {
			if math.Abs(a.estimate-b.estimate) <= tie {
				pairwise.add(0.5, 1)
			} else {
				pairwise.count((a.estimate-b.estimate)*(a.speed-b.speed) >= 0, 1)
			}
		}
	}
	s.ape.add(ape.value(), weight)
	s.pairwise.add(pairwise.value(), weight)
	s.top1.add(shareRight(leaders(trials, func(t trial) float64 { return t.estimate }), leaders(trials, func(t trial) float64 { return t.speed })), weight)

	if trials = slices.DeleteFunc(trials, func(t trial) bool { return math.IsNaN(p.price[t.hardware]) }); len(trials) > 1 {
		named := leaders(trials, func(t trial) float64 { return t.estimate - p.price[t.hardware] })
		named = leaders(named, func(t trial) float64 { return p.wins[t.hardware].sum / max(p.wins[t.hardware].weight, 1) })
		s.atPar.add(shareRight(named, leaders(trials, func(t trial) float64 { return t.speed - p.price[t.hardware] })), weight)
	}
}

func shareRight(named, best []trial) float64 {
	var right mean
	for _, t := range named {
		right.count(slices.ContainsFunc(best, func(b trial) bool { return b.hardware == t.hardware }), 1)
	}
	return right.value()
}

func (s *scorer) score(method Method, hasPrior bool) Score {
	score := Score{
		Method: method, HasPrior: hasPrior, Top1: s.top1.percent(), Pairwise: s.pairwise.percent(), MAPE: s.ape.percent(),
		Top1AtPar: s.atPar.percent(), Coverage: s.coverage.percent(), Answered: s.answered.percent(),
	}
	if len(s.apes) > 0 {
		score.MedianAPE = finite(100 * stats.Median(s.apes))
	}
	return score
}
