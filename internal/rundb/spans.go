package rundb

import (
	"cmp"
	"context"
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
	ops, args := store.NewCursor(ctx, db.store, schemas.GPUOps, wanted), store.NewCursor(ctx, db.store, schemas.SpanArgs, wanted[:1])
	defer ops.Close()
	defer args.Close()
	var span Span
	return store.Each(ctx, db.store, schemas.Spans, wanted, func(row *schemas.Span) error {
		if row.CtxID < 0 || int(row.CtxID) >= len(s.nodes) || row.ProfileID < 0 || int(row.ProfileID) >= len(s.peers) {
			return store.ErrDangling
		}
		isOutside := row.StartNS >= to || row.StartNS < from && row.EndNS <= from
		if isOutside || s.peers[row.ProfileID] == notSelected || s.leftOut[s.nodes[row.CtxID]] {
			return nil
		}
		op, opErr := seekSpan(ops, row, func(op *schemas.GPUOp) (int32, int64) { return op.ProfileID, op.Seq })
		arg, argErr := seekSpan(args, row, func(a *schemas.SpanArg) (int32, int64) { return a.ProfileID, a.Seq })
		if err := cmp.Or(opErr, argErr); err != nil {
			return err
		}
		span = Span{*row, &s.profiles[row.ProfileID], op, arg}
		span.StartNS, span.EndNS = max(span.StartNS, from), min(span.EndNS, to)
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

// seekSpan moves on through a table that is sorted as spans are, and returns a span's row, or nil.
func seekSpan[Row any](rows *store.Cursor[Row], span *schemas.Span, key func(*Row) (profile int32, seq int64)) (*Row, error) {
	order := func(row *Row) int {
		profile, seq := key(row)
		return cmp.Or(cmp.Compare(profile, span.ProfileID), cmp.Compare(seq, span.Seq))
	}
	err := rows.Until(func(row *Row) bool { return order(row) >= 0 }, nil)
	if row := rows.Row(); row != nil && order(row) == 0 {
		return row, err
	}
	return nil, err
}
