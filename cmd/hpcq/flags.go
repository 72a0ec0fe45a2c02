package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "word" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, T(word)) {
		return fmt.Errorf("it must be one of %s%s", strings.Join(c.words(), ", "), didYouMean(word, c.words()))
	}
	*c.value = T(word)
	return nil
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

// addChoice adds a flag, with completion, whose default is the first of allowed.
func addChoice[T ~string](command *cobra.Command, name, usage string, allowed ...T) *T {
	c := choice[T]{new(allowed[0]), allowed}
	c.addTo(command, name, usage)
	return c.value
}

func (c choice[T]) addTo(command *cobra.Command, name, usage string) {
	command.Flags().Var(c, name, usage+": "+strings.Join(c.words(), ", "))
	complete(command, name, cobra.FixedCompletions(c.words(), cobra.ShellCompDirectiveNoFileComp))
}

func complete(command *cobra.Command, flag string, with cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(flag, with) // fails only for a flag that does not exist
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// resultFormat is the --format of the commands that print something other than query results.
type resultFormat string

const formatUsage = "write the result as `FORMAT`"

func addResultFormat(command *cobra.Command, others ...resultFormat) *resultFormat {
	return addChoice(command, "format", formatUsage, append([]resultFormat{"table", "json"}, others...)...)
}

// print writes result as JSON, or else calls asText.
func (a *app) print(format resultFormat, result any, asText func(io.Writer, report.Screen) error) error {
	if format == "json" {
		return report.WriteJSON(a.stdout, result)
	}
	return asText(a.stdout, screenOf(a.stdout))
}

// printDocument is print for the commands that also write Markdown.
func (a *app) printDocument(format resultFormat, result any, document func() report.Document) error {
	if format == "markdown" {
		return document().WriteMarkdown(a.stdout)
	}
	return a.print(format, result, func(out io.Writer, screen report.Screen) error { return document().WriteText(out, screen) })
}

func screenOf(stream io.Writer) report.Screen {
	return report.Screen{Width: widthOf(stream), Styled: takesStyles(stream) && os.Getenv("NO_COLOR") == ""}
}
