package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
)

func (a *app) summaryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "summary DB",
		Short:      "Say what was loaded, where the time went and what was wrong",
		Example:    "  hpcq summary run.hpcq\n  hpcq summary ./measurements --format json",
		SuggestFor: []string{"info", "stats", "describe"},
		Args:       oneDatabase,
	}
	format := addResultFormat(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		a.showsProblems = *format != "json" && isTerminal(a.stdout) && isTerminal(a.stderr)
		return a.summarise(command.Context(), args[0], *format, true)
	}
	return command
}

func (a *app) summarise(ctx context.Context, path string, format resultFormat, listProblems bool) error {
	db, err := a.open(ctx, path)
	if err != nil {
		return err
	}
	defer db.Close()
	summary, err := report.Summarise(ctx, db, path, a.runFlags()...)
	if err != nil {
		return err
	}
	report.AddListings(summary.Findings, a.reading.listings)
	return a.print(format, summary, func(out io.Writer, screen report.Screen) error { return summary.WriteText(out, screen, listProblems) })
}
