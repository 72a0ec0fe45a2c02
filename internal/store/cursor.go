package store

import (
	"context"
	"iter"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

// Cursor reads a table a part at a time, so that tables with one order can be read in step.
type Cursor[Row any] struct {
	next  func() ([]Row, bool)
	stop  func()
	batch []Row
	err   error
}

// NewCursor starts at a table's first row. It may skip rows outside wanted, and must be closed.
func NewCursor[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], wanted []parquetio.Range) *Cursor[Row] {
	c := &Cursor[Row]{}
	c.next, c.stop = iter.Pull(func(yield func([]Row) bool) {
		c.err = Scan(ctx, db, table, wanted, func(rows []Row) error {
			if !yield(rows) {
				return ErrEnough
			}
			return nil
		})
	})
	return c
}

// Until moves on to the first row at which ends holds, and visits those that it passes unless visit is nil.
func (c *Cursor[Row]) Until(ends func(*Row) bool, visit func(*Row) error) error {
	for more := true; more; c.batch, more = c.next() {
		for ; len(c.batch) > 0; c.batch = c.batch[1:] {
			if ends(&c.batch[0]) {
				return nil
			} else if visit == nil {
				continue
			}
			if err := visit(&c.batch[0]); err != nil {
				return err
			}
		}
	}
	return c.err
}

// Row returns the row at which Until has stopped, or nil at the end. It is valid until the cursor moves.
func (c *Cursor[Row]) Row() *Row {
	if len(c.batch) == 0 {
		return nil
	}
	return &c.batch[0]
}

// Close ends the reading.
func (c *Cursor[Row]) Close() { c.stop() }
