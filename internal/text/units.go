package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/schemas"
)

// Quantity writes a value of a metric's unit to three digits.
func Quantity(value float64, unit string) string {
	switch unit {
	case schemas.Nanoseconds:
		return Duration(value)
	case schemas.Bytes:
		return Bytes(value)
	case schemas.Percent:
		return strconv.FormatFloat(value, 'f', 1, 64) + "%"
	default:
		if math.Abs(value) < 1e4 && value == math.Trunc(value) {
			return strconv.FormatFloat(value, 'f', 0, 64)
		}
		return scaled(value, 1000, "", " k", " M", " G", " T", " P")
	}
}

// Percent writes a share from 0 to 1, such as "12.5%".
func Percent(share float64) string { return Quantity(100*share, schemas.Percent) }

// Change is Quantity with its sign.
func Change(value float64, unit string) string {
	switch {
	case value == 0:
		return "0"
	case value > 0:
		return "+" + Quantity(value, unit)
	}
	return Quantity(value, unit)
}

// Growth writes a ratio of after to before as a change, such as "+25.0%".
func Growth(ratio float64) string {
	switch percent := 100 * (ratio - 1); {
	case math.IsInf(ratio, 0):
		return "new"
	case ratio == 0:
		return "gone"
	case ratio == 1:
		return "0%"
	case ratio >= 11:
		return Quantity(math.Round(ratio), schemas.Count) + "x"
	case ratio >= 1.9995:
		return fmt.Sprintf("%+.0f%%", percent)
	default:
		return fmt.Sprintf("%+.1f%%", percent)
	}
}

// Duration writes nanoseconds to three digits, such as "1.25 ms".
func Duration[T int | int64 | float64](length T) string {
	switch ns := float64(length); {
	case math.Abs(ns) >= 1e13:
		return scaled(ns/3600e9, 1000, " h")
	default:
		return scaled(ns, 1000, " ns", " µs", " ms", " s")
	}
}

// Bytes writes a size to three digits, such as "1.50 MiB".
func Bytes(size float64) string {
	return scaled(size, 1024, " B", " KiB", " MiB", " GiB", " TiB", " PiB")
}

func scaled(value, step float64, suffixes ...string) string {
	level := 0
	for ; math.Abs(value) >= 999.5 && level+1 < len(suffixes); level++ {
		value /= step
	}
	decimals := 0
	switch size := math.Abs(value); {
	case level == 0 && value == math.Trunc(value):
	case size < 9.995:
		decimals = 2
	case size < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + suffixes[level]
}

// Integer writes n with commas between thousands.
func Integer[T int | int32 | int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number of things, such as "1 rank" or "2 processes".
func Count[T int | int32 | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Integer(n) + " " + noun
}

var size = regexp.MustCompile(`(?i)^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?b)?|b)?\s*$`)

// ParseBytes reads a size such as "512MB", "1.5 GiB" or "4G". KB, MB, GB and TB
// are powers of 1000; the other spellings are powers of 1024.
func ParseBytes(s string) (int64, error) {
	match := size.FindStringSubmatch(s)
	if match == nil {
		return 0, fmt.Errorf("%q is not a size such as 512MB or 4GiB", s)
	}
	value, _ := strconv.ParseFloat(match[1], 64) // too great a number is caught below
	if match[2] != "" {
		step := 1024.0
		if strings.EqualFold(match[3], "b") {
			step = 1000
		}
		value *= math.Pow(step, float64(1+strings.Index("kmgt", strings.ToLower(match[2]))))
	}
	if value >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is too large", s)
	}
	return int64(value), nil
}
