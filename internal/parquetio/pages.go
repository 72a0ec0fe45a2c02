package parquetio

import (
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/hpcq/hpcq/schemas"
)

// Bounds holds the values of an integer column in some rows. Min is above Max if all are NULL.
type Bounds struct {
	Min, Max int64
	HasNull  bool
}

var unbounded = Bounds{math.MinInt64, math.MaxInt64, true}

// Group is a row group of a file that is read by pages.
type Group[Row any] struct {
	// Bounds has those of each key column.
	Bounds []Bounds
	// Pages reads the index of the group's pages, once. A group without one is a single page.
	Pages func() ([]Page[Row], error)

	table  *schemas.Table
	places []int
	reader *file.RowGroupReader
	in     io.ReaderAt
	index  *metadata.RowGroupPageIndexReader // nil unless the pages are in it
}

// Page is some neighbouring rows that can be read alone.
type Page[Row any] struct {
	Bounds []Bounds
	Rows   int

	group  *Group[Row]
	number int
	first  int64
}

// OpenGroups reads a file's footer. keys names the integer columns whose bounds
// are wanted. Groups and pages are safe for concurrent use.
func OpenGroups[Row any](in io.ReaderAt, size int64, table schemas.TableOf[Row], keys ...string) (groups []*Group[Row], err error) {
	err = Guarded(func() error {
		properties := parquet.NewReaderProperties(nil)
		properties.BufferedStreamEnabled, properties.BufferSize = true, 1<<10 // else a page costs its whole column
		var s scanner[Row]
		if err := s.open(io.NewSectionReader(in, 0, size), table.Table, file.WithReadProps(properties)); err != nil {
			return err
		}
		places := make([]int, len(keys))
		for i, key := range keys {
			places[i] = s.file.MetaData().Schema.ColumnIndexByName(key)
		}
		for number := range s.file.NumRowGroups() {
			g := &Group[Row]{table: table.Table, places: s.places, reader: s.file.RowGroup(number), in: in}
			for _, place := range places {
				g.Bounds = append(g.Bounds, groupBounds(g.reader, place))
			}
			g.Pages = sync.OnceValues(func() (pages []Page[Row], err error) {
				err = Guarded(func() error {
					index, err := s.file.GetPageIndexReader().RowGroup(number)
					if err == nil {
						pages, err = g.readIndex(index, places)
					}
					return err
				})
				return pages, err
			})
			groups = append(groups, g)
		}
		return nil
	})
	return groups, err
}

func groupBounds(group *file.RowGroupReader, place int) Bounds {
	if place == absent {
		return Bounds{1, 0, true}
	}
	chunk, err := group.MetaData().ColumnChunk(place)
	if err != nil {
		return unbounded
	}
	found, _ := chunk.Statistics()
	if found == nil {
		return unbounded
	} else if !found.HasMinMax() {
		if found.HasNullCount() && found.NullCount() == group.NumRows() {
			return Bounds{1, 0, true}
		}
		return unbounded
	}
	hasNull := !found.HasNullCount() || found.NullCount() > 0
	switch found := found.(type) {
	case *metadata.Int32Statistics:
		return Bounds{int64(found.Min()), int64(found.Max()), hasNull}
	case *metadata.Int64Statistics:
		return Bounds{found.Min(), found.Max(), hasNull}
	default:
		return unbounded
	}
}

// maxGroupRows keeps a damaged footer from asking for all memory.
const maxGroupRows = 8 * RowGroupRows

func (g *Group[Row]) readIndex(index *metadata.RowGroupPageIndexReader, keys []int) ([]Page[Row], error) {
	rows := g.reader.NumRows()
	if rows < 0 || rows > maxGroupRows {
		return nil, fmt.Errorf("a row group has %d rows", rows)
	} else if rows == 0 {
		return nil, nil
	}
	whole := []Page[Row]{{Bounds: g.Bounds, Rows: int(rows), group: g}}
	if index == nil {
		return whole, nil
	}
	offsets, err := index.GetOffsetIndex(g.places[0])
	if err != nil || offsets == nil {
		return whole, err
	}
	locations := offsets.GetPageLocations()
	pages, bounds := make([]Page[Row], len(locations)), make([]Bounds, len(locations)*len(keys))
	if len(locations) == 0 {
		return whole, nil
	}
	for i, location := range slices.Backward(locations) {
		if location.FirstRowIndex < 0 || i == 0 && location.FirstRowIndex != 0 || location.FirstRowIndex >= rows {
			return nil, fmt.Errorf("page %d is out of order", i)
		}
		pages[i] = Page[Row]{bounds[i*len(keys):][:len(keys)], int(rows - location.FirstRowIndex), g, i, location.FirstRowIndex}
		rows = location.FirstRowIndex
	}
	for key, place := range keys {
		var column metadata.ColumnIndex
		if place != absent {
			column, err = index.GetColumnIndex(place)
		}
		if err != nil {
			return nil, err
		} else if column != nil && len(column.GetNullPages()) != len(pages) {
			return whole, nil // another writer's, whose columns break at different rows
		}
		for i := range pages {
			pages[i].Bounds[key] = pageBounds(column, i, g.Bounds[key])
		}
	}
	g.index = index
	return pages, nil
}

