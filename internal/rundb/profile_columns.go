package rundb

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/formula"
	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/schemas"
)

// Column is a selected metric.
type Column struct {
	Metric schemas.Metric
	// Sum is its place in Profile.Sums; for a formula, that of its last operand.
	Sum      int
	formula  *formula.Formula
	operands map[string]int
}

// Value returns the column's value where the profile's Sums have the given
// values. ok is false where a formula has none.
func (c Column) Value(sums []float64) (value float64, ok bool) {
	if c.formula == nil {
		return sums[c.Sum], true
	}
	return c.formula.Eval(func(name string) float64 {
		if i, ok := c.operands[name]; ok {
			return sums[i]
		}
		return 0
	})
}

func (p *Profile) chooseColumns(metrics []schemas.Metric, names []string) error {
	var chosen []schemas.Metric
	for _, name := range names {
		metric, err := findMetric(metrics, name)
		// A source's own name for a metric may have an equals sign in it.
		if label, expression, isDefinition := strings.Cut(name, "="); err != nil && isDefinition {
			metric, err = deriveMetric(metrics, strings.TrimSpace(label), expression)
		}
		if err != nil {
			return err
		}
		chosen = append(chosen, metric)
	}
	if len(names) == 0 {
		chosen = metricset.Default(p.Run, metrics[:len(metrics)-len(p.Computed)])
	}
	for _, metric := range chosen {
		column := Column{Metric: metric}
		if metric.Kind != schemas.FormulaMetric {
			column.Sum = p.need(metric)
			p.Columns = append(p.Columns, column)
			continue
		}
		var err error
		if column.formula, err = formula.Parse(metric.Formula); err != nil {
			return err
		}
		column.operands = map[string]int{}
		for _, name := range column.formula.Operands() {
			if found := metricset.FirstNamed(metrics, name); slices.ContainsFunc(found, HasCosts) {
				column.Sum = p.need(found[0])
				column.operands[name] = column.Sum
			}
		}
		p.Columns = append(p.Columns, column)
	}
	return nil
}

// need returns the place of a cost metric in p.Sums, adding it if it is new.
func (p *Profile) need(metric schemas.Metric) int {
	if i := slices.IndexFunc(p.Sums, func(s Sums) bool { return s.Metric.ID == metric.ID }); i >= 0 {
		return i
	}
	p.Sums = append(p.Sums, Sums{Metric: metric})
	return len(p.Sums) - 1
}

// formulaWord matches a name, with the bracket after it if it is a function's.
var formulaWord = regexp.MustCompile(`\$\w+|\b[A-Za-z_]\w*(\s*\()?`)

// deriveMetric makes a formula metric of a user's expression, in which the $ before a name is optional.
func deriveMetric(metrics []schemas.Metric, name, expression string) (derived schemas.Metric, err error) {
	derived = schemas.Metric{ID: -1, Name: name, Kind: schemas.FormulaMetric}
	derived.Formula = formulaWord.ReplaceAllStringFunc(strings.TrimSpace(expression), func(operand string) string {
		if strings.HasSuffix(operand, "(") || err != nil {
			return operand
		}
		var metric schemas.Metric
		if metric, err = findMetric(metrics, strings.TrimPrefix(operand, "$")); metric.Kind == schemas.FormulaMetric {
			return "(" + metric.Formula + ")"
		}
		return "$" + metric.Name
	})
	if err != nil {
		return derived, err
	}
	parsed, err := formula.Parse(derived.Formula)
	if err != nil {
		return derived, err
	} else if name == "" || len(parsed.Operands()) == 0 {
		return derived, fmt.Errorf("%q is not of the form NAME = FORMULA, with a metric in the formula", name+"="+expression)
	}
	derived.Unit = unitOf(parsed, metrics)
	return derived, nil
}

// unitOf tells whether a formula is a time or a size, by how it answers a change of those units.
func unitOf(f *formula.Formula, metrics []schemas.Metric) string {
	with := func(doubled string) float64 {
		value, _ := f.Eval(func(name string) float64 {
			found := metricset.FirstNamed(metrics, name)
			if len(found) == 0 {
				return 0
			} else if found[0].Unit == doubled {
				return 2 * cmp.Or(found[0].Total.Value, 1)
			}
			return cmp.Or(found[0].Total.Value, 1)
		})
		return value
	}
	base := with("none")
	grows := func(unit string, by float64) bool { return math.Abs(with(unit)/base-by) < 1e-9 }
	switch {
	case grows(schemas.Nanoseconds, 2) && grows(schemas.Bytes, 1):
		return schemas.Nanoseconds
	case grows(schemas.Bytes, 2) && grows(schemas.Nanoseconds, 1):
		return schemas.Bytes
	}
	return schemas.Count
}
