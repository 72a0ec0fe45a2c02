package kineto

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"strconv"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/chromejson"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// decoded is an event and, for the few that need it, more.
type decoded struct {
	event
	extra *extra
}

type extra struct {
	mark     sink.Mark
	counter  sink.Counter
	step     step
	text     string // a lane's name, or a category that PyTorch does not write
	timeless bool
}

// decoder turns one worker's events into compact ones. Nearly every name and
// every set of arguments has been seen before, so it remembers what it made of them.
type decoder struct {
	*file
	names       [stepRange]map[string]*nameInfo
	arguments   map[string]*argsInfo
	laneIDs     map[string]uint32
	cachedBytes int
	key, text   []byte
	// The category of the event before, which is mostly this one's too.
	category []byte
	class    class
	unknown  *extra // that names it, if PyTorch does not write it
}

type nameInfo struct {
	frame  sink.FrameRef
	traits traits
	step   step
}

// argsInfo is what a set of arguments says about its event's place.
type argsInfo struct {
	id             spool.TextID
	traits         traits
	link           int64
	device, stream string
	xlaClass       class // 0 unless XLA's details make it a GPU operation
	bytes, step    schemas.Null[int64]
}

const maxCachedBytes = 4 << 20

func (f *file) newDecoder() func([]decoded, *chromejson.Event) []decoded {
	d := &decoder{file: f, class: otherCall}
	d.forget()
	return d.decode
}

func (d *decoder) forget() {
	for c := range d.names {
		d.names[c] = map[string]*nameInfo{}
	}
	d.arguments, d.laneIDs, d.cachedBytes = map[string]*argsInfo{}, map[string]uint32{}, 0
}

func (d *decoder) decode(out []decoded, e *chromejson.Event) []decoded {
	if d.cachedBytes > maxCachedBytes {
		d.forget()
	}
	switch e.Phase {
	case 's', 'f', 't':
		return d.decodeFlow(out, e)
	case 'M':
		return d.decodeName(out, e)
	case 0:
		if !e.HasTS && len(e.Name) == 0 { // JAX ends its list with {}
			return out
		}
	}
	if !e.HasTS || e.Phase == 0 && !e.HasDur {
		return append(out, decoded{event{class: mark}, &extra{timeless: true}})
	}
	if !bytes.Equal(e.Cat, d.category) {
		var known bool
		if d.class, known = categories[string(e.Cat)]; !known {
			d.class = otherCall
		}
		if d.category, d.unknown = append(d.category[:0], e.Cat...), nil; !known && len(e.Cat) > 0 {
			d.unknown = &extra{text: string(e.Cat)}
		}
	}
	switch {
	case e.Phase == 'C':
		return d.decodeCounter(out, e)
	case (e.Phase == 'i' || e.Phase == 'I') && string(e.Name) == "[memory]":
		return append(out, decoded{event: event{
			class: allocation, start: e.TS, end: e.TS, lane: d.lane(e, nil), lifted: e.Lifted, args: d.argsInfo(e.Args).id,
		}})
	case d.class != mark && (e.Phase == 'X' || e.Phase == 0 || e.Phase == 'B' || e.Phase == 'E'):
		return d.decodeRange(out, e)
	default:
		return append(out, decoded{event{class: mark}, &extra{mark: d.markOf(e)}})
	}
}

func (d *decoder) decodeRange(out []decoded, e *chromejson.Event) []decoded {
	r := decoded{event: event{class: d.class, start: e.TS, end: e.TS + e.Dur, lifted: e.Lifted}}
	members := d.keepFields(&r.lifted, e.Args, r.class.isOperation())
	if r.extra = d.unknown; r.extra != nil && e.Phase != 'E' {
		members = d.withMember(members, categoryKey, appendQuoted(nil, r.extra.text))
	}
	args := d.argsInfo(members)
	if r.class == otherCall && args.xlaClass != 0 {
		r.class, r.traits = args.xlaClass, isByDetails
	}
	name := d.nameInfo(r.class, e.Name)
	r.frame, r.args, r.traits, r.link = name.frame, args.id, r.traits|name.traits|args.traits, args.link
	if correlation, ok := r.lifted.Get(slotCorrelation); ok && correlation != 0 {
		r.link, r.traits = correlation, r.traits|hasCorrelation
	}
	if r.class.isOperation() {
		r.lane = d.lane(e, args)
		if args.bytes.Valid {
			r.lift(slotBytes, args.bytes.Value)
		}
	} else {
		r.lane = d.lane(e, nil)
	}
	switch e.Phase {
	case 'B':
		r.end, r.traits = r.start, r.traits|isBegin
	case 'E':
		r.end, r.traits = r.start, r.traits|isEnd
	default:
		if !e.HasDur {
			r.traits |= lacksLength
		}
	}
	if r.traits&(isBegin|isEnd|isByDetails) != 0 {
		r.thread = d.lane(e, nil)
	}
	if out = append(out, r); r.class.isFrame() && e.Phase != 'E' && (name.traits&isStep != 0 || args.step.Valid) {
		s := name.step
		if name.traits&isStep == 0 {
			s = step{Step: schemas.Step{Name: string(e.Name), Step: tracing.Unnumbered}, source: byProfiler}
		}
		if s.Step.Step == tracing.Unnumbered && args.step.Valid {
			s.Step.Step = args.step.Value
		}
		out = append(out, decoded{event{class: stepRange}, &extra{step: s}})
	}
	return out
}

