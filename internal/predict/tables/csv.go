package tables

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/sheet"
)

var remark = regexp.MustCompile("^(#|```)")

type csvCursor struct{ *sheet.Sheet }

func (c csvCursor) Cell(column int) string { return sheet.Legible(c.Sheet.Cell(column)) }

func (c csvCursor) Float(text string) (float64, bool) {
	number := c.Number(text, 0)
	return number.Value, number.Valid
}

func readCSV(ctx context.Context, file File, required []string, start func(layout) (func(cursor), error)) error {
	source := func(read func(*bufio.Reader) error) error {
		lines, err := sheet.Unzip(io.NewSectionReader(file, 0, file.Size()))
		if err != nil {
			return err
		} else if sheet.IsJSONOrBinary(lines) {
			return ErrNotTable
		}
		return read(lines)
	}
	found, err := findHeader(source, required)
	if err != nil {
		return err
	}
	var header layout
	var visit func(cursor)
	cutLine, err := found.Read(ctx, found.IsHeader, func(s *sheet.Sheet) {
		switch c := (csvCursor{s}); {
		case header == nil:
			for column := range s.Row {
				header = append(header, c.Cell(column))
			}
			var err error
			visit, err = start(header)
			s.Check(err)
		case slices.EqualFunc(s.Row, header, strings.EqualFold): // files that were joined
		case remark.MatchString(s.Row[0]) && sheet.Width(s.Row) < len(header):
		case slices.ContainsFunc(s.Row, func(cell string) bool { return holdsRow(cell, found.Delimiter(), len(header)) }):
			s.Fail("a cell runs over several rows; is a quote left open?")
		case s.Fits(1, len(header)):
			visit(c)
		}
	})
	if err == nil && cutLine > 0 {
		return fmt.Errorf("it ends within line %d; was it cut short, or a quote left open?", cutLine)
	}
	return err
}

// holdsRow reports whether a later line of a cell has as many cells as the table.
func holdsRow(cell string, delimiter rune, columns int) bool {
	_, rest, hasLines := strings.Cut(cell, "\n")
	line, _, _ := strings.Cut(rest, "\n")
	return hasLines && strings.Count(line, string(delimiter)) >= columns-1
}

// findHeader seeks the row that has the required columns, or else one with some, so that the error can name the others.
func findHeader(source sheet.Source, required []string) (*sheet.File, error) {
	hasAll := func(row []string) bool { return sheet.Width(row) > 1 && layout(row).count(required) == len(required) }
	hasAny := func(row []string) bool { return layout(row).count(required) > 0 }
	for _, isHeader := range []func([]string) bool{hasAll, hasAny} {
		found, err := sheet.FindRow(source, required, isHeader, func(row, above []string) bool {
			return sheet.NewHeader(row).Has(required[0]) && layout(row).count(required) == len(required) && supersedes(row, above)
		})
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, cmp.Or(source(func(lines *bufio.Reader) error {
		if _, err := lines.Peek(1); err != nil {
			return errors.New("it is empty")
		}
		return nil
	}), fmt.Errorf("no line names the columns: %s", strings.Join(required, ", ")))
}

var (
	usualColumns = []string{"workload", "family", "fold", "hardware", "throughput", "price"}
	numberCell   = regexp.MustCompile(`^[-+]?[\d.,]+$`)
)

// supersedes tells a header below a title such as "Workload, May" from a job that is called "Workload".
func supersedes(row, above layout) bool {
	return row.count(usualColumns) >= above.count(usualColumns) && !slices.ContainsFunc(row, numberCell.MatchString)
}
