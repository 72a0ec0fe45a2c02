package trace

import (
	"math/rand/v2"
	"testing"

	"github.com/hpcq/hpcq/cct"
)

const someContexts = 12

// contextStride spreads the contexts over several words of both of the indexer's bit sets.
const contextStride = 700

type bucket struct {
	shift  int32
	number int64
}

type histogram [someContexts]int64

// raster sums one level a nanosecond at a time.
func raster(sums map[bucket]histogram, spans []Span, shift int32) {
	for _, span := range spans {
		for at := span.Start; at < span.End; at++ {
			h := sums[bucket{shift, at >> shift}]
			h[span.Ctx/contextStride]++
			sums[bucket{shift, at >> shift}] = h
		}
	}
}

// worstRange returns the greatest error of any range of contexts, and that of all together.
func worstRange(got, want histogram) (worst, whole int64) {
	var least, most int64
	for ctx := range got {
		whole += got[ctx] - want[ctx]
		least, most = min(least, whole), max(most, whole)
	}
	return most - least, whole
}

func index(x *Indexer, spans []Span) (cells []Cell) {
	x.Start(int64(len(spans)), spans[0].Start, spans[len(spans)-1].End)
	for _, span := range spans {
		x.Add(span)
	}
	x.Finish(func(c Cell) { cells = append(cells, c) })
	return cells
}

func TestIndexAgainstAnExactRaster(t *testing.T) {
	x := NewIndexer(someContexts * contextStride)
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		spans, now := make([]Span, 40_000), 1<<60+random.Int64N(1e9)
		for i := range spans {
			length := random.Int64N(4)
			if random.IntN(5000) == 0 {
				now, length = now+random.Int64N(10_000), random.Int64N(5000)
			}
			spans[i], now = Span{Start: now, End: now + length, Ctx: cct.ID(random.IntN(someContexts-int(seed)*2) * contextStride)}, now+length
		}
		got := index(x, spans)
		finest, coarsest := got[0].Shift, got[len(got)-1].Shift
		exact, kept := map[bucket]histogram{}, map[bucket]histogram{}
		for shift := finest; shift <= coarsest; shift += levelStep {
			raster(exact, spans, shift)
		}
		for _, cell := range got {
			h := kept[bucket{cell.Shift, cell.Bucket}]
			h[cell.Ctx/contextStride] += cell.NS
			kept[bucket{cell.Shift, cell.Bucket}] = h
		}
		if len(kept) != len(exact) {
			t.Errorf("seed %d: %d buckets, want %d", seed, len(kept), len(exact))
		}
		for b, want := range exact {
			var busy, contexts, allowed int64
			for _, ns := range want {
				busy, contexts = busy+ns, contexts+min(ns, 1)
			}
			if contexts > bucketContexts {
				allowed = busy/bucketContexts + 2
			}
			if worst, whole := worstRange(kept[b], want); whole != 0 || worst > allowed {
				t.Fatalf("seed %d: bucket %v is %v, want %v to within %d", seed, b, kept[b], want, allowed)
			}
		}
		if buckets := (now - spans[0].Start) >> coarsest; finest == coarsest || buckets > 2*minBuckets || len(got) > len(spans)/5 {
			t.Errorf("seed %d: %d cells at shifts %d to %d, and %d buckets at the last", seed, len(got), finest, coarsest, buckets)
		}
		if short := index(x, spans[:100]); short != nil {
			t.Errorf("a short lane has %d cells", len(short))
		}
	}
}
