package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/text"
)

// document is a result that can also be written as Markdown.
type document interface {
	printable
	WriteMarkdown(io.Writer) error
}

func (a *app) kernelCommand() *cobra.Command {
	var options report.AnalysisOptions
	command := &cobra.Command{
		Use:   "kernel DB [NAME]",
		Short: "Look inside a GPU kernel: launch, occupancy, stalls, blame and advice",
		Long: `Shows what is known of one kernel, from any profiler: its time, call paths,
launch shapes and occupancy. With samples it adds stalls, lines and advice with
estimated speedups; with SASS, the instruction that causes each stall and the
instruction mix. For a simulated kernel it maps the elements that each instance
and line touches.

NAME is the kernel's name, a part of it, or its number in the list that the
command prints without one. In SQL the results are blame, instruction_mix and
kernel_advice.`,
		Example: `  hpcq kernel run.hpcq
  hpcq kernel gemm.source.csv 1 --code
  hpcq kernel ./measurements stencil --sass stencil.sass --format markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return usageErrorf("name a database or profiler output, and then at most one kernel")
			}
			return nil
		},
	}
	addTop(command, &options.Top, 20)
	allCode := command.Flags().Bool("code", false, "show every instruction, not only the hot ones")
	accesses := addAccessFlags(command)
	format := addResultFormat(command, "markdown")

	command.RunE = func(command *cobra.Command, args []string) error {
		if options.Path, options.Flags = args[0], a.runFlags(); *allCode && len(args) < 2 {
			return usageErrorf("--code needs the name of a kernel")
		}
		db, err := a.open(command.Context(), args[0])
		if err != nil {
			return err
		}
		defer db.Close()
		briefs, err := db.Kernels(command.Context())
		var result document = report.NewKernelList(briefs, options, a.reading.listings)
		if err == nil && len(args) == 2 {
			var screen report.Screen // maps in JSON and Markdown do not follow the terminal
			if *format == "table" {
				screen = screenOf(a.stdout)
			}
			var one *report.Kernel
			if one, err = report.NewKernel(briefs, args[1], *allCode); err == nil {
				result, err = one, one.AddAccesses(command.Context(), db, *accesses, screen)
			} else if exists(args[1]) {
				err = fmt.Errorf("%w\nTo compare two runs: hpcq diff %s %s", err, text.ShellQuote(args[0]), text.ShellQuote(args[1]))
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		} else if *format == "markdown" {
			return result.WriteMarkdown(a.stdout)
		}
		return a.print(*format, result, result.WriteText)
	}
	return command
}
