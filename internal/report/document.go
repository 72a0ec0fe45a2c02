package report

import (
	"io"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/text"
)

// Document is sentences and tables that can be written for a terminal or as Markdown. Its texts may be a stranger's.
type Document []block

// block is a paragraph, a table or code. One that is empty is left out.
type block struct {
	prose              string
	style              style
	isHeading, isApart bool
	isForScreen        bool // it names files that the reader of Markdown does not have

	title, foot string
	code        string // lines to copy, which are never cut
	heads       []string
	figures     int // so many columns come before those of text
	rows        [][]cell
}

// cell has a text or else a call path, which gives up its middle if room is short.
type cell struct {
	text, note string
	path       []string
	style      style
	isCode     bool
}

// within returns the cell's text in about so many cells.
func (c cell) within(room int) string {
	if c.path == nil {
		return text.Safe(c.text)
	}
	const separator = " > "
	last := len(c.path) - 1
	spelt := text.Safe(c.path[last])
	for ; last > 0; last-- {
		longer := text.Safe(c.path[last-1]) + separator + spelt
		if last > 1 && text.Width(longer)+text.Width("…"+separator) > room || text.Width(longer) > room {
			return "…" + separator + spelt
		}
		spelt = longer
	}
	return spelt
}

// pathRoom is what a call path gets where no screen says otherwise.
const pathRoom = 110

// WriteText writes the document for a terminal.
func (d Document) WriteText(out io.Writer, screen Screen) error {
	p := newPage(out, screen)
	for _, b := range d {
		if b.isApart || len(b.rows) > 0 || b.code != "" {
			p.line("")
		}
		if p.prose(b.style, "", b.prose); len(b.rows) > 0 {
			b.writeTable(p)
		} else if b.code != "" {
			p.line(p.paint(bold, b.title))
			for _, line := range b.codeLines() {
				p.whole("  " + p.paint(map[string]style{"+": green, "-": red}[line[:min(len(line), 1)]], line))
			}
		}
	}
	return p.out.Flush()
}

func (b block) codeLines() (lines []string) {
	for line := range strings.Lines(b.code) {
		lines = append(lines, text.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return lines
}

func (b block) writeTable(p page) {
	const indent = "  "
	last, rows := len(b.heads)-1, [][]string{nil}
	for _, head := range b.heads {
		rows[0] = append(rows[0], p.paint(faint, text.Safe(head)))
	}
	for _, row := range b.rows {
		cells := make([]string, len(row))
		for i, c := range row[:last] {
			cells[i] = p.paint(c.style, c.within(pathRoom))
		}
		rows = append(rows, cells)
	}
	room := pathRoom
	if p.Width > 0 {
		room = p.Width - len(indent)
		for _, width := range columnWidths(rows)[:last] {
			room -= width + len(gap)
		}
	}
	laidOut := rows[:1:1]
	for i, row := range b.rows {
		c, cells, note := row[last], rows[i+1], ""
		if c.note != "" {
			note = gap + text.Safe(c.note)
		}
		name := c.within(room - text.Width(note))
		if laidOut = append(laidOut, cells); c.path == nil || p.Width == 0 || text.Width(name+note) <= room {
			cells[last] = p.paint(c.style, name) + p.paint(faint, note)
			continue
		}
		// A name is not broken, so its note goes below it.
		if cells[last] = p.paint(c.style, text.Truncate(c.within(room), room)); note != "" {
			laidOut = append(laidOut, append(make([]string, last), p.paint(faint, note)))
		}
	}
	p.line(p.paint(bold, text.Safe(b.title)))
	if p.proseGrid(indent, laidOut, firstColumns(b.figures)...); b.foot != "" {
		p.line(indent + p.paint(faint, b.foot))
	}
}

// WriteMarkdown writes the document for a pull request.
func (d Document) WriteMarkdown(out io.Writer) error {
	var parts []string
	for _, b := range d {
		switch {
		case b.isForScreen:
		case b.isHeading:
			parts = append(parts, "### "+output.MarkdownText(b.prose))
		case b.prose != "" && b.style == red:
			parts = append(parts, "**"+output.MarkdownText(b.prose)+"**")
		case b.prose != "":
			parts = append(parts, output.MarkdownText(b.prose))
		case b.code != "":
			fence := fenceFor(b.code, "```")
			parts = append(parts, "**"+b.title+"**", fence+"\n"+strings.Join(b.codeLines(), "\n")+"\n"+fence)
		case len(b.rows) > 0:
			parts = append(parts, "**"+output.MarkdownText(b.title)+"**", b.markdownTable())
			if b.foot != "" {
				parts = append(parts, output.MarkdownText(b.foot))
			}
		}
	}
	_, err := io.WriteString(out, strings.Join(parts, "\n\n")+"\n")
	return err
}

func (b block) markdownTable() string {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	heads := slices.Clone(b.heads)
	for i, head := range heads {
		heads[i] = output.MarkdownText(head)
	}
	lines := []string{line(heads), "|" + strings.Repeat("--:|", b.figures) + strings.Repeat("---|", len(heads)-b.figures)}
	for _, row := range b.rows {
		cells := make([]string, len(row))
		for i, c := range row {
			if cells[i] = output.MarkdownText(c.text); c.isCode {
				cells[i] = codeSpan(c.within(pathRoom))
			}
			if c.note != "" {
				cells[i] += " (" + output.MarkdownText(c.note) + ")"
			}
		}
		lines = append(lines, line(cells))
	}
	return strings.Join(lines, "\n")
}

// codeSpan keeps a name from being taken for markup, a link or a mention.
func codeSpan(name string) string {
	fence := fenceFor(name, "`")
	if len(fence) > 1 {
		name = " " + name + " "
	}
	return fence + strings.ReplaceAll(name, "|", `\|`) + fence
}

func fenceFor(code, fence string) string {
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence
}
