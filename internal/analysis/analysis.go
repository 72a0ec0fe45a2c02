// Package analysis says why a run is slow. Each analysis is one file that reads
// the run's activity and fills some of the tables of schemas.Results.
package analysis

import (
	"bytes"
	"cmp"
	"context"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

// Analysis fills tables. It must Put each of them, even if it is empty.
type Analysis struct {
	Tables []*schemas.Table
	Run    func(context.Context, *activity.Run, Output) error
}

// All lists the analyses of this package.
var All = []Analysis{
	{[]*schemas.Table{schemas.Breakdowns.Table, schemas.StepBreakdowns.Table, schemas.StreamGaps.Table}, breakdown},
	{[]*schemas.Table{schemas.Blames.Table}, idle},
	{[]*schemas.Table{schemas.CriticalPaths.Table, schemas.StepCriticalPaths.Table}, criticalPaths},
	{[]*schemas.Table{schemas.Stragglers.Table}, rowsOf(schemas.Stragglers, Stragglers)},
	{[]*schemas.Table{schemas.ClockOffsets.Table}, rowsOf(schemas.ClockOffsets, clocks)},
	{[]*schemas.Table{schemas.Rooflines.Table}, rowsOf(schemas.Rooflines, roofline)},
}

func rowsOf[Row any](table schemas.TableOf[Row], find func(context.Context, *activity.Run) ([]Row, error)) func(context.Context, *activity.Run, Output) error {
	return func(ctx context.Context, run *activity.Run, out Output) error {
		rows, err := find(ctx, run)
		return cmp.Or(err, Put(out, table, rows))
	}
}

// Output holds the Parquet file of each table.
type Output map[*schemas.Table][]byte

// Put stores a table's rows.
func Put[Row any](out Output, table schemas.TableOf[Row], rows []Row) error {
	var file bytes.Buffer
	err := parquetio.WriteAll(&file, table, rows)
	out[table.Table] = file.Bytes()
	return err
}

// Rows reads back a file that Put made.
func Rows[Row any](file []byte, table schemas.TableOf[Row]) ([]Row, error) {
	all := []Row{}
	err := parquetio.Scan(bytes.NewReader(file), int64(len(file)), table, nil, func(rows []Row) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}

// spanKey names a row of table spans.
type spanKey struct {
	profile int32
	seq     int64
}
