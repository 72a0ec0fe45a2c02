// Package diff compares runs: it matches their call paths, says which of them
// explain a change, and whether that change is more than noise.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/stats"
	"github.com/hpcq/hpcq/schemas"
)

// Input is one run, under the name that the user knows it by.
type Input struct {
	Name string
	DB   *rundb.DB
}

// Options say what to compare.
type Options struct {
	// Selection has at most one metric. A pattern need match in one run only.
	Selection        rundb.Selection
	PerStep, PerRank bool
	Scaling          Scaling
	// Paired says that run i of one side was made beside run i of the other.
	Paired bool
	// Level is that of the intervals; 0 for noise.Level.
	Level float64
}

// Pair is a figure of both sides.
type Pair struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// Change returns by how much the figure grew.
func (p Pair) Change() float64 { return p.After - p.Before }

func (p *Pair) add(other Pair) { p.Before, p.After = p.Before+other.Before, p.After+other.After }

// Outcome is a figure with what repeats say of its change.
type Outcome struct {
	Verdict noise.Verdict `json:"verdict"`
	// Ratio is after over before; NULL if only before is 0.
	Ratio    schemas.Null[float64] `json:"ratio"`
	Interval *noise.Interval       `json:"interval"`
	Pair
	estimate noise.Estimate
}

// Speedup is before over after.
func (o Outcome) Speedup() schemas.Null[float64] { return finite(1 / o.estimate.Ratio) }

// What a total may rest on, other than a metric.
const (
	StepTime = "step_time"
	Elapsed  = "elapsed"
)

// BasisWords names a basis in a sentence.
func BasisWords(basis string) string {
	switch basis {
	case StepTime:
		return "step time"
	case Elapsed:
		return "elapsed time"
	}
	return basis
}

// Comparison is two sides, each of one run or of repeated ones.
type Comparison struct {
	Options Options
	// Total is what the verdict rests on: StepTime, Elapsed or the metric, as Basis says.
	Total       Outcome
	Basis, Unit string
	// Metric is what paths are compared by. It has no name if the runs have none in common.
	Metric   schemas.Metric
	Warnings []string

	runs    []*run   // those before, then those after
	typical [2][]int // by side, the places in runs of those that count
	matched *matched
	self    [][]float64 // by run and node
	mean    []Pair      // by node, without its callees
	below   []Pair      // and with them
	counts  func(run int, node int) bool
}

// Compare matches the runs and judges the total. The databases must stay open while the result is used.
func Compare(ctx context.Context, before, after []Input, options Options) (*Comparison, error) {
	return (&Series{Options: options}).Compare(ctx, before, after)
}

// Series compares two sides again as runs are added to them, and reads each run once. Its Options must not change.
type Series struct {
	Options Options
	known   [2][]*run // by side
}

// Compare is the function of that name. Its result is valid until the next call.
func (s *Series) Compare(ctx context.Context, before, after []Input) (*Comparison, error) {
	options := s.Options
	if len(before) == 0 || len(after) == 0 {
		return nil, errors.New("each side needs a run")
	} else if len(options.Selection.Metrics) > 1 {
		return nil, errors.New("runs are compared by one metric at a time")
	}
	options.Level = cmp.Or(options.Level, noise.Level)
	runs, err := s.describe(ctx, [2][]Input{before, after})
	if err != nil {
		return nil, err
	}
	c := &Comparison{Options: options, runs: runs}
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	if c.matched, err = match(c.runs, options.Selection.Hide); err != nil {
		return nil, err
	}
	if c.counts, err = c.selection(); err != nil {
		return nil, err
	}
	c.self = c.costsOf(chosen, c.counts)
	c.judgeTotal()
	c.mean = c.means(c.self)
	c.below = c.inclusive(c.mean)
	return c, nil
}

// firstAfter returns the place in runs at which the second side begins.
func (c *Comparison) firstAfter() int {
	return slices.IndexFunc(c.runs, func(r *run) bool { return r.side == 1 })
}

// Runs returns how many runs each side has.
func (c *Comparison) Runs() (before, after int) { return c.firstAfter(), len(c.runs) - c.firstAfter() }

