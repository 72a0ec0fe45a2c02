package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

// comparisonFlags name the runs of two sides.
type comparisonFlags struct {
	runs pathLists
	per  []string
}

func addComparisonFlags(command *cobra.Command) *comparisonFlags {
	flags := command.Flags()
	f := &comparisonFlags{runs: pathLists{flags: flags}}
	f.runs.add("before", "take the runs `PATH...` as repeats from before the change")
	f.runs.add("after", "take the runs `PATH...` as repeats from after the change")
	flags.StringSliceVar(&f.per, "per", nil, "divide costs by the number of each `UNIT`: step, rank or both")
	complete(command, "per", cobra.FixedCompletions([]string{"step", "rank"}, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *comparisonFlags) options() (diff.Options, error) {
	if slices.ContainsFunc(f.per, func(unit string) bool { return unit != "step" && unit != "rank" }) {
		return diff.Options{}, usageErrorf("--per takes step, rank or step,rank")
	}
	return diff.Options{PerStep: slices.Contains(f.per, "step"), PerRank: slices.Contains(f.per, "rank")}, nil
}

func (f *comparisonFlags) paths(args []string) (before, after []string, _ error) {
	named, args := f.runs.split(args)
	before, after = named["before"], named["after"]
	if len(args) > 0 && before == nil {
		before, args = args[:1], args[1:]
	}
	if len(args) > 0 && after == nil {
		after, args = args[:1], args[1:]
	}
	if len(args) > 0 || before == nil || after == nil {
		return nil, nil, usageErrorf("name two runs, or repeats as in: --before old1 old2 --after new1 new2")
	}
	return before, after, nil
}

// sides are the open runs of a comparison.
type sides struct{ before, after []diff.Input }

func (s sides) Close() {
	for _, run := range slices.Concat(s.before, s.after) {
		_ = run.DB.Close() // it was only read
	}
}

func (a *app) openSides(ctx context.Context, flags *comparisonFlags, args []string) (s sides, _ error) {
	before, after, err := flags.paths(args)
	if err != nil {
		return s, err
	}
	for i, path := range slices.Concat(before, after) {
		if db, err := a.open(ctx, path); err != nil {
			s.Close()
			return sides{}, err
		} else if i < len(before) {
			s.before = append(s.before, diff.Input{Name: path, DB: db})
		} else {
			s.after = append(s.after, diff.Input{Name: path, DB: db})
		}
	}
	return s, nil
}

// queryBoth runs SQL on two runs, as the schemas before and after, and on one more table.
func queryBoth[Row any](ctx context.Context, a *app, before, after *rundb.DB, table schemas.TableOf[Row], rows []Row, sql string, format resultFormat) error {
	sql, err := a.queryText(ctx, []string{sql})
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(a.limits.TempDir, "hpcq-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(parquetio.WriteAll(file, table, rows), file.Close()); err != nil {
		return err
	}
	options := a.sessionOptions()
	options.With = []query.Extra{{Name: "before", DB: (*query.DB)(before)}, {Name: "after", DB: (*query.DB)(after)}, {Name: table.Name, File: file.Name()}}
	session, err := query.NewSession(ctx, (*query.DB)(after), options)
	if err != nil {
		return err
	}
	return errors.Join(a.printResults(ctx, session, sql, output.Format(format), ""), session.Close())
}
