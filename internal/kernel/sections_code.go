package kernel

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

func (b *Brief) mixTotal() (sum schemas.MixShare) {
	for _, row := range b.Mix {
		addMix(&sum, row)
	}
	return sum
}

func shareOf(part, whole float64) string {
	return when(whole > 0 && part > 0, "%s", text.Percent(part/whole))
}

// mixRow begins a row of either table of the mix.
func (b *Brief) mixRow(g mixGroup, total schemas.MixShare) []string {
	return []string{shareOf(weight(g.sum), weight(total)), shareOf(g.sum.Blamed, b.Samples), text.Integer(g.sum.Instructions)}
}

// largest lists the greatest parts of a group.
func largest(g mixGroup, nameOf func(schemas.MixShare) string) string {
	const most = 4
	var parts []string
	for _, part := range first(groupMix(g.rows, nameOf), most) {
		if share := 100 * weight(part.sum) / weight(g.sum); share >= 0.5 && part.name != "" {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", part.name, share))
		}
	}
	return strings.Join(parts, ", ")
}

func classOf(row schemas.MixShare) string { return row.Class }

func (b *Brief) classSection() Section {
	total := b.mixTotal()
	s := Section{Title: "Instruction mix, estimated from the samples that issued", Table: [][]string{{"run", "blamed", "in code", "class", "widths"}}, Figures: 3}
	if total.Executed.Valid {
		s.Title = "Instruction mix: " + text.Quantity(weight(total), "") + " executed by warps"
	}
	for _, g := range groupMix(b.Mix, classOf) {
		widths := largest(g, func(row schemas.MixShare) string { return when(row.Bits.Valid, "%d-bit", row.Bits.Value) })
		s.Table = append(s.Table, append(b.mixRow(g, total), g.name, widths))
	}
	return s.withoutEmptyColumns()
}

func (b *Brief) placeSection() Section {
	const most = 8
	total := b.mixTotal()
	s := Section{Title: "Functions and loops, each without the loops inside it", Table: [][]string{{"run", "blamed", "in code", "where", "mix"}}, Figures: 3}
	groups := groupMix(b.Mix, func(row schemas.MixShare) string { return cmp.Or(b.scopeOf(row.Function, row.Loop), row.Function) })
	if len(groups) < 2 {
		return s
	}
	for _, g := range first(groups, most) {
		s.Table = append(s.Table, append(b.mixRow(g, total), g.name, largest(g, classOf)))
	}
	return s.withoutEmptyColumns()
}

// Waiting says in a few words what an instruction's samples are about.
func (i *Instruction) Waiting() string {
	return join(", ", when(i.Sampled >= visibleShare, "%s", i.Reason+when(i.WaitsFor.Valid, " on %#x", i.WaitsFor.Value)),
		when(i.Efficiency.Valid && i.Efficiency.Value < 0.995, "%.0f%% efficient", 100*i.Efficiency.Value))
}

// source names its line, with the text if that is known.
func (i *Instruction) source() string {
	return when(i.Line > 0, "%s", join("  ", fmt.Sprint(path.Base(i.File), ":", i.Line), i.Text))
}

// Indented returns its text behind a bar for each loop.
func (i *Instruction) Indented() string {
	const deepest = 4
	return strings.Repeat("│", min(i.Depth, deepest)) + when(i.Depth > 0, " ") + i.SASS
}

// Shares returns what it is to blame for and what was sampled at it, as a table shows them.
func (i *Instruction) Shares() (blamed, sampled string) {
	return percentIfVisible(i.Blamed), percentIfVisible(i.Sampled)
}

// CodeSection sets source beside some of the kernel's instructions.
func (b *Brief) CodeSection(title string, code []Instruction) Section {
	s := Section{Title: title, Table: [][]string{{"blamed", "sampled", "offset", "instruction", "stall", "source"}}, Figures: 3}
	hasCallees := slices.ContainsFunc(code, func(i Instruction) bool { return i.Function != b.ShortName })
	for at, i := range code {
		var before Instruction
		if at > 0 {
			before = code[at-1]
		}
		if hasCallees && i.Function != before.Function {
			s.Table = append(s.Table, []string{"", "", "", i.Function + ":", "", ""})
		}
		blamed, sampled := i.Shares()
		source := when(i.File != before.File || i.Line != before.Line, "%s", i.source())
		s.Table = append(s.Table, []string{blamed, sampled, fmt.Sprintf("%#x", i.Offset.Value), i.Indented(), i.Waiting(), source})
	}
	return s.withoutEmptyColumns()
}