func pageBounds(column metadata.ColumnIndex, page int, ofGroup Bounds) Bounds {
	if column == nil {
		return ofGroup
	} else if column.GetNullPages()[page] {
		return Bounds{1, 0, true}
	}
	hasNull := ofGroup.HasNull && (!column.IsSetNullCounts() || column.GetNullCounts()[page] > 0)
	switch column := column.(type) {
	case *metadata.TypedColumnIndex[int32]:
		return Bounds{int64(column.MinValues()[page]), int64(column.MaxValues()[page]), hasNull}
	case *metadata.TypedColumnIndex[int64]:
		return Bounds{column.MinValues()[page], column.MaxValues()[page], hasNull}
	default:
		return ofGroup
	}
}

func scanPages[Row any](in io.ReaderAt, size int64, table schemas.TableOf[Row], wanted []Range, visit func([]Row) error) error {
	keys := make([]string, len(wanted))
	for i, r := range wanted {
		keys[i] = r.Column
	}
	isWanted := func(bounds []Bounds) bool {
		return slices.EqualFunc(bounds, wanted, func(b Bounds, r Range) bool { return b.Min <= r.Max && r.Min <= b.Max })
	}
	groups, err := OpenGroups(in, size, table, keys...)
	if err != nil {
		return err
	}
	var reader PageReader[Row]
	for _, group := range groups {
		if !isWanted(group.Bounds) {
			continue
		}
		pages, err := group.Pages()
		for i := 0; i < len(pages) && err == nil; i++ {
			var rows []Row
			if isWanted(pages[i].Bounds) {
				if rows, err = reader.Read(&pages[i]); err == nil {
					err = visit(rows)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PageReader reads pages into buffers of its own. The zero value is ready.
type PageReader[Row any] struct {
	scanner  scanner[Row]
	integers integerDecoder
}

// Read returns the rows of a page, valid until the next call. The columns named in skipped hold anything.
func (r *PageReader[Row]) Read(page *Page[Row], skipped ...string) ([]Row, error) {
	isReused := cap(r.scanner.batch) >= page.Rows
	rows := resize(&r.scanner.batch, page.Rows)
	mayBeNull := func(c schemas.Column) bool { return c.Nullable && !slices.Contains(skipped, c.Name) }
	if isReused && slices.ContainsFunc(page.group.table.Columns, mayBeNull) {
		clear(rows) // the library passes over NULLs
	}
	for i, c := range page.group.table.Columns {
		if slices.Contains(skipped, c.Name) || page.group.places[i] == absent {
			continue
		}
		err := Guarded(func() error {
			offset, size, err := page.integersAt(i)
			if err != nil {
				return err
			} else if size == 0 {
				return r.readByLibrary(page, i, rows)
			}
			stored := resize(&r.integers.stored, int(size))
			if _, err := page.group.in.ReadAt(stored, offset); err != nil {
				return err
			}
			r.integers.stored = stored
			return r.integers.decode(columnOf(rows, i), c)
		})
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", c.Name, err)
		}
	}
	return rows, nil
}

// integersAt returns where a column's page lies, or no size unless it is one for an integerDecoder.
func (p *Page[Row]) integersAt(i int) (offset, size int64, _ error) {
	g, layout := p.group, p.group.table.Columns[i]
	if g.index == nil || layout.Encoding == schemas.Dictionary || layout.SQLType() != "BIGINT" && layout.SQLType() != "INTEGER" {
		return 0, 0, nil
	}
	chunk, err := g.reader.MetaData().ColumnChunk(g.places[i])
	if err != nil {
		return 0, 0, err
	}
	expected := parquet.Encodings.Plain
	if layout.Encoding == schemas.Delta {
		expected = parquet.Encodings.DeltaBinaryPacked
	}
	isOther := func(s metadata.PageEncodingStats) bool { return s.Encoding != expected }
	if stats := chunk.EncodingStats(); chunk.Compression() != compress.Codecs.Zstd || len(stats) == 0 || slices.ContainsFunc(stats, isOther) {
		return 0, 0, nil
	}
	offsets, err := g.index.GetOffsetIndex(g.places[i])
	if err != nil || offsets == nil {
		return 0, 0, err
	}
	locations, end := offsets.GetPageLocations(), g.reader.NumRows()
	if p.number+1 < len(locations) {
		end = locations[p.number+1].FirstRowIndex
	}
	if p.number >= len(locations) || locations[p.number].FirstRowIndex != p.first || end != p.first+int64(p.Rows) {
		return 0, 0, nil
	}
	return locations[p.number].Offset, min(max(int64(locations[p.number].CompressedPageSize), 0), maxPageBytes), nil
}

func (r *PageReader[Row]) readByLibrary(page *Page[Row], i int, rows []Row) error {
	g := page.group
	chunk, err := g.reader.Column(g.places[i])
	if err != nil {
		return err
	}
	defer chunk.Close()
	if page.first > 0 {
		if err := chunk.SeekToRow(page.first); err != nil {
			return err
		}
	}
	return r.scanner.readColumn(chunk, columnOf(rows, i), g.table.Columns[i].Nullable)
}
