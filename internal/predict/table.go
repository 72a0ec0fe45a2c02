// Package predict estimates what jobs would achieve on each kind of hardware, from the runs of
// other workloads, and ranks the hardware by throughput per cost. Inside it, a speed is the
// logarithm of a throughput, so that an error is a ratio.
package predict

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/hpcq/hpcq/internal/sheet"
)

// Features that mean something to the roofline or to the test of memory. Any other is only learnt from.
const (
	flopsFeature  = "flops"
	bytesFeature  = "bytes"
	MatmulShare   = "matmul_share"
	KernelShare   = "other_kernel_share"
	memoryFeature = "memory_gb"
)

// Table is a history, or a list of jobs.
type Table struct {
	Features []string
	Rows     []Row
}

// Row is one run of a workload. That of a job may lack hardware and throughput.
type Row struct {
	Workload, Family, Fold, Hardware string
	Throughput                       float64
	// Features follow those of the table, and may end before them.
	Features []Value
}

// Value is a number, a word, or, if it is the zero value, missing.
type Value struct {
	IsNumber bool
	Number   float64
	Word     string
}

// Number returns a Value.
func Number(number float64) Value { return Value{IsNumber: true, Number: number} }

func (v Value) isMissing() bool { return v == Value{} }

// isNone reports the word that is a setting among words, as in quantisation, but a blank among numbers.
func (v Value) isNone() bool { return strings.EqualFold(v.Word, "none") }

func (v Value) String() string {
	if v.IsNumber {
		return strconv.FormatFloat(v.Number, 'g', -1, 64)
	}
	return v.Word
}

func (r *Row) feature(column int) Value {
	if column < 0 || column >= len(r.Features) {
		return Value{}
	}
	return r.Features[column]
}

func (t *Table) column(name string) int {
	return slices.IndexFunc(t.Features, func(feature string) bool { return sheet.Key(feature) == sheet.Key(name) })
}

// Append adds the rows of another table, whose features may be others.
func (t *Table) Append(other Table) {
	if len(t.Rows) == 0 {
		*t = other
		return
	}
	places := make([]int, len(other.Features))
	for i, name := range other.Features {
		if places[i] = t.column(name); places[i] < 0 {
			places[i], t.Features = len(t.Features), append(t.Features, name)
		}
	}
	for _, row := range other.Rows {
		values := make([]Value, len(t.Features))
		for i, value := range row.Features {
			values[places[i]] = value
		}
		row.Features = values
		t.Rows = append(t.Rows, row)
	}
}

// folded is the same for names that differ in case, or in how their letters are encoded.
func folded(name string) string { return strings.ToLower(norm.NFKC.String(name)) }

// HardwareKey is the same for spellings of one name, such as "NVIDIA RTX 4090" and "rtx4090".
func HardwareKey(name string) string { return strings.Join(hardwareWords(name), "") }

func hardwareWords(name string) []string {
	words := strings.FieldsFunc(folded(name), func(r rune) bool { return unicode.IsSpace(r) || r == '-' || r == '_' })
	for len(words) > 1 && slices.Contains([]string{"nvidia", "geforce", "tesla", "amd", "instinct"}, words[0]) {
		words = words[1:]
	}
	return words
}
