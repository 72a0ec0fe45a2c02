package formula

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func sums(name string) float64 { return map[string]float64{"a": 6, "b_2": 4}[name] }

func TestEval(t *testing.T) {
	noValue := math.NaN()
	for text, want := range map[string]float64{
		"1 + 2*3":                      7,
		"10 - 4 - 3":                   3,
		"24/4/2":                       3,
		"2^3^2":                        512,
		"-2^2":                         -4,
		"2^-1":                         0.5,
		"2*3^2":                        18,
		"1--1":                         2,
		"1.5e3 + .5":                   1500.5,
		"100*($a/($a+$b_2))":           60,
		"$a + $missing":                6,
		"min(100, max(0, $a*20), 110)": 100,
		"sum(1, 2, $a)":                9,
		"sqrt($b_2) + pow(2, 3)":       10,
		"log(1) + log(16, 4)":          2,
		"$missing/$missing":            noValue,
		"1/0":                          noValue,
		"sqrt(-1)":                     noValue,
		"min(100, max(0, 0/0))":        noValue,

		strings.Repeat("1+", 20000) + "1": 20001,
	} {
		f, err := Parse(text)
		if err != nil {
			t.Errorf("%.40s: %v", text, err)
			continue
		}
		if got, ok := f.Eval(sums); ok == math.IsNaN(want) || ok && got != want {
			t.Errorf("%.40s = %v, %v; want %v", text, got, ok, want)
		}
	}
}

func TestOperands(t *testing.T) {
	f, err := Parse("$b/($a + $b)")
	if err != nil {
		t.Fatal(err)
	}
	if got := f.Operands(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %v", got)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                "column 1 of the formula: expected a number",
		"1 +":             "column 4 of the formula: expected a number",
		"(1":              `expected ")"`,
		"1 2":             "column 3 of the formula: expected an operator",
		"$":               "expected the name of a metric",
		"#3":              "expected a number",
		"1 + exec(1)":     `column 5 of the formula: unknown function "exec"`,
		"pow(1)":          "wrong number of arguments for pow",
		"1e999":           "too large",
		"1; DROP TABLE t": "expected an operator",

		strings.Repeat("(", 5000):  "nested more than",
		strings.Repeat("-", 5000):  "nested more than",
		strings.Repeat("2^", 5000): "nested more than",
		strings.Repeat("1", 1<<17): "longer than",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("min(100, max(0, 100*$a/$b_2))")
	f.Add("-2^-(.5e1)+log(8,2)")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		value, ok := parsed.Eval(func(name string) float64 {
			if !slices.Contains(parsed.Operands(), name) {
				t.Errorf("read %q, which is not among the operands", name)
			}
			return sums(name)
		})
		if ok && (math.IsNaN(value) || math.IsInf(value, 0)) {
			t.Errorf("%v passed for a value", value)
		}
	})
}
