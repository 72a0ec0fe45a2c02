package kineto

import (
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/text"
)

func (f *file) reportCensus() {
	c := &f.census
	f.count(sink.SkippedEvents, c.skipped, "event", "without a usable time")
	f.count(sink.NegativeDurations, c.negative, "event", "with a negative duration")
	f.count(sink.NegativeDurations, c.lengthless, "event", "without a usable duration")
	f.count(sink.TimelessEvents, c.timeless, "event", "with the time 0")
	f.count(sink.LostReturns, c.lostReturns, "Python frame", "lasting longer than the caller")
	if c.isPyTorch && len(c.unknown) > 0 {
		var total int64
		for _, n := range c.unknown {
			total += n
		}
		f.out.Problem(sink.UnknownCategories, f.name, total, "%s of %.200s", text.Count(total, "event"), strings.Join(slices.Sorted(maps.Keys(c.unknown)), ", "))
	}
}

func (f *file) count(kind *sink.ProblemKind, n int64, noun, what string) {
	f.out.Count(kind, f.name, n, noun, what)
}
