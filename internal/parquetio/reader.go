package parquetio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/hpcq/hpcq/schemas"
)

// Range says that only rows whose integer column lies in Min..Max are wanted.
// It lets Scan skip row groups or pages; the caller still has to test each row.
type Range struct {
	Column   string
	Min, Max int64
}

// Scan calls visit with successive batches of a file's rows. A batch is valid
// only during the call. A damaged file gives an error, never a panic.
func Scan[Row any](in io.ReaderAt, size int64, table schemas.TableOf[Row], wanted []Range, visit func([]Row) error) error {
	if table.Paged {
		return scanPages(in, size, table, wanted, visit)
	}
	var s scanner[Row]
	if err := Guarded(func() error { return s.open(io.NewSectionReader(in, 0, size), table.Table) }); err != nil {
		return err
	}
	for group := range s.file.NumRowGroups() {
		if err := Guarded(func() error { return s.startGroup(group, wanted) }); err != nil {
			return err
		}
		for s.left > 0 {
			if err := Guarded(s.readBatch); err != nil {
				return err
			}
			if err := visit(s.batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// Guarded runs a step of decoding: the Parquet library panics on some damage.
func Guarded(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged Parquet data: %v", cause)
		}
	}()
	return step()
}

type scanner[Row any] struct {
	table   *schemas.Table
	file    *file.Reader
	places  []int // of each column in the file; absent if the file is older than the column
	chunks  []file.ColumnChunkReader
	left    int64 // rows of the current group
	batch   []Row
	scratch scratch
	texts   []parquet.ByteArray
}

const absent = -1

// StoredColumns returns those of a table's columns that a file has. Any others were added later, and are NULL.
func StoredColumns(in io.ReaderAt, size int64, table *schemas.Table) (stored []schemas.Column, err error) {
	var s scanner[struct{}]
	err = Guarded(func() error { return s.open(io.NewSectionReader(in, 0, size), table) })
	for i, place := range s.places {
		if place != absent {
			stored = append(stored, table.Columns[i])
		}
	}
	return stored, err
}

var physicalTypes = map[string]parquet.Type{
	"BOOLEAN": parquet.Types.Boolean, "INTEGER": parquet.Types.Int32, "BIGINT": parquet.Types.Int64,
	"DOUBLE": parquet.Types.Double, "VARCHAR": parquet.Types.ByteArray,
}

func (s *scanner[Row]) open(in parquet.ReaderAtSeeker, table *schemas.Table, options ...file.ReadOption) (err error) {
	s.table = table
	if s.file, err = file.NewParquetReader(in, options...); err != nil {
		return err
	}
	layout := s.file.MetaData().Schema
	for i, c := range table.Columns {
		place := layout.ColumnIndexByName(c.Name)
		if place < 0 && c.Nullable && i >= layout.NumColumns() {
			s.places = append(s.places, absent)
			continue
		} else if place < 0 {
			return fmt.Errorf("column %s is missing", c.Name)
		}
		found := layout.Column(place)
		if found.PhysicalType() != physicalTypes[c.SQLType()] || (found.MaxDefinitionLevel() > 0) != c.Nullable {
			return fmt.Errorf("column %s has the wrong type", c.Name)
		}
		s.places = append(s.places, place)
	}
	return nil
}

func (s *scanner[Row]) startGroup(number int, wanted []Range) error {
	group := s.file.RowGroup(number)
	if slices.ContainsFunc(wanted, func(r Range) bool { return s.rulesOut(group, r) }) {
		return nil
	}
	s.chunks = s.chunks[:0]
	for _, place := range s.places {
		if place == absent {
			s.chunks = append(s.chunks, nil) // which reads as NULL
			continue
		}
		chunk, err := group.Column(place)
		if err != nil {
			return err
		}
		s.chunks = append(s.chunks, chunk)
	}
	s.left = group.NumRows()
	return nil
}

func (s *scanner[Row]) rulesOut(group *file.RowGroupReader, r Range) bool {
	chunk, err := group.MetaData().ColumnChunk(s.file.MetaData().Schema.ColumnIndexByName(r.Column))
	if err != nil {
		return false
	}
	found, _ := chunk.Statistics()
	switch bounds := found.(type) {
	case *metadata.Int32Statistics:
		return bounds.HasMinMax() && (int64(bounds.Max()) < r.Min || int64(bounds.Min()) > r.Max)
	case *metadata.Int64Statistics:
		return bounds.HasMinMax() && (bounds.Max() < r.Min || bounds.Min() > r.Max)
	default:
		return false
	}
}

func (s *scanner[Row]) readBatch() error {
	s.batch = resize(&s.batch, int(min(s.left, batchRows)))
	clear(s.batch)
	for i, c := range s.table.Columns {
		if err := s.readColumn(s.chunks[i], columnOf(s.batch, i), c.Nullable); err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
		}
	}
	s.left -= int64(len(s.batch))
	return nil
}

func (s *scanner[Row]) readColumn(chunk file.ColumnChunkReader, c column, mayBeNull bool) (err error) {
	var defined []int16
	if mayBeNull {
		defined = resize(&s.scratch.defined, c.rows)
	}
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		err = scatterNumbers(chunk, c, &s.scratch.int32s, defined)
	case *file.Int64ColumnChunkReader:
		err = scatterNumbers(chunk, c, &s.scratch.int64s, defined)
	case *file.Float64ColumnChunkReader:
		err = scatterNumbers(chunk, c, &s.scratch.floats, defined)
	case *file.BooleanColumnChunkReader:
		err = scatter(chunk, c, &s.scratch.bools, nil, func(row int, value bool) { *at[bool](c, row) = value })
	case *file.ByteArrayColumnChunkReader:
		var previous string // sorted tables repeat their strings
		err = scatter(chunk, c, &s.texts, defined, func(row int, value parquet.ByteArray) {
			if previous != string(value) {
				previous = string(value)
			}
			*at[string](c, row) = previous
		})
	}
	return err
}

type chunkReader[T any] interface {
	ReadBatch(rows int64, values []T, defined, repeated []int16) (int64, int, error)
	Err() error
}

func scatterNumbers[T number](chunk chunkReader[T], c column, buffer *[]T, defined []int16) error {
	if defined == nil {
		return scatter(chunk, c, buffer, nil, func(row int, value T) { *at[T](c, row) = value })
	}
	return scatter(chunk, c, buffer, defined, func(row int, value T) { *at[nullable[T]](c, row) = schemas.Some(value) })
}

// scatter reads a batch and calls set for each row that is not NULL.
func scatter[T any](chunk chunkReader[T], c column, buffer *[]T, defined []int16, set func(int, T)) error {
	values := resize(buffer, c.rows)
	rows, _, err := chunk.ReadBatch(int64(c.rows), values, defined, nil)
	if err = errors.Join(err, chunk.Err()); err != nil {
		return err
	}
	if rows != int64(c.rows) {
		return io.ErrUnexpectedEOF
	}
	next := 0
	for row := range c.rows {
		if defined == nil || defined[row] > 0 {
			set(row, values[next])
			next++
		}
	}
	return nil
}
