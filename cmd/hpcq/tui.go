package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/tui"
)

func (a *app) tuiCommand() *cobra.Command {
	var options tui.Options
	command := &cobra.Command{
		Use:   "tui DB | BEFORE AFTER",
		Short: "Explore profile and timeline on the terminal",
		Long: `Opens a run in eight views, which the keys 1 to 8 turn to: top-down, bottom-up,
flat, flame graph, timeline, SQL, findings and kernels. In each, ? lists the
keys and q quits.

Given two runs, the first four views compare them as hpcq diff does, coloured by
change. SQL then has the schemas before and after; the other views are of AFTER.`,
		Example: `  hpcq tui run.hpcq
  hpcq tui ./traces --step 5 --theme light
  hpcq tui old.hpcq new.hpcq --per step`,
		SuggestFor: []string{"ui", "view", "open", "browse", "flamegraph"},
	}
	comparing := addComparisonFlags(command)
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && len(comparing.runs.given)+len(comparing.per) == 0 {
			return nil
		} else if len(comparing.runs.given) == 0 && len(args) != 2 && len(comparing.per) == 0 {
			return usageErrorf("name one database or profiler output, or two to compare, not %d", len(args))
		}
		_, _, err := comparing.paths(args)
		return err
	}
	theme := addTheme(command, tui.Auto, tui.Dark, tui.Light)
	command.Flags().BoolVar(&options.NoMouse, "no-mouse", false, "leave the mouse to the terminal, for copying text")

	command.RunE = func(command *cobra.Command, args []string) error {
		if !takesStyles(a.stdout) {
			return errors.New("the UI needs a terminal (over ssh, pass -t); hpcq report and hpcq timeline print without one")
		}
		ctx := command.Context()
		options.Theme, options.NoColor, options.SQL = *theme, os.Getenv("NO_COLOR") != "", a.sessionOptions()
		if len(args) == 1 && len(comparing.runs.given) == 0 {
			db, err := a.open(ctx, args[0])
			if err != nil {
				return err
			}
			defer db.Close()
			options.Title = runTitle(args[0])
			return a.runUI(ctx, db, options)
		}
		how, err := comparing.options()
		if err != nil {
			return err
		}
		runs, err := a.openSides(ctx, comparing, args)
		if err != nil {
			return err
		}
		defer runs.Close()
		options.Compare = &tui.Comparison{PerStep: how.PerStep, PerRank: how.PerRank}
		for _, run := range runs.before {
			options.Compare.Before = append(options.Compare.Before, (*query.DB)(run.DB))
		}
		for _, run := range runs.after[1:] {
			options.Compare.Repeats = append(options.Compare.Repeats, (*query.DB)(run.DB))
		}
		options.Title = runTitle(runs.before[0].Name) + " → " + runTitle(runs.after[0].Name)
		return a.runUI(ctx, runs.after[0].DB, options)
	}
	return command
}

func (a *app) runUI(ctx context.Context, db *rundb.DB, options tui.Options) error {
	keyboard := a.stdin
	if !isTerminal(keyboard) { // as when the input came through it
		terminal, err := os.Open("/dev/tty")
		if err != nil {
			return err
		}
		defer terminal.Close()
		keyboard = terminal
	}
	return tui.Run(ctx, (*query.DB)(db), options, keyboard, a.stdout)
}

// runTitle names a run after its path, passing over names that every run has.
func runTitle(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	switch name := filepath.Base(path); name {
	case "measurements", "database", "traces", "trace.json", "trace.json.gz":
		return filepath.Base(filepath.Dir(path))
	case "-":
		return "standard input"
	default:
		return strings.TrimSuffix(name, ".hpcq")
	}
}
