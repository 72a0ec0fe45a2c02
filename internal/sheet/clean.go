package sheet

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
)

var (
	separatorHint = regexp.MustCompile(`^sep=([,;|\t])[\r\n]`) // Excel's
	quotedText    = regexp.MustCompile(`"[^"]*"`)
	decimalComma  = regexp.MustCompile(`^[-+]?\d+,\d+([eE][-+]?\d+)?$`)
)

// Clean copies in to out as UTF-8 with commas. The first line names the
// columns. It undoes gzip, UTF-16, Windows-1252, a byte order mark, any line
// ending, other separators, and the decimal commas that come with semicolons.
// Left to guess a dialect, DuckDB may skip lines or take a ragged file for one column, and say nothing.
func Clean(ctx context.Context, out io.Writer, in io.Reader) error {
	decoded, err := Unzip(in)
	if err != nil {
		return err
	}
	head, _ := decoded.Peek(shortSearch) // a failure comes again when it is read
	if bytes.IndexByte(head, 0) >= 0 || bytes.HasPrefix(head, []byte("PAR1")) {
		return errors.New("it is neither CSV nor a regular Parquet file")
	}
	reader := newCSV(decoded, separator(head))
	reader.LazyQuotes, reader.ReuseRecord = false, true
	if separatorHint.Match(head) {
		if _, err := reader.Read(); err != nil {
			return err
		}
	}
	return copyRecords(ctx, csv.NewWriter(out), reader)
}

// separator returns the candidate that the first line holds most often.
func separator(head []byte) rune {
	if hint := separatorHint.FindSubmatch(head); hint != nil {
		return rune(hint[1][0])
	}
	line := bytes.TrimLeft(quotedText.ReplaceAll(head, nil), "\r\n")
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	best, most := ',', 0
	for _, candidate := range "\t;,|" {
		if count := bytes.Count(line, []byte{byte(candidate)}); count > most {
			best, most = candidate, count
		}
	}
	return best
}

func copyRecords(ctx context.Context, writer *csv.Writer, reader *csv.Reader) error {
	columns := 0
	for ctx.Err() == nil {
		record, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && columns == 0:
			return errors.New("it is empty")
		case errors.Is(err, io.EOF):
			writer.Flush()
			return writer.Error()
		case err != nil:
			return err
		case len(record) == 1 && strings.TrimSpace(record[0]) == "":
			continue
		case columns == 0:
			columns = len(record)
		case len(record) != columns:
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("line %d has %s, but the first line has %d", line, text.Count(len(record), "field"), columns)
		}
		for i, field := range record {
			if record[i] = Legible(field); reader.Comma == ';' && decimalComma.MatchString(field) {
				record[i] = strings.Replace(field, ",", ".", 1)
			}
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	return ctx.Err()
}
