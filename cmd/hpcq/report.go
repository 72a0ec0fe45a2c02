package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/schemas"
)

func (a *app) reportCommand() *cobra.Command {
	var options report.Options
	var from, to schemas.Null[int64]
	command := &cobra.Command{
		Use:   "report DB",
		Short: "Show costs by call path or by function",
		Long: `Shows a profile in one of four views:

  top-down   the call tree, from main to its callees
  bottom-up  the functions that cost most themselves, each above its callers
  flat       one row for each function; recursion counts once
  hot-path   the one path that always takes the costliest callee

A row's inclusive cost has its callees in it, and its exclusive cost does not.
With --from or --to, costs are taken from the traces.`,
		Example: `  hpcq report run.hpcq
  hpcq report run.hpcq --view flat --metric gpu_kernel_time,gpu_kernel_count
  hpcq report run.hpcq --view flat --top 10 --from 1.2s --to 1.25s
  hpcq report run.hpcq --rank 0-3,8 --filter 'solve > ... > MPI_*'
  hpcq report ./traces --step 5 --charge forward --filter TransformerBlock`,
		SuggestFor: []string{"top", "tree", "show", "hotspots"},
		Args:       oneDatabase,
	}
	view := addChoice(command, "view", "arrange the costs as `VIEW`", report.Views...)
	selected := addSelectionFlags(command, "show the `METRICS`, such as a,b, sorted by the first; NAME=FORMULA derives one (default: CPU and GPU time)")
	addWindow(command, &from, &to)
	addCount(command, &options.Depth, "depth", 0, "show at most `N` levels (default: all)")
	addThreshold(command, &options.Threshold, 1)
	addTop(command, &options.Top, 0)
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		if options.View = *view; options.View == report.HotPath && !command.Flags().Changed("threshold") {
			options.Threshold = 0 // a path that spreads thin still ends somewhere
		}
		if *format == "json" {
			options.Top = 0
		}
		db, err := a.open(command.Context(), args[0])
		if err != nil {
			return err
		}
		defer db.Close()
		selection := selected()
		if selection.From, selection.To, err = windowOf(command.Context(), db, from, to); err != nil {
			return err
		}
		profile, err := db.Profile(command.Context(), selection)
		if err != nil {
			return err
		} else if len(profile.Columns) == 0 {
			return errors.New("no metric has a value, so there is nothing to report")
		}
		result := report.New(profile, options)
		return a.print(*format, result, result.WriteText)
	}
	return command
}
