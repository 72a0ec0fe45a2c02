package kernel

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// sections make up a brief, in this order. One with neither facts nor rows is left out.
var sections = []func(*Brief) Section{
	(*Brief).overview, (*Brief).shapeSection, (*Brief).adviceSection, (*Brief).stallSection, (*Brief).lineSection, (*Brief).blameSection,
	(*Brief).classSection, (*Brief).placeSection,
}

// Sections spells the brief out, all but its code and its notes.
func (b *Brief) Sections() (all []Section) {
	for _, spell := range sections {
		if s := spell(b); !s.IsEmpty() {
			all = append(all, s)
		}
	}
	return all
}

func join(between string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), between)
}

// when formats if a condition holds, and is empty otherwise.
func when(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func percentOf(value schemas.Null[float64], format string) string {
	return when(value.Valid, format, fmt.Sprintf("%.0f%%", value.Value))
}

func (b *Brief) overview() Section {
	const longestName = 400
	s := Section{Title: b.ShortName}
	s.add("Name", when(b.Name != b.ShortName, "%s", text.Truncate(b.Name, longestName)))
	s.add("Time", when(b.TotalNS.Valid, "%s", text.Duration(b.TotalNS.Value)+when(b.Launches.Valid, " in %s", text.Count(b.Launches.Value, "launch"))),
		when(b.TotalNS.Valid && b.Launches.Value > 1, "%s each", text.Duration(b.TotalNS.Value/max(b.Launches.Value, 1))),
		when(b.Share.Valid, "%s of all kernels' time", text.Percent(b.Share.Value)))
	s.add("Time", when(!b.TotalNS.Valid && b.Launches.Valid, "not recorded for its %s", text.Count(b.Launches.Value, "launch")))
	s.add("Counters", when(b.Replays > 0, "of %s", text.Count(b.Replays, "launch")))
	for i, c := range b.Callers {
		const head, tail = 1, 5
		steps := strings.Split(c.Path, cct.PathSeparator)
		if len(steps) > head+tail+1 {
			steps = slices.Replace(steps, head, len(steps)-tail, "…")
		}
		s.add(when(i == 0, "From"), when(len(b.Callers) > 1, "%s: ", text.Duration(c.TotalNS))+strings.Join(steps, cct.PathSeparator))
	}
	s.add("GPU", b.Device.Name, when(b.Device.ComputeCapability != "", "compute capability %s", b.Device.ComputeCapability),
		when(b.Device.Multiprocessors > 0, "%s", text.Count(b.Device.Multiprocessors, "multiprocessor")))
	if len(b.Shapes) > 0 {
		l := b.Shapes[0]
		s.add("Launch", join(" of ", sized(l.Blocks, "block", l.Grid), sized(l.BlockThreads, "thread", l.Block)),
			when(l.Registers > 0, "%s", text.Count(l.Registers, "register")),
			when(l.SharedMemory.Valid, "%s of shared memory", text.Bytes(float64(l.SharedMemory.Value))),
			when(b.ShapeCount > 1, "the costliest of %s shapes", text.Integer(b.ShapeCount)))
	}
	o := b.Occupancy
	s.add("Occupancy", percentOf(o.Achieved, "%s achieved"), percentOf(o.Estimated, "%s as the profiler estimates it"),
		percentOf(o.Possible, "%s possible"), when(len(o.LimitedBy) > 0, "limited by %s", strings.Join(o.LimitedBy, " and ")))
	t := b.Throughput
	rates := join(", ", percentOf(t.Compute, "compute %s"), percentOf(t.Memory, "memory %s"), percentOf(t.DRAM, "DRAM %s"))
	s.add(cmp.Or(when(b.Bound != "", "Bound by"), "Of peak"), join(": ", b.Bound, rates+when(b.Bound != "", " of their peaks")))
	if len(b.Shapes) > 0 && 0 < b.Shapes[0].Blocks && b.Shapes[0].Blocks < b.Device.Multiprocessors {
		s.add("Grid", fmt.Sprintf("too small: %d of %d multiprocessors get no block", b.Device.Multiprocessors-b.Shapes[0].Blocks, b.Device.Multiprocessors))
	}
	return s
}

// sized spells a count with its axes, if it has several.
func sized(n int64, noun, axes string) string {
	return when(n > 0, "%s", text.Count(n, noun)) + when(axes != "" && !strings.HasSuffix(axes, ", 1, 1)"), " %s", axes)
}

func (b *Brief) shapeSection() Section {
	s := Section{Title: "Launch shapes" + when(b.ShapeCount > len(b.Shapes), ": the costliest %d of %s", len(b.Shapes), text.Integer(b.ShapeCount)), Figures: 5}
	if b.ShapeCount < 2 {
		return s
	}
	s.Table = [][]string{{"time", "launches", "each", "registers", "shared", "grid", "block"}}
	for _, l := range b.Shapes {
		s.Table = append(s.Table, []string{
			text.Duration(l.TotalNS), text.Integer(l.Launches), text.Duration(l.TotalNS / l.Launches), when(l.Registers > 0, "%d", l.Registers),
			when(l.SharedMemory.Valid, "%s", text.Bytes(float64(l.SharedMemory.Value))),
			cmp.Or(l.Grid, when(l.Blocks > 0, "%d", l.Blocks)), cmp.Or(l.Block, when(l.BlockThreads > 0, "%d", l.BlockThreads)),
		})
	}
	return s
}

func (b *Brief) adviceSection() Section {
	const most = 5
	s := Section{Title: "Advice" + when(len(b.Advice) > 1, ", by what each gains beyond mending deeper causes")}
	for i, a := range first(b.Advice, most) {
		s.Facts = append(s.Facts, Fact{fmt.Sprint(i+1, "."), fmt.Sprintf("%s: %s [%s]", a.Title, a.Gain(), a.Rule), true})
		s.add("Why", join(" ", a.Evidence, a.Caveat()))
		s.add("Where", a.Where())
		s.add("Fix", a.Fix)
	}
	var rest []string
	for _, a := range b.Advice[min(len(b.Advice), most):] {
		rest = append(rest, a.Rule+" "+times(a.Speedup))
	}
	s.add("Also", rest...)
	return s
}

func (b *Brief) stallSection() Section {
	s := Section{Title: "Stalls: " + text.Quantity(b.Samples, "") + " " + b.SampleUnit, Table: [][]string{{"share", "reason", "the warp waits for"}}, Figures: 1}
	for _, stall := range b.Stalls {
		if stall.Share >= HotShare {
			s.Table = append(s.Table, []string{text.Percent(stall.Share), stall.Reason, stalls.Meaning(stall.Reason)})
		}
	}
	return s
}

// percentIfVisible is empty for a share that rounds to nothing.
func percentIfVisible(share float64) string {
	return when(share >= visibleShare, "%s", text.Percent(share))
}

func (b *Brief) lineSection() Section {
	s := Section{Title: "Lines", Table: [][]string{{"blamed", "sampled", "line", "main stall", "source"}}, Figures: 2}
	for _, l := range b.Lines {
		s.Table = append(s.Table, []string{percentIfVisible(l.Blamed), percentIfVisible(l.Sampled), fmt.Sprint(path.Base(l.File), ":", l.Line), l.Reason, l.Text})
	}
	if len(b.Blame) == 0 { // no stall has moved
		s.dropColumn(0)
	}
	return s.withoutEmptyColumns()
}

func (b *Brief) blameSection() Section {
	s := Section{Title: "Blame", Table: [][]string{{"share", "distance", "cause", "source", "waited for by", "in"}}, Figures: 2}
	at := func(p Place) string {
		return join(" ", fmt.Sprintf("%#x", p.Offset.Value), p.opcode(), when(p.Line > 0, "%s", p.brief()))
	}
	for _, w := range b.Blame {
		s.Table = append(s.Table, []string{
			text.Percent(w.Share), fmt.Sprintf("%.0f", w.Distance), string(w.Cause), at(w.Source), at(w.Stalled), b.scopeOf(w.Source.Function, w.Source.Loop),
		})
	}
	return s.withoutEmptyColumns()
}

// scopeOf leaves the kernel's own name out.
func (b *Brief) scopeOf(function, loop string) string {
	return join(", ", when(function != b.ShortName, "%s", function), loop)
}

// NoteSection says what the brief rests on and lacks.
func (b *Brief) NoteSection() Section {
	s := Section{Title: "Notes"}
	for _, note := range b.Notes {
		s.add("", note)
	}
	for _, sentence := range ByReason(b.NotChecked) {
		s.add("", "Not checked, as "+sentence)
	}
	return s
}

// ByReason returns "reason: rule, rule." for each reason for which rules were not checked.
func ByReason(rules []schemas.UncheckedRule) (sentences []string) {
	var byReason ledger.Ledger[string, []string]
	for _, r := range rules {
		ids := byReason.At(r.Reason, nil)
		*ids = append(*ids, r.Rule)
	}
	for i, reason := range byReason.Keys {
		sentences = append(sentences, reason+": "+strings.Join(byReason.Rows[i], ", ")+".")
	}
	return sentences
}
