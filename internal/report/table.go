package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

const (
	gap = "  "
	// Figures give way until names have this much room, or all that they need.
	nameRoom = 36
	// leastName is what indentation must leave for a name.
	leastName = 20
	// deepestIndent keeps lines short where no screen does.
	deepestIndent = 120
)

// line is a row as it is drawn. Without a row, it stands for those omitted.
type line struct {
	row    *Row
	branch string
	label  string
	folded int // unnamed frames left out just above it
}

// WriteText writes the report as a table.
func (r *Report) WriteText(out io.Writer, screen Screen) error {
	p := newPage(out, screen)
	p.prose(bold, "", r.title())
	p.prose(faint, "", r.scope())
	p.line("")
	r.writeTable(p)
	return p.out.Flush()
}

func (r *Report) title() string {
	names := make([]string, len(r.Profile.Columns))
	for i, c := range r.Profile.Columns {
		names[i] = c.Metric.Name
	}
	title := fmt.Sprintf("%s of %s", r.View, strings.Join(names, " and "))
	if program := r.Profile.Run.Program; program != "" {
		title = program + ": " + title
	}
	return title
}

// scope says what was chosen for the reader, and how to undo it.
func (r *Report) scope() string {
	var parts []string
	if r.Profile.Run.ElapsedNS.Valid {
		parts = append(parts, elapsedSentence(r.Profile.Run))
	}
	if s, start := r.Profile.Selection, r.Profile.Run.StartNS.Value; s.HasWindow() {
		parts = append(parts, "Only the time from "+duration(s.From-start)+" to "+duration(s.To-start)+", by the traces.")
	}
	parts = append(parts, narrowing(r.Profile.Selection)...)
	if r.Profile.Peers > 1 {
		parts = append(parts, "Costs are summed over "+text.Count(r.Profile.Peers, r.Profile.Peer)+".")
	}
	var hidden []string
	if n := r.Profile.Hidden; n > 0 {
		hidden = append(hidden, text.Count(n, "idle thread")+" (--all-threads)")
	}
	if r.Threshold > 0 && r.View != HotPath {
		hidden = append(hidden, fmt.Sprintf("rows under %g%% (--threshold)", r.Threshold))
	}
	if r.Top > 0 && r.View != HotPath {
		hidden = append(hidden, fmt.Sprintf("all but the first %d of each list (--top)", r.Top))
	}
	if r.Threshold > 0 && slices.ContainsFunc(r.lines(false), func(l line) bool { return l.folded > 0 }) {
		hidden = append(hidden, "unnamed frames at ⋯ (--threshold 0)")
	}
	if len(hidden) > 0 {
		parts = append(parts, "Left out: "+strings.Join(hidden, ", ")+".")
	}
	return strings.Join(append(parts, shapeSentences(r.Profile)...), " ")
}

// narrowing says which part of the run the figures are of, if not the whole.
func narrowing(selection rundb.Selection) (sentences []string) {
	if len(selection.Ranks) > 0 {
		sentences = append(sentences, "Only rank "+rundb.JoinRanges(selection.Ranks)+".")
	}
	if selection.Filter != "" {
		sentences = append(sentences, "Only call paths through "+text.ShellQuote(selection.Filter)+".")
	}
	for _, pattern := range selection.Drop {
		sentences = append(sentences, "Without the call paths through "+text.ShellQuote(pattern)+".")
	}
	for _, pattern := range selection.Hide {
		sentences = append(sentences, "Hidden: "+text.ShellQuote(pattern)+".")
	}
	return sentences
}

func (r *Report) writeTable(p page) {
	lines := r.lines(false)
	columns := r.fit(r.columns(), lines, p.Width)
	room := 0
	if p.Width > 0 {
		room = max(p.Width-widthOf(columns), 1)
	}
	indentRoom := deepestIndent
	if room > 0 {
		indentRoom = max(room-leastName, 4)
	}
	if slices.ContainsFunc(lines, func(l line) bool { return text.Width(l.branch) > indentRoom }) {
		lines = r.lines(true)
	}

	p.line(p.paint(bold, groupTitles(columns)))
	p.line(p.paint(faint, strings.TrimSuffix(joinCells(columns, func(c column) string { return c.title }), gap)))
	for _, l := range lines {
		figures := joinCells(columns, func(c column) string {
			if l.row == nil {
				return ""
			}
			return p.paint(c.style, c.cell(l.row))
		})
		p.line(figures + l.draw(p.Screen, room, indentRoom))
	}
}

// fit measures the columns and drops the least needed until names have room.
func (r *Report) fit(columns []column, lines []line, width int) []column {
	names := 0
	for _, l := range lines {
		names = max(names, text.Width(l.branch+l.label))
		for i := 0; i < len(columns) && l.row != nil; i++ {
			columns[i].width = max(columns[i].width, len(columns[i].title), text.Width(columns[i].cell(l.row)))
		}
	}
	for {
		fitted := widenForGroups(columns)
		least := slices.MinFunc(columns, func(a, b column) int { return cmp.Compare(a.need, b.need) }).need
		if width == 0 || widthOf(fitted)+min(names, nameRoom, width*2/5) <= width || least == needAlways {
			return fitted
		}
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.need == least })
	}
}

// groups yields the runs of columns that stand under one heading.
func groups(columns []column) (runs [][]column) {
	for from, i := 0, 1; i <= len(columns); i++ {
		if i == len(columns) || columns[i].group != columns[from].group {
			runs, from = append(runs, columns[from:i]), i
		}
	}
	return runs
}

