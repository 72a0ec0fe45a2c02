package query

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Span is a span with all that was recorded of it.
type Span struct {
	schemas.Span
	Profile *schemas.Profile
	// Op and Args are nil if it has none.
	Op   *schemas.GPUOp
	Args *schemas.SpanArg
}

// EachSpan visits the spans that a selection admits, by profile and then in the order
// of time, cut to its window. Their contexts are those of Tree. A span is valid only during the call.
func (db *DB) EachSpan(ctx context.Context, selection Selection, visit func(*Span) error) error {
	p, err := db.startProfile(ctx, selection)
	if err != nil {
		return err
	}
	if err := db.chooseTree(ctx, p); err != nil {
		return err
	}
	s, err := db.selectCosts(ctx, p)
	if err != nil {
		return err
	}
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	if selection.HasWindow() {
		from, to = selection.From, selection.To
	}
	wanted := []parquetio.Range{s.ids, {Column: "start_ns", Min: math.MinInt64, Max: to}, {Column: "end_ns", Min: from, Max: math.MaxInt64}}
	ops := follow(ctx, db, schemas.GPUOps, wanted, func(op *schemas.GPUOp) (int32, int64) { return op.ProfileID, op.Seq })
	defer ops.stop()
	args := follow(ctx, db, schemas.SpanArgs, wanted[:1], func(a *schemas.SpanArg) (int32, int64) { return a.ProfileID, a.Seq })
	defer args.stop()

	var span Span
	return store.Each(ctx, db.store, schemas.Spans, wanted, func(row *schemas.Span) error {
		if row.CtxID < 0 || int(row.CtxID) >= len(s.nodes) || row.ProfileID < 0 || int(row.ProfileID) >= len(s.peers) {
			return errDangling
		}
		isOutside := row.StartNS >= to || row.StartNS < from && row.EndNS <= from
		if isOutside || s.peers[row.ProfileID] == notSelected || s.leftOut[s.nodes[row.CtxID]] {
			return nil
		}
		span = Span{*row, &s.profiles[row.ProfileID], ops.find(row), args.find(row)}
		span.StartNS, span.EndNS = max(span.StartNS, from), min(span.EndNS, to)
		if err := cmp.Or(ops.err, args.err); err != nil {
			return err
		}
		return visit(&span)
	})
}

// KeptContexts reports, by context of the whole tree, whether a selection's Filter and Drop keep it.
func (db *DB) KeptContexts(ctx context.Context, selection Selection) ([]bool, error) {
	p, err := db.startProfile(ctx, selection)
	if err != nil {
		return nil, err
	}
	if err := db.chooseTree(ctx, p); err != nil {
		return nil, err
	}
	s, err := db.selectCosts(ctx, p)
	if err != nil {
		return nil, err
	}
	kept := make([]bool, len(s.nodes))
	for id, node := range s.nodes {
		kept[id] = !s.leftOut[node]
	}
	return kept, nil
}

// follower reads a table that is sorted as spans are, in step with them.
type follower[Row any] struct {
	batch []Row
	next  func() ([]Row, bool)
	stop  func()
	key   func(*Row) (profile int32, seq int64)
	err   error
}

func follow[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], wanted []parquetio.Range, key func(*Row) (int32, int64)) *follower[Row] {
	f := &follower[Row]{key: key}
	f.next, f.stop = iter.Pull(func(yield func([]Row) bool) {
		err := store.Scan(ctx, db.store, table, wanted, func(rows []Row) error {
			if !yield(rows) {
				return errPassed
			}
			return nil
		})
		if !errors.Is(err, errPassed) {
			f.err = err
		}
	})
	return f
}

// find returns a span's row, or nil.
func (f *follower[Row]) find(span *schemas.Span) *Row {
	for more := true; more; f.batch, more = f.next() {
		for ; len(f.batch) > 0; f.batch = f.batch[1:] {
			profile, seq := f.key(&f.batch[0])
			if order := cmp.Or(cmp.Compare(profile, span.ProfileID), cmp.Compare(seq, span.Seq)); order == 0 {
				return &f.batch[0]
			} else if order > 0 {
				return nil
			}
		}
	}
	return nil
}
