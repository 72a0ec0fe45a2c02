package rundb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/formula"
	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/schemas"
)

// HasCosts reports whether a metric has any cost. Reports hide those that do not.
func HasCosts(m schemas.Metric) bool { return m.Total.Valid }

// ShowableMetrics returns the metrics that a report can show: those with costs, and formulas over them.
func ShowableMetrics(metrics []schemas.Metric) []schemas.Metric {
	return slices.DeleteFunc(slices.Clone(metrics), func(m schemas.Metric) bool {
		if m.Kind != schemas.FormulaMetric {
			return !HasCosts(m)
		}
		parsed, err := formula.Parse(m.Formula)
		return err != nil || !slices.ContainsFunc(parsed.Operands(), func(name string) bool {
			return slices.ContainsFunc(metricset.FirstNamed(metrics, name), HasCosts)
		})
	})
}

// findMetric looks a metric up by its name or its source's.
func findMetric(metrics []schemas.Metric, name string) (schemas.Metric, error) {
	isCalled := func(m schemas.Metric) bool {
		return strings.EqualFold(m.Name, name) || m.SourceName != "" && strings.EqualFold(m.SourceName, name)
	}
	showable := ShowableMetrics(metrics)
	if i := slices.IndexFunc(showable, isCalled); i >= 0 {
		return showable[i], nil
	}
	fault := "there is no metric %q"
	if i := slices.IndexFunc(metrics, isCalled); i >= 0 && metrics[i].Kind == schemas.AttributeMetric {
		fault = "metric %q cannot be summed, so it is only in table attributes"
	} else if i >= 0 {
		fault = "metric %q has no values"
	}
	names := make([]string, len(showable))
	for i, m := range showable {
		names[i] = m.Name
	}
	return schemas.Metric{}, noMetric{fmt.Errorf(fault+"; this run has: %s", name, strings.Join(names, ", "))}
}

// ErrNoMetric matches the error for a selected metric that a run has no costs of.
var ErrNoMetric = errors.New("no such metric")

type noMetric struct{ error }

func (noMetric) Is(target error) bool { return target == ErrNoMetric }
