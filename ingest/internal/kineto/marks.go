package kineto

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/chromejson"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// This file has the events that are no part of a call path: flows, names, counters and marks.

// decodeFlow keeps the arrows from forward operators to backward ones. Those of launches only repeat correlations.
func (d *decoder) decodeFlow(out []decoded, e *chromejson.Event) []decoded {
	switch string(e.Cat) {
	case "ac2g", "async", "async_gpu", "async_cpu_to_gpu":
		return out
	case "fwdbwd", "forward_backward":
		flow := event{class: flowEnd, start: e.TS, lane: d.lane(e, nil), link: linkOf(string(e.ID))}
		if e.Phase == 's' {
			flow.class = flowStart
		}
		return append(out, decoded{event: flow})
	default:
		return append(out, decoded{event{class: mark}, &extra{mark: d.markOf(e), timeless: !e.HasTS}})
	}
}

func (d *decoder) decodeName(out []decoded, e *chromejson.Event) []decoded {
	c := threadName
	if string(e.Name) == "process_name" {
		c = processName
	} else if string(e.Name) != "thread_name" {
		return out
	}
	args, _ := parseArguments(e.Args)
	return append(out, decoded{event{class: c, lane: d.lane(e, nil)}, &extra{text: strings.TrimSpace(args.text("name"))}})
}

func (d *decoder) decodeCounter(out []decoded, e *chromejson.Event) []decoded {
	texts, name := d.out.Texts(), e.Name
	if len(e.ID) > 0 {
		name = slices.Concat(name, []byte(" "), e.ID)
	}
	c := sink.Counter{TimeNS: e.TS, PID: texts.ID(e.PID), Name: texts.ID(name)}
	args, _ := parseArguments(d.allMembers(&e.Lifted, e.Args))
	before := len(out)
	for _, series := range slices.Sorted(maps.Keys(args)) {
		if value := args.float(series); value.Valid {
			c.Series, c.Value = texts.ID([]byte(series)), value.Value
			out = append(out, decoded{event{class: counter}, &extra{counter: c}})
		}
	}
	if len(out) == before { // it has no number
		return append(out, decoded{event{class: mark}, &extra{mark: d.markOf(e)}})
	}
	return out
}

func (d *decoder) markOf(e *chromejson.Event) sink.Mark {
	members := d.allMembers(&e.Lifted, e.Args)
	if len(e.ID) > 0 {
		members = d.withMember(members, "id", appendQuoted(nil, string(e.ID)))
	}
	_, object := parseArguments(members)
	texts := d.out.Texts()
	m := sink.Mark{
		Phase: cmp.Or(e.Phase, 'X'), StartNS: e.TS, Category: texts.ID(e.Cat), Name: texts.ID(e.Name),
		PID: texts.ID(e.PID), TID: texts.ID(e.TID), Args: texts.ID([]byte(object)),
	}
	if e.HasDur {
		m.EndNS = schemas.Some(e.TS + max(e.Dur, 0))
	}
	return m
}

// markInstead keeps a range that lies on no thread, such as another accelerator's.
func (f *file) markInstead(e *event) {
	texts, key := f.out.Texts(), f.rows[e.lane].laneKey
	args, object := parseArguments(new(decoder).allMembers(&e.lifted, []byte(texts.Text(e.args))))
	f.marks.Add(&sink.Mark{
		Phase: 'X', StartNS: e.start - f.base, EndNS: schemas.Some(e.end - f.base),
		Category: texts.ID([]byte(args.text(categoryKey))), Name: texts.ID([]byte(f.out.FrameOf(e.frame).Name)),
		PID: texts.ID([]byte(key.pid)), TID: texts.ID([]byte(key.tid)), Args: texts.ID([]byte(object)),
	})
}

func (f *file) writeMarks() {
	for m := range f.marks.All(f.ctx) {
		if m.StartNS += f.base; m.EndNS.Valid {
			m.EndNS.Value += f.base
		}
		f.out.Mark(*m)
	}
	for c := range f.counters.All(f.ctx) {
		c.TimeNS += f.base
		f.out.Counter(*c)
	}
}
