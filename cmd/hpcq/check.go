package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/text"
)

type checkResult struct {
	Database string   `json:"database"`
	OK       bool     `json:"ok"`
	Faults   []string `json:"faults"`
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check DB",
		Short: "Verify a database's files and tables",
		Long: `Reads a whole database and verifies that every file matches its checksum, that
every id resolves, that the tree is in pre-order and that all sums add up.`,
		Example: "  hpcq check run.hpcq",
		Args:    oneDatabase,
	}
	format := addResultFormat(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		faults, err := a.check(command.Context(), args[0])
		if err != nil {
			return err
		}
		result := checkResult{args[0], len(faults) == 0, faults}
		if err := a.print(*format, result, result.writeText); err != nil || result.OK {
			return err
		}
		return fmt.Errorf("%s is damaged: ingest its input again with --force", args[0])
	}
	return command
}

// check starts with the whole database even under --step: an excerpt has fresh checksums whatever it was made from.
func (a *app) check(ctx context.Context, path string) ([]string, error) {
	whole, err := a.openWhole(ctx, path)
	if err != nil {
		return nil, err
	}
	defer whole.Close()
	faults, err := whole.Check(ctx)
	if err != nil || len(faults) > 0 || a.steps.String() == "" || ingest.IsStream(path) {
		return faults, err
	}
	steps, err := a.openSteps(ctx, path, whole)
	if err != nil {
		return nil, err
	}
	defer steps.Close()
	return steps.Check(ctx)
}

func (r checkResult) writeText(out io.Writer, _ report.Screen) (err error) {
	lines := r.Faults
	if r.OK {
		lines = []string{r.Database + ": ok"}
	}
	for i := 0; i < len(lines) && err == nil; i++ {
		_, err = fmt.Fprintln(out, text.Safe(lines[i]))
	}
	return err
}
