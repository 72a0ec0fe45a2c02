package chromejson

import (
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hpcq/hpcq/internal/limits"
)

// The functions here accept strict JSON only. Each takes the index at which a
// token starts and returns the index after it, or ^i if byte i is wrong.
// ^len(b) means that the text is right so far but ends too soon.

// maxDepth is the deepest nesting of brackets in an event, its own included.
const maxDepth = limits.JSONNesting

const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

var isSpace = [256]bool{' ': true, '\n': true, '\r': true, '\t': true}

func isDigit(c byte) bool { return c-'0' <= 9 }

func skipSpace(b []byte, i int) int {
	for uint(i) < uint(len(b)) && isSpace[b[i]] {
		i++
	}
	return i
}

// is reports whether b has a byte i and it is c.
func is(b []byte, i int, c byte) bool { return uint(i) < uint(len(b)) && b[i] == c }

// closer returns the bracket that closes '{' or '['.
func closer(open byte) byte { return open + 2 }

// skipPlain returns the index of the next quote, backslash, control byte or
// byte outside ASCII, or len(b).
func skipPlain(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		w := load(b[i : i+8])
		// A borrow can mark a byte wrongly only above one that is marked rightly.
		special := ((w ^ '"'*everyByte) - everyByte) | ((w ^ '\\'*everyByte) - everyByte) | (w - ' '*everyByte) | w
		if special &= highBits; special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	for i < len(b) && b[i] != '"' && b[i] != '\\' && b[i] >= ' ' && b[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// skipString also reports whether the string has escapes.
func skipString(b []byte, i int) (end int, escaped bool) {
	for i++; ; {
		i = skipPlain(b, i)
		switch {
		case i >= len(b):
			return ^len(b), false
		case b[i] == '"':
			return i + 1, escaped
		case b[i] == '\\':
			escaped = true
			if i = skipEscape(b, i); i < 0 {
				return i, false
			}
		case b[i] < ' ':
			return ^i, false
		case !utf8.FullRune(b[i:]):
			return ^len(b), false
		default:
			_, size := utf8.DecodeRune(b[i:])
			if size == 1 {
				return ^i, false
			}
			i += size
		}
	}
}

var escapedByte = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func skipEscape(b []byte, i int) int {
	if i+1 < len(b) && escapedByte[b[i+1]] != 0 {
		return i + 2
	}
	if !is(b, i+1, 'u') {
		return ^(i + 1)
	}
	for j := i + 2; j < i+6; j++ {
		if j == len(b) || !isDigit(b[j]) && (b[j]|0x20)-'a' > 5 {
			return ^j
		}
	}
	return i + 6
}

// appendUnescaped appends the text of the inside of a valid string.
func appendUnescaped(dst, s []byte) []byte {
	for i := 0; i < len(s); {
		switch {
		case s[i] != '\\':
			dst = append(dst, s[i])
			i++
		case s[i+1] != 'u':
			dst = append(dst, escapedByte[s[i+1]])
			i += 2
		default:
			r := codeUnit(s[i:])
			i += 6
			if is(s, i, '\\') && s[i+1] == 'u' {
				if pair := utf16.DecodeRune(r, codeUnit(s[i:])); pair != utf8.RuneError {
					r = pair
					i += 6
				}
			}
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

func codeUnit(escape []byte) rune {
	unit, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // skipEscape has checked the digits
	return rune(unit)
}

// skipDigits wants at least one digit.
func skipDigits(b []byte, i int) int {
	start := i
	for uint(i) < uint(len(b)) && isDigit(b[i]) {
		i++
	}
	if i == start {
		return ^i
	}
	return i
}

func skipNumber(b []byte, i int) int {
	if is(b, i, '-') {
		i++
	}
	if is(b, i, '0') {
		i++
	} else if i = skipDigits(b, i); i < 0 {
		return i
	}
	if is(b, i, '.') {
		if i = skipDigits(b, i+1); i < 0 {
			return i
		}
	}
	if i < len(b) && b[i]|0x20 == 'e' {
		if i++; is(b, i, '+') || is(b, i, '-') {
			i++
		}
		return skipDigits(b, i)
	}
	return i
}

func skipLiteral(b []byte, i int, word string) int {
	for j := range len(word) {
		if !is(b, i+j, word[j]) {
			return ^(i + j)
		}
	}
	return i + len(word)
}

// skipValue skips a value that lies inside depth brackets.
func skipValue(b []byte, i, depth int) int {
	if i >= len(b) {
		return ^len(b)
	}
	switch b[i] {
	case '"':
		end, _ := skipString(b, i)
		return end
	case '{', '[':
		return skipContainer(b, i, depth+1)
	case 't':
		return skipLiteral(b, i, "true")
	case 'f':
		return skipLiteral(b, i, "false")
	case 'n':
		return skipLiteral(b, i, "null")
	}
	return skipNumber(b, i)
}

func skipContainer(b []byte, i, depth int) int {
	if depth > maxDepth {
		return ^i
	}
	open := b[i]
	if i = skipSpace(b, i+1); is(b, i, closer(open)) {
		return i + 1
	}
	for {
		if open == '{' {
			if _, _, i = skipKey(b, i); i < 0 {
				return i
			}
		}
		if i = skipValue(b, i, depth); i < 0 {
			return i
		}
		if i = skipSpace(b, i); is(b, i, closer(open)) {
			return i + 1
		}
		if !is(b, i, ',') {
			return ^i
		}
		i = skipSpace(b, i+1)
	}
}

// skipKey skips a key, its colon and the space after it. It returns the inside
// of the key, still escaped.
func skipKey(b []byte, i int) (key []byte, escaped bool, next int) {
	if !is(b, i, '"') {
		return nil, false, ^i
	}
	end := skipPlain(b, i+1) + 1
	if !is(b, end-1, '"') {
		if end, escaped = skipString(b, i); end < 0 {
			return nil, false, end
		}
	}
	colon := skipSpace(b, end)
	if !is(b, colon, ':') {
		return nil, false, ^colon
	}
	return b[i+1 : end-1], escaped, skipSpace(b, colon+1)
}
