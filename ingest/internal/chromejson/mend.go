package chromejson

import (
	"bytes"
	"unicode/utf8"
)

const (
	// maxRetries is how many guessed ends of strings may be taken back in one value.
	maxRetries = 4
	// The mender gives up after looking at each byte this many times.
	maxLooks = 64
)

// zeroedBlock marks lost data, which may span events, and not a control byte.
var zeroedBlock = make([]byte, 16)

// mender rewrites one damaged value as valid JSON. It copies what is sound.
type mender struct {
	view
	out     []byte
	repairs tally

	inHeader bool   // the value is a member of the top-level object
	open     []byte // the brackets around the current place
	seen     field  // the event's keys so far
	field    field  // the last of them
	refuted  []int  // closing quotes that led nowhere
	suspect  int    // the closing quote to refute if this try fails, or -1
	nameOpen bool   // only unknown keys have followed the name, which may hold them
	probe    decoder
}

// mendEvent mends the object at the start of the view and returns the index
// after it, or -1.
func (m *mender) mendEvent() int {
	m.inHeader = false
	return m.mend(0)
}

// mendHeader does the same for the value, at start, of a top-level key.
func (m *mender) mendHeader(start int) int {
	m.inHeader = true
	return m.mend(start)
}

func (m *mender) mend(start int) int {
	m.refuted = m.refuted[:0]
	for {
		m.out, m.open, m.repairs = m.out[:0], m.open[:0], tally{}
		m.seen, m.field, m.suspect, m.nameOpen = 0, fieldUnknown, -1, false
		if m.inHeader {
			m.open = append(m.open, '{')
		}
		end := m.value(start)
		if end >= 0 || m.suspect < 0 || len(m.refuted) == maxRetries {
			return end
		}
		m.refuted = append(m.refuted, m.suspect)
	}
}

func (m *mender) overworked() bool { return m.work > maxLooks*m.reach }

// inEventItself reports whether the current place is directly inside an event.
func (m *mender) inEventItself() bool { return !m.inHeader && len(m.open) == 1 }

func (m *mender) inArray() bool { return m.open[len(m.open)-1] == '[' }

func (m *mender) value(i int) int {
	switch m.at(i) {
	case endOfText:
		return -1
	case '{', '[':
		return m.container(i)
	case '"':
		return m.stringValue(i)
	}
	end := m.wordEnd(i)
	if m.at(end) == endOfText || end == i && m.inArray() {
		return -1
	}
	if word := m.text[i:end]; skipValue(word, 0, 0) == len(word) {
		m.out = append(m.out, word...)
	} else {
		m.repairs.add(BareWord, int64(i))
		m.out = append(m.out, "null"...)
	}
	return end
}

// wordEnd finds the end of a number, a literal or a bare word, which may hold spaces.
func (m *mender) wordEnd(start int) int {
	end := start
	for i := start; ; i++ {
		switch m.at(i) {
		case endOfText, ',', '"', '{', '}', '[', ']', '\n', '\r', 0:
			return end
		case ' ', '\t':
			if end == i && m.inArray() && isDigit(m.text[i-1]) && isDigit(m.text[start]) {
				return end
			}
		default:
			end = i + 1
		}
	}
}

func (m *mender) container(i int) int {
	if len(m.open) == maxDepth {
		return -1
	}
	open := m.text[i]
	m.open, m.out = append(m.open, open), append(m.out, open)
	i++
	for first := true; !m.overworked(); first = false {
		next, commas := m.commas(i)
		closes := m.at(next) == int(closer(open))
		wanted := 1
		if first || closes {
			wanted = 0
		}
		if commas == wanted {
			m.out = append(m.out, m.text[i:next]...)
		} else {
			m.repairs.add(StrayComma, int64(i))
			m.out = append(m.out, ","[:wanted]...)
		}
		if i = next; closes {
			m.open, m.out = m.open[:len(m.open)-1], append(m.out, closer(open))
			return i + 1
		}
		if open == '{' {
			if i = m.memberKey(i); i < 0 {
				return -1
			}
		}
		if i = m.value(i); i < 0 {
			return -1
		}
	}
	return -1
}

// memberKey copies a key and its colon, and returns where the value starts.
func (m *mender) memberKey(i int) int {
	if m.at(i) != '"' {
		return -1
	}
	end := m.keyEnd(i + 1)
	if end < 0 || !m.writeString(i+1, end) {
		return -1
	}
	if m.inEventItself() {
		m.field = fieldOf(m.text[i+1 : end])
		if m.seen&m.field != 0 {
			return -1 // the remains of two events
		}
		m.seen |= m.field &^ fieldUnused
		m.nameOpen = m.nameOpen && m.field == fieldUnknown
	}
	value := m.space(m.space(end+1) + 1)
	m.out = append(m.out, m.text[end+1:value]...)
	return value
}

func (m *mender) stringValue(i int) int {
	end := m.stringEnd(i + 1)
	quoted := m.repairs[BareQuote].Count
	if end < 0 || !m.writeString(i+1, end) {
		return -1
	}
	if !m.nameOpen {
		m.suspect, m.nameOpen = end, m.inEventItself() && m.field == fieldName
	} else if m.repairs[BareQuote].Count > quoted {
		return -1 // far more likely the rest of the name than a member of its own
	}
	return end + 1
}

// writeString writes text[start:end] as a valid string, if it can be one.
func (m *mender) writeString(start, end int) bool {
	s := m.text[start:end]
	if skipPlain(m.text, start) == end {
		m.out = append(m.out, m.text[start-1:end+1]...)
		return true
	}
	if bytes.Contains(s, zeroedBlock) {
		return false
	}
	var noted [repairKinds]bool
	note := func(kind RepairKind, i int) {
		if !noted[kind] {
			noted[kind] = true
			m.repairs.add(kind, int64(start+i))
		}
	}
	quote, backslash := unescapedMarks(s)
	if backslash >= 0 {
		note(BadEscape, backslash)
	}
	// Whoever left one unescaped escaped nothing, so that \n is then two characters.
	verbatim := quote >= 0 || backslash >= 0
	const hex = "0123456789abcdef"
	m.out = append(m.out, '"')
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRune(s[i:])
		switch {
		case r == '"' && verbatim:
			note(BareQuote, i)
			m.out = append(m.out, `\"`...)
		case r == '\\' && verbatim:
			m.out = append(m.out, `\\`...)
		case r < ' ':
			note(ControlByte, i)
			m.out = append(m.out, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		case r == utf8.RuneError && size == 1:
			note(BadUTF8, i)
			m.out = utf8.AppendRune(m.out, r)
		default:
			m.out = append(m.out, s[i:i+size]...)
		}
		i += size
	}
	m.out = append(m.out, '"')
	return true
}

// unescapedMarks finds the first bare quote and the first backslash that starts
// no escape in the inside of a string. Each is -1 if there is none.
func unescapedMarks(s []byte) (quote, backslash int) {
	quote, backslash = -1, -1
	for i := 0; i < len(s); i++ {
		if s[i] == '"' && quote < 0 {
			quote = i
		} else if s[i] == '\\' {
			if end := skipEscape(s, i); end >= 0 {
				i = end - 1
			} else if backslash < 0 {
				backslash = i
			}
		}
	}
	return quote, backslash
}
