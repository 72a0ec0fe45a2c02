// Package sqltext splits SQL into tokens and statements as DuckDB does, and
// quotes text for it.
package sqltext

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DigitsKey is in the metadata of a result's text column that holds integers too large for any Arrow type.
const DigitsKey = "hpcq:digits"

// Kind is the kind of a token.
type Kind int

// The kinds of token.
const (
	Word     Kind = iota // a keyword, a bare name or a number
	Quoted               // a string, or a name in double quotes or backticks
	Symbol               // one character of anything else
	Comment              // from -- or /*
	Unclosed             // a quote or comment that the text ends in
)

// Token is a piece of SQL.
type Token struct {
	Kind  Kind
	Text  string
	Start int // in bytes
}

// Name returns the token in lower case and without its quotes.
func (t Token) Name() string {
	if t.Kind == Quoted && isQuote(rune(t.Text[0])) {
		return strings.ToLower(t.Text[1 : len(t.Text)-1])
	}
	return strings.ToLower(t.Text)
}

// Is reports whether the token is the given keyword or symbol.
func (t Token) Is(text string) bool { return strings.EqualFold(t.Text, text) }

// Tokens yields all of sql but its white space.
func Tokens(sql string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for rest := strings.TrimLeftFunc(sql, isSpace); rest != ""; {
			kind, length := next(rest)
			if length < 0 {
				kind, length = Unclosed, len(rest)
			}
			if !yield(Token{kind, rest[:length], len(sql) - len(rest)}) {
				return
			}
			rest = strings.TrimLeftFunc(rest[length:], isSpace)
		}
	}
}

// Code returns the tokens of sql that are not comments.
func Code(sql string) []Token {
	var code []Token
	for token := range Tokens(sql) {
		if token.Kind != Comment {
			code = append(code, token)
		}
	}
	return code
}

// Plain returns sql so that no lexer can split it otherwise than Tokens does. Comments and exotic spaces become
// blanks, and a blank is put wherever it is a matter of dialect whether a token ends.
func Plain(sql string) string {
	var out strings.Builder
	var before Token
	for _, token := range Code(sql) {
		gap := sql[before.Start+len(before.Text) : token.Start]
		if gap == "" && mayMerge(before, token) {
			gap = " "
		}
		out.WriteString(strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return ' '
		}, gap))
		out.WriteString(token.Text)
		before = token
	}
	return out.String()
}

// mayMerge reports whether the end of a number or a parameter might be taken for the start of a string, or the reverse.
func mayMerge(before, token Token) bool {
	if before.Text == "" || token.Kind != Quoted && !token.Is("$") {
		return false
	}
	return !isQuote(rune(token.Text[0])) && token.Kind == Quoted || token.Is("$") && before.Kind != Symbol || before.Is("$") || isDigit(before.Text[0])
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// next measures the token that s starts with. The length is negative if it has no end.
func next(s string) (Kind, int) {
	switch first, _ := utf8.DecodeRuneInString(s); {
	case strings.HasPrefix(s, "--"):
		return Comment, lengthUntil(s, func(r rune) bool { return r == '\n' || r == '\r' })
	case strings.HasPrefix(s, "/*"):
		return Comment, blockComment(s)
	case isQuote(first):
		return Quoted, quoted(s, 0, false)
	case strings.HasPrefix(s, "e'") || strings.HasPrefix(s, "E'"):
		return Quoted, quoted(s, 1, true)
	case first == '$':
		return dollar(s)
	case isDigit(s[0]):
		return Word, lengthUntil(s, func(r rune) bool { return !IsWordRune(r) })
	case IsWordRune(first):
		return Word, lengthUntil(s, func(r rune) bool { return r != '$' && !IsWordRune(r) })
	default:
		return Symbol, 1
	}
}

func isQuote(r rune) bool { return r == '\'' || r == '"' || r == '`' }

func lengthUntil(s string, ends func(rune) bool) int {
	if i := strings.IndexFunc(s, ends); i >= 0 {
		return i
	}
	return len(s)
}

func blockComment(s string) int {
	for i, depth := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// quoted measures text whose opening quote is s[open].
func quoted(s string, open int, backslashes bool) int {
	for i := open + 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\', s[i] == s[open] && i+1 < len(s) && s[i+1] == s[open]:
			i++
		case s[i] == s[open]:
			return i + 1
		}
	}
	return -1
}

// dollar measures $tag$text$tag$, or else the $ of a parameter.
func dollar(s string) (Kind, int) {
	end := 1 + lengthUntil(s[1:], func(r rune) bool { return !IsWordRune(r) })
	if !strings.HasPrefix(s[end:], "$") || isDigit(s[1]) {
		return Symbol, 1
	}
	tag := s[:end+1]
	if i := strings.Index(s[len(tag):], tag); i >= 0 {
		return Quoted, i + 2*len(tag)
	}
	return Quoted, -1
}

// isSpace includes the invisible characters that come along when SQL is copied from a page.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r >= '\u200b' && r <= '\u200f' || r == '\u2060' || r == '\ufeff'
}

// IsWordRune reports whether r may stand in a name without quotes.
func IsWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && !isSpace(r)
}

// Statement is one statement of a text, without its semicolon.
type Statement struct {
	Text string
	Line int // of its first token, from 1
}

// Split returns the statements of sql that are not empty, and whether the last
// of them is ended by a semicolon.
func Split(sql string) (statements []Statement, ended bool) {
	start, end, line, counted := -1, 0, 1, 0
	flush := func() {
		if start >= 0 {
			line += strings.Count(sql[counted:start], "\n")
			statements = append(statements, Statement{sql[start:end], line})
			start, counted = -1, start
		}
	}
	for token := range Tokens(sql) {
		switch {
		case token.Is(";"):
			flush()
		case token.Kind != Comment:
			if end = token.Start + len(token.Text); start < 0 {
				start = token.Start
			}
		}
	}
	ended = start < 0
	flush()
	return statements, ended
}

// String returns s as a string literal.
func String(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// Identifier returns s as a quoted name.
func Identifier(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }
