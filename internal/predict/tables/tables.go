// Package tables reads the histories, jobs, prices and hardware tables of predictions, from CSV or Parquet.
package tables

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/sheet"
	"github.com/hpcq/hpcq/internal/text"
)

// Limits that keep a table, and what is learnt from it, in memory.
const (
	maxColumns = 256
	maxCells   = 16_000_000
)

// ErrNotTable says that a file is JSON or binary, as a profiler's output may be.
var ErrNotTable = errors.New("it is neither CSV nor Parquet, as it begins like JSON or holds NUL bytes")

// File is the content of a table, which may be read more than once.
type File = *io.SectionReader

// cursor is at a row of a table. It keeps the first fault, with its place.
type cursor interface {
	Cell(column int) string
	// Float is false if text, which is a cell or a part of one, is no number.
	Float(text string) (float64, bool)
	Fail(format string, args ...any)
}

// layout has the titles of a table's columns.
type layout []string

var unit = regexp.MustCompile(`\s*[(\[].*[)\]]$`)

// key is the same for "Throughput (img/s)" and "throughput".
func key(title string) string { return sheet.Key(unit.ReplaceAllString(title, "")) }

// column returns the place of the first of these columns that there is, or -1.
func (l layout) column(names ...string) int {
	for _, name := range names {
		if place := slices.IndexFunc(l, func(title string) bool { return key(title) == sheet.Key(name) }); place >= 0 {
			return place
		}
	}
	return -1
}

// count returns how many of these columns there are.
func (l layout) count(names []string) (n int) {
	for _, name := range names {
		if l.column(name) >= 0 {
			n++
		}
	}
	return n
}

func (l layout) lacks(name string) error {
	titles := slices.DeleteFunc(slices.Clone(l), func(title string) bool { return title == "" })
	return fmt.Errorf("it has no column %s, only: %s", name, text.Truncate(strings.Join(titles, ", "), 200))
}

func (l layout) check(required []string) error {
	if len(l) > maxColumns {
		return fmt.Errorf("it has %d columns, and at most %d are read", len(l), maxColumns)
	}
	for place, title := range l {
		if sheet.Key(title) != "" && slices.ContainsFunc(l[:place], func(other string) bool { return sheet.Key(other) == sheet.Key(title) }) {
			return fmt.Errorf("it has two columns called %s", title)
		}
	}
	for _, name := range required {
		if place := l.column(name); place < 0 {
			return l.lacks(name)
		} else if other := l[place+1:].column(name); other >= 0 {
			return fmt.Errorf("both %s and %s could be column %s", l[place], l[place+1+other], name)
		}
	}
	return nil
}

// read calls start with a table's layout, and then what that returns for each row.
func read(ctx context.Context, file File, required []string, start func(layout) (func(cursor), error)) error {
	checked := func(l layout) (func(cursor), error) {
		if err := l.check(required); err != nil {
			return nil, err
		}
		visit, err := start(l)
		cells := 0
		return func(c cursor) {
			if cells += len(l); cells > maxCells {
				c.Fail("at most %s cells are read; leave old runs or some columns out", text.Integer(maxCells))
			}
			visit(c)
		}, err
	}
	magic := make([]byte, 4)
	_, _ = file.ReadAt(magic, 0) // what is shorter is no such file
	switch string(magic) {
	case "PAR1":
		return readParquet(ctx, file, checked)
	case "PK\x03\x04", "\xd0\xcf\x11\xe0":
		return errors.New("it is a workbook or an archive; save the table as CSV")
	}
	return readCSV(ctx, file, required, checked)
}

// value reads a cell as a number if it is one, whatever sign of a currency or of percent it has.
func value(c cursor, column int) predict.Value {
	cell := c.Cell(column)
	if sheet.IsBlank(cell) {
		return predict.Value{}
	}
	if number, ok := c.Float(strings.TrimFunc(cell, func(r rune) bool { return r == '%' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })); ok {
		return predict.Number(number)
	}
	return predict.Value{Word: cell}
}

// feature is value, with the words for truth as 1 and 0, and "none" kept, as it may be a setting.
func feature(c cursor, column int) predict.Value {
	switch cell := strings.ToLower(c.Cell(column)); cell {
	case "true", "yes":
		return predict.Number(1)
	case "false", "no":
		return predict.Number(0)
	case "none":
		return predict.Value{Word: cell}
	}
	return value(c, column)
}

// amount reads a number that is not negative; 0 for a blank.
func (l layout) amount(c cursor, column int) float64 {
	const least, most = 1e-100, 1e100
	v := value(c, column)
	if v.Word != "" {
		c.Fail("%s is %.40q, which is not a number", l[column], v.Word)
	} else if v.Number != 0 && (v.Number < least || v.Number > most) {
		c.Fail("%s cannot be %.40s", l[column], c.Cell(column))
	}
	return v.Number
}

// name reads a cell that names something; "" for a blank.
func name(c cursor, column int) string {
	if cell := c.Cell(column); !sheet.IsBlank(cell) {
		return strings.Join(strings.Fields(cell), " ")
	}
	return ""
}
