package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/progress"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

func (a *app) ingestCommand() *cobra.Command {
	var options ingest.Options
	var dest string
	var moves []string
	command := &cobra.Command{
		Use:        "ingest INPUT...",
		Short:      "Turn profiler output into a database",
		SuggestFor: []string{"import", "load", "convert"},
		Long: `Reads files, folders, tar archives or - for the standard input, writes one
database, and prints its summary.
Folders are searched recursively and formats are recognised by content:

  ` + strings.Join(formatLines(), "\n  "),
		Example: `  hpcq ingest ./measurements
  hpcq ingest ./measurements -o run.hpcq --force --search-path ./build
  hpcq ingest ./traces --step-pattern 'iteration (\d+)'
  ssh node cat rank0.pt.trace.json.gz | hpcq ingest - -o rank0.hpcq
  hpcq ingest run.tar.gz --source-path /scratch/me/app=$HOME/app
  hpcq ingest ./measurements --launcher 'mpirun -n 8'
  srun hpcq ingest ./measurements --shard auto -o 'run.parts/{shard}.hpcq'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageErrorf("name at least one file or folder to ingest")
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&dest, "output", "o", "", "write the database to `DB` (default ./<input's name>.hpcq)")
	flags.BoolVar(&options.Force, "force", false, "replace the database if it exists")
	flags.BoolVar(&options.Strict, "strict", false, "fail on any warning, instead of loading what can be")
	flags.BoolVar(&options.KeepGoing, "keep-going", false, "skip corrupt files with a warning, instead of failing")
	flags.StringArrayVar(&options.SearchPath, "search-path", nil, "look for binaries in `DIR` too; may be repeated")
	flags.BoolVar(&options.NoBinaries, "no-binaries", false, "read no binaries: name code from .hpcstruct files only")
	flags.BoolVar(&options.NoSources, "no-sources", false, "keep no source files in the database")
	flags.StringArrayVar(&moves, "source-path", nil, "with `OLD=NEW`, look in NEW for the sources that were recorded in OLD; may be repeated")
	addRegex(command, &options.StepPattern, "step-pattern", "take the ranges whose names match `REGEX` for steps; its first group may hold the number")
	flags.BoolVar(&options.GraphCaptures, "graph-captures", false, "also load the traces of graph capture that vLLM and SGLang write")
	addListings(command, &options.Listings)
	shard := addShardFlag(command, "write a part for 'hpcq merge' with share `I/N` of the inputs, from 0; auto asks Slurm or MPI")
	onCluster := addClusterFlags(command, &options)
	complete(command, "search-path", completeFolders)
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, inputs []string) (err error) {
		if options.SourceMoves, err = parseMoves(moves); err != nil {
			return err
		}
		for _, dir := range options.SearchPath {
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				return usageErrorf("--search-path: %s is not a folder", dir)
			}
		}
		// The database will hold nothing but these steps, so its summary need not look for them.
		options.Steps, a.steps = a.steps.String(), stepFlag{}
		if err := onCluster.check(inputs, *shard); err != nil {
			return err
		} else if shard.Count > 0 {
			return a.ingestPart(command.Context(), inputs, dest, *shard, options, *format)
		}
		if dest = cmp.Or(dest, defaultDatabase(inputs)); onCluster.isUsed() {
			return a.ingestOnCluster(command, onCluster, inputs, dest, options, *format)
		}
		if err := a.ingest(command.Context(), inputs, dest, options); err != nil {
			return err
		}
		return a.summarise(command.Context(), dest, *format, false)
	}
	return command
}

// formatLines lists the formats within the width of a help text.
func formatLines() (lines []string) {
	const width = 76
	for _, format := range ingest.Formats() {
		lines = append(lines, strings.Join(text.Wrap(format, width), "\n    "))
	}
	return lines
}

func parseMoves(flags []string) (moves []ingest.SourceMove, err error) {
	for _, flag := range flags {
		from, to, _ := strings.Cut(flag, "=")
		if from == "" || to == "" {
			return nil, usageErrorf("--source-path takes OLD=NEW, not %q", flag)
		}
		moves = append(moves, ingest.SourceMove{Old: from, New: to})
	}
	return moves, nil
}

var fileSuffixes = regexp.MustCompile(`(\.(tar|tgz|gz|zst|xz|bz2|hpcrun|json|trace|pt|hatchet|chrome_trace|pb|pprof|folded|data|txt))+$`)

// defaultDatabase names a database for its input; for many files of one folder, for that folder.
func defaultDatabase(inputs []string) string {
	if inputs[0] == "-" {
		return "stdin.hpcq"
	}
	input, _ := filepath.Abs(inputs[0])
	if info, err := os.Stat(input); err == nil && !info.IsDir() && len(inputs) > 1 {
		input = filepath.Dir(input)
	}
	name := strings.Trim(fileSuffixes.ReplaceAllString(filepath.Base(input), ""), "./")
	return cmp.Or(name, "run") + ".hpcq"
}

func (a *app) ingest(ctx context.Context, inputs []string, dest string, options ingest.Options) error {
	return a.write(options, func(options ingest.Options) ([]schemas.Problem, error) {
		return ingest.Ingest(ctx, inputs, dest, options)
	})
}

// write has a database written, showing progress on a terminal and problems on stderr.
func (a *app) write(options ingest.Options, write func(ingest.Options) ([]schemas.Problem, error)) error {
	options = a.limits.bound(options)
	options.Stdin = a.stdin
	stopBar := func() {}
	if takesStyles(a.stderr) {
		bar := progress.Start(a.stderr, func() int { return cmp.Or(widthOf(a.stderr), 80) })
		options.Progress, stopBar = bar.Show, bar.Stop
	}
	problems, err := write(options)
	if stopBar(); err == nil && a.showsProblems {
		return nil
	}
	return cmp.Or(err, report.WriteProblems(a.stderr, screenOf(a.stderr), problems))
}