func widenForGroups(columns []column) []column {
	columns = slices.Clone(columns)
	for _, group := range groups(columns) {
		group[0].width += max(text.Width(text.Safe(group[0].group))+len(gap)-widthOf(group), 0)
	}
	return columns
}

func groupTitles(columns []column) (titles string) {
	for _, group := range groups(columns) {
		title, room := text.Safe(group[0].group), widthOf(group)-len(gap)
		if rule := room - text.Width(title) - 2; rule >= 2 {
			title = strings.Repeat("─", rule/2) + " " + title + " " + strings.Repeat("─", rule-rule/2)
		}
		titles += text.PadLeft(title, room) + gap
	}
	return strings.TrimRight(titles, " ")
}

func widthOf(columns []column) (width int) {
	for _, c := range columns {
		width += c.width + len(gap)
	}
	return width
}

func joinCells(columns []column, cell func(column) string) (joined string) {
	for _, c := range columns {
		joined += text.PadLeft(cell(c), c.width) + gap
	}
	return joined
}

// lines lays the rows out. In a compact layout an only child is not indented,
// so that depth costs room only where paths part.
func (r *Report) lines(compact bool) []line {
	lines := []line{{row: &r.Total, label: "total"}}
	var add func(parent *Row, indent string)
	add = func(parent *Row, indent string) {
		isTop := parent == &r.Total
		for i, row := range parent.Children {
			branch, below := "├ ", "│ "
			switch {
			case isTop && r.View == HotPath && i > 0, !isTop && compact && len(parent.Children) == 1:
				branch, below = "↳ ", ""
			case isTop:
				branch, below = "", ""
			case i == len(parent.Children)-1:
				branch, below = "└ ", "  "
			}
			row, folded := r.foldUnnamed(parent, row)
			lines = append(lines, line{row, indent + branch, text.Safe(row.Frame.ShortName()), folded})
			add(row, lastCells(indent+below, deepestIndent+1))
		}
	}
	add(&r.Total, "")
	if r.Total.Omitted > 0 {
		lines = append(lines, line{label: fmt.Sprintf("… %s more", text.Integer(r.Total.Omitted))})
	}
	if r.View != HotPath { // its rows are no siblings
		tellApart(lines)
	}
	return lines
}

// foldUnnamed skips from row to the end of a run of unnamed frames that pass
// nearly all their cost on. A threshold of 0 asks for everything.
func (r *Report) foldUnnamed(parent, row *Row) (_ *Row, folded int) {
	const passedOn = 0.95
	start := r.leading(row)
	for r.Threshold > 0 && parent.Frame.IsUnnamed() && row.Frame.IsUnnamed() && len(row.Children) == 1 && row.Children[0].Frame.IsUnnamed() {
		for sum, value := range r.leading(row.Children[0]) {
			if value < passedOn*start[sum] {
				return row, folded
			}
		}
		row, folded = row.Children[0], folded+1
	}
	return row, folded
}

// tellApart gives whole names to the siblings whose short names are alike, such as
// overloads. Python functions are told apart by the file beside them.
func tellApart(lines []line) {
	clashes := map[*Row]bool{}
	for _, l := range lines {
		if l.row == nil {
			continue
		}
		first := map[string]*Row{}
		for _, child := range l.row.Children {
			short := child.Frame.ShortName()
			if other, ok := first[short]; !ok {
				first[short] = child
			} else if other.Frame.Name != child.Frame.Name && child.Frame.Kind != cct.KindPython {
				clashes[other], clashes[child] = true, true
			}
		}
	}
	for i, l := range lines {
		if clashes[l.row] {
			lines[i].label = text.Safe(l.row.Frame.Name)
		}
	}
}

// lastCells cuts an indentation, whose characters take a cell each, from the left.
func lastCells(indent string, n int) string {
	if cells := []rune(indent); len(cells) > n {
		return "…" + string(cells[len(cells)-n+1:])
	}
	return indent
}

var kindStyles = map[cct.Kind]style{
	cct.KindRoot: bold, cct.KindInlined: italic, cct.KindLoop: cyan, cct.KindKernel: green, cct.KindPlaceholder: magenta,
}

// draw returns the line's branch and name, and its place in the source if that fits.
func (l line) draw(screen Screen, room, indentRoom int) string {
	if l.row == nil {
		return screen.paint(faint, l.label)
	}
	branch := lastCells(l.branch, indentRoom)
	remarks := notes(l.row.Frame)
	if l.folded > 0 {
		branch = strings.TrimSuffix(branch, " ") + "⋯"
		remarks = append(remarks, "after "+text.Count(l.folded, "unnamed frame"))
	}
	if room > 0 && l.row.Frame.HasAddress {
		l.label = text.TruncateName(l.label, room-text.Width(branch))
	}
	drawn := screen.paint(faint, branch) + screen.paint(kindStyles[l.row.Frame.Kind], l.label)
	if l.row.Instances > 1 {
		drawn += fmt.Sprintf(" x%d", l.row.Instances)
	}
	for _, note := range remarks {
		if room == 0 || text.Width(drawn+gap+note) <= room {
			drawn += gap + screen.paint(faint, note)
		}
	}
	return drawn
}

func notes(f *cct.Frame) (notes []string) {
	switch {
	case f.Kind == cct.KindLoop || f.HasAddress:
	case f.File != "" && f.Line > 0:
		notes = append(notes, fmt.Sprintf("%s:%d", text.Safe(path.Base(f.File)), f.Line))
	case f.Module != "" && f.Kind != cct.KindKernel:
		notes = append(notes, text.Safe(path.Base(f.Module)))
	}
	if f.Kind == cct.KindInlined {
		notes = slices.Insert(notes, 0, "(inlined)")
	}
	return notes
}
