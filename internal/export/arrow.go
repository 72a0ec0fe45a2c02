package export

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

// Sums cannot be cut by dropping rows: these are over all ranks, and the others over all time.
var (
	sumsOverRanks = []*schemas.Table{
		schemas.ContextCosts.Table, schemas.FunctionCosts.Table, schemas.OutlineCosts.Table, schemas.OutlineFunctions.Table, schemas.Preview.Table,
	}
	sumsOverTime = []*schemas.Table{schemas.Costs.Table, schemas.Attributes.Table, schemas.ProfileCosts.Table, schemas.Timeline.Table}
)

// WriteArrow writes each table to a file in the folder dir, whole or not at all.
// Of a selection it obeys the ranks, the window and the call paths, by leaving rows out.
func WriteArrow(ctx context.Context, dir string, session *query.Session, source Source) (Result, error) {
	selection := source.Selection
	if _, err := source.DB.Profile(ctx, selection); err != nil { // as for a rank that does not exist
		return Result{}, err
	}
	byPath := selection.Filter != "" || len(selection.Drop) > 0
	if byPath {
		if err := createKept(ctx, session, source); err != nil {
			return Result{}, err
		}
	}
	var leftOut []string
	tables := slices.DeleteFunc(schemas.Tables(), func(table *schemas.Table) bool {
		isOut := slices.Contains(sumsOverRanks, table) && (len(selection.Ranks) > 0 || selection.HasWindow() || byPath) ||
			slices.Contains(sumsOverTime, table) && selection.HasWindow() || slices.Contains(sumsOverPaths, table) && byPath
		if isOut {
			leftOut = append(leftOut, table.Name)
		}
		return isOut
	})
	result := Result{Contents: text.Count(len(tables), "table")}
	if len(leftOut) > 0 {
		result.Notes = []string{"Left out, as they are sums over more than was selected: " + strings.Join(leftOut, ", ") + "."}
	}
	return result, output.WriteFolder(dir, ".arrow", func(dir string) error {
		for _, table := range tables {
			err := output.WriteFile(filepath.Join(dir, table.Name+".arrow"), func(out io.Writer) error {
				printer := output.Printer{Out: out, Format: output.Arrow, ToFile: true}
				return session.Run(ctx, "FROM "+table.Name+" t WHERE "+rankCondition(table, selection.Ranks)+" AND "+timeCondition(table, selection)+" AND "+pathCondition(table, byPath), printer.Print)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func hasColumn(table *schemas.Table, name string) bool {
	return slices.ContainsFunc(table.Columns, func(c schemas.Column) bool { return c.Name == name })
}

// rankCondition, like timeCondition, holds nothing but numbers and hpcq's own names.
func rankCondition(table *schemas.Table, ranks []rundb.RankRange) string {
	if len(ranks) == 0 {
		return "true"
	}
	var tests []string
	for _, r := range ranks {
		tests = append(tests, fmt.Sprintf("rank BETWEEN %d AND %d", r.First, r.Last))
	}
	isChosen := "(" + strings.Join(tests, " OR ") + ")"
	if hasColumn(table, "rank") { // before input_id, as one input may hold several ranks
		return isChosen
	}
	for _, key := range []string{"profile_id", "input_id"} {
		if hasColumn(table, key) {
			return fmt.Sprintf("t.%s IN (SELECT p.%[1]s FROM profiles p WHERE %s)", key, isChosen)
		}
	}
	return "true"
}

func timeCondition(table *schemas.Table, window rundb.Selection) string {
	overlaps := func(start, end string) string {
		return fmt.Sprintf("%s < %d AND (%[1]s >= %[3]d OR %s > %[3]d)", start, window.To, window.From, end)
	}
	switch {
	case !window.HasWindow(), table == schemas.Runs.Table, table == schemas.Inputs.Table, table == schemas.Profiles.Table:
		return "true"
	case hasColumn(table, "time_ns"):
		return overlaps("t.time_ns", "t.time_ns")
	case hasColumn(table, "start_ns") && hasColumn(table, "duration_ns"):
		return overlaps("t.start_ns", "t.start_ns + t.duration_ns")
	case hasColumn(table, "start_ns"):
		return overlaps("t.start_ns", "t.end_ns")
	case hasColumn(table, "seq"):
		return "EXISTS (FROM spans s WHERE s.profile_id = t.profile_id AND s.seq = t.seq AND " + overlaps("s.start_ns", "s.end_ns") + ")"
	}
	return "true"
}
