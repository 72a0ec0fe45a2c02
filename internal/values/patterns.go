package values

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/hpcq/hpcq/internal/element"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// leastElements is the size below which any array has some pattern.
const leastElements = 3

type match struct{ pattern, detail string }

// matches returns an array's patterns. A single value has all the others too, so it stands alone.
func (s summary) matches() (found []match) {
	if s.elements < leastElements {
		return nil
	}
	distinct, top := s.census(&fine)
	if len(s.stable) == s.elements && distinct == 1 {
		if s.isZero(top.bits) {
			return []match{{schemas.SingleZero, "all are " + s.Format(top.bits)}}
		}
		return []match{{schemas.SingleValue, "all are " + s.Format(top.bits)}}
	}
	for _, m := range []match{
		{schemas.FrequentValues, s.frequent(distinct, top)}, {schemas.HeavyType, s.heavy()}, {schemas.WholeFloats, s.whole()},
		{schemas.StructuredValues, s.structured()}, {schemas.ApproximateValues, s.approximate(top)},
	} {
		if m.detail != "" {
			found = append(found, m)
		}
	}
	return found
}

func (s summary) isZero(bits uint64) bool {
	if s.Width == 8 {
		return math.Abs(s.Number(bits)) < 1e-14
	}
	return math.Abs(s.Number(bits)) < 1e-6
}

func (s summary) isMajority(t tally) bool { return 2*t.count > int64(s.elements) }

func (s summary) share(count int64) string {
	return text.Quantity(100*float64(count)/float64(s.elements), schemas.Percent)
}

func (s summary) frequent(distinct int, top tally) string {
	switch {
	case s.isMajority(top):
		return fmt.Sprintf("%s are %s", s.share(top.count), s.Format(top.bits))
	case 2*len(s.stable) >= s.elements && 10*distinct <= s.elements:
		return fmt.Sprintf("%s have one of only %s", s.share(int64(len(s.stable))), text.Count(distinct, "value"))
	}
	return ""
}

// narrowest returns the narrowest integer type below a width that holds least..most.
func narrowest(least, most float64, below int) (element.Type, bool) {
	for width := 1; width < below; width *= 2 {
		if count := math.Ldexp(1, 8*width); least >= -count/2 && most < count/2 {
			return element.Type{Class: element.Signed, Width: width}, true
		} else if least >= 0 && most < count {
			return element.Type{Class: element.Unsigned, Width: width}, true
		}
	}
	return element.Type{}, false
}

func (s summary) heavy() string {
	switch {
	case s.Class == element.Raw || s.Class == element.Float && s.needsItsWidth:
		return ""
	case s.Class == element.Float:
		return fmt.Sprintf("all come back unchanged from float%d", 4*s.Width)
	}
	if t, fits := narrowest(s.least, s.most, s.Width); fits {
		return fmt.Sprintf("all lie in %.0f..%.0f, which %v holds", s.least, s.most, t)
	}
	shift := bits.TrailingZeros64(s.lowBits)
	if t, fits := narrowest(math.Ldexp(s.least, -shift), math.Ldexp(s.most, -shift), s.Width); fits {
		return fmt.Sprintf("all lie in %.0f..%.0f and end in %s, without which %v holds them", s.least, s.most, text.Count(shift, "zero bit"), t)
	}
	return ""
}

// whole passes over floats too large for an integer of their width, since all such floats are whole.
func (s summary) whole() string {
	t, fits := narrowest(s.least, s.most, 2*s.Width)
	if s.Class != element.Float || s.hasFraction || !fits {
		return ""
	}
	return fmt.Sprintf("all are whole numbers in %.0f..%.0f, which %v holds", s.least, s.most, t)
}

// structured fits a line to the values by least squares, for which gonum would add 2 MB to the program.
// What is left must be small in itself, or mere rounding, and also beside the values' spread:
// else any array of small numbers would pass.
func (s summary) structured() string {
	if s.Class == element.Raw || len(s.stable) < s.elements {
		return ""
	}
	n := float64(s.elements)
	var meanX, meanY, xx, xy, yy, left float64
	for i, bits := range s.stable {
		meanX, meanY = meanX+float64(s.indices[i]), meanY+s.Number(bits)
	}
	meanX, meanY = meanX/n, meanY/n
	for i, bits := range s.stable {
		x, y := float64(s.indices[i])-meanX, s.Number(bits)-meanY
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	slope := xy / xx
	for i, bits := range s.stable {
		off := s.Number(bits) - meanY - slope*(float64(s.indices[i])-meanX)
		left += off * off
	}
	const mostError, mostOfSpread = 1e-3, 1e-4
	magnitude := max(math.Abs(s.least), math.Abs(s.most))
	rounding := magnitude * 1e-12
	if s.Class == element.Float {
		rounding = magnitude * [9]float64{2: 1e-3, 4: 1e-6, 8: 1e-12}[s.Width]
	}
	isExact := left/n <= rounding*rounding
	if fits := (isExact || left/n < mostError) && left < mostOfSpread*yy; !fits {
		return ""
	}
	start := meanY - slope*meanX
	if math.Abs(start) <= rounding {
		start = 0
	}
	line := fmt.Sprintf("%.6g × i + %.6g", slope, start)
	if start < 0 {
		line = fmt.Sprintf("%.6g × i − %.6g", slope, -start)
	}
	if isExact {
		return "element i is " + line
	}
	return fmt.Sprintf("element i is about %s, off by %.2g in the mean", line, math.Sqrt(left/n))
}

// approximate looks for one value that prevails among floats of little precision.
// It does not count their distinct values: at that precision, any large array has few.
func (s summary) approximate(exact tally) string {
	if s.Class != element.Float {
		return ""
	}
	// The step of the coarse level, were a value in the middle of one. Values may straddle two.
	step := [9]float64{2: 1.0 / 16, 4: 1.0 / 16, 8: 1.0 / 8192}[s.Width]
	if s.most-s.least < step*max(math.Abs(s.least), math.Abs(s.most)) {
		return fmt.Sprintf("all lie in %.6g..%.6g", s.least, s.most)
	}
	if _, top := s.census(&coarse); s.isMajority(top) && !s.isMajority(exact) {
		return fmt.Sprintf("%s are about %.4g", s.share(top.count), s.Number(top.bits))
	}
	return ""
}
