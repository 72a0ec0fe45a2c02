package report

import (
	"bufio"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcq/hpcq/internal/text"
)

// Screen says what text is written for.
type Screen struct {
	Width  int // 0 for no limit
	Styled bool
}

// proseWidth is where sentences are broken if the screen is wider.
const proseWidth = 100

// style is a Select Graphic Rendition code. The basic ones suit any theme.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	italic  style = "3"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

func (s Screen) paint(st style, content string) string {
	if !s.Styled || st == plain || content == "" {
		return content
	}
	return "\x1b[" + string(st) + "m" + content + "\x1b[m"
}

// page writes lines that fit a screen.
type page struct {
	Screen
	out *bufio.Writer
}

func newPage(out io.Writer, screen Screen) page { return page{screen, bufio.NewWriter(out)} }

func (p page) line(content string) {
	if content = strings.TrimRight(content, " "); p.Width > 0 {
		content = text.Truncate(content, p.Width)
	}
	p.whole(content)
}

// whole writes a line that must not be cut, such as a command to copy. Flush reports any failure.
func (p page) whole(content string) { _, _ = p.out.WriteString(content + "\n") }

// more says how many rows --top has left out.
func (p page) more(indent string, left int) {
	if left > 0 {
		p.line(indent + p.paint(faint, moreRows(left)))
	}
}

func moreRows(left int) string { return "… " + text.Integer(left) + " more (--top 0)" }

// firstOf returns the rows that --top leaves.
func firstOf[Row any](rows []Row, top int) []Row {
	return rows[:min(cmp.Or(top, len(rows)), len(rows))]
}

// prose writes a sentence, which may hold a stranger's text, over as many lines as it needs.
func (p page) prose(st style, indent, sentence string) {
	width := proseWidth
	if p.Width > 0 {
		width = min(width, p.Width)
	}
	for _, line := range p.wrap(text.Safe(sentence), width-len(indent)) {
		p.whole(indent + p.paint(st, line))
	}
}

// wrap breaks between words, and on a screen also inside those that are longer than a line.
func (p page) wrap(sentence string, width int) []string {
	lines := text.Wrap(sentence, width)
	if p.Width == 0 || len(lines) == 0 {
		return lines
	}
	return strings.Split(ansi.Hardwrap(strings.Join(lines, "\n"), width, true), "\n")
}

// paintHeads paints the titles of a table's columns, in place.
func (p page) paintHeads(titles []string) {
	for i, title := range titles {
		titles[i] = p.paint(faint, title)
	}
}

// firstColumns returns the numbers of so many, from 0.
func firstColumns(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// grid writes rows of cells in columns; those in rightAligned end flush.
func (p page) grid(indent string, rows [][]string, rightAligned ...int) {
	widths := columnWidths(rows)
	for _, row := range rows {
		p.line(indent + padded(row, widths, rightAligned))
	}
}

// tie stands for a blank at which no line is to break. Unicode's own would count as a blank.
const tie = "\uE000"

var beforeUnit = regexp.MustCompile(`(\d) ([nµm]?s\b)`)

// proseGrid is grid for rows that end in words, which go on below themselves instead of being cut.
func (p page) proseGrid(indent string, rows [][]string, rightAligned ...int) {
	const leastRoom = 20
	widths := columnWidths(rows)
	for _, row := range rows {
		last := len(row) - 1
		lead, lines := indent+padded(row[:last], widths, rightAligned)+gap, row[last:]
		if room := p.Width - text.Width(lead); slices.Contains(rightAligned, last) {
			lines = []string{text.PadLeft(row[last], widths[last])}
		} else if room >= leastRoom && text.Width(row[last]) > room {
			lines = text.Wrap(beforeUnit.ReplaceAllString(ansi.Strip(row[last]), "${1}"+tie+"${2}"), room)
		}
		for _, line := range lines {
			p.line(lead + strings.ReplaceAll(line, tie, " "))
			lead = strings.Repeat(" ", text.Width(lead))
		}
	}
}

func padded(row []string, widths, rightAligned []int) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if cells[i] = text.PadRight(cell, widths[i]); slices.Contains(rightAligned, i) {
			cells[i] = text.PadLeft(cell, widths[i])
		}
	}
	return strings.Join(cells, gap)
}

func columnWidths(rows [][]string) (widths []int) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], text.Width(cell))
		}
	}
	return widths
}
