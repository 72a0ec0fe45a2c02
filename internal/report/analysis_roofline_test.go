package report

import "testing"

func TestRatesHaveThreeDigits(t *testing.T) {
	for value, want := range map[float64]string{0: "", 0.5: "0.500", 99.94: "99.9", 99.97: "100", 1234.4: "1234"} {
		if got := rate(value); got != want {
			t.Errorf("%g is written as %q, want %q", value, got, want)
		}
	}
}
