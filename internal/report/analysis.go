package report

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// AnalysisOptions say what of an analysis to show. Each takes those that apply to it.
type AnalysisOptions struct {
	// Path and Flags name the database in commands to copy.
	Path      string
	Flags     []string
	Top       int // rows of a table in text; 0 for all
	Threshold float64
	Ranks     []rundb.RankRange
	Steps     numbers.Set
	// From and To are in ns since the Unix epoch.
	From, To               int64
	PeakTFlops, PeakGBPerS float64
}

func (o AnalysisOptions) hasRank(rank schemas.Null[int32]) bool {
	return len(o.Ranks) == 0 || rank.Valid && slices.ContainsFunc(o.Ranks, func(r rundb.RankRange) bool { return r.First <= rank.Value && rank.Value <= r.Last })
}

// ofRanks returns a result's rows for the chosen ranks. It fails if that leaves none of some.
func ofRanks[Row any](ctx context.Context, db *rundb.DB, table schemas.TableOf[Row], o AnalysisOptions, rankOf func(Row) schemas.Null[int32]) ([]Row, error) {
	rows, err := rundb.Results(ctx, db, table)
	if len(rows) == 0 {
		return rows, err
	}
	if rows = slices.DeleteFunc(rows, func(row Row) bool { return !o.hasRank(rankOf(row)) }); len(rows) == 0 {
		return nil, errors.New("none of those ranks has anything in table " + table.Name)
	}
	return rows, nil
}

// write prints a page, or else only a sentence on why it would be empty.
func write(out io.Writer, screen Screen, isEmpty bool, whyEmpty string, fill func(page)) error {
	p := newPage(out, screen)
	if isEmpty {
		p.prose(plain, "", whyEmpty)
	} else {
		fill(p)
	}
	return p.out.Flush()
}

// table writes a heading row and at most so many others. Columns from firstText on hold text, the others figures.
func (p page) table(rows [][]string, firstText int, o AnalysisOptions) {
	left := 0
	if o.Top > 0 && len(rows) > o.Top+1 {
		rows, left = rows[:o.Top+1], len(rows)-o.Top-1
	}
	p.paintHeads(rows[0])
	p.proseGrid("", rows, firstColumns(firstText)...)
	p.more("", left)
}

// suggest writes a command to copy.
func (p page) suggest(purpose, command string, o AnalysisOptions, arguments string) {
	line := strings.TrimSpace("hpcq " + command + " " + databaseWords(o.Path, o.Flags) + " " + arguments)
	between := " "
	if p.Width > 0 && text.Width(purpose+": "+line) > p.Width {
		between = "\n  "
	}
	p.whole(p.paint(faint, purpose+":") + between + line)
}

func duration(ns int64) string {
	if ns == 0 {
		return "0"
	}
	return text.Duration(float64(ns))
}

// share writes a time with its percentage of another.
func share(ns, of int64) string {
	return duration(ns) + text.PadLeft(strconv.FormatFloat(100*float64(ns)/float64(max(of, 1)), 'f', 0, 64)+"%", 5)
}

func orDash[T int32 | int64](n schemas.Null[T]) string {
	if !n.Valid {
		return "-"
	}
	return strconv.FormatInt(int64(n.Value), 10)
}

// shortPath spells the path of a context as reports show it, less its middle if it is long.
func shortPath(outline cct.Outline, id int32) string {
	const head, tail = 2, 6
	var names []string
	for _, step := range outline.Path(outline.Node[id]) {
		names = append(names, outline.Frame(step).ShortName())
	}
	if len(names) > head+tail+1 {
		names = slices.Replace(names, head, len(names)-tail, "…")
	}
	return strings.Join(names, " > ")
}
