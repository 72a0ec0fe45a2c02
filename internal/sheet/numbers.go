package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/schemas"
)

// notation is a file's decimal mark.
type notation byte

const (
	unsought notation = 0
	unknown  notation = '?'
	point    notation = '.'
	comma    notation = ','
)

// decimal is digits times a power of ten. It is exact, so that scaling to another unit is too.
type decimal struct {
	digits      string // with their sign
	exponent    int
	hasExponent bool // it was written with one
}

var (
	number = regexp.MustCompile(`^([-+]?)(\d*|` + grouped(`\.`) + "|" + grouped(",") + "|" + grouped(`[ '’\x{a0}\x{202f}]`) + `)(?:([.,])(\d*))?(?:[eE]([-+]?\d{1,3}))?$`)
	// ambiguous matches 1,234 and 1.234.
	ambiguous = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// grouped matches digits with a mark between their groups. India has groups of two.
func grouped(mark string) string { return `[1-9]\d{0,2}(?:` + mark + `\d{2,3})*` + mark + `\d{3}` }

// parse reads a number that is not ambiguous, and says which notation it shows, if any.
func parse(cell string) (d decimal, shown notation, ok bool) {
	if whole, fraction, _ := strings.Cut(cell, "."); isDigits(whole) && (len(whole) == len(cell) || isDigits(fraction)) {
		if fraction != "" {
			shown = point
		}
		return decimal{digits: whole + fraction, exponent: -len(fraction)}, shown, true
	}
	if cell == "" || strings.IndexByte("0123456789+-.,", cell[0]) < 0 {
		return d, shown, false
	}
	match := number.FindStringSubmatch(cell)
	if match == nil || match[2]+match[4] == "" {
		return d, shown, false
	}
	sign, whole, mark, fraction := match[1], match[2], match[3], match[4]
	hasPoint, hasComma := strings.Contains(whole, "."), strings.Contains(whole, ",")
	switch {
	case hasPoint && mark == ".", hasComma && mark == ",":
		return d, shown, false
	case hasPoint || mark == ",":
		shown = comma
	case hasComma || mark == ".":
		shown = point
	}
	exponent, _ := strconv.Atoi(match[5]) // 0 without one
	return decimal{sign + onlyDigits(whole) + fraction, exponent - len(fraction), match[5] != ""}, shown, true
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

func onlyDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

func isAmbiguous(cell string) bool {
	return len(cell) > 4 && (cell[len(cell)-4] == '.' || cell[len(cell)-4] == ',') && ambiguous.MatchString(cell)
}

// decimal reads a cell. Where it could mean two numbers, the file's other numbers decide.
func (s *Sheet) decimal(cell string) (decimal, bool) {
	if !isAmbiguous(cell) {
		d, _, ok := parse(cell)
		return d, ok
	}
	if s.notation == unsought {
		s.notation = s.survey()
	}
	at := len(cell) - 4
	d := decimal{digits: cell[:at] + cell[at+1:]}
	if s.notation == unknown {
		s.Fail("the file's other numbers do not show whether %s has a decimal mark or a thousands separator; save it with commas between cells and without thousands separators", cell)
	} else if notation(cell[at]) == s.notation {
		d.exponent = -3
	}
	return d, true
}

// survey finds the notation that nearly all of the file's numbers show.
func (s *Sheet) survey() notation {
	const enough, majority = 1000, 10 // a list such as 0,1 casts a stray vote
	// A compute capability and an IP address have points in every country.
	capability, host := s.file.Header.Column("CC"), s.file.Header.Column("Host Name")
	votes := map[notation]int{}
	other := &Sheet{ctx: s.ctx, file: s.file, isStart: s.isStart}
	_ = other.each(func(other *Sheet) { // the reading proper meets the same faults
		for column, cell := range other.Row {
			if _, shown, ok := parse(cell); ok && column != capability && column != host && !isAmbiguous(cell) {
				votes[shown]++
			}
		}
		if votes[point]+votes[comma] > enough {
			other.Fail("that is enough")
		}
	})
	switch {
	case votes[comma] > majority*votes[point]:
		return comma
	case votes[point] > majority*votes[comma] || votes[comma] == 0 && s.file.delimiter == ',':
		return point
	}
	return unknown
}

// IsBlank reports whether a cell stands for no value.
func IsBlank(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "n/a", "(!) n/a", "na", "no data", "none", "null", "nan", "#n/a":
		return true
	}
	return false
}

// Number returns a cell times ten to the power of scale; NULL if it is no number.
func (s *Sheet) Number(cell string, scale int) schemas.Null[float64] {
	d, ok := s.decimal(cell)
	if !ok {
		return schemas.Null[float64]{}
	}
	if exponent := d.exponent + scale; exponent != 0 {
		d.digits += "e" + strconv.Itoa(exponent)
	}
	value, err := strconv.ParseFloat(d.digits, 64)
	if err != nil {
		return schemas.Null[float64]{}
	}
	return schemas.Some(value)
}

// Integer returns the whole number in a column; NULL for a blank. Anything else is a fault.
func (s *Sheet) Integer(column int) schemas.Null[int64] {
	cell := s.Cell(column)
	if IsBlank(cell) { // first, as every absent column is, and a failed parse allocates
		return schemas.Null[int64]{}
	} else if value, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return schemas.Some(value)
	}
	d, ok := s.decimal(cell)
	if ok && d.hasExponent && d.exponent > 0 {
		s.Fail("%.40s in column %d has lost digits, as a spreadsheet saves long numbers; use the file that the profiler wrote", cell, column+1)
	}
	for ; d.exponent < 0 && len(d.digits) > 1 && strings.HasSuffix(d.digits, "0"); d.exponent++ {
		d.digits = d.digits[:len(d.digits)-1]
	}
	value, err := strconv.ParseInt(d.digits, 10, 64)
	if !ok || err != nil || d.exponent != 0 && value != 0 {
		s.Fail("%.40q in column %d is not a whole number", cell, column+1)
		return schemas.Null[int64]{}
	}
	return schemas.Some(value)
}

// Rounded returns the whole number next to a value; NULL if there is none of 64 bits.
func Rounded(value schemas.Null[float64]) schemas.Null[int64] {
	if !value.Valid || math.Abs(value.Value) >= 1<<62 {
		return schemas.Null[int64]{}
	}
	return schemas.Some(int64(math.Round(value.Value)))
}
