package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/text"
)

// Kernel is the brief of one, with its code.
type Kernel struct {
	*kernel.Brief
	Code     []kernel.Instruction `json:"code,omitempty"`
	Accesses *Accesses            `json:"accesses,omitempty"`

	instructions int
}

// NewKernel finds the kernel that a user means. It keeps all of its code, or only the hot instructions.
func NewKernel(briefs []*kernel.Brief, name string, allCode bool) (*Kernel, error) {
	const listed = 8
	found := kernel.Find(briefs, name)
	switch {
	case len(briefs) == 0:
		return nil, errors.New("the run has no GPU kernels")
	case len(found) == 0:
		names := make([]string, len(briefs))
		for i, b := range briefs {
			names[i] = b.ShortName
		}
		if near := text.Nearest(name, names); near != "" {
			return nil, fmt.Errorf("no kernel is called %q; did you mean %s?", name, near)
		}
		return nil, fmt.Errorf("no kernel is called %q; leave the name out to list the run's %s", name, text.Count(len(briefs), "kernel"))
	case len(found) > 1:
		message := fmt.Sprintf("%q fits %d kernels; name one by its number:", name, len(found))
		for _, b := range found[:min(len(found), listed)] {
			message += fmt.Sprintf("\n%4d  %s", slices.Index(briefs, b)+1, text.Truncate(text.Safe(b.Name), 2*proseWidth))
		}
		return nil, errors.New(message)
	}
	k := &Kernel{Brief: found[0], Code: found[0].Code()}
	if k.instructions = len(k.Code); !allCode {
		k.Code = slices.DeleteFunc(k.Code, func(i kernel.Instruction) bool { return !i.IsHot() })
	}
	return k, nil
}

func (k *Kernel) sections() []kernel.Section {
	title := "Code"
	if len(k.Code) < k.instructions {
		title = fmt.Sprintf("Code: the %d of %s with %.0f%% or more (--code shows all)", len(k.Code), text.Count(k.instructions, "instruction"), 100*kernel.HotShare)
	}
	return slices.DeleteFunc(append(k.Sections(), k.CodeSection(title, k.Code), k.NoteSection()), kernel.Section.IsEmpty)
}

// WriteText writes the brief for a terminal.
func (k *Kernel) WriteText(out io.Writer, screen Screen) error {
	p := newPage(out, screen)
	for i, s := range k.sections() {
		if i > 0 {
			p.line("")
		}
		p.section(s)
	}
	k.Accesses.writeText(p)
	return p.out.Flush()
}

// WriteMarkdown writes it as a document.
func (k *Kernel) WriteMarkdown(out io.Writer) error {
	return cmp.Or(writeMarkdown(out, k.sections()), k.Accesses.writeMarkdown(out))
}

// KernelList is the kernels of a run, the hottest first. Its JSON is their briefs.
type KernelList struct {
	Kernels []*kernel.Brief `json:"kernels"`

	options  AnalysisOptions
	listings []string
}

// NewKernelList lists the kernels of a database that was opened with some listings.
func NewKernelList(briefs []*kernel.Brief, o AnalysisOptions, listings []string) *KernelList {
	return &KernelList{briefs, o, listings}
}

func listingWords(files []string) (words string) {
	for _, file := range files {
		words += " --sass " + text.ShellQuote(file)
	}
	return words
}

const noKernels = "The run has no GPU kernels."

// WriteText writes a table.
func (l *KernelList) WriteText(out io.Writer, screen Screen) error {
	return write(out, screen, len(l.Kernels) == 0, noKernels, func(p page) {
		shown := firstOf(l.Kernels, l.options.Top)
		for i, line := range withRoomForNames(kernel.List(l.Kernels, shown), p.Width).Lines() {
			if i == 0 {
				line = p.paint(faint, line)
			}
			p.line(gap + line)
		}
		p.more("  ", len(l.Kernels)-len(shown))
		p.suggest("For one, by its number or a part of its name", "kernel", l.options, "1"+listingWords(l.listings))
	})
}

