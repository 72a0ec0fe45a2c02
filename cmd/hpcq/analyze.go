package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// printable is a result that is also its own JSON.
type printable interface {
	WriteText(io.Writer, report.Screen) error
}

type analysis struct {
	run func(context.Context, *rundb.DB, report.AnalysisOptions) (printable, error)
	// flags are those that it takes and some other does not.
	flags []string
}

func analysisOf[T printable](run func(context.Context, *rundb.DB, report.AnalysisOptions) (T, error), flags ...string) analysis {
	return analysis{func(ctx context.Context, db *rundb.DB, options report.AnalysisOptions) (printable, error) {
		return run(ctx, db, options)
	}, flags}
}

var analyses = map[string]analysis{
	"breakdown":     analysisOf(report.NewBreakdown, "rank", "top"),
	"idle":          analysisOf(report.NewIdleness, "rank", "threshold"),
	"critical-path": analysisOf(report.NewCriticalPath, "rank", "threshold", "from", "to"),
	"stragglers":    analysisOf(report.NewStragglers, "top"),
	"clocks":        analysisOf(report.NewClocks, "top"),
	"roofline":      analysisOf(report.NewRoofline, "peak-tflops", "peak-gbps", "top"),
	"values":        analysisOf(report.NewValues, "top"),
}

const analysisList = `  breakdown      each GPU's compute, communication, copies and idleness
  idle           the code that ran while a GPU idled, and the kernels waited for
  critical-path  the chain of CPU and GPU work that the elapsed time consists of
  stragglers     the ranks and threads that the others wait for: load imbalance
  clocks         how far the ranks' clocks are apart
  roofline       achieved flops and bandwidth beside the GPU's peaks
  values         redundant loads, stores and copies in a simulated run`

func analysesWith(flag string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(analyses)), func(name string) bool { return !slices.Contains(analyses[name].flags, flag) })
}

func checkAnalysis(args, names []string) error {
	switch {
	case len(args) == 2 && slices.Contains(names, args[1]):
		return nil
	case len(args) == 2 && slices.Contains(names, args[0]):
		return usageErrorf("the run comes first: hpcq analyze %s %s", text.ShellQuote(args[1]), args[0])
	case len(args) == 2:
		return usageErrorf("no analysis is called %q%s\n%s", args[1], cmp.Or(didYouMean(args[1], names), "; there are:"), analysisList)
	}
	return usageErrorf("name a database or profiler output, and then one of:\n%s", analysisList)
}

func (a *app) analyzeCommand() *cobra.Command {
	var options report.AnalysisOptions
	var from, to schemas.Null[int64]
	names := slices.Sorted(maps.Keys(analyses))
	command := &cobra.Command{
		Use:   "analyze DB NAME",
		Short: "Say where GPUs idle, what the critical path is, and who is late",
		Long: `Runs one analysis. Its result is kept in the cache, and is a table in SQL too.

` + analysisList,
		Example: `  hpcq analyze ./traces breakdown --communication 'all_?reduce'
  hpcq analyze ./traces critical-path --step 5 --rank 2
  hpcq analyze run.hpcq stragglers --format json`,
		SuggestFor: []string{"idle", "stragglers", "imbalance", "breakdown", "roofline"},
		Args:       func(_ *cobra.Command, args []string) error { return checkAnalysis(args, names) },
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags := command.Flags()
	addTop(command, &options.Top, 16)
	addRanks(command, &options.Ranks)
	addThreshold(command, &options.Threshold, 5)
	addWindow(command, &from, &to)
	flags.Float64Var(&options.PeakTFlops, "peak-tflops", 0, "take `N` TFLOP/s for the roofline's peak at every precision")
	flags.Float64Var(&options.PeakGBPerS, "peak-gbps", 0, "take `N` GB/s for the roofline's peak bandwidth")
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		ctx, chosen, steps := command.Context(), analyses[args[1]], a.steps.String()
		for _, name := range names {
			for _, flag := range analyses[name].flags {
				if flags.Changed(flag) && !slices.Contains(chosen.flags, flag) {
					return usageErrorf("--%s does not apply to %s, but to %s", flag, args[1], strings.Join(analysesWith(flag), ", "))
				}
			}
		}
		const absurd = 1e12
		switch hasWindow := from.Valid || to.Valid; {
		case !(min(options.PeakTFlops, options.PeakGBPerS) >= 0 && max(options.PeakTFlops, options.PeakGBPerS) < absurd):
			return usageErrorf("--peak-tflops and --peak-gbps take numbers from 0 on")
		case hasWindow && steps != "":
			return usageErrorf("choose --step or a window, not both")
		case args[1] == "critical-path": // a step may wait for the GPU work of those before it
			options.Steps, steps = a.steps.steps, ""
		}
		db, err := a.openPart(ctx, args[0], steps)
		if err != nil {
			return err
		}
		defer db.Close()
		options.Path, options.Flags = args[0], a.runFlags()
		if options.From, options.To, err = windowOf(ctx, db, from, to); err != nil {
			return err
		}
		result, err := chosen.run(ctx, db, options)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return a.print(*format, result, result.WriteText)
	}
	return command
}
