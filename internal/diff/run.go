package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// The metrics of a run. Whichever is chosen, kernels are listed and a gate may be on CPU code;
// and a path with a cost in any of them is not taken for one that went or came.
const (
	chosen = iota
	kernelTime
	kernelCount
	hostTime
	metricCount
)

var hostMetrics = []string{schemas.CPUTime, schemas.WallTime}

// run is what is read of an input.
type run struct {
	Input
	side    int // 0 before, 1 after
	info    schemas.Run
	inputs  []schemas.Input
	metrics []schemas.Metric
	profile *rundb.Profile
	names   [metricCount]string
	self    [metricCount][]float64 // by node of the profile; nil for a metric that the run lacks
	steps   float64                // of a rank
	stepNS  float64
	gapNS   float64 // between one step and the next
	tokens  float64 // of a step, where a serving engine says so
	divisor float64
}

// describe returns the runs of both sides. Those that an earlier call had in the same place are not read again.
func (s *Series) describe(ctx context.Context, sides [2][]Input) (runs []*run, _ error) {
	for side, inputs := range sides {
		known := s.known[side]
		for i, input := range inputs {
			if i < len(known) && known[i].Input == input {
				continue
			}
			r := &run{Input: input, side: side}
			if err := r.describe(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", r.Name, err)
			}
			known = append(known[:i:i], r)
		}
		s.known[side], runs = known, append(runs, known[:len(inputs)]...)
	}
	return runs, nil
}

// load chooses the metric, and reads the costs of each run.
func (c *Comparison) load(ctx context.Context) error {
	name, err := c.metricName()
	if err != nil {
		return err
	}
	var lack error
	for _, r := range c.runs {
		missing, err := r.readCosts(ctx, c.Options.Selection, name)
		if err != nil {
			return fmt.Errorf("%s: %w", r.Name, err)
		} else if missing != nil {
			lack = fmt.Errorf("%s: %w", r.Name, missing)
			c.warn("%s has no %s, which counts as 0 there.", r.Name, name)
		} else if err := c.adoptMetric(r, name); err != nil {
			return err
		}
	}
	if lack != nil && c.Metric.Name == "" {
		return lack
	}
	return c.setDivisors()
}

func (r *run) describe(ctx context.Context) (err error) {
	if r.info, err = r.DB.Run(ctx); err != nil {
		return err
	} else if r.inputs, err = rundb.ReadAll(ctx, r.DB, schemas.Inputs); err != nil {
		return err
	} else if r.metrics, err = rundb.ReadAll(ctx, r.DB, schemas.Metrics); err != nil {
		return err
	}
	steps, err := rundb.ReadAll(ctx, r.DB, schemas.Steps)
	r.steps, r.stepNS = stepFigures(steps)
	r.gapNS = gapBetween(steps)
	for _, s := range steps {
		r.tokens += float64(s.Tokens.Value) / float64(len(steps))
	}
	return err
}

// stepFigures returns how many steps a rank made, and the time of one on the slowest rank.
// A step lasts until its GPU work ends; where that overlaps the next step, it counts once.
func stepFigures(steps []schemas.Step) (count, ns float64) {
	byRank := map[schemas.Null[int32]][]interval.Interval{}
	for _, s := range steps {
		byRank[s.Rank] = append(byRank[s.Rank], interval.Interval{Start: s.StartNS, End: max(s.EndNS, s.GPUEndNS.Value)})
	}
	for _, spans := range byRank {
		n := float64(len(spans))
		ns = max(ns, float64(interval.Union(spans).Len())/n)
	}
	return float64(len(steps)) / float64(max(len(byRank), 1)), ns
}

// gapBetween returns the mean time in which a rank has ended one step and not begun the next, within one recording.
func gapBetween(steps []schemas.Step) float64 {
	var sum, count float64
	for i := 1; i < len(steps); i++ {
		if last, next := steps[i-1], steps[i]; last.InputID == next.InputID && last.Rank == next.Rank && last.Step+1 == next.Step {
			sum, count = sum+float64(max(next.StartNS-max(last.EndNS, last.GPUEndNS.Value), 0)), count+1
		}
	}
	return sum / max(count, 1)
}

// readCosts reads the profile. missing is why the run has no such metric, as when a change has removed all copies.
func (r *run) readCosts(ctx context.Context, selection rundb.Selection, metric string) (missing, err error) {
	if r.profile != nil && r.names[chosen] == metric {
		return nil, nil
	}
	names := [metricCount]string{chosen: metric}
	for i, name := range map[int]string{kernelTime: schemas.GPUKernelTime, kernelCount: schemas.GPUKernelCount} {
		if r.has(name) {
			names[i] = name
		}
	}
	if host := slices.IndexFunc(hostMetrics, r.has); host >= 0 {
		names[hostTime] = hostMetrics[host]
	}
	// Patterns are applied once the trees are matched.
	selection.Filter, selection.Drop, selection.Hide = "", nil, nil
	read := func() {
		selection.Metrics = slices.DeleteFunc(slices.Clone(names[:]), func(name string) bool { return name == "" })
		r.profile, err = r.DB.Profile(ctx, selection)
	}
	if read(); errors.Is(err, rundb.ErrNoMetric) {
		missing, names[chosen] = err, ""
		read()
	}
	if err != nil {
		return nil, err
	}
	r.names, r.self = names, [metricCount][]float64{}
	column := 0
	for i, name := range names {
		if name != "" {
			r.self[i] = r.profile.Sums[r.profile.Columns[column].Sum].Self
			column++
		}
	}
	return missing, nil
}

// ranks returns how many ranks or processes the costs are summed over.
func (r *run) ranks() float64 {
	if r.profile.Peer == schemas.ThreadPeer {
		return 1
	}
	return float64(max(r.profile.Peers, 1))
}

func (c *Comparison) setDivisors() error {
	for _, r := range c.runs {
		if r.divisor = 1; c.Options.PerStep {
			if r.steps == 0 {
				return fmt.Errorf("%s has no steps: ingest it with --step-pattern, or leave --per step out", r.Name)
			}
			r.divisor = r.steps
		}
		if c.Options.PerRank {
			r.divisor *= r.ranks()
		}
	}
	if c.Options.Scaling != NoScaling {
		return c.scaleDivisors()
	}
	return nil
}
