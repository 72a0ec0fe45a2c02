// Package stats holds the arithmetic that several packages need and gonum lacks.
package stats

import (
	"math"
	"slices"
)

// Median sorts values, of which there must be some, and returns their middle.
func Median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// IsFinite reports whether a value is one that JSON can hold.
func IsFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
