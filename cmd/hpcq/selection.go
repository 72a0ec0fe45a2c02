package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// addSelectionFlags adds the flags that choose costs. Once they are parsed, the result gives what they chose.
func addSelectionFlags(command *cobra.Command, metricUsage string) func() rundb.Selection {
	var selection rundb.Selection
	flags := command.Flags()
	flags.Func("metric", metricUsage, func(list string) error {
		selection.Metrics = append(selection.Metrics, splitMetrics(list)...)
		return nil
	})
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

// splitMetrics parts a list at its commas, except those in brackets, as in a,b=max(c,d).
func splitMetrics(list string) (metrics []string) {
	depth, start := 0, 0
	for i, r := range list + "," {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && (depth <= 0 || i == len(list)):
			if metric := strings.TrimSpace(list[start:i]); metric != "" {
				metrics = append(metrics, metric)
			}
			start = i + 1
		}
	}
	return metrics
}

// completeMetrics offers a database's metrics. It never ingests: a Tab must answer at once.
func completeMetrics(command *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		if db, err := rundb.Open(args[0]); err == nil {
			defer db.Close()
			metrics, _ := rundb.ReadAll(command.Context(), db, schemas.Metrics)
			for _, m := range rundb.ShowableMetrics(metrics) {
				names = append(names, cobra.CompletionWithDesc(text.Safe(m.Name), text.Safe(m.Description)))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
