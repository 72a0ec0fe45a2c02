package chromejson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

const eventsKey = "traceEvents"

// document is the parser's state outside the list of events.
type document struct {
	keep     []string
	header   map[string]json.RawMessage
	bare     bool // the list of events has no object around it
	listSeen bool
	long     longValue
	gap      gap
	err      error
}

// longValue is the state of skipping a value a piece at a time.
type longValue struct {
	depth             int
	inString, escaped bool
}

func (p *parser) openTrace() bool {
	if !p.skipSpace() {
		return false
	}
	switch c := p.text[p.pos]; c {
	case '{':
		p.mode = inHeader
	case '[':
		p.mode, p.bare, p.listSeen = inEvents, true, true
	default:
		p.err = fmt.Errorf("not a JSON trace: byte %d is %q, where { or [ should be", p.offset(), []byte{c})
	}
	p.after = '['
	p.advance(1)
	return true
}

func (p *parser) closeTrace() {
	if !p.listSeen && p.events == 0 {
		p.err = fmt.Errorf("not a JSON trace: the object that ends at byte %d has no %s array", p.offset(), eventsKey)
	}
	p.mode = afterTrace
}

// skipPadding passes over the space and NULs that may end a file.
func (p *parser) skipPadding() bool {
	for ; p.pos < len(p.text); p.pos++ {
		if c := p.text[p.pos]; c != 0 && c != endOfFileMark && !isSpace[c] {
			p.mode, p.bare = lost, true
			p.gap = gap{start: p.offset(), reason: "more text follows the end of the trace", trailing: true}
			return true
		}
	}
	return false
}

// endOfFileMark is the Ctrl-Z that some Windows tools append.
const endOfFileMark = 0x1a

func (p *parser) headerMember() bool {
	if !p.skipSpace() {
		return false
	}
	switch p.text[p.pos] {
	case ',':
		p.comma()
		return true
	case '}':
		p.closeList()
		p.closeTrace()
		return true
	case '{': // a stray bracket has closed the list of events
		p.mode, p.gap = lost, gap{start: p.offset(), reason: "an object stands where a top-level key should"}
		return true
	}
	m := p.look()
	key, value, f := m.key(0)
	opensList, end, keyEnd := false, -1, 0
	if f >= fitWeak {
		keyEnd, _ = skipString(m.text[:len(key)+2], 0)
		key, value = plainKey(m.text[:len(key)+2]), m.space(value)
		opensList = m.at(value) == '[' && string(key) == eventsKey
		if !opensList && !p.deepInDebt() {
			end = m.mendHeader(value)
		}
	}
	result := p.settle()
	if result == needMore {
		return false
	}
	long := f >= fitWeak && (result == viewEnds || len(m.open) == maxDepth || p.deepInDebt())
	if !opensList && end < 0 && !long {
		p.loseFooting(result)
		return true
	}
	if p.after == '}' {
		p.repairs.add(StrayComma, p.offset())
	}
	if keyEnd < 0 { // it may have been one that counts
		p.repairs.explain(Garbage, p.offset(), "a top-level key is damaged")
	}
	p.after = '}'
	switch kept := slices.Contains(p.keep, string(key)); {
	case opensList:
		p.mode, p.after, p.listSeen = inEvents, '[', true
		p.advance(value + 1)
	case end >= 0:
		p.repairs.merge(&m.repairs, p.offset())
		if kept {
			p.keepValue(string(key), m.out)
		}
		p.advance(end)
	default:
		if kept {
			p.repairs.explain(Garbage, p.offset(), fmt.Sprintf("%s is too large or too deeply nested", key))
		}
		p.mode, p.long = inLongValue, longValue{}
		p.advance(value)
	}
	return true
}

// plainKey returns the text of a quoted key, as written if it is damaged.
func plainKey(quoted []byte) []byte {
	inside := quoted[1 : len(quoted)-1]
	if end, escaped := skipString(quoted, 0); end >= 0 && escaped {
		return appendUnescaped(nil, inside)
	}
	return inside
}

// keepValue lets a repeated key win, as JSON parsers do, unless it comes after
// skipped text: it may then belong to a broken event or to a second trace.
func (p *parser) keepValue(key string, value []byte) {
	if _, repeated := p.header[key]; !repeated || p.repairs[Garbage].Count == 0 {
		p.header[key] = compact(value)
	}
}

func compact(valid []byte) json.RawMessage {
	var out bytes.Buffer
	out.Grow(len(valid))
	if err := json.Compact(&out, valid); err != nil {
		return json.RawMessage("null")
	}
	return out.Bytes()
}

func (p *parser) skipLongValue() bool {
	v := &p.long
	for i, c := range p.text[p.pos:] {
		switch {
		case v.escaped:
			v.escaped = false
		case c == '"':
			v.inString = !v.inString
		case v.inString:
			v.escaped = c == '\\'
		case c == '{' || c == '[':
			v.depth++
		case v.depth == 0 && (c == ',' || c == '}'):
			p.mode = inHeader
			p.advance(i)
			return true
		case v.depth > 0 && (c == '}' || c == ']'):
			v.depth--
		}
	}
	p.advance(len(p.text) - p.pos)
	return false
}

// finish sums up once the final text has been run.
func (p *parser) finish(readErr error) (Result, error) {
	if p.err != nil {
		return Result{}, p.err
	}
	whole, cutAt := p.mode == afterTrace, p.offset()
	switch p.mode {
	case inEvents:
		whole = p.bare && p.events > 0
	case lost:
		whole = p.closeLastGap()
	}
	if p.events == 0 && (!p.listSeen || p.bare && p.repairs[Garbage].Count > 0) {
		return Result{}, p.nothingFound(readErr)
	}
	if readErr != nil {
		p.repairs.explain(Cut, cutAt, readErr.Error())
	} else if !whole {
		p.repairs.add(Cut, cutAt)
	}
	return Result{Header: p.header, Events: p.events, Repairs: p.repairs.list()}, nil
}

func (p *parser) nothingFound(readErr error) error {
	switch {
	case readErr != nil:
		return fmt.Errorf("reading stopped at byte %d, before any event: %w", p.offset(), readErr)
	case p.mode == beforeTrace:
		return fmt.Errorf("not a JSON trace: the text is empty (it ends at byte %d)", p.offset())
	case p.bare:
		return fmt.Errorf("not a JSON trace: the array holds no event, but something else at byte %d", p.repairs[Garbage].Offset)
	}
	return fmt.Errorf("not a JSON trace: the text ends at byte %d, before any %s array", p.offset(), eventsKey)
}
