package single

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/text"
)

// Lines reads a text by lines, and keeps account of those that make no sense.
type Lines struct {
	// Text is the line without trailing space. It is valid until the next call of Next.
	Text []byte
	// Unended says that no line break follows, so the line may have been cut.
	Unended bool

	ctx     context.Context
	scanner *bufio.Scanner
	number  int64

	skipped      int64
	firstSkipped string
	isCut        bool
}

// NewLines returns the lines of in, which may end in LF, CRLF or CR.
func NewLines(ctx context.Context, in io.Reader) *Lines {
	l := &Lines{ctx: ctx, scanner: bufio.NewScanner(in)}
	l.scanner.Buffer(make([]byte, 256<<10), limits.LineBytes)
	lineBreak := byte(0)
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if lineBreak == 0 {
			if at := bytes.IndexAny(data, "\r\n"); at >= 0 && at+2 < len(data) && bytes.IndexByte(data[at:at+3], '\n') < 0 {
				lineBreak = '\r'
			} else if at >= 0 && (at+2 < len(data) || atEOF) {
				lineBreak = '\n'
			}
		}
		if end := bytes.IndexByte(data, lineBreak); end >= 0 && lineBreak != 0 {
			return end + 1, data[:end], nil
		} else if !atEOF || len(data) == 0 {
			return 0, nil, nil
		}
		l.Unended = true
		return len(data), data, nil
	})
	return l
}

// HeadLines returns the whole lines at the start of a file.
func HeadLines(head []byte) [][]byte {
	lines := bytes.FieldsFunc(head, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(head) == HeadBytes && len(lines) > 0 {
		lines = lines[:len(lines)-1]
	}
	for i := range lines {
		lines[i] = trimEnd(lines[i])
	}
	return lines
}

// trimEnd also drops the NULs and the Ctrl-Z with which some tools pad a file.
func trimEnd(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}

// Next moves to the next line and reports whether there is one.
func (l *Lines) Next() bool {
	if l.number%(1<<14) == 0 && l.ctx.Err() != nil || !l.scanner.Scan() {
		return false
	}
	l.Text, l.number = trimEnd(l.scanner.Bytes()), l.number+1
	return true
}

// Skip notes that the line makes no sense.
func (l *Lines) Skip() {
	if l.Unended {
		l.isCut = true
	} else if l.skipped++; l.skipped == 1 {
		l.firstSkipped = fmt.Sprintf("line %d: %.60q", l.number, bytes.TrimSpace(l.Text))
	}
}

// MayBeCut reports whether the text broke off in the middle of the line.
func (l *Lines) MayBeCut() bool { return l.Unended && l.scanner.Err() != nil }

// Finish reports what was skipped, saying that it is not what, and returns why the reading stopped early, if it did.
func (l *Lines) Finish(file *File, what string) error {
	err := l.scanner.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MiB, which is hpcq's limit", l.number+1, limits.LineBytes>>20)
	case errors.Is(err, io.ErrUnexpectedEOF), err == nil && l.isCut:
		file.Problem(sink.CutText, 1, "the text breaks off in line %d", l.number)
	case err != nil:
		return fmt.Errorf("after line %d: %w", l.number, err)
	}
	file.Problem(sink.SkippedLines, l.skipped, "%s without %s, first %s", text.Count(l.skipped, "line"), what, l.firstSkipped)
	return l.ctx.Err()
}
