package chromejson

import (
	"math"

	"github.com/hpcq/hpcq/internal/limits"
)

// maxEventBytes is the size of the largest event or kept top-level value.
const maxEventBytes = limits.EventBytes

// Careful steps may look at text that later steps look at again. They run up a
// debt, which each byte passed pays off, and so time stays linear: in debt a
// step gets a short view, and deep in debt nothing is mended or looked at twice.
const (
	debtPaidPerByte = 16
	debtInViews     = 4
	shortViewShare  = 128
)

// mode says where in the trace the parser stands.
type mode uint8

const (
	beforeTrace mode = iota
	inHeader         // among the top-level members
	inLongValue      // inside a top-level value that is too long for a view
	inEvents
	lost // after damage, looking for an event or a top-level key
	afterTrace
)

// place is all that parsing a run of events depends on, besides the text.
type place struct {
	after byte // what came last in the list: '[' for nothing, ',' or '}' for an element
	debt  int
}

// betweenEvents is the place that a worker assumes at its guessed start.
var betweenEvents = place{after: ','}

// parser is a state machine over the text. Each step either is taken whole or
// waits for more text, so the outcome does not depend on how the text is cut.
type parser struct {
	place
	mode mode
	document

	text  []byte
	base  int64 // the offset of text in the file
	pos   int
	final bool // no text follows
	stop  int  // pause at the first event from here on

	maxView int
	decoder decoder
	mender  mender
	link    link
	emit    func(*Event)
	events  int64
	repairs tally
	looked  int // all the debt ever run up
}

const noStop = math.MaxInt

func newParser(lift map[string]uint8, maxView int) *parser {
	p := &parser{maxView: maxView, stop: noStop}
	p.decoder.lift, p.mender.probe.lift = lift, lift
	return p
}

// run takes steps until it needs more text, reaches stop or finds no trace.
func (p *parser) run() {
	for progress := true; progress && p.err == nil; {
		switch p.mode {
		case beforeTrace:
			progress = p.openTrace()
		case inHeader:
			progress = p.headerMember()
		case inLongValue:
			progress = p.skipLongValue()
		case inEvents:
			progress = p.readEvents()
		case lost:
			progress = p.findFooting()
		case afterTrace:
			progress = p.skipPadding()
		}
	}
}

func (p *parser) offset() int64 { return p.base + int64(p.pos) }

func (p *parser) advance(n int) {
	p.pos += n
	p.debt = max(p.debt-n*debtPaidPerByte, 0)
}

// skipSpace reports whether any text is left.
func (p *parser) skipSpace() bool {
	p.advance(skipSpace(p.text, p.pos) - p.pos)
	return p.pos < len(p.text)
}

func (p *parser) viewSize() int {
	if p.debt > debtInViews*p.maxView {
		return p.maxView/shortViewShare + 1
	}
	return p.maxView
}

func (p *parser) deepInDebt() bool { return p.debt > 2*debtInViews*p.maxView }

func (p *parser) ahead() []byte { return p.text[p.pos:min(len(p.text), p.pos+p.viewSize())] }

// look starts a careful step.
func (p *parser) look() *mender {
	p.mender.view = view{text: p.ahead()}
	return &p.mender
}

// outcome is how far the text sufficed for a careful step.
type outcome uint8

const (
	enough   outcome = iota
	needMore         // the step must be taken again with more text
	textEnds
	viewEnds
)

// settle ends the looking of a careful step, and charges it unless it must be repeated.
func (p *parser) settle() outcome {
	result := enough
	switch v := &p.mender.view; {
	case !v.starved():
	case len(v.text) == p.viewSize():
		result = viewEnds
	case p.final:
		result = textEnds
	default:
		return needMore
	}
	p.debt += p.mender.work
	p.looked += p.mender.work
	return result
}

// readEvents reports whether it stopped because the mode changed.
func (p *parser) readEvents() bool {
	for p.mode == inEvents {
		if !p.skipSpace() {
			return false
		}
		switch p.text[p.pos] {
		case ',':
			p.comma()
		case '{':
			if p.pos >= p.stop || !p.element() {
				return false
			}
		case ']':
			p.closeList()
			p.mode = inHeader
			if p.bare {
				p.closeTrace()
			}
		default:
			if !p.otherElement() {
				return false
			}
		}
	}
	return true
}

func (p *parser) comma() {
	if p.after != '}' {
		p.repairs.add(StrayComma, p.offset())
	}
	p.after = ','
	p.advance(1)
}

func (p *parser) closeList() {
	if p.after == ',' {
		p.repairs.add(StrayComma, p.offset())
	}
	p.after = '}'
	p.advance(1)
}

// element reads the event at pos and reports whether the text sufficed.
func (p *parser) element() bool {
	b := p.ahead()
	end := p.decoder.decode(b)
	if end >= 0 && (p.link.matches(b[end:]) || p.link.learn(b[end:])) {
		p.accept(end + p.link.event)
		p.after = ','
		return true
	}
	switch size, result := p.doubtfulEvent(end); {
	case result == needMore:
		return false
	case size < 0:
		p.loseFooting(result)
	default:
		p.accept(size)
	}
	return true
}

// doubtfulEvent decides on the event at pos, for which the decoder returned
// strictEnd. It returns the event's size, with the event in the decoder, or -1.
// Even a valid object may be only the start of an event whose name holds `"}`.
func (p *parser) doubtfulEvent(strictEnd int) (size int, result outcome) {
	m := p.look()
	m.looked(0, strictEnd)
	mendedEnd := -1
	if !m.starved() && !p.deepInDebt() && (strictEnd < 0 || m.afterEvent(strictEnd) == fitNone) {
		mendedEnd = m.mendEvent()
	}
	if result = p.settle(); result == needMore {
		return -1, result
	}
	if mendedEnd < 0 || m.seen&fieldPhase == 0 {
		return max(strictEnd, -1), result
	}
	if p.decoder.decode(m.out) < 0 {
		return -1, result
	}
	p.repairs.merge(&m.repairs, p.offset())
	return mendedEnd, result
}

// accept passes on the event in the decoder.
func (p *parser) accept(size int) {
	if p.after == '}' {
		p.repairs.add(StrayComma, p.offset())
	}
	for range p.decoder.badTimes {
		p.repairs.add(BadNumber, p.offset())
	}
	p.emit(&p.decoder.event)
	p.events++
	p.after = '}'
	p.advance(size)
}

// otherElement skips what is not an object and reports whether the text
// sufficed. A valid value is skipped whole, whatever lies in it.
func (p *parser) otherElement() bool {
	v := p.look()
	end := v.looked(0, skipValue(v.text, 0, 0))
	whole := false
	if end >= 0 {
		next := v.space(end)
		if v.at(next) == ',' {
			_, _, f := v.key(v.space(next + 1))
			whole = f < fitWeak
		} else {
			whole = v.at(next) == ']'
		}
	}
	result := p.settle()
	switch {
	case result == needMore:
		return false
	case whole:
		p.repairs.explain(Garbage, p.offset(), "an element of the list of events is not an object")
		p.after = '}'
		p.advance(end)
	default:
		p.loseFooting(result)
	}
	return true
}
