package single

import (
	"strings"
	"unicode/utf8"

	"github.com/hpcq/hpcq/schemas"
)

// Unit returns hpcq's unit for one as a file spells it, and how many of hpcq's make one of the file's.
// ok is false for a word that is no known unit, which then counts things.
func Unit(spelling string) (unit string, factor float64, ok bool) {
	word := strings.ToLower(spelling)
	if utf8.RuneCountInString(word) > 2 {
		word = strings.TrimSuffix(word, "s")
	}
	switch word {
	case "ns", "nanosecond":
		return schemas.Nanoseconds, 1, true
	case "us", "µs", "μs", "microsecond": // the micro sign, and the Greek letter
		return schemas.Nanoseconds, 1e3, true
	case "ms", "millisecond":
		return schemas.Nanoseconds, 1e6, true
	case "s", "sec", "second":
		return schemas.Nanoseconds, 1e9, true
	case "b", "byte":
		return schemas.Bytes, 1, true
	case "kb", "kilobyte":
		return schemas.Bytes, 1 << 10, true
	case "mb", "megabyte":
		return schemas.Bytes, 1 << 20, true
	case "cycle":
		return schemas.Cycles, 1, true
	case "sample":
		return schemas.Samples, 1, true
	}
	return schemas.Count, 1, word == "count"
}
