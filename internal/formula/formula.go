// Package formula evaluates the expressions of formula metrics.
//
// An expression is made of numbers, $name for another metric, + - * / ^,
// parentheses and the functions min, max, sum, sqrt, pow and log.
package formula

import (
	"math"
	"slices"
)

// Formula is a parsed expression. It never changes and may be shared.
type Formula struct {
	steps    []step // in postfix order, so that a long chain needs no recursion
	operands []string
}

// step pushes an operand, a number, or the result of applying a function to
// the topmost values.
type step struct {
	operand string
	number  float64
	apply   func(args []float64) float64
	args    int
}

// Operands returns the names of the metrics that f reads, sorted, each once.
func (f *Formula) Operands() []string { return slices.Clone(f.operands) }

// Eval computes f from the sums that value returns, which should be 0 for a
// missing operand. It reports false if the result is not a finite number.
func (f *Formula) Eval(value func(name string) float64) (float64, bool) {
	stack := make([]float64, 0, 8)
	for _, s := range f.steps {
		switch {
		case s.apply != nil:
			base := len(stack) - s.args
			stack = append(stack[:base], s.apply(stack[base:]))
		case s.operand != "":
			stack = append(stack, value(s.operand))
		default:
			stack = append(stack, s.number)
		}
	}
	if result := stack[0]; !math.IsNaN(result) && !math.IsInf(result, 0) {
		return result, true
	}
	return 0, false
}

type function struct {
	minArgs, maxArgs int
	apply            func(args []float64) float64
}

var functions = map[string]function{
	"min":  {1, math.MaxInt, slices.Min[[]float64]},
	"max":  {1, math.MaxInt, slices.Max[[]float64]},
	"sum":  {1, math.MaxInt, sum},
	"sqrt": {1, 1, func(x []float64) float64 { return math.Sqrt(x[0]) }},
	"pow":  {2, 2, power},
	"log":  {1, 2, logarithm},
}

var operators = map[byte]func(args []float64) float64{
	'+': sum,
	'-': func(x []float64) float64 { return x[0] - x[1] },
	'*': func(x []float64) float64 { return x[0] * x[1] },
	'/': func(x []float64) float64 { return x[0] / x[1] },
	'^': power,
}

func negate(x []float64) float64 { return 0 - x[0] } // unlike -x, never -0

func power(x []float64) float64 { return math.Pow(x[0], x[1]) }

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// logarithm is natural unless a second argument gives the base.
func logarithm(x []float64) float64 {
	if len(x) == 2 {
		return math.Log(x[0]) / math.Log(x[1])
	}
	return math.Log(x[0])
}
