package duck

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/hpcq/hpcq/internal/sqltext"
)

// Rows is a result that is computed as it is read. It is an array.RecordReader
// that lives as long as the call that it is handed to.
type Rows struct {
	schema *arrow.Schema
	fetch  func() (arrow.RecordBatch, error) // nil at the end
	batch  arrow.RecordBatch
	err    error
	ended  bool
}

func (c *Conn) newRows(ctx context.Context, result *capi.Result, digits []int) (*Rows, error) {
	count := capi.ColumnCount(result)
	types, names := make([]capi.LogicalType, count), make([]string, count)
	for i := range count {
		types[i], names[i] = capi.ColumnLogicalType(result, i), capi.ColumnName(result, i)
		defer capi.DestroyLogicalType(&types[i])
		if !survivesArrow(types[i]) {
			return nil, fmt.Errorf("column %q has a type that cannot be written as it is: cast it to VARCHAR", names[i])
		}
	}
	schema, err := c.arrowSchema(types, names)
	if err != nil {
		return nil, err
	}
	fields := schema.Fields()
	for _, i := range digits {
		fields[i].Metadata = arrow.NewMetadata([]string{sqltext.DigitsKey}, []string{"true"})
	}
	schema = arrow.NewSchema(fields, nil)
	fetch := func() (arrow.RecordBatch, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		chunk := capi.FetchChunk(*result)
		if chunk.Ptr != nil {
			defer capi.DestroyDataChunk(&chunk)
			return c.arrowBatch(chunk, schema)
		}
		if message := capi.ResultError(result); message != "" {
			return nil, failure(ctx, message)
		}
		return nil, ctx.Err()
	}
	return &Rows{schema: schema, fetch: fetch}, nil
}

// Schema returns the names and types of the columns.
func (r *Rows) Schema() *arrow.Schema { return r.schema }

// Next moves to the next batch and reports whether there is one.
func (r *Rows) Next() bool {
	if r.Release(); !r.ended {
		r.batch, r.err = r.fetch()
		r.ended = r.batch == nil
	}
	return !r.ended
}

// RecordBatch returns the current batch, which is valid until Next unless it is retained.
func (r *Rows) RecordBatch() arrow.RecordBatch { return r.batch }

// Record is RecordBatch under the older name that array.RecordReader still demands.
func (r *Rows) Record() arrow.RecordBatch { return r.batch }

// Err returns what ended the result early, if anything did.
func (r *Rows) Err() error { return r.err }

// Retain does nothing: a result cannot outlive its statement.
func (r *Rows) Retain() {}

// Release frees the current batch.
func (r *Rows) Release() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}
