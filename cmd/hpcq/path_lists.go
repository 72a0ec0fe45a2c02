package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// pathLists are flags that take the arguments after them too, which is what a shell makes of run*.
type pathLists struct {
	flags *pflag.FlagSet
	given []pathList
}

type pathList struct {
	flag, first string
	argsBefore  int
}

func (l *pathLists) add(name, usage string) {
	l.flags.Func(name, usage, func(path string) error {
		l.given = append(l.given, pathList{name, path, l.flags.NArg()})
		return nil
	})
}

// split returns each flag's paths, and the arguments that stand before all of them.
func (l *pathLists) split(args []string) (paths map[string][]string, others []string) {
	paths = map[string][]string{}
	for _, list := range slices.Backward(l.given) {
		paths[list.flag] = slices.Concat(splitAtCommas(list.first), args[list.argsBefore:], paths[list.flag])
		args = args[:list.argsBefore]
	}
	return paths, args
}

// splitAtCommas reads a,b as two paths, unless the comma is part of a name.
func splitAtCommas(path string) []string {
	if parts := strings.Split(path, ","); !exists(path) && slices.ContainsFunc(parts, exists) {
		return parts
	}
	return []string{path}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
