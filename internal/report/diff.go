package report

import (
	"context"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/schemas"
)

// Diff is all that is said of a comparison.
type Diff struct {
	*diff.Comparison
	Gates    []diff.GateResult
	Findings diff.Findings
	// Flags are those that the runs were opened by, for commands to copy.
	Flags []string
	top   int
}

// NewDiff applies the gates and compares the advice. Lists in text get at most top rows, or all for 0.
func NewDiff(ctx context.Context, c *diff.Comparison, gates []diff.Gate, top int) (d *Diff, err error) {
	d = &Diff{Comparison: c, top: top}
	for _, gate := range gates {
		result, err := c.Check(gate)
		if err != nil {
			return nil, err
		}
		d.Gates = append(d.Gates, result)
	}
	if err := c.Inspect(ctx); err != nil {
		return nil, err
	}
	d.Findings, err = c.Findings(ctx)
	return d, err
}

// PathChange is a change with its call path spelt out.
type PathChange struct {
	Path string `json:"path"`
	diff.Change
}

// Paths spells the changes' call paths as the view tree does.
func (d *Diff) Paths(changes []diff.Change) []PathChange {
	rows := make([]PathChange, len(changes))
	for i, change := range changes {
		rows[i] = PathChange{d.Tree().PathText(change.Node), change}
	}
	return rows
}

func (d *Diff) leading() ([]diff.Change, diff.Pair) {
	if d.top == 0 {
		return d.Changes(), diff.Pair{}
	}
	return d.Leading(d.top)
}

func (d *Diff) per() (words []string) {
	if d.Options.PerStep {
		words = append(words, "step")
	}
	if d.Options.PerRank {
		words = append(words, "rank")
	}
	if e := d.Efficiency(); e != nil && e.Kind == diff.Weak {
		words = append(words, e.Peer)
	}
	return words
}

type jsonMetric struct {
	Name string   `json:"name"`
	Unit string   `json:"unit"`
	Per  []string `json:"per,omitempty"`
	diff.Pair
}

type jsonKernel struct {
	diff.Kernel
	Unit string `json:"unit"`
}

// MarshalJSON gives every list whole.
func (d *Diff) MarshalJSON() ([]byte, error) {
	leading, _ := d.leading()
	come, gone := d.OneSided()
	befores, afters := d.Runs()
	var kernels []jsonKernel
	for _, k := range d.Kernels() {
		kernels = append(kernels, jsonKernel{k, schemas.Nanoseconds})
	}
	result := struct {
		diff.Outcome
		Speedup  schemas.Null[float64] `json:"speedup"`
		Basis    string                `json:"basis"`
		Unit     string                `json:"unit"`
		Runs     diff.Pair             `json:"runs"`
		Warnings []string              `json:"warnings"`
		Gates    []diff.GateResult     `json:"gates"`
		Scaling  *diff.Efficiency      `json:"scaling,omitempty"`
		Metric   jsonMetric            `json:"metric"`
		Leading  []PathChange          `json:"leading"`
		New      []PathChange          `json:"new"`
		Vanished []PathChange          `json:"vanished"`
		Kernels  []jsonKernel          `json:"kernels"`
		Findings diff.Findings         `json:"findings"`
		Changes  []PathChange          `json:"changes"`
	}{
		Outcome: d.Total, Speedup: d.Total.Speedup(), Basis: d.Basis, Unit: d.Unit, Runs: diff.Pair{Before: float64(befores), After: float64(afters)},
		Warnings: d.Warnings, Gates: d.Gates, Scaling: d.Efficiency(), Metric: jsonMetric{d.Metric.Name, d.Metric.Unit, d.per(), d.MetricTotal()},
		Leading: d.Paths(leading), New: d.Paths(come), Vanished: d.Paths(gone), Kernels: kernels, Findings: d.Findings, Changes: d.Paths(d.Changes()),
	}
	return marshal(result)
}
