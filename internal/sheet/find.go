// Package sheet reads CSV as people save it: in UTF-8 or UTF-16,
// with any line ends, with commas, semicolons or tabs, below a program's
// output, and with numbers in any country's notation.
package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A header is sought in the first bytes of any file, and further in one that is known to be text.
const (
	shortSearch = 64 << 10
	longSearch  = 64 << 20
	// maxRowBytes is far above a row of some thousand metrics.
	maxRowBytes = 8 << 20
)

var jsonOrBinary = regexp.MustCompile(`^[\s\[]*\{|\x00`)

const delimiters = ",;\t|"

// Header has the place of each column by its Key. Of two with one name, it has the first.
type Header map[string]int

// Key returns a column's name without case, spaces and punctuation: Kernel_Name is KernelName.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// NewHeader reads a row as a header.
func NewHeader(row []string) Header {
	h := Header{}
	for i := len(row) - 1; i >= 0; i-- {
		h[Key(row[i])] = i
	}
	return h
}

// Column returns the place of the first of these columns that there is, or -1.
func (h Header) Column(names ...string) int {
	for _, name := range names {
		if place, ok := h[Key(name)]; ok {
			return place
		}
	}
	return -1
}

// Has reports whether there are all these columns.
func (h Header) Has(names ...string) bool {
	for _, name := range names {
		if h.Column(name) < 0 {
			return false
		}
	}
	return true
}

// Source calls read with a file's text from Decode. It may be asked more than once.
type Source func(read func(*bufio.Reader) error) error

// File is a file in which a header was found.
type File struct {
	Header Header

	titles    []string
	source    Source
	delimiter rune
}

// IsHeader reports whether a row is the one that was found.
func (f *File) IsHeader(row []string) bool { return slices.Equal(row, f.titles) }

// Delimiter returns what stands between its cells.
func (f *File) Delimiter() rune { return f.delimiter }

// Find returns the file if it has a row that isHeader accepts, or nil. Only lines that hold one
// of words, which are in lower case, are tried. What is not known to be text is given up early.
func Find(source Source, isText bool, words []string, isHeader func(Header) bool) (*File, error) {
	return find(source, isText, words, func(row []string) bool { return isHeader(NewHeader(row)) }, nil)
}

// FindRow is Find for a text whose header is told by its titles as they are written. A title above
// the table may pass for a header, so a row that follows before any data is taken if it supersedes that.
func FindRow(source Source, words []string, isHeader func([]string) bool, supersedes func(row, above []string) bool) (*File, error) {
	return find(source, true, words, isHeader, supersedes)
}

func find(source Source, isText bool, words []string, isHeader func([]string) bool, supersedes func(row, above []string) bool) (found *File, err error) {
	err = source(func(lines *bufio.Reader) (err error) {
		reach := longSearch
		if !isText {
			if reach = shortSearch; IsJSONOrBinary(lines) {
				return nil
			}
		}
		for reach > 0 && found == nil && err == nil {
			var line string
			line, err = readLine(lines)
			if reach -= len(line); containsAny(strings.ToLower(line), words) {
				found = withHeader(source, line, isHeader)
			}
		}
		if found != nil && supersedes != nil {
			found = found.belowTitles(lines, supersedes)
		}
		if found != nil || errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return found, err
}

// belowTitles reads on, up to the first line that is as wide as the header and does not supersede it.
func (f *File) belowTitles(lines *bufio.Reader, supersedes func(row, above []string) bool) *File {
	const mostLines = 20
	for range mostLines {
		line, _ := readLine(lines) // a failure comes again when the rows are read
		if later := withHeader(f.source, line, func(row []string) bool { return supersedes(row, f.titles) }); later != nil {
			f = later
		} else if Width(split(line, f.delimiter)) >= Width(f.titles) {
			break
		}
	}
	return f
}

// IsJSONOrBinary reports whether the start of a text shows that it is no table.
func IsJSONOrBinary(lines *bufio.Reader) bool {
	head, _ := lines.Peek(256) // a failure comes again when it is read
	return jsonOrBinary.Match(head)
}

// withHeader takes the delimiter that makes the most columns of a line.
func withHeader(source Source, line string, isHeader func([]string) bool) (found *File) {
	most := 0
	for _, delimiter := range delimiters {
		if row := split(line, delimiter); isHeader(row) && len(row) > most {
			found, most = &File{NewHeader(row), row, source, delimiter}, len(row)
		}
	}
	return found
}

func containsAny(text string, words []string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// readLine returns the next line, or as much of it as a row may have.
func readLine(lines *bufio.Reader) (string, error) {
	var line []byte
	for {
		part, err := lines.ReadSlice('\n')
		if line = append(line, part...); err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it bare
			return string(line), err
		} else if len(line) > maxRowBytes {
			return string(line), nil
		}
	}
}

func newCSV(in io.Reader, delimiter rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.LazyQuotes, r.FieldsPerRecord, r.TrimLeadingSpace = delimiter, true, -1, delimiter != '\t'
	return r
}

func split(line string, delimiter rune) []string {
	row, _ := newCSV(strings.NewReader(line), delimiter).Read() // a line that is no row has no cells
	return trimmed(row)
}

// trimmed returns a row without the spaces around its cells, and nothing if all are empty.
func trimmed(row []string) []string {
	isEmpty := true
	for i, cell := range row {
		row[i] = strings.TrimSpace(cell)
		isEmpty = isEmpty && row[i] == ""
	}
	if isEmpty {
		return nil
	}
	return row
}
