package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hpcq/hpcq/query"
)

// TestPromises holds the product to testdata/promised, which has a line for each thing that a user's script may rely on.
func TestPromises(t *testing.T) {
	t.Parallel()
	keepPromises(t, "commands", promisedCommands())
	keepPromises(t, "sql", promisedSQL())
	keepPromises(t, "go", promisedGo(t))
}

// keepPromises compares a listing with what there is. With -update it adds lines, but never takes one away.
func keepPromises(t *testing.T, listing string, present []string) {
	t.Helper()
	file := filepath.Join("../../testdata/promised", listing+".txt")
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	for _, line := range without(promised, present) {
		t.Errorf("a promise is broken: %s", line)
	}
	added := without(present, promised)
	if !*update {
		for _, line := range added {
			t.Errorf("not yet in %s (-update adds it, for ever): %s", filepath.Base(file), line)
		}
		return
	}
	all := slices.Sorted(slices.Values(slices.Concat(promised, added)))
	if err := os.WriteFile(file, []byte(strings.Join(slices.Compact(all), "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func promisedCommands() (lines []string) {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		lines = append(lines, command.CommandPath())
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				lines = append(lines, flagPromises(command.CommandPath(), flag)...)
			}
		})
		for _, word := range command.ValidArgs {
			word, _, _ = strings.Cut(word, "\t")
			lines = append(lines, command.CommandPath()+" "+word)
		}
		for _, below := range command.Commands() {
			if !below.Hidden {
				visit(below)
			}
		}
	}
	visit(root)
	return lines
}

func flagPromises(command string, flag *pflag.Flag) []string {
	long, value := command+" --"+flag.Name, " VALUE"
	if flag.NoOptDefVal != "" {
		value = ""
	}
	lines := []string{long + value}
	if flag.Shorthand != "" {
		lines = append(lines, long+" is -"+flag.Shorthand)
	}
	if among, ok := flag.Value.(interface{ words() []string }); ok {
		for _, word := range among.words() {
			lines = append(lines, long+" "+word)
		}
	}
	return lines
}

// promisedSQL has the places of columns too, which SELECT * and CSV show.
func promisedSQL() (lines []string) {
	for _, object := range query.Objects() {
		lines = append(lines, object.Name)
		if object.Returns != "" {
			lines = append(lines, object.Name+" returns "+object.Returns)
		}
		for i, parameter := range object.Params {
			lines = append(lines, fmt.Sprintf("%s parameter %d %s", object.Name, i+1, parameter.Name))
		}
		for i, column := range object.Columns {
			lines = append(lines, fmt.Sprintf("%s column %02d %s %s", object.Name, i+1, column.Name, column.Type))
		}
	}
	return lines
}
