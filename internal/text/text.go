// Package text makes names and figures fit for a terminal.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Safe returns s on one line, with all that a terminal would obey spelt out as
// an escape: control characters, direction overrides and bytes that are not UTF-8.
func Safe(s string) string { return escape(s, "") }

func escape(s, kept string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == utf8.RuneError || obeyed(r) }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r < ' ' && strings.ContainsRune(kept, r):
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case size == 1 && (r == utf8.RuneError || obeyed(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case obeyed(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// SafeJSON returns valid JSON with escapes for what encoders leave as it is, though a terminal would obey it.
func SafeJSON(encoded string) string {
	isLeft := func(r rune) bool { return r > '~' && obeyed(r) }
	if !strings.ContainsFunc(encoded, isLeft) {
		return encoded
	}
	var b strings.Builder
	for _, r := range encoded {
		if isLeft(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// SafeLines is Safe for text that may keep its tabs and line breaks.
func SafeLines(s string) string { return escape(s, "\t\n\r") }

func obeyed(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Width returns the number of cells that s takes. Styles take none.
func Width(s string) int { return ansi.StringWidth(s) }

// Truncate cuts s to width cells, ending in an ellipsis if it was longer.
func Truncate(s string, width int) string { return ansi.Truncate(s, max(width, 1), "…") }

// PadRight fills s to width cells with blanks after it.
func PadRight(s string, width int) string { return s + strings.Repeat(" ", max(width-Width(s), 0)) }

// PadLeft fills s to width cells with blanks before it.
func PadLeft(s string, width int) string { return strings.Repeat(" ", max(width-Width(s), 0)) + s }

// Wrap breaks s between words into lines of at most width cells. A longer word stays whole.
func Wrap(s string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(s) {
		if last := len(lines) - 1; last >= 0 && Width(lines[last])+1+Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// ShellQuote returns s as one word of a command that the user may copy.
func ShellQuote(s string) string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+=.,:/@%", r))
	}
	switch {
	case s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !plain(r) }):
		return s
	case Safe(s) != s:
		return "$'" + Safe(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(s)) + "'"
	default:
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
}

// TruncateName fits "module+0x..." by cutting the module, as the address is what tells such frames apart.
func TruncateName(name string, width int) string {
	at := strings.LastIndex(name, "+0x")
	if at < 0 || len(name)-at >= width {
		return name
	}
	return Truncate(name[:at], width-len(name)+at) + name[at:]
}
