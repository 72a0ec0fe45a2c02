package single

import (
	"testing"

	"github.com/hpcq/hpcq/schemas"
)

func TestSpellingsOfTime(t *testing.T) {
	for spelling, want := range map[string]float64{"ns": 1, "us": 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, "Microseconds": 1e3, "ms": 1e6, "s": 1e9, "secs": 1e9} {
		if unit, factor, ok := Unit(spelling); unit != schemas.Nanoseconds || factor != want || !ok {
			t.Errorf("%s is %v %s, want %v ns", spelling, factor, unit, want)
		}
	}
}
