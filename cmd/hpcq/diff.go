package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/schemas"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Say whether a change made a program faster, and where",
		Long: `Matches the call paths of two runs, across moved lines, changed addresses and
renamed or fused kernels, and lists those that explain the change.

The total is step time or elapsed time, unless a metric or a part of the run is
chosen. Repeated runs give it an interval and a verdict: better, worse, same or
inconclusive. The exit status is 3 if a gate of --fail-over is not met.`,
		Example: `  hpcq diff old.hpcq new.hpcq
  hpcq diff --before old/run* --after new/run* --fail-over 5% --format markdown
  hpcq diff old new --per step --fail-over 'flash_fwd*=10%'
  hpcq diff 8-ranks.hpcq 64-ranks.hpcq --scaling strong
  hpcq diff old new --sql "FROM before.kernels JOIN after.kernels USING (name)"`,
		SuggestFor: []string{"compare", "cmp"},
	}
	flags := command.Flags()
	comparing := addComparisonFlags(command)
	selection := addSelectionFlags(command, "compare by one of the `METRICS`, and rest the verdict on its total")
	var gates []diff.Gate
	flags.Func("fail-over", "exit 3 if the total grew by more than `LIMIT`, such as 5%; or as PATTERN=5%, a path or kernel; may be repeated", func(text string) error {
		gate, err := diff.ParseGate(text)
		gates = append(gates, gate)
		return err
	})
	complete(command, "fail-over", cobra.NoFileCompletions)
	scaling := addChoice(command, "scaling", "rank paths by what they lose between runs of different size, under scaling of this `KIND`", "none", diff.Weak, diff.Strong)
	var top int
	addTop(command, &top, 10)
	sql := flags.String("sql", "", "run `QUERY` instead, on the schemas before and after and the table changes")
	format := addResultFormat(command, "markdown")

	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		options, err := comparing.options()
		if err != nil {
			return err
		}
		if options.Selection = selection(); *scaling != "none" {
			options.Scaling = *scaling
		}
		switch {
		case len(options.Selection.Metrics) > 1:
			return usageErrorf("runs are compared by one --metric at a time")
		case options.PerRank && options.Scaling != diff.NoScaling:
			return usageErrorf("--scaling takes care of the number of ranks: leave --per rank out")
		}
		runs, err := a.openSides(ctx, comparing, args)
		if err != nil {
			return err
		}
		defer runs.Close()
		comparison, err := diff.Compare(ctx, runs.before, runs.after, options)
		if err != nil {
			return err
		}
		result, err := report.NewDiff(ctx, comparison, gates, top)
		if err != nil {
			return err
		}
		if result.Flags = a.runFlags(); flags.Changed("sql") {
			err = a.queryDiff(ctx, result, *sql, *format)
		} else {
			err = a.printDocument(*format, result, result.Document)
		}
		return cmp.Or(err, failedGates(result.Gates))
	}
	return command
}

func failedGates(gates []diff.GateResult) error {
	var sentences []string
	for _, gate := range gates {
		if gate.Failed {
			sentences = append(sentences, report.GateSentence(gate))
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	return gateError{errors.New(strings.Join(sentences, "\n"))}
}

func (a *app) queryDiff(ctx context.Context, result *report.Diff, sql string, format resultFormat) error {
	var rows []schemas.Change
	for _, c := range result.Paths(result.Changes()) {
		rows = append(rows, schemas.Change{Path: c.Path, Name: result.Tree().Frame(c.Node).Name, Status: string(c.Status), Was: c.Was, Before: c.Before, After: c.After, Change: c.Change.Change()})
	}
	before, after := result.Middle()
	if err := queryBoth(ctx, a, before.DB, after.DB, schemas.Changes, rows, sql, format); err != nil {
		return fmt.Errorf("--sql: %w", err)
	}
	return nil
}
