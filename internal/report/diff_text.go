package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Document lays the comparison out: the verdict, the paths that explain it, what came and went.
func (d *Diff) Document() Document {
	doc := Document{{style: bold + ";" + verdictStyle(d.Total.Verdict), prose: d.headline(), isHeading: true}, {style: faint, prose: d.certainty()}}
	if e := d.Efficiency(); e != nil {
		doc = append(doc, block{prose: d.efficiency(e)})
	}
	for _, g := range d.Gates {
		doc = append(doc, block{style: map[bool]style{true: red}[g.Failed], prose: GateSentence(g)})
	}
	for _, warning := range d.Warnings {
		doc = append(doc, block{style: yellow, prose: "Warning: " + warning})
	}
	if d.Metric.Name != "" {
		come, gone := d.OneSided()
		doc = append(doc, d.leadingTable(), d.oneSidedTable("New call paths", come), d.oneSidedTable("Vanished call paths", gone))
	}
	return append(doc, d.kernelTable(), d.findingTable(), d.nextCommands())
}

// nextCommands lead to the whole tree of changes, and into both versions of the kernel that changed most.
func (d *Diff) nextCommands() block {
	before, after := d.Middle()
	if before.Name == "-" || after.Name == "-" { // a stream is gone
		return block{}
	}
	commands := []string{"hpcq tui " + text.ShellQuote(before.Name) + " " + databaseWords(after.Name, d.Flags)}
	if per := d.per(); d.Options.Scaling == diff.NoScaling && len(per) > 0 {
		commands[0] += " --per " + strings.Join(per, ",")
	}
	if kernels := d.Kernels(); len(kernels) > 0 && d.Metric.Name == schemas.GPUKernelTime && kernels[0].Before > 0 && kernels[0].After > 0 {
		old, current := kernelWord(cmp.Or(kernels[0].Was, kernels[0].Name)), kernelWord(kernels[0].Name)
		if old != "" && current != "" {
			commands = append(commands, "hpcq kernel "+databaseWords(before.Name, d.Flags)+" "+old, "hpcq kernel "+databaseWords(after.Name, d.Flags)+" "+current)
		}
	}
	return block{title: "Next", code: strings.Join(commands, "\n"), isForScreen: true}
}

// kernelWord names a kernel in a command; "" for several that were fused, or a name that would pass for a flag.
func kernelWord(name string) string {
	short := cct.ShortName(name)
	if strings.Contains(short, " + ") || strings.HasPrefix(short, "-") {
		return ""
	}
	return text.ShellQuote(short)
}

func verdictStyle(v noise.Verdict) style {
	if st, ok := map[noise.Verdict]style{noise.Better: green, noise.Worse: red}[v]; ok {
		return st
	}
	return bold
}

func (d *Diff) headline() string {
	what := diff.BasisWords(d.Basis)
	if d.Basis == d.Metric.Name {
		what = d.metricWords()
	}
	line := what + " " + fromTo(d.Total.Pair, d.Unit)
	if d.Total.Before != d.Total.After {
		line += ", " + growth(d.Total.Ratio)
	}
	if ratio := d.Total.Ratio.Value; d.Unit == schemas.Nanoseconds && ratio > 0 && math.Abs(ratio-1) >= 0.01 && d.Options.Scaling == diff.NoScaling {
		line += fmt.Sprintf(" (%.2fx %s)", max(ratio, 1/ratio), map[bool]string{true: "faster", false: "slower"}[ratio < 1])
	}
	if d.Total.Verdict != noise.None {
		line = string(d.Total.Verdict) + ": " + line
	}
	if d.Total.Verdict == noise.None && d.Basis == d.Metric.Name {
		return line // a metric's name keeps its case
	}
	return strings.ToUpper(line[:1]) + line[1:]
}

func (d *Diff) metricWords() string {
	if per := d.per(); len(per) > 0 {
		return d.Metric.Name + " per " + strings.Join(per, " and ")
	}
	return d.Metric.Name
}

