package rundb

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Details is what was recorded with a call.
type Details struct {
	Arguments []Argument
	// Op is nil unless the call is a GPU operation.
	Op *schemas.GPUOp
}

// Argument is a named value, as recorded.
type Argument struct{ Name, Value string }

// Details returns what was recorded with the call in focus.
func (t *Timeline) Details(ctx context.Context, m *Moment) (d Details, err error) {
	seq := m.Call().seq
	if !seq.Valid {
		return d, nil
	}
	if d.Op, err = t.operation(ctx, m); err != nil {
		return d, err
	}
	args, err := rowOfSpan(ctx, t.db, schemas.SpanArgs, m.profile, seq.Value, func(a *schemas.SpanArg) (int32, int64) { return a.ProfileID, a.Seq })
	if args == nil || args.Args == "" {
		return d, err
	}
	var values map[string]json.RawMessage
	if json.Unmarshal([]byte(args.Args), &values) != nil {
		d.Arguments = []Argument{{"arguments", args.Args}}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var value string
		if json.Unmarshal(values[name], &value) != nil {
			value = string(values[name])
		}
		d.Arguments = append(d.Arguments, Argument{name, value})
	}
	return d, nil
}

func (t *Timeline) operation(ctx context.Context, m *Moment) (*schemas.GPUOp, error) {
	seq := m.Calls[len(m.Calls)-1].seq
	if !t.Lanes[m.Lane].GPU || !seq.Valid {
		return nil, nil
	}
	return rowOfSpan(ctx, t.db, schemas.GPUOps, m.profile, seq.Value, func(op *schemas.GPUOp) (int32, int64) { return op.ProfileID, op.Seq })
}

// rowOfSpan finds a span's row, or nil, in a table that is sorted as spans are.
func rowOfSpan[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], profile int32, seq int64, span func(*Row) (int32, int64)) (found *Row, _ error) {
	wanted := []parquetio.Range{{Column: "profile_id", Min: int64(profile), Max: int64(profile)}, {Column: "seq", Min: seq, Max: seq}}
	err := store.Each(ctx, db.store, table, wanted, func(row *Row) error {
		p, s := span(row)
		order := cmp.Or(cmp.Compare(p, profile), cmp.Compare(s, seq))
		if order == 0 {
			found = new(*row)
		} else if order < 0 {
			return nil
		}
		return store.ErrEnough
	})
	return found, err
}

// Counterpart goes from a GPU operation to the call that launched it, and from
// the call in focus to the first operation launched in it. It is nil if none was recorded.
func (t *Timeline) Counterpart(ctx context.Context, m *Moment) (*Moment, error) {
	if t.Lanes[m.Lane].GPU {
		op, err := t.operation(ctx, m)
		if op == nil || !op.LaunchProfileID.Valid || !op.LaunchSeq.Valid {
			return nil, err
		}
		return t.Span(ctx, op.LaunchProfileID.Value, op.LaunchSeq.Value)
	}
	call := m.Call()
	if !call.seq.Valid {
		return nil, nil
	}
	wanted := []parquetio.Range{{Column: "launch_profile_id", Min: int64(m.profile), Max: int64(m.profile)}, {Column: "launch_ns", Min: call.Start, Max: call.End}}
	var first *schemas.GPUOp
	err := store.Each(ctx, t.db.store, schemas.GPUOps, wanted, func(op *schemas.GPUOp) error {
		isInside := op.LaunchSeq == call.seq || op.LaunchNS.Valid && call.Start <= op.LaunchNS.Value && op.LaunchNS.Value < call.End
		if op.LaunchProfileID == schemas.Some(m.profile) && isInside &&
			(first == nil || cmp.Or(cmp.Compare(op.LaunchNS.Value, first.LaunchNS.Value), cmp.Compare(op.StartNS, first.StartNS)) < 0) {
			first = new(*op)
		}
		return nil
	})
	if err != nil || first == nil {
		return nil, err
	}
	return t.Span(ctx, first.ProfileID, first.Seq)
}
