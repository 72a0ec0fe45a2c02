package output

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/internal/text"
)

var plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// writeCSV writes NULL as nothing and empty text as "".
func writeCSV(out io.Writer, rows array.RecordReader, onTerminal bool) error {
	var header, value []byte
	for i, field := range rows.Schema().Fields() {
		header = appendCSVText(appendComma(header, i), []byte(field.Name), onTerminal)
	}
	if _, err := out.Write(append(header, '\n')); err != nil {
		return err
	}
	numbers := numberColumns(rows.Schema())
	return writeRows(out, rows, func(line []byte, columns []arrow.Array, row int) []byte {
		for i, column := range columns {
			line = appendComma(line, i)
			switch column, at := resolve(column, row); {
			case column == nil:
			case numbers[i]:
				line = appendText(line, column, at)
			default:
				value = appendText(value[:0], column, at)
				line = appendCSVText(line, value, onTerminal)
			}
		}
		return append(line, '\n')
	})
}

func appendCSVText(b, value []byte, onTerminal bool) []byte {
	if onTerminal {
		value = []byte(text.Safe(string(value)))
	} else if slices.ContainsFunc(value, func(c byte) bool { return c < ' ' || c > '~' }) { // a pipe may end on one too
		value = []byte(text.SafeLines(string(value)))
	}
	if looksLikeFormula(value) {
		value = append([]byte{'\''}, value...)
	}
	// Some spreadsheets split at semicolons and tabs too.
	if len(value) > 0 && !bytes.ContainsAny(value, "\",;\t\r\n") {
		return append(b, value...)
	}
	b = append(b, '"')
	b = append(b, bytes.ReplaceAll(value, []byte(`"`), []byte(`""`))...)
	return append(b, '"')
}

// looksLikeFormula reports whether a spreadsheet would evaluate the text.
func looksLikeFormula(value []byte) bool {
	value = bytes.TrimLeft(value, " \n")
	return len(value) > 0 && bytes.IndexByte([]byte("=+-@\t\r"), value[0]) >= 0 && !plainNumber.Match(value)
}
