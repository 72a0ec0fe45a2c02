package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/rundb"
)

// addSelectionFlags adds the flags that choose costs. Once they are parsed, the result gives what they chose.
func addSelectionFlags(command *cobra.Command, metricUsage string) func() rundb.Selection {
	var selection rundb.Selection
	flags := command.Flags()
	flags.StringSliceVar(&selection.Metrics, "metric", nil, metricUsage)
	addRanks(command, &selection.Ranks)
	addParsed(command, "filter", "count only the call paths through `PATTERN`: a name, a part of one, or 'main > ... > MPI_*'", "", func(pattern string) error {
		if selection.Filter != "" {
			return errors.New("it takes one pattern; for paths through both, write 'a > ... > b'")
		}
		selection.Filter = pattern
		return nil
	})
	flags.StringArrayVar(&selection.Hide, "hide", nil, "splice out the frames of `PATTERN`, whose callers take over their costs; may be repeated")
	flags.StringArrayVar(&selection.Drop, "drop", nil, "leave out the call paths through `PATTERN`; may be repeated")
	addAllThreads(command, &selection.AllThreads)
	flags.BoolVar(&selection.Unfolded, "no-fold", false, "show each module instance, framework wrapper and autograd thread as recorded")
	charge := addChoice(command, "charge", "charge backward GPU work to `PLACE`, its own launch or its forward operator", "launch", "forward")
	complete(command, "metric", completeMetrics)
	complete(command, "hide", cobra.NoFileCompletions)
	complete(command, "drop", cobra.NoFileCompletions)

	return func() rundb.Selection {
		selection.ChargeForward = *charge == "forward"
		return selection
	}
}