func (d *Diff) certainty() string {
	befores, afters := d.Runs()
	sentences := narrowing(d.Options.Selection)
	switch runs := fmt.Sprintf("%s before and %d after", text.Count(befores, "run"), afters); {
	case !d.HasRepeats():
		sentences = append(sentences, "One run a side gives no verdict; --before and --after take repeats.")
	case d.Total.Interval == nil:
		sentences = append(sentences, "From "+runs+".")
	case d.Total.Interval.High > 100*d.Total.Interval.Low:
		sentences = append(sentences, "With such a scatter, "+runs+" are too few for a useful interval.")
	default:
		sentences = append(sentences, "The "+intervalWords(d.Total.Interval)+", from "+runs+".")
	}
	if d.Total.Verdict == noise.Inconclusive {
		sentences = append(sentences, "More runs would tell.")
	}
	return strings.Join(sentences, " ")
}

func intervalWords(i *noise.Interval) string {
	return fmt.Sprintf("%.4g%% interval is %s to %s", 100*i.Level, growth(schemas.Some(i.Low)), growth(schemas.Some(i.High)))
}

func (d *Diff) efficiency(e *diff.Efficiency) string {
	sentence := fmt.Sprintf("From %g to %s, %s scaling has an efficiency of %.0f%%.",
		min(e.Size.Before, e.Size.After), text.Count(int(max(e.Size.Before, e.Size.After)), e.Peer), e.Kind, 100*e.Efficiency.Value)
	if e.Loss.Value > 0 {
		sentence += fmt.Sprintf(" The loss is %s of the larger run's %s.", text.Percent(e.Loss.Value), d.Metric.Name)
	}
	return sentence
}

// GateSentence says how a gate was met.
func GateSentence(g diff.GateResult) string {
	what := diff.BasisWords(g.Basis)
	if g.Pattern != "" {
		what += " of " + text.ShellQuote(g.Pattern)
	}
	sentence := fmt.Sprintf("%s went %s (%s), with %g%% allowed", what, fromTo(g.Pair, g.Unit), growth(g.Ratio), math.Round(g.Limit*1e8)/1e6)
	switch {
	case g.Failed:
		return "Gate failed: " + sentence + "."
	case !g.Ratio.Valid || g.Ratio.Value > 1+g.Limit && g.Verdict != noise.None:
		return "Gate passed, as noise may explain it: " + sentence + "."
	}
	return "Gate passed: " + sentence + "."
}

func amount(value float64, unit string) string {
	if value == 0 {
		return "0"
	}
	return text.Quantity(value, unit)
}

func fromTo(p diff.Pair, unit string) string {
	return amount(p.Before, unit) + " → " + amount(p.After, unit)
}

func growth(ratio schemas.Null[float64]) string {
	if !ratio.Valid {
		return "new"
	}
	return text.Growth(ratio.Value)
}

func changeStyle(p diff.Pair) style {
	return map[int]style{1: red, -1: green}[cmp.Compare(p.After, p.Before)]
}

// figures returns the cells before, after, change and change in percent.
func figures(p diff.Pair, unit string) []cell {
	st := changeStyle(p)
	return []cell{{text: amount(p.Before, unit)}, {text: amount(p.After, unit)}, {text: text.Change(p.Change(), unit), style: st}, {text: text.Growth(noise.Ratio(p.Before, p.After)), style: st}}
}

// pathCell spells a path with short names.
func (d *Diff) pathCell(change diff.Change) cell {
	c := cell{isCode: true}
	for _, id := range d.Tree().Path(change.Node) {
		c.path = append(c.path, d.Tree().Frame(id).ShortName())
	}
	var notes []string
	if change.Node == cct.Root {
		c.path = []string{"<root>"}
	} else if was := cct.ShortName(change.Was); change.Was != "" && was != c.path[len(c.path)-1] {
		notes = append(notes, "was "+was)
	} else if change.Was != "" {
		notes = append(notes, "other parameters")
	}
	if change.BeyondNoise != nil && !*change.BeyondNoise {
		notes = append(notes, "within noise")
	}
	c.note = strings.Join(notes, ", ")
	return c
}

