package export

import (
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
)

// sampledStack is the calls that are under way in a sampled thread. A call lasts
// for as long as successive samples have it on their stacks.
type sampledStack struct {
	calls []sampledCall // outermost first
	end   int64         // of the last span
	path  []cct.ID
}

type sampledCall struct {
	ctx   cct.ID
	start int64
}

func (w *chromeWriter) addSamples(span *rundb.Span, ctx cct.ID) {
	s := &w.stack
	if span.StartNS != s.end {
		w.closeCalls(0)
	}
	// Climb to the innermost call that goes on: the first to hold ctx in its subtree.
	kept := len(s.calls)
	for kept > 0 && (ctx < s.calls[kept-1].ctx || ctx > w.tree.Last(s.calls[kept-1].ctx)) {
		kept--
	}
	w.closeCalls(kept)
	s.path = s.path[:0]
	for ; ctx != cct.Root && (kept == 0 || ctx != s.calls[kept-1].ctx); ctx = w.tree.Function(w.tree.Parent(ctx)) {
		s.path = append(s.path, ctx)
	}
	for _, call := range slices.Backward(s.path) {
		s.calls = append(s.calls, sampledCall{call, span.StartNS})
	}
	s.end = span.EndNS
}

// closeCalls ends all but so many. The outer goes first, since viewers nest events of equal length by their order.
func (w *chromeWriter) closeCalls(kept int) {
	s := &w.stack
	for _, call := range s.calls[kept:] {
		if s.end > call.start {
			w.event("sample", w.name(call.ctx), call.start, s.end, "")
		}
	}
	s.calls = s.calls[:kept]
}
