package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Values is what is redundant in a simulated run.
type Values struct {
	IsSimulated bool                     `json:"simulated"`
	Sites       []schemas.SiteRedundancy `json:"sites"`
	Patterns    []schemas.ValuePattern   `json:"patterns"`
	Flow        []schemas.FlowEdge       `json:"flow"`
	Duplicates  []schemas.Duplicate      `json:"duplicates"`

	tree    *cct.Tree
	options AnalysisOptions
	nodes   []int32
}

// NewValues runs the analysis.
func NewValues(ctx context.Context, db *rundb.DB, o AnalysisOptions) (*Values, error) {
	v := &Values{IsSimulated: true, options: o}
	var errs [5]error
	v.Sites, errs[0] = rundb.Results(ctx, db, schemas.SiteRedundancies)
	v.Patterns, errs[1] = rundb.Results(ctx, db, schemas.ValuePatterns)
	v.Flow, errs[2] = rundb.Results(ctx, db, schemas.ValueFlow)
	v.Duplicates, errs[3] = rundb.Results(ctx, db, schemas.ValueDuplicates)
	v.tree, errs[4] = db.Tree()
	return v, cmp.Or(errs[:]...)
}

// WriteText writes redundancy by kernel, line and object, the patterns, and the value flow.
func (v *Values) WriteText(out io.Writer, screen Screen) error {
	const none = "No values were recorded. For an OpenCL program: hpcq record --values -- ./program"
	return write(out, screen, len(v.Sites)+len(v.Flow) == 0, none, func(p page) {
		p.prose(faint, "", "Simulated: counts and values are the program's own, but there is no time, and so no speedup. "+
			"Temporal: the thread had loaded, or stored, that value there before. Spatial: an instruction's most frequent value.")
		section := func(title string, rows [][]string, firstText int) {
			if len(rows) > 1 {
				p.line("")
				p.line(p.paint(bold, title))
				p.table(rows, firstText, v.options)
			}
		}
		const figures = 5
		section("Redundancy by kernel", v.redundancy("", func(*schemas.SiteRedundancy) string { return "" }), figures)
		section("By line", v.redundancy("line", func(s *schemas.SiteRedundancy) string { return fileAndLine(s.File, s.Line.Value) }), figures)
		section("By object", v.redundancy("object", func(s *schemas.SiteRedundancy) string { return s.Object }), figures)
		section("Patterns", v.patterns(), 2)
		section("Value flow: from each buffer's last writer to its next user", v.flow(), 4)
		section("Duplicates", v.duplicates(), 2)
		section("Nodes", v.paths(), 1)
		p.line("")
		p.suggest("What to change", "advise", v.options, "")
	})
}

func fileAndLine(file string, line int32) string {
	if line == 0 {
		return "?"
	}
	return fmt.Sprint(path.Base(file), ":", line)
}

func (v *Values) kernel(ctx int32) string { return text.Safe(v.tree.Frame(cct.ID(ctx)).ShortName()) }

func (v *Values) redundancy(title string, part func(*schemas.SiteRedundancy) string) [][]string {
	type sum struct {
		kernel, part string
		accesses     int64
		counts       [4]int64
	}
	var sums []*sum
	byKey := map[[2]string]*sum{}
	for _, site := range v.Sites {
		key := [2]string{site.Kernel, part(&site)}
		if byKey[key] == nil {
			byKey[key] = &sum{kernel: v.kernel(site.KernelCtxID), part: key[1]}
			sums = append(sums, byKey[key])
		}
		s, column := byKey[key], 0
		if site.Operation == schemas.Store {
			column = 1
		}
		s.accesses, s.counts[column], s.counts[2+column] = s.accesses+site.Accesses, s.counts[column]+site.Temporal, s.counts[2+column]+site.Spatial
	}
	slices.SortStableFunc(sums, func(a, b *sum) int { return cmp.Compare(slices.Max(b.counts[:]), slices.Max(a.counts[:])) })
	rows := [][]string{{"accesses", "temporal loads", "stores", "spatial loads", "stores", "kernel", title}}
	for _, s := range sums {
		row := []string{text.Integer(s.accesses)}
		for _, count := range s.counts {
			row = append(row, text.Integer(count)+text.PadLeft(fmt.Sprintf("%.0f%%", 100*float64(count)/float64(max(s.accesses, 1))), 5))
		}
		rows = append(rows, append(row, s.kernel, text.Safe(s.part)))
	}
	return rows
}

func (v *Values) patterns() [][]string {
	rows := [][]string{{"accesses", "elements", "kernel", "object", "", "pattern", ""}}
	for _, p := range slices.SortedStableFunc(slices.Values(v.Patterns), func(a, b schemas.ValuePattern) int { return cmp.Compare(b.Accesses, a.Accesses) }) {
		rows = append(rows, []string{text.Integer(p.Accesses), text.Integer(p.Elements), v.kernel(p.CtxID), text.Safe(p.Object), text.Safe(p.Operation) + "s", p.Pattern, text.Safe(p.Detail)})
	}
	return rows
}

// node spells a node of the flow, and notes it for the list of call paths.
func (v *Values) node(ctx int32) string {
	v.nodes = append(v.nodes, ctx)
	return fmt.Sprint(v.kernel(ctx), " #", ctx)
}

func (v *Values) paths() [][]string {
	rows := [][]string{{"#", "call path"}}
	for _, ctx := range slices.Compact(slices.Sorted(slices.Values(v.nodes))) {
		var steps []string
		line := ""
		for id := cct.ID(ctx); id != cct.Root; id = v.tree.Parent(id) {
			if f := v.tree.Frame(id); f.Kind == cct.KindLine {
				line = fmt.Sprint(":", f.Line)
			} else if f.Kind != cct.KindGPUAPI {
				steps, line = append(steps, f.ShortName()+line), ""
			}
		}
		slices.Reverse(steps)
		const last = 6
		if len(steps) > last {
			steps = slices.Replace(steps, 0, len(steps)-last+1, "…")
		}
		rows = append(rows, []string{fmt.Sprint(ctx), text.Safe(strings.Join(steps, " > "))})
	}
	return rows
}

func percentOrBlank(share schemas.Null[float64]) string {
	if !share.Valid {
		return ""
	}
	return text.Percent(share.Value)
}

func (v *Values) flow() [][]string {
	rows := [][]string{{"count", "bytes", "of buffer", "unchanged", "object", "from", "", "to"}}
	for _, e := range v.Flow {
		from := "?"
		if e.FromCtxID.Valid {
			from = v.node(e.FromCtxID.Value)
		}
		rows = append(rows, []string{
			text.Integer(e.Count), text.Bytes(float64(e.Bytes)), percentOrBlank(e.Overwrite), percentOrBlank(e.Redundancy), text.Safe(e.Object), from, text.Safe(e.Kind) + " →", v.node(e.ToCtxID),
		})
	}
	return rows
}

func (v *Values) duplicates() [][]string {
	rows := [][]string{{"count", "bytes", "object", "made by", "", "like", "made by"}}
	for _, d := range v.Duplicates {
		rows = append(rows, []string{
			text.Integer(d.Count), text.Bytes(float64(d.Bytes)), text.Safe(d.Object), v.node(d.CtxID), map[bool]string{true: "always", false: "at times"}[d.IsTotal],
			text.Safe(d.EarlierObject), v.node(d.EarlierCtxID),
		})
	}
	return rows
}
