package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/internal/tune"
	"github.com/hpcq/hpcq/schemas"
)

func (a *app) tuneCommand() *cobra.Command {
	var options tune.Options
	command := &cobra.Command{
		Use:   "tune [CONFIG]",
		Short: "Search for a faster version of a kernel, and give it as a patch",
		Long: `Builds, checks and times versions of a program, each in a copy of the config's
folder, and keeps those that are right and faster beyond noise. The winner is
measured afresh against the original. A search that was interrupted goes on
when it is run again. CONFIG is a YAML file, or a folder with a tune.yaml
(by default the current one):

  files: [kernel.c]              # what may change
  build: cc -O2 -g -o bench main.c kernel.c
  check: ./bench --check         # exits with 0 if the results are right
  measure: hpcq record -o $HPCQ_OUT -- ./bench
  sweep:                         # #defines or assignments in the files
    TILE: [16, 32, 64]

In place of sweep, 'propose: COMMAND' names a program that reads the profile,
the findings and earlier attempts as JSON, and edits the files.

Also: metric, filter, gain (5%), timeout (10m), propose_timeout (30m), rounds
(8; of a sweep 64), repairs (2), patience, pairs (30), exclude and link.`,
		Example: `  hpcq tune
  hpcq tune kernels/tune.yaml -o search --format markdown
  hpcq tune --sql "SELECT parameters, outcome, speedup FROM attempts"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageErrorf("name one config, not %d", len(args))
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&options.Dir, "output", "o", "", "keep attempts and patch in `DIR` (default: below ~/.local/state/hpcq)")
	flags.BoolVar(&options.Restart, "restart", false, "forget the earlier attempts")
	sql := flags.String("sql", "", "run `QUERY` instead, on the schemas before and after and the table attempts")
	complete(command, "output", completeFolders)
	format := addResultFormat(command, "markdown")

	command.RunE = func(command *cobra.Command, args []string) error {
		config, err := tune.LoadConfig(append(args, "tune.yaml")[0])
		if err != nil {
			return err
		} else if flags.Changed("sql") {
			return a.queryAttempts(command.Context(), config, options.Dir, *sql, *format)
		}
		options.Ingest = a.limits.bound(ingest.Options{})
		options.Say = func(line string) { fmt.Fprintln(a.stderr, text.Safe(line)) }
		result, err := tune.Run(command.Context(), config, options)
		if err != nil {
			return err
		}
		if isTerminal(a.stderr) {
			fmt.Fprintln(a.stderr)
		}
		return a.printDocument(*format, result, result.Document)
	}
	return command
}

func (a *app) queryAttempts(ctx context.Context, config *tune.Config, dir, sql string, format resultFormat) error {
	result, err := tune.Recorded(config, dir)
	if err != nil {
		return err
	}
	before, err := rundb.Open(result.Before)
	if err != nil {
		return err
	}
	defer before.Close()
	after, err := rundb.Open(result.After)
	if err != nil {
		return err
	}
	defer after.Close()
	return queryBoth(ctx, a, before, after, schemas.Attempts, result.Attempts, sql, format)
}
