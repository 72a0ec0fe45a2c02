package trace

import (
	"math/bits"

	"github.com/hpcq/hpcq/cct"
)

const (
	// spansPerBucket sets the finest level. Below it, drawing from spans is cheap enough.
	spansPerBucket = 64
	// minBuckets sets the coarsest level: about the width of a narrow screen.
	minBuckets = 64
	// levelStep makes each level four times as coarse as the one before.
	levelStep = 2
	// bucketContexts is how many contexts the index keeps for a bucket.
	bucketContexts = 8
)

// Cell is the time that one context stands for in one bucket: the interval of
// 2^Shift ns that starts at Bucket << Shift.
type Cell struct {
	Bucket int64
	NS     int64
	Ctx    cct.ID
	Shift  int32
}

// Indexer builds the timeline index of one lane after another. Each level is
// made from the whole histograms of the level below, so errors do not add up.
//
// A bucket keeps quantiles of its time in the order of contexts. That order is
// pre-order, so every subtree's time is kept to within one quantile: the same
// cells serve any depth. The longest contexts would say little of their callers.
type Indexer struct {
	levels []level
	sums   []int64 // by context; all 0 between two buckets
	// seen has a bit for each context with a sum, and seenWords one for each word of seen. They spare a sort.
	seen, seenWords []uint64
}

type level struct {
	shift  int32
	bucket int64
	shares []share // of the open bucket; a context may stand more than once
	cells  []Cell
}

type share struct {
	ctx cct.ID
	ns  int64
}

// NewIndexer returns an indexer for a tree of the given number of contexts.
func NewIndexer(contexts int) *Indexer {
	return &Indexer{sums: make([]int64, contexts), seen: make([]uint64, contexts>>6+1), seenWords: make([]uint64, contexts>>12+1)}
}

// Start begins a lane of about the given number of spans between start and end.
// A short lane gets no index.
func (x *Indexer) Start(spans, start, end int64) {
	x.levels = x.levels[:0]
	if spans < spansPerBucket*minBuckets {
		return
	}
	length := end - start
	for shift := bits.Len64(uint64(length / (spans / spansPerBucket))); length>>shift >= minBuckets/2; shift += levelStep {
		x.levels = append(x.levels, level{shift: int32(shift), bucket: start >> shift})
	}
}

// Add takes the lane's next span. Spans must not overlap.
func (x *Indexer) Add(span Span) {
	if len(x.levels) == 0 {
		return
	}
	finest := &x.levels[0]
	for at := span.Start; at < span.End; {
		bucket := at >> finest.shift
		if bucket != finest.bucket {
			x.advance(0, bucket)
		}
		until := min(span.End, (bucket+1)<<finest.shift)
		finest.shares = append(finest.shares, share{span.Ctx, until - at})
		at = until
	}
}

// Finish calls emit with the lane's cells: by level from the finest, then by
// bucket and context.
func (x *Indexer) Finish(emit func(Cell)) {
	for i := range x.levels {
		x.advance(i, 0)
		for _, cell := range x.levels[i].cells {
			emit(cell)
		}
	}
	x.levels = x.levels[:0]
}

// advance closes the open bucket of level i, and opens next.
func (x *Indexer) advance(i int, next int64) {
	l := &x.levels[i]
	histogram := x.sum(l.shares)
	l.keep(histogram)
	if i+1 < len(x.levels) {
		above := &x.levels[i+1]
		if bucket := l.bucket >> levelStep; bucket != above.bucket {
			x.advance(i+1, bucket)
		}
		above.shares = append(above.shares, histogram...)
	}
	l.bucket, l.shares = next, l.shares[:0]
}

// sum adds up the shares of each context, in place and in the order of contexts.
func (x *Indexer) sum(shares []share) []share {
	for _, s := range shares {
		x.sums[s.ctx] += s.ns
		x.seen[s.ctx>>6] |= 1 << (s.ctx & 63)
		x.seenWords[s.ctx>>12] |= 1 << (s.ctx >> 6 & 63)
	}
	histogram := shares[:0]
	for i, words := range x.seenWords {
		for x.seenWords[i] = 0; words != 0; words &= words - 1 {
			word := i<<6 + bits.TrailingZeros64(words)
			for set := x.seen[word]; set != 0; set &= set - 1 {
				ctx := word<<6 + bits.TrailingZeros64(set)
				histogram, x.sums[ctx] = append(histogram, share{cct.ID(ctx), x.sums[ctx]}), 0
			}
			x.seen[word] = 0
		}
	}
	return histogram
}

// keep makes the cells of the open bucket.
func (l *level) keep(histogram []share) {
	var busy int64
	for _, s := range histogram {
		busy += s.ns
		if len(histogram) <= bucketContexts {
			l.cells = append(l.cells, Cell{Bucket: l.bucket, NS: s.ns, Ctx: s.ctx, Shift: l.shift})
		}
	}
	if len(histogram) <= bucketContexts {
		return
	}
	// The points move from bucket to bucket, or a steady loop would lose the same contexts in each.
	const goldenRatio = 0x9e3779b97f4a7c15 // its fraction, times 2^64
	phase := uint64(l.bucket) * goldenRatio
	next, passed, first := 0, histogram[0].ns, len(l.cells)
	for part := range int64(bucketContexts) {
		edge := func(part int64) int64 { return busy/bucketContexts*part + busy%bucketContexts*part/bucketContexts }
		from, length := edge(part), edge(part+1)-edge(part)
		offset, _ := bits.Mul64(phase, uint64(length))
		for point := from + int64(offset); passed <= point; passed += histogram[next].ns {
			next++
		}
		if last := len(l.cells) - 1; last >= first && l.cells[last].Ctx == histogram[next].ctx {
			l.cells[last].NS += length
		} else {
			l.cells = append(l.cells, Cell{Bucket: l.bucket, NS: length, Ctx: histogram[next].ctx, Shift: l.shift})
		}
	}
}
