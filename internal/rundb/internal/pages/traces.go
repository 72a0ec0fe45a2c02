package pages

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Slice is a time that a profile spends in one innermost context: a row of the view slices.
type Slice struct {
	Start, End int64
	Ctx        cct.ID
	Profile    int32
}

// Traces is the spans of a database, their slices and their index. It is safe for concurrent use.
type Traces struct {
	contexts int64
	sampled  *table[schemas.Span, Slice]
	nested   *table[schemas.EventSlice, Slice]
	spans    *table[schemas.Span, schemas.Span]
	index    *table[schemas.TimelineCell, Cell]
}

// The places of key columns among a page's bounds.
const (
	startKey, endKey, samplesKey, seqKey = 1, 2, 3, 3
	durationKey                          = 2
	shiftKey, bucketKey                  = 1, 2
)

// Open reads nothing yet.
func Open(db *store.DB) *Traces {
	const mebibyte = 1 << 20
	t := &Traces{contexts: db.Manifest().Rows(schemas.Contexts.Name)}
	t.sampled = newTable(db, schemas.Spans, 32*mebibyte, t.decodeSampled, "start_ns", "end_ns", "samples")
	t.nested = newTable(db, schemas.EventSlices, 32*mebibyte, t.decodeNested, "start_ns", "duration_ns")
	t.spans = newTable(db, schemas.Spans, 8*mebibyte, t.decodeSpans, "start_ns", "end_ns", "seq")
	t.index = newTable(db, schemas.Timeline, 16*mebibyte, t.decodeIndex, "shift", "bucket")
	return t
}

func (t *Traces) isContext(id int32) bool { return id >= 0 && int64(id) < t.contexts }

func dangling(id int32) error { return fmt.Errorf("context %d does not exist", id) }

func (t *Traces) decodeSampled(reader *parquetio.PageReader[schemas.Span], page *parquetio.Page[schemas.Span]) ([]Slice, error) {
	skipped, hasEvents := []string{"seq"}, page.Bounds[samplesKey].HasNull
	if !hasEvents {
		skipped = append(skipped, "samples")
	}
	rows, err := reader.Read(page, skipped...)
	found := make([]Slice, 0, len(rows))
	for i := range rows {
		if row := &rows[i]; !t.isContext(row.CtxID) {
			return nil, dangling(row.CtxID)
		} else if row.EndNS > row.StartNS && (row.Samples.Valid || !hasEvents) {
			found = append(found, Slice{row.StartNS, row.EndNS, cct.ID(row.CtxID), row.ProfileID})
		}
	}
	return found, err
}

func (t *Traces) decodeNested(reader *parquetio.PageReader[schemas.EventSlice], page *parquetio.Page[schemas.EventSlice]) ([]Slice, error) {
	rows, err := reader.Read(page)
	found := make([]Slice, len(rows))
	for i, row := range rows {
		if !t.isContext(row.CtxID) {
			return nil, dangling(row.CtxID)
		}
		found[i] = Slice{row.StartNS, row.StartNS + row.DurationNS, cct.ID(row.CtxID), row.ProfileID}
	}
	return found, err
}

func (t *Traces) decodeSpans(reader *parquetio.PageReader[schemas.Span], page *parquetio.Page[schemas.Span]) ([]schemas.Span, error) {
	rows, err := reader.Read(page)
	for i := range rows {
		if !t.isContext(rows[i].CtxID) {
			return nil, dangling(rows[i].CtxID)
		}
	}
	return slices.Clone(rows), err
}

// SlicePages returns, in the order of time, the pages that may hold a profile's slices in from..to.
func (t *Traces) SlicePages(profile int32, from, to int64) ([]Page[Slice], error) {
	found, err := t.nested.appendPages(nil, profile, from, to, func(b bounds) bool {
		return b[startKey].Min < to && (b[startKey].Max >= from || from-b[startKey].Max < b[durationKey].Max)
	})
	if err != nil {
		return nil, err
	}
	return t.sampled.appendPages(found, profile, from, to, func(b bounds) bool {
		return b[samplesKey].Min <= b[samplesKey].Max && b[startKey].Min < to && b[endKey].Max > from
	})
}

// Within returns those of a page's slices that belong to a profile and reach into from..to.
func Within(all []Slice, profile int32, from, to int64) []Slice {
	all = all[sort.Search(len(all), func(i int) bool {
		return all[i].Profile > profile || all[i].Profile == profile && all[i].End > from
	}):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].Profile > profile || all[i].Start >= to })]
}

// EachSlice visits a profile's slices that reach into from..to, until visit returns false.
func (t *Traces) EachSlice(ctx context.Context, profile int32, from, to int64, backwards bool, visit func(Slice) bool) error {
	found, err := t.SlicePages(profile, from, to)
	if err != nil {
		return err
	}
	for _, page := range inOrder(found, backwards) {
		all, err := page.Load()
		if err != nil {
			return err
		}
		for _, slice := range inOrder(Within(all, profile, from, to), backwards) {
			if !visit(slice) {
				return nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func inOrder[T any](items []T, backwards bool) func(func(int, T) bool) {
	if backwards {
		return slices.Backward(items)
	}
	return slices.All(items)
}

// SpansAt returns a profile's spans that are under way at a time, the first to start first.
func (t *Traces) SpansAt(profile int32, time int64) ([]schemas.Span, error) {
	return t.findSpans(profile, func(b bounds) bool { return b[startKey].Min <= time && time < b[endKey].Max },
		func(s *schemas.Span) bool { return s.StartNS <= time && time < s.EndNS })
}

// Span returns one span.
func (t *Traces) Span(profile int32, seq int64) (schemas.Span, error) {
	found, err := t.findSpans(profile, func(b bounds) bool { return b[seqKey].Min <= seq && seq <= b[seqKey].Max },
		func(s *schemas.Span) bool { return s.Seq == seq })
	if err != nil {
		return schemas.Span{}, err
	} else if len(found) == 0 {
		return schemas.Span{}, fmt.Errorf("profile %d has no span %d", profile, seq)
	}
	return found[0], nil
}

func (t *Traces) findSpans(profile int32, mayHold func(bounds) bool, wanted func(*schemas.Span) bool) (spans []schemas.Span, _ error) {
	found, err := t.spans.find(profile, mayHold)
	for _, page := range found {
		rows, err := t.spans.load(page)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			if rows[i].ProfileID == profile && wanted(&rows[i]) {
				spans = append(spans, rows[i])
			}
		}
	}
	return spans, err
}
