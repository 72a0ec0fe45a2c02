package chromejson

import (
	"bytes"
	"math"
	"math/bits"
)

// maxTime leaves room to add a base and a duration to a time.
const maxTime = 1 << 61

var powersOfTen = [...]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingDigits returns the values of the digits that a word of text starts
// with, moved to its top, and their number.
func leadingDigits(word uint64) (digits uint64, count int) {
	word ^= '0' * everyByte
	count = bits.TrailingZeros64((word+0x76*everyByte|word)&highBits) >> 3
	return word << uint(64-8*count), count
}

// digitsValue adds up neighbouring digits in three rounds.
func digitsValue(digits uint64) uint64 {
	digits = (digits * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	digits = (digits * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return digits * (10000<<32 + 1) >> 32
}

// endsNumber is true for the bytes that may follow a number.
var endsNumber = [256]bool{',': true, '}': true, ']': true, ' ': true, '\n': true, '\r': true, '\t': true}

// shortInteger recognises a whole number of up to eight digits, or gives size 0.
func shortInteger(b []byte, i int) (digits uint64, size int) {
	if b = b[i:]; len(b) <= 8 {
		return 0, 0
	}
	if digits, size = leadingDigits(load(b)); !endsNumber[b[size]] || b[0] == '0' && size > 1 {
		return 0, 0
	}
	return digits, size
}

// readInteger skips any value in args, and returns it if it is a plain int64.
func readInteger(b []byte, i int) (value int64, ok bool, end int) {
	if digits, size := shortInteger(b, i); size > 0 {
		return int64(digitsValue(digits)), true, i + size
	}
	if end = skipValue(b, i, 2); end < 0 || b[i] != '-' && !isDigit(b[i]) {
		return 0, false, end
	}
	text, negative := cutSign(b[i:end])
	if len(text) > len("9223372036854775808") {
		return 0, false, end
	}
	var magnitude uint64
	for _, c := range text {
		if !isDigit(c) {
			return 0, false, end
		}
		magnitude = magnitude*10 + uint64(c-'0')
	}
	if negative {
		return -int64(magnitude), magnitude <= -math.MinInt64, end
	}
	return int64(magnitude), magnitude <= math.MaxInt64, end
}

// readPlainTime reads microseconds of up to 16 digits and three decimals, as
// nanoseconds. For anything else it gives size 0.
func readPlainTime(b []byte) (ns int64, size int) {
	if len(b) < 24 {
		return 0, 0
	}
	digits, size := leadingDigits(load(b))
	if size == 0 || b[0] == '0' && size > 1 {
		return 0, 0
	}
	value := digitsValue(digits)
	if size == 8 {
		digits, more := leadingDigits(load(b[8:]))
		value, size = value*powersOfTen[more]+digitsValue(digits), size+more
	}
	value *= 1000
	if rest := b[size : size+4]; rest[0] == '.' && isDigit(rest[1]) {
		value, size = value+100*uint64(rest[1]-'0'), size+2
		if isDigit(rest[2]) {
			value, size = value+10*uint64(rest[2]-'0'), size+1
			if isDigit(rest[3]) {
				value, size = value+uint64(rest[3]-'0'), size+1
			}
		}
	}
	if value > maxTime || !endsNumber[b[size]] {
		return 0, 0
	}
	return int64(value), size
}

// parseTime converts any decimal number of microseconds to nanoseconds.
func parseTime(text []byte) (ns int64, ok bool) {
	text, negative := cutSign(bytes.TrimSpace(text))
	exponent := 0
	if e := bytes.IndexAny(text, "eE"); e >= 0 {
		if exponent, ok = parseExponent(text[e+1:]); !ok {
			return 0, false
		}
		text = text[:e]
	}
	whole, fraction, _ := bytes.Cut(text, []byte{'.'})
	if len(whole)+len(fraction) == 0 {
		return 0, false
	}
	wanted := len(whole) + exponent + 3 // digits down to the nanosecond
	var value, roundUp uint64
	for _, part := range [...][]byte{whole, fraction} {
		for _, c := range part {
			switch {
			case !isDigit(c), wanted > 0 && value > maxTime/10:
				return 0, false
			case wanted > 0:
				value = value*10 + uint64(c-'0')
			case wanted == 0 && c >= '5':
				roundUp = 1
			}
			wanted--
		}
	}
	for ; wanted > 0 && value != 0; wanted-- {
		if value > maxTime/10 {
			return 0, false
		}
		value *= 10
	}
	if value += roundUp; value > maxTime {
		return 0, false
	}
	if negative {
		return -int64(value), true
	}
	return int64(value), true
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if is(text, 0, '-') || is(text, 0, '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// parseExponent saturates beyond the number of digits that an event can hold.
func parseExponent(text []byte) (exponent int, ok bool) {
	text, negative := cutSign(text)
	if skipDigits(text, 0) != len(text) {
		return 0, false
	}
	for _, c := range text {
		exponent = min(exponent*10+int(c-'0'), 2*maxEventBytes)
	}
	if negative {
		return -exponent, true
	}
	return exponent, true
}
