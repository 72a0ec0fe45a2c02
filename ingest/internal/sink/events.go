package sink

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// Event is a recorded call or GPU operation. Unlike runs of samples, the events
// of a profile may nest and overlap.
type Event struct {
	Start, End int64
	Ctx        cct.ID
	Op         schemas.OpKind // "" on a thread

	known  uint16
	fields [fieldCount]int64
}

// Field is a number that an event may have.
type Field uint8

// The fields. Those up to PythonParentID are the columns of span_args.
const (
	Correlation Field = iota
	ExternalID
	ExternalTS
	EventIndex
	RecordFunctionID
	SequenceNumber
	PythonID
	PythonParentID
	Args          // the spool.TextID that Run.Details makes sense of
	Bytes         // that an operation moves
	LaunchProfile // the place that BeginProfile gave the thread that issued an operation
	LaunchSeq
	LaunchNS
	ForwardCtx
	StepIndex      // into Input.Steps
	CollectiveArgs // like Args, of the call that an operation's collective was recorded with
	fieldCount
)

// Set gives a field a value.
func (e *Event) Set(f Field, value int64) { e.fields[f], e.known = value, e.known|1<<f }

// Get returns a field's value, if it has one.
func (e *Event) Get(f Field) schemas.Null[int64] {
	if e.known>>f&1 == 0 {
		return schemas.Null[int64]{}
	}
	return schemas.Some(e.fields[f])
}

// HasArgs reports whether the event makes a row of span_args.
func (e *Event) HasArgs() bool { return e.known&(1<<(Args+1)-1) != 0 }

// Reset makes e an event without fields.
func (e *Event) Reset(start, end int64, ctx cct.ID, op schemas.OpKind) {
	e.Start, e.End, e.Ctx, e.Op, e.known = start, end, ctx, op, 0
}

// Details is what a reader makes of an event's arguments.
type Details struct {
	JSON                    string // all of them, as an object
	InputShapes, InputTypes string
	Launch                  Launch
	Collective              schemas.CollectiveOp // none without a name
}

// Launch is the shape of a kernel launch.
type Launch struct {
	Grid, Block  [3]schemas.Null[int64]
	Registers    schemas.Null[int32]
	SharedMemory schemas.Null[int64]
	Occupancy    schemas.Null[float64]
}

// Event adds an event to the open profile and returns its seq. Events must come
// by start, the outer first, with times within MaxTime of 0.
func (s *Sink) Event(e *Event) (seq int64) {
	s.profile.Events = true
	if forward := e.Get(ForwardCtx); forward.Valid {
		s.use(cct.ID(forward.Value))
	}
	s.encode(e.span())
	s.encoded = appendFields(s.encoded, e)
	return s.profile.Spans - 1
}

func (e *Event) span() Span {
	span := Span{Span: trace.Span{Start: e.Start, End: e.End, Ctx: e.Ctx}}
	if e.Op != "" {
		span.op = uint8(slices.Index(opKinds, e.Op))
	}
	return span
}

// appendFields adds what follows an event's span: which fields it has, then each as its size and its bytes.
func appendFields(block []byte, e *Event) []byte {
	at := len(block)
	out := slices.Grow(block, 2+9*int(fieldCount))[:at+2+9*int(fieldCount)]
	binary.LittleEndian.PutUint16(out[at:], e.known)
	at += 2
	for known := e.known; known != 0; known &= known - 1 {
		size := putNumber(out[at+1:], uint64(e.fields[bits.TrailingZeros16(known)]))
		out[at], at = byte(size), at+1+size
	}
	return out[:at]
}

// Events calls visit with each event of a profile, and blockDone after every few thousand.
func (r *Replay) Events(p *Profile, visit func(*Event), blockDone func(events int64) error) error {
	var e Event
	previous := p.Start
	for _, ref := range p.SpanBlocks {
		block, err := r.spool.Get(ref, &r.buffer)
		if err == nil && p.origin != nil && !isDecodable(block, true) {
			return ref.Damaged()
		}
		var span Span
		var count int64
		for ; err == nil && len(block) > len(spanPadding); count++ {
			span, block = decodeSpan(block, span.End)
			e.Reset(span.Start, span.End, span.Ctx, span.Op())
			e.known, block = binary.LittleEndian.Uint16(block), block[2:]
			for known := e.known; known != 0; known &= known - 1 {
				size := int(block[0])
				e.fields[bits.TrailingZeros16(known)], block = int64(number(block[1:], size)), block[1+size:]
			}
			if p.origin != nil {
				if !p.admits(span, previous) || !p.resolves(&e) {
					return ref.Damaged()
				} else if err := p.origin.event(&e); err != nil {
					return err
				}
				previous = span.Start
			}
			visit(&e)
		}
		if err == nil {
			err = blockDone(count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Texts returns the store's texts, which any goroutine may use.
func (s *Sink) Texts() *spool.Texts { return s.store.Texts }

// FrameRef is a frame that the store knows.
type FrameRef uint32

// Intern returns the reference of a frame. Any goroutine may call it.
func (s *Sink) Intern(frame cct.Frame) FrameRef {
	if !nameFits(frame) {
		s.refuse(errTooLong)
		frame = cct.Frame{Kind: frame.Kind, Name: cct.Unknown}
	}
	return FrameRef(s.store.tree.frame(frame))
}

// Child is Frame for a frame that is interned already.
func (s *Sink) Child(parent cct.ID, frame FrameRef) cct.ID {
	return s.context(Step{Parent: parent, Address: uint64(frame)})
}

// FrameOf returns an interned frame.
func (s *Sink) FrameOf(ref FrameRef) cct.Frame {
	s.store.tree.mu.Lock()
	defer s.store.tree.mu.Unlock()
	return s.store.tree.frames[ref]
}