// HasRepeats reports whether there is any way to tell noise.
func (c *Comparison) HasRepeats() bool { return len(c.runs) > 2 }

// MetricTotal returns the sum of all paths.
func (c *Comparison) MetricTotal() Pair { return c.below[0] }

// Middle returns the run of each side whose total lies in the middle.
func (c *Comparison) Middle() (before, after Input) { return c.middle(0).Input, c.middle(1).Input }

func (c *Comparison) middle(side int) *run { return c.runs[c.typical[side][len(c.typical[side])/2]] }

// timeBasis returns the step time or else the elapsed time of each run, or nil if the total is to be a metric's.
func (c *Comparison) timeBasis() (basis string, values []float64) {
	if s := c.Options.Selection; len(s.Metrics)+len(s.Filter)+len(s.Drop)+len(s.Ranks)+len(s.Threads) > 0 {
		return "", nil
	}
	var steps, elapsed []float64
	for _, r := range c.runs {
		steps, elapsed = append(steps, r.stepNS), append(elapsed, float64(r.info.ElapsedNS.Value))
	}
	if !slices.Contains(steps, 0) {
		return StepTime, steps
	} else if !slices.Contains(elapsed, 0) {
		return Elapsed, elapsed
	}
	return "", nil
}

// judgeTotal chooses the basis, and by it the runs that count.
func (c *Comparison) judgeTotal() {
	basis, values := c.timeBasis()
	if c.Basis, c.Unit = basis, schemas.Nanoseconds; values == nil {
		c.Basis, c.Unit, values = c.Metric.Name, c.Metric.Unit, totals(c.self)
	}
	c.Total = c.judge(values)
	c.typical = [2][]int{noise.Typical(values[:c.firstAfter()]), noise.Typical(values[c.firstAfter():])}
	for i := range c.typical[1] {
		c.typical[1][i] += c.firstAfter()
	}
}

// judge takes a figure of each run.
func (c *Comparison) judge(values []float64) Outcome {
	before, after, compare := values[:c.firstAfter()], values[c.firstAfter():], noise.Compare
	if c.Options.Paired {
		compare = noise.ComparePairs
	}
	e := compare(before, after, c.Options.Level)
	return Outcome{
		Verdict: e.Verdict, Ratio: finite(e.Ratio), Interval: e.Interval, estimate: e,
		Pair: Pair{noise.Mean(before, noise.Typical(before)), noise.Mean(after, noise.Typical(after))},
	}
}

func finite(value float64) schemas.Null[float64] {
	if !stats.IsFinite(value) {
		return schemas.Null[float64]{}
	}
	return schemas.Some(value)
}

// costsOf sums one of the runs' metrics over the matched tree.
func (c *Comparison) costsOf(metric int, counts func(run, node int) bool) [][]float64 {
	costs := make([][]float64, len(c.runs))
	for i, r := range c.runs {
		costs[i] = make([]float64, c.matched.Len())
		for node, value := range r.self[metric] {
			if value != 0 && counts(i, node) {
				costs[i][c.matched.places[i][node]] += value
			}
		}
		for node := range costs[i] {
			costs[i][node] /= r.divisor
		}
	}
	return costs
}

func totals(costs [][]float64) []float64 {
	sums := make([]float64, len(costs))
	for run, self := range costs {
		for _, value := range self {
			sums[run] += value
		}
	}
	return sums
}

// means averages the same runs at every node, so that paths add up.
func (c *Comparison) means(costs [][]float64) []Pair {
	pairs, values := make([]Pair, c.matched.Len()), make([]float64, len(costs))
	for node := range pairs {
		for run := range costs {
			values[run] = costs[run][node]
		}
		pairs[node] = Pair{noise.Mean(values, c.typical[0]), noise.Mean(values, c.typical[1])}
	}
	return pairs
}

func (c *Comparison) inclusive(self []Pair) []Pair {
	sums := slices.Clone(self)
	for id := c.matched.Last(0); id > 0; id-- {
		sums[c.matched.Parent(id)].add(sums[id])
	}
	return sums
}

func (c *Comparison) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.Warnings, warning) {
		c.Warnings = append(c.Warnings, warning)
	}
}
