package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/schemas"
)

// After how many pairs of runs a race is first judged. A confirmation does not hurry, as its interval is the result.
const (
	firstLook      = 3
	confirmingLook = 10
)

// looks returns the numbers of pairs at which a race may end.
func looks(first, most int) (all []int) {
	for _, n := range []int{firstLook, 5, 10, 20} {
		if first <= n && n < most {
			all = append(all, n)
		}
	}
	for n := 40; n < most; n *= 2 {
		all = append(all, n)
	}
	return append(all, most)
}

// race is a challenger and the holder of the best time, run in turns.
type race struct {
	builds [2]*build
	runs   [2][]diff.Input
	result *diff.Comparison
}

func (r *race) close() { release(slices.Concat(r.runs[:]...)...) }

// race adds pairs while the outcome is open. Each look is a chance to err, so they share the level's risk.
func (w *workshop) race(ctx context.Context, r *race, first int) (outcome string, err error) {
	if err := w.runPair(ctx, r); err != nil { // warms caches and clocks
		return "", err
	}
	r.close()
	r.runs = [2][]diff.Input{}
	all := looks(first, w.config.Pairs)
	series := w.newSeries(1 - (1-noise.Level)/float64(len(all)))
	for _, pairs := range all {
		for len(r.runs[1]) < pairs {
			if err := w.runPair(ctx, r); err != nil {
				return "", err
			}
		}
		if r.result, err = compare(ctx, series, r.runs[0], r.runs[1]); err != nil {
			return "", err
		}
		if outcome = decide(r.result.Total, pairs, w.config.Gain); outcome != "" {
			return outcome, nil
		}
	}
	if r.result.Total.Verdict == noise.Better {
		return schemas.Same, nil
	}
	return schemas.Inconclusive, nil
}

// runPair swaps the order each time, so that neither side always runs after the other.
func (w *workshop) runPair(ctx context.Context, r *race) error {
	first := len(r.runs[1]) % 2
	for _, side := range []int{first, 1 - first} {
		db, err := w.measure(ctx, r.builds[side])
		if _, isRejection := errors.AsType[rejection](err); isRejection && side == 0 {
			return fmt.Errorf("a version that ran before no longer does: %v", err) //nolint:errorlint // it is not the challenger's fault
		} else if err != nil {
			return err
		}
		r.runs[side] = append(r.runs[side], diff.Input{Name: [...]string{"the best version", "the candidate"}[side], DB: db})
	}
	return nil
}

// decide returns "" while more pairs might show a speedup of gain.
func decide(total diff.Outcome, pairs int, gain float64) string {
	const patience = 10 // pairs, after which one that is not ahead is given up
	switch speedup := total.Speedup().Value; {
	case total.Verdict == noise.Better && speedup >= gain:
		return schemas.Accepted
	case total.Verdict == noise.Worse:
		return schemas.Slower
	case total.Interval != nil && 1/total.Interval.Low < gain:
		return schemas.Same
	case pairs >= patience && speedup <= 1:
		return schemas.Inconclusive
	}
	return ""
}

// describe puts the race's figures in a row.
func (r *race) describe(a *schemas.Attempt) {
	if r.result == nil {
		return
	}
	total := r.result.Total
	a.Pairs, a.Speedup, a.Basis, a.Unit = int32(len(r.runs[1])), total.Speedup(), r.result.Basis, r.result.Unit
	a.Before, a.After = schemas.Some(total.Before), schemas.Some(total.After)
	if i := total.Interval; i != nil {
		a.Low, a.High, a.Level = schemas.Some(1/i.High), schemas.Some(1/i.Low), schemas.Some(i.Level)
	}
}
