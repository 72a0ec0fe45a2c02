package kernel

import (
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
)

// Section is a part of a brief as reports and screens show it: its facts, then its table. Any text may be a stranger's.
type Section struct {
	Title string
	Facts []Fact
	// Table begins with its headings. The first Figures columns end flush.
	Table   [][]string
	Figures int
}

// Fact is a text that hangs from a label, which may be empty.
type Fact struct {
	Label, Text string
	IsHeading   bool
}

// IsEmpty reports whether there is nothing to show.
func (s Section) IsEmpty() bool { return len(s.Facts) == 0 && len(s.Table) < 2 }

// LabelWidth returns the room that the facts' labels take, with the gap behind them.
func (s Section) LabelWidth() (width int) {
	for _, fact := range s.Facts {
		if fact.Label != "" {
			width = max(width, text.Width(fact.Label)+2)
		}
	}
	return width
}

// Lines lays the table out, safe for a terminal.
func (s Section) Lines() []string {
	if len(s.Table) < 2 {
		return nil
	}
	widths, lines := make([]int, len(s.Table[0])), make([]string, len(s.Table))
	for _, row := range s.Table {
		for column, cell := range row {
			widths[column] = max(widths[column], text.Width(text.Safe(cell)))
		}
	}
	for i, row := range s.Table {
		cells := make([]string, len(row))
		for column, cell := range row {
			if cells[column] = text.PadRight(text.Safe(cell), widths[column]); column < s.Figures {
				cells[column] = text.PadLeft(text.Safe(cell), widths[column])
			}
		}
		lines[i] = strings.TrimRight(strings.Join(cells, "  "), " ")
	}
	return lines
}

func (s *Section) add(label string, parts ...string) {
	if joined := join(", ", parts...); joined != "" {
		s.Facts = append(s.Facts, Fact{Label: label, Text: joined})
	}
}

func (s *Section) dropColumn(column int) {
	for i, row := range s.Table {
		s.Table[i] = slices.Delete(row, column, column+1)
	}
	if column < s.Figures {
		s.Figures--
	}
}

func (s Section) withoutEmptyColumns() Section {
	for column := len(s.Table[0]) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(s.Table[1:], func(row []string) bool { return row[column] != "" }) {
			s.dropColumn(column)
		}
	}
	return s
}
