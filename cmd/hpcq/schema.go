package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/reference"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/query"
)

// widestSchema keeps prose readable on a wide terminal and in a pipe.
const widestSchema = 120

func (a *app) schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schema [TABLE]",
		Short: "List the tables, views and macros of SQL, or describe one",
		Example: `  hpcq schema
  hpcq schema functions
  hpcq schema callers --format json`,
		SuggestFor: []string{"tables"},
		Args:       cobra.ArbitraryArgs,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				for _, object := range query.Objects() {
					names = append(names, cobra.CompletionWithDesc(object.Name, object.Kind))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	format := addResultFormat(command)
	command.RunE = func(_ *cobra.Command, args []string) error { return a.schema(args, *format) }
	return command
}

func (a *app) schema(args []string, format resultFormat) error {
	width := min(cmp.Or(widthOf(a.stdout), widestSchema), widestSchema)
	page, value := reference.List(width)+"\nFor columns: hpcq schema NAME\n", any(query.Objects())
	if len(args) > 0 {
		object, err := reference.Find(args[0])
		switch {
		case err != nil && exists(args[0]):
			return usageErrorf("every database has the same tables, so leave it out: %s", strings.Join(append([]string{"hpcq schema"}, args[1:]...), " "))
		case len(args) > 1:
			return usageErrorf("name one table, view or macro, not %d", len(args))
		case err != nil:
			return usageError{err}
		}
		page, value = reference.Describe(object, width), object
	}
	return a.print(format, value, func(out io.Writer, _ report.Screen) error {
		_, err := io.WriteString(out, page)
		return err
	})
}
