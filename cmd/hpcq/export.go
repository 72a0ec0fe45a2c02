package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hpcq/hpcq/internal/export"
	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

// unfitFlags are those that a format has no way to obey.
var unfitFlags = map[export.Format][]string{
	export.Chrome: {"metric", "hide", "no-fold", "charge"},
	export.Arrow:  {"metric", "hide", "no-fold", "charge"},
}

func (a *app) exportCommand() *cobra.Command {
	var format export.Format
	var path string
	var from, to schemas.Null[int64]
	command := &cobra.Command{
		Use:   "export DB -o FILE",
		Short: "Write a run, or a part of it, for another tool or as a web page",
		Long: `Writes a run in one of these formats. The name of FILE may stand for --format.

  html        .html             one page to send, with flame graph and timeline
  chrome      .json             a timeline with launch arrows, for Perfetto
  pprof       .pb.gz            call paths with source lines, for go tool pprof
  speedscope  .speedscope.json  call paths, for speedscope.app
  folded      .folded           call paths of one metric, for flamegraph.pl
  hatchet     .hatchet          the call tree, for Hatchet and proton-viewer
  arrow       .arrow            a folder of tables, for pandas or Polars

Call paths are those that report shows with the same flags. With --from or --to,
their costs are taken from the traces. A name that ends in .gz is compressed.`,
		Example: `  hpcq export run.hpcq -o run.html
  hpcq export run.hpcq -o slow.json --rank 0,7 --from 1.2s --to 1.25s
  hpcq export run.hpcq -o run.pb.gz && go tool pprof -top run.pb.gz
  hpcq export run.hpcq --format folded --metric gpu_kernel_time | flamegraph.pl > gpu.svg`,
		Args: oneDatabase,
	}
	flags := command.Flags()
	choice[export.Format]{&format, export.Formats}.addTo(command, "format", formatUsage)
	flags.StringVarP(&path, "output", "o", "", "write to `FILE` (default: the standard output)")
	addWindow(command, &from, &to)
	selected := addSelectionFlags(command, "write the `METRICS`, such as a,b, of which viewers show the first (default: all)")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		path = outputFile(path)
		format = cmp.Or(format, export.FormatOf(path))
		source := export.Source{Name: runName(args[0]), Selection: selected()}
		if err := a.checkExport(flags, format, path, source.Selection.Metrics); err != nil {
			return err
		}
		if source.DB, err = a.open(command.Context(), args[0]); err != nil {
			return err
		}
		defer source.DB.Close()
		if source.Selection.From, source.Selection.To, err = windowOf(command.Context(), source.DB, from, to); err != nil {
			return err
		}
		return a.export(command.Context(), source, format, path)
	}
	return command
}

func (a *app) checkExport(flags *pflag.FlagSet, format export.Format, path string, metrics []string) error {
	if i := slices.IndexFunc(unfitFlags[format], flags.Changed); i >= 0 {
		return usageErrorf("--%s does not apply to the format %s", unfitFlags[format][i], format)
	}
	switch {
	case format == "":
		return usageErrorf("choose a format with --format, or by the name of the file, as in: -o run.html")
	case format == export.Folded && len(metrics) > 1:
		return usageErrorf("folded stacks hold one --metric")
	case path == "" && format == export.Arrow:
		return usageErrorf("the format arrow makes a folder: name it with -o")
	case path == "" && format != export.Folded && isTerminal(a.stdout):
		return usageErrorf("the format %s is not for a terminal: use -o FILE or a pipe", format)
	}
	return nil
}

// runName leaves out the folders above a run, which are nothing to whoever gets the export.
func runName(input string) string {
	if input == "-" {
		return "stdin"
	}
	absolute, _ := filepath.Abs(input) // failing that, the name is "."
	return filepath.Base(absolute)
}

func (a *app) export(ctx context.Context, source export.Source, format export.Format, path string) (err error) {
	var result export.Result
	write := func(out io.Writer) (err error) {
		result, err = export.Write(ctx, out, format, strings.HasSuffix(strings.ToLower(path), ".gz"), source)
		return err
	}
	switch {
	case format == export.Arrow:
		err = a.withSession(ctx, source.DB, nil, func(session *query.Session) (err error) {
			result, err = export.WriteArrow(ctx, path, session, source)
			return err
		})
	case path == "":
		err = write(a.stdout)
	default:
		err = output.WriteFile(path, write)
	}
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		fmt.Fprintf(a.stderr, "%s (%s): %s.\n", text.Safe(path), text.Bytes(float64(info.Size())), text.Safe(result.Contents))
	} else if path != "" {
		fmt.Fprintf(a.stderr, "%s: %s.\n", text.Safe(path), text.Safe(result.Contents))
	}
	for _, note := range result.Notes {
		fmt.Fprintln(a.stderr, note)
	}
	return nil
}
