package tracing

import (
	"math"

	"github.com/hpcq/hpcq/ingest/internal/sink"
)

// Operations of one stream overlap by some µs as a matter of course.
const harmlessOverlap = 100_000

// Overlaps counts the operations that a stream cannot have run when they claim.
type Overlaps struct{ busyUntil, count int64 }

// NextStream must come before each stream's operations.
func (o *Overlaps) NextStream() { o.busyUntil = math.MinInt64 }

// Add takes a stream's work, but not its waits, in the order of time.
func (o *Overlaps) Add(start, end int64) {
	if o.busyUntil > start+harmlessOverlap {
		o.count++
	}
	o.busyUntil = max(o.busyUntil, end)
}

// Report records the problem, if there is one.
func (o *Overlaps) Report(out *sink.Sink, file string) {
	out.Count(sink.OverlappingOperations, file, o.count, "GPU operation", "starting long before an earlier one of the same stream ends")
}