// categoryKey is where among an event's arguments a category goes that PyTorch does not write.
const categoryKey = "cat"

// keepFields puts the lifted values that have no column for this event back among its other arguments.
func (d *decoder) keepFields(lifted *chromejson.Lifted, members []byte, hasBytes bool) []byte {
	for i := int(lifted.Len) - 1; i >= 0; i-- {
		if slot := lifted.Slots[i]; slot >= slotSize || slot == slotBytes && !hasBytes {
			members = d.withMember(members, slotNames[slot], strconv.AppendInt(nil, lifted.Values[i], 10))
			lifted.Len--
			lifted.Slots[i], lifted.Values[i] = lifted.Slots[lifted.Len], lifted.Values[lifted.Len]
		}
	}
	return members
}

// allMembers returns an event's arguments whole.
func (d *decoder) allMembers(lifted *chromejson.Lifted, members []byte) []byte {
	for i, slot := range lifted.Slots[:lifted.Len] {
		members = d.withMember(members, slotNames[slot], strconv.AppendInt(nil, lifted.Values[i], 10))
	}
	return members
}

func (d *decoder) withMember(members []byte, key string, value []byte) []byte {
	if d.text = append(d.text[:0], members...); len(members) > 0 {
		d.text = append(d.text, ',')
	}
	d.text = append(append(appendQuoted(d.text, key), ':'), value...)
	return d.text
}

func (d *decoder) nameInfo(c class, name []byte) *nameInfo {
	if info := d.names[c][string(name)]; info != nil {
		return info
	}
	text := string(name)
	frame, traits := frameOf(c, text)
	info := &nameInfo{traits: traits}
	info.step, _ = parseStep(text)
	if pattern := d.folder.Options.StepPattern; pattern != nil && c.isFrame() {
		if s, ok := matchStep(pattern, text); ok {
			info.step, info.traits = s, traits|isStep
			if frame.Kind != cct.KindPython {
				frame.Name, frame.RawName = s.frame, s.frame
			}
		}
	}
	info.frame = d.out.Intern(frame)
	d.names[c][text], d.cachedBytes = info, d.cachedBytes+len(name)+300
	return info
}

var noArguments argsInfo

func (d *decoder) argsInfo(members []byte) *argsInfo {
	if len(members) == 0 {
		return &noArguments
	} else if info := d.arguments[string(members)]; info != nil {
		return info
	}
	args, _ := parseArguments(members)
	info := &argsInfo{id: d.out.Texts().ID(members), device: args.text("device"), stream: args.text("stream")}
	if step := args.integer("step_num"); step.Value >= 0 {
		info.step = step
	}
	for t, holds := range map[traits]bool{
		isBackward: args.integer("Fwd thread id").Value > 0, hasCallStack: args.text("Call stack") != "", hasCollective: args.text("Collective name") != "",
	} {
		if holds {
			info.traits |= t
		}
	}
	// A correlation is here only if it is a string, or too great for the scanner.
	if correlation := cmp.Or(args.text("correlation"), args.text("correlation_id")); correlation != "" && correlation != "0" {
		info.link, info.traits = linkOf(correlation), info.traits|hasCorrelation
	}
	for key, c := range map[string]class{"kernel_details": kernel, "memcpy_details": memcpy, "memset_details": memset} {
		if args[key] != nil {
			info.xlaClass = max(info.xlaClass, c)
		}
	}
	xla := args.xlaDetails()
	info.bytes = cmp.Or(args.integer("bytes"), xla.integer("size"), xla.integer("num_bytes"))
	d.arguments[string(members)], d.cachedBytes = info, d.cachedBytes+len(members)+200
	return info
}

// linkOf returns a number for an id of any length or spelling.
func linkOf(id string) int64 {
	if number := integer(id); number.Valid {
		return number.Value
	}
	hash := fnv.New64a()
	hash.Write([]byte(id))
	return int64(hash.Sum64())
}

// lane returns the event's thread or, given its arguments, its stream.
func (d *decoder) lane(e *chromejson.Event, onStream *argsInfo) uint32 {
	d.key = append(append(append(d.key[:0], e.PID...), 0xff), e.TID...)
	if onStream != nil {
		d.key = append(append(append(append(d.key, 0xff), onStream.device...), 0xff), onStream.stream...)
	}
	id, ok := d.laneIDs[string(d.key)]
	if !ok {
		key := laneKey{pid: string(e.PID), tid: string(e.TID)}
		if onStream != nil {
			key.isStream, key.device, key.stream = true, onStream.device, onStream.stream
		}
		id = d.lanes.id(key)
		d.laneIDs[string(d.key)], d.cachedBytes = id, d.cachedBytes+len(d.key)+50
	}
	return id
}
