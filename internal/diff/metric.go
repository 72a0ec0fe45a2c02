package diff

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

func (r *run) has(metric string) bool {
	return slices.ContainsFunc(metricset.FirstNamed(r.metrics, metric), rundb.HasCosts)
}

// metricName returns the chosen metric, or else the most telling one that all runs have, or "".
func (c *Comparison) metricName() (string, error) {
	if names := c.Options.Selection.Metrics; len(names) > 0 {
		return names[0], nil
	}
	first, last := c.runs[0], c.runs[len(c.runs)-1]
	common := func(metrics []schemas.Metric) []schemas.Metric {
		return slices.DeleteFunc(slices.Clone(metrics), func(m schemas.Metric) bool {
			return slices.ContainsFunc(c.runs, func(r *run) bool { return !r.has(m.Name) })
		})
	}
	if leading := common(slices.Concat(metricset.Default(first.info, first.metrics), metricset.Default(last.info, last.metrics))); len(leading) > 0 {
		return c.mostTelling(leading), nil
	} else if others := common(first.metrics); len(others) > 0 {
		return others[0].Name, nil
	}
	lack := fmt.Sprintf("no metric is in all runs (%s has %s; %s has %s)", first.Name, first.leadingMetrics(), last.Name, last.leadingMetrics())
	s := c.Options.Selection
	if s.Filter != "" || len(s.Drop)+len(s.Ranks) > 0 || slices.ContainsFunc(c.runs, func(r *run) bool { return r.info.ElapsedNS.Value == 0 }) {
		return "", fmt.Errorf("there is nothing to compare: %s", lack)
	}
	c.warn("Call paths are not compared, as %s.", lack)
	return "", nil
}

// mostTelling returns the first metric that has moved along with the time, so that a stall of the CPU is not sought among kernels.
func (c *Comparison) mostTelling(metrics []schemas.Metric) string {
	const notable, explained = 0.02, 0.25
	basis, time := c.timeBasis()
	if time == nil || c.Options.Scaling != NoScaling {
		return metrics[0].Name
	}
	moved := c.judge(time)
	for _, m := range metrics {
		values := make([]float64, len(c.runs))
		for i, r := range c.runs {
			if values[i] = metricset.FirstNamed(r.metrics, m.Name)[0].Total.Value / float64(max(r.info.Ranks, 1)); basis == StepTime {
				values[i] /= r.steps
			}
		}
		if m.Unit == schemas.Nanoseconds && math.Abs(moved.Change()) > notable*moved.Before && c.judge(values).Change()/moved.Change() > explained {
			return m.Name
		}
	}
	return metrics[0].Name
}

func (r *run) leadingMetrics() string {
	var names []string
	for _, m := range metricset.Default(r.info, r.metrics) {
		names = append(names, m.Name)
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func (c *Comparison) adoptMetric(r *run, name string) error {
	if name == "" {
		return nil
	}
	switch m := r.profile.Columns[0].Metric; {
	case m.Kind == schemas.FormulaMetric:
		return fmt.Errorf("%s is a formula, whose changes do not add up over call paths: compare the metrics in it", m.Name)
	case c.Metric.Name != "" && m.Unit != c.Metric.Unit:
		return fmt.Errorf("%s is in %s in %s, but in %s in another run", m.Name, m.Unit, r.Name, c.Metric.Unit)
	default:
		c.Metric = m
		return nil
	}
}
