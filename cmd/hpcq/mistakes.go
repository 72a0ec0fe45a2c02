package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hpcq/hpcq/internal/text"
)

// flagSynonyms are what other tools call a flag. The first that the command has is suggested.
var flagSynonyms = map[string][]string{
	"limit": {"top"}, "head": {"top"}, "sort": {"metric"}, "kernel": {"filter"}, "function": {"filter"}, "focus": {"filter"},
	"start": {"from"}, "begin": {"from"}, "end": {"to"}, "out": {"output"}, "overwrite": {"force", "restart"}, "force": {"restart"},
	"jobs": {"threads"}, "query": {"sql"}, "by": {"per", "rank"}, "with": {"profiler"}, "background": {"theme"},
}

// explain adds to a mistake in the command line what was likely meant.
func explain(err error, command *cobra.Command, args []string) error {
	var hint string
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		hint = flagHint(command, unknown.GetSpecifiedName())
	} else if len(args) > 0 && strings.HasPrefix(err.Error(), fmt.Sprintf("unknown command %q", args[0])) && exists(args[0]) {
		return fmt.Errorf("a command comes first, as in: hpcq summary %s", text.ShellQuote(args[0]))
	} else if len(command.ValidArgs) > 0 && strings.HasSuffix(err.Error(), fmt.Sprintf(" for %q", command.CommandPath())) {
		hint = "It takes " + strings.Join(command.ValidArgs, " or ") + "."
	}
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, hint)
}

func flagHint(command *cobra.Command, name string) string {
	var own, others []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			own = append(own, flag.Name)
		}
	})
	for _, other := range command.Root().Commands() {
		if flag := other.Flags().Lookup(name); flag != nil && !flag.Hidden {
			others = append(others, other.Name())
		}
	}
	var formats []string
	if format := command.Flags().Lookup("format"); format != nil {
		if words, ok := format.Value.(interface{ words() []string }); ok {
			formats = words.words()
		}
	}
	synonym := slices.IndexFunc(flagSynonyms[name], func(flag string) bool { return slices.Contains(own, flag) })
	switch near := text.Nearest(name, own); {
	case slices.Contains(formats, name):
		return "Did you mean --format " + name + "?"
	case synonym >= 0:
		return "Did you mean --" + flagSynonyms[name][synonym] + "?"
	case len(others) > 0:
		return "It is a flag of " + strings.Join(slices.Sorted(slices.Values(others)), ", ") + "."
	case near != "":
		return "Did you mean --" + near + "?"
	}
	return ""
}

// didYouMean returns a question that may end an error, or "".
func didYouMean(name string, known []string) string {
	if near := text.Nearest(name, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

// oneDatabase checks that the only argument is DB.
func oneDatabase(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return usageErrorf("name a database or a profiler's output, as in: %s run.hpcq", command.CommandPath())
	case len(args) > 1:
		return usageErrorf("name one database or profiler output, not %d\n'hpcq ingest' joins several into one, and 'hpcq diff' compares two.", len(args))
	}
	return nil
}

// fitHelp wraps the flags' help to the screen, and has the help of no command fail as wrong usage.
func (a *app) fitHelp(root *cobra.Command) {
	const narrowest, widest = 60, 100
	width := min(max(cmp.Or(widthOf(a.stdout), widest), narrowest), widest)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", width)))
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
}
