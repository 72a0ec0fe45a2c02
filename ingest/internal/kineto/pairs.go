package kineto

import (
	"github.com/hpcq/hpcq/ingest/internal/sink"
)

// pairHalves makes one range of each B and the E that closes it.
func (f *file) pairHalves() {
	var open []half
	// ended holds ranges that began together, innermost first: they are added outermost first.
	var ended []event
	var unended, unbegun int64
	end := func(at int64, args *event) {
		h := open[len(open)-1]
		open = open[:len(open)-1]
		if h.end = at; h.step > 0 {
			f.steps[h.step-1].EndNS = at
		}
		if args != nil {
			f.mergeArgs(&h.event, args)
		}
		if ended = append(ended, h.event); len(open) == 0 || open[len(open)-1].start != h.start || len(ended) > maxTied {
			for i := len(ended) - 1; i >= 0; i-- {
				f.add(&ended[i])
			}
			ended = ended[:0]
		}
	}
	endAll := func() {
		for unended += int64(len(open)); len(open) > 0; {
			end(f.census.latest, nil)
		}
	}
	for h := range f.halves.All(f.ctx) {
		if len(open) > 0 && open[0].thread != h.thread {
			endAll()
		}
		switch {
		case h.traits&isBegin != 0:
			open = append(open, *h)
		case len(open) > 0:
			end(h.start, &h.event)
		default:
			unbegun++
		}
	}
	endAll()
	if unended+unbegun > 0 {
		f.out.Problem(sink.UnpairedEvents, f.name, unended+unbegun, "%d without an end, %d without a beginning", unended, unbegun)
	}
}

const maxTied = 1 << 12

// mergeArgs gives a range the arguments of its end too, which win.
func (f *file) mergeArgs(begin, end *event) {
	if texts := f.out.Texts(); end.args != 0 && begin.args != 0 && end.args != begin.args {
		begin.args = texts.ID([]byte(texts.Text(end.args) + "," + texts.Text(begin.args)))
	} else if end.args != 0 {
		begin.args = end.args
	}
	for i, slot := range end.lifted.Slots[:end.lifted.Len] {
		if !begin.number(slot).Valid {
			begin.lift(slot, end.lifted.Values[i])
		}
	}
}