// withRoomForNames drops the least needed columns of a list of kernels until its last one fits a screen.
func withRoomForNames(s kernel.Section, width int) kernel.Section {
	for _, title := range []string{"regs", "threads", "blocks", "advice", "bound", "occupancy", "launches"} {
		widths := columnWidths(s.Table)
		needed := len(gap) + min(widths[len(widths)-1], nameRoom)
		for _, w := range widths[:len(widths)-1] {
			needed += w + len(gap)
		}
		column := slices.Index(s.Table[0], title)
		if width == 0 || needed <= width || column < 0 {
			continue
		}
		for i, row := range s.Table {
			s.Table[i] = slices.Delete(row, column, column+1)
		}
		if column < s.Figures {
			s.Figures--
		}
	}
	return s
}

// WriteMarkdown writes the same table.
func (l *KernelList) WriteMarkdown(out io.Writer) error {
	page := noKernels
	if shown := firstOf(l.Kernels, l.options.Top); len(shown) > 0 {
		if page = markdownTable(kernel.List(l.Kernels, shown)); len(shown) < len(l.Kernels) {
			page += "\n\n" + moreRows(len(l.Kernels)-len(shown))
		}
	}
	_, err := fmt.Fprintln(out, page)
	return err
}

func (p page) section(s kernel.Section) {
	if s.Title != "" {
		p.line(p.paint(bold, text.Safe(s.Title)))
	}
	labelWidth := s.LabelWidth()
	for _, fact := range s.Facts {
		for _, line := range p.wrap(text.Safe(fact.Text), max(min(cmp.Or(p.Width, proseWidth), proseWidth)-labelWidth-2, 1)) {
			if fact.IsHeading {
				line = p.paint(yellow, line)
			}
			p.whole("  " + p.paint(faint, text.PadRight(fact.Label, labelWidth)) + line)
			fact.Label = ""
		}
	}
	heads, tails := foldColumns(s, p.Width-len(gap))
	for i, line := range heads {
		st := plain
		if i == 0 {
			st = faint
		}
		if p.line(gap + p.paint(st, line)); tails != nil && tails[i] != "" {
			p.line(gap + p.paint(faint, tails[i]))
		}
	}
}

// foldColumns lays a table out. Columns of text that a screen would cut go on a second line, below the first of them.
func foldColumns(s kernel.Section, width int) (heads, tails []string) {
	isCut := func(line string) bool { return width > 0 && text.Width(line) > width }
	if heads = s.Lines(); !slices.ContainsFunc(heads, isCut) {
		return heads, nil
	}
	indent := len(gap)
	for _, figures := range columnWidths(s.Table)[:s.Figures] {
		indent += figures + len(gap)
	}
	for kept := len(s.Table[0]) - 1; kept > s.Figures && slices.ContainsFunc(heads, isCut); kept-- {
		left := kernel.Section{Figures: s.Figures}
		tails = make([]string, len(s.Table))
		for i, row := range s.Table {
			left.Table = append(left.Table, row[:kept])
			if rest := strings.TrimSpace(strings.Join(row[kept:], gap)); rest != "" {
				tails[i] = strings.Repeat(" ", indent) + text.Safe(rest)
			}
		}
		heads = left.Lines()
	}
	return heads, tails
}

func writeMarkdown(out io.Writer, sections []kernel.Section) error {
	var blocks []string
	for i, s := range sections {
		if s.Title != "" {
			blocks = append(blocks, strings.Repeat("#", min(i+1, 2))+" "+output.MarkdownText(s.Title))
		}
		if len(s.Facts) > 0 {
			blocks = append(blocks, markdownFacts(s.Facts))
		}
		if len(s.Table) > 1 {
			blocks = append(blocks, markdownTable(s))
		}
	}
	_, err := io.WriteString(out, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func markdownFacts(facts []kernel.Fact) string {
	lines, indent := make([]string, len(facts)), ""
	for i, fact := range facts {
		switch content := output.MarkdownText(fact.Text); {
		case fact.IsHeading:
			lines[i], indent = "- **"+content+"**", "  "
		case fact.Label == "":
			lines[i] = indent + "- " + content
		default:
			lines[i] = indent + "- " + fact.Label + ": " + content
		}
	}
	return strings.Join(lines, "\n")
}

func markdownTable(s kernel.Section) string {
	var lines []string
	for i, row := range s.Table {
		line := "|"
		for _, cell := range row {
			line += " " + output.MarkdownText(cell) + " |"
		}
		if lines = append(lines, line); i == 0 {
			lines = append(lines, "|"+strings.Repeat("---:|", s.Figures)+strings.Repeat("---|", len(row)-s.Figures))
		}
	}
	return strings.Join(lines, "\n")
}
