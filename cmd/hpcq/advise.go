package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
)

func (a *app) adviseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "advise DB",
		Short: "Say what to change, and what it would gain",
		Long: `Looks for known faults, such as a stalled data loader, needless syncs, exposed
communication or a late rank, and ranks them by the time that they lose. No
instant counts twice. A rule whose inputs were not recorded is not checked.

It also ranks windows, which are the run's steps or else equal parts of it, by
what they lose and by how unlike the others they are. In SQL the results are
findings, not_checked and ranked_windows.`,
		Example: `  hpcq advise run.hpcq
  hpcq advise ./traces --step 5-9 --format json
  hpcq advise run.hpcq --brief > brief.txt`,
		SuggestFor: []string{"findings", "diagnose", "lint"},
		Args:       oneDatabase,
	}
	var top, windows int
	addTop(command, &top, 0)
	addCount(command, &windows, "windows", 5, "list the `N` worst windows, or all for 0")
	brief := command.Flags().Bool("brief", false, fmt.Sprintf("write the worst windows and findings as plain text of at most %d bytes", report.BriefBytes))
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		if *brief && *format == "json" {
			return usageErrorf("--brief writes text, and --format json all figures: choose one")
		}
		db, err := a.open(command.Context(), args[0])
		if err != nil {
			return err
		}
		defer db.Close()
		advice, err := report.Advise(command.Context(), db, args[0], cmp.Or(windows, math.MaxInt), a.runFlags()...)
		if err != nil {
			return err
		}
		advice.Top = top
		if report.AddListings(advice.Findings, a.reading.listings); *brief {
			return advice.WriteBrief(a.stdout)
		}
		return a.print(*format, advice, advice.WriteText)
	}
	return command
}