func (d *Diff) leadingTable() block {
	total, unit := d.MetricTotal(), d.Metric.Unit
	leading, rest := d.leading()
	if len(leading) == 0 && total.Before == total.After {
		return block{prose: "No call path differs in " + d.metricWords() + ".", isApart: true}
	}
	t := block{title: "What changed: " + d.metricWords(), heads: []string{"before", "after", "change", "%", "call path"}, figures: 4}
	add := func(p diff.Pair, loss *float64, name cell) {
		row := figures(p, unit)
		if loss != nil {
			row[3].text = fmt.Sprintf("%.1f%%", 100**loss)
		}
		t.rows = append(t.rows, append(row, name))
	}
	for _, change := range leading {
		name := d.pathCell(change)
		if isBelow := func(c diff.Change) bool { return change.Node < c.Node && c.Node <= d.Tree().Last(change.Node) }; change.WithCallees {
			with := map[bool]string{true: "with its other callees", false: "with callees"}[slices.ContainsFunc(leading, isBelow)]
			name.note = strings.TrimSuffix(with+", "+name.note, ", ")
		}
		add(change.Pair, change.Loss, name)
	}
	if d.top > 0 && len(leading) > 0 && math.Abs(rest.Before)+math.Abs(rest.After) > 1e-9*(total.Before+total.After) {
		add(rest, d.Loss(rest), cell{text: "all others", style: faint})
	}
	add(total, d.Loss(total), cell{text: "total", style: bold})
	if d.Options.Scaling != diff.NoScaling {
		t.title, t.heads[3] = "What does not scale: "+d.metricWords(), "loss"
	}
	return t
}

// abridge keeps the rows that a reader would look at, and says how many others there are.
func abridge[T any](t *block, all []T, top int, matters func(T) bool) []T {
	shown := all
	if top > 0 {
		shown = slices.DeleteFunc(slices.Clone(all), func(row T) bool { return !matters(row) })
		shown = shown[:min(len(shown), top)]
	}
	if len(shown) < len(all) {
		t.foot = moreRows(len(all) - len(shown))
	}
	return shown
}

// leastShown is the share of the total below which a path that came or went is most likely a stray sample.
const leastShown = 0.005

func (d *Diff) oneSidedTable(title string, changes []diff.Change) block {
	t := block{title: title, heads: []string{d.Metric.Name, "call path"}, figures: 1}
	least := leastShown * max(d.MetricTotal().Before, d.MetricTotal().After)
	for _, change := range abridge(&t, changes, (d.top+1)/2, func(c diff.Change) bool { return math.Abs(c.Change()) >= least }) {
		t.rows = append(t.rows, []cell{{text: amount(change.Before+change.After, d.Metric.Unit)}, d.pathCell(change)})
	}
	return t
}

func (d *Diff) kernelTable() block {
	t := block{title: "Kernels that came, went or were renamed", heads: []string{"before", "after", "change", "%", "launches", "kernel"}, figures: 5}
	kernels := slices.DeleteFunc(d.Kernels(), func(k diff.Kernel) bool { return k.Status == diff.Changed })
	for _, k := range abridge(&t, kernels, d.top, func(diff.Kernel) bool { return true }) {
		name, launches := cell{path: []string{cct.ShortName(k.Name)}, isCode: true}, ""
		if k.Was != "" && cct.ShortName(k.Was) != name.path[0] {
			name.note = "was " + cct.ShortName(k.Was)
		} else if k.Was != "" {
			name.note = "other parameters"
		}
		if k.Count != (diff.Pair{}) {
			launches = fromTo(k.Count, schemas.Count)
		}
		t.rows = append(t.rows, append(figures(k.Pair, schemas.Nanoseconds), cell{text: launches}, name))
	}
	return t
}

func (d *Diff) findingTable() block {
	t := block{title: "Findings that came or went", heads: []string{"lost", "", "rule", "finding"}, figures: 1}
	for i, f := range slices.Concat(d.Findings.New, d.Findings.Gone) {
		lost, _ := advise.Figures(&f)
		status := cell{text: "new", style: red}
		if i >= len(d.Findings.New) {
			status = cell{text: "gone", style: green}
		}
		t.rows = append(t.rows, []cell{{text: lost}, status, {text: f.Rule}, {text: f.Title, note: advise.Place(&f, "in ")}})
	}
	return t
}
