package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/cache"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/rundb"
)

// stepFlag is --step. It reads as "" unless it is given.
type stepFlag struct{ steps numbers.Set }

func (f *stepFlag) String() string { return f.steps.String() }
func (f *stepFlag) Type() string   { return "steps" }

func (f *stepFlag) Set(list string) error {
	steps, ok := numbers.Parse(list)
	if !ok {
		return errors.New("it takes steps such as 2 or 0-3,8")
	}
	f.steps = append(f.steps, steps...)
	return nil
}

// addTo gives the flag to every command that reads a run.
func (f *stepFlag) addTo(root *cobra.Command) {
	for _, command := range root.Commands() {
		if slices.ContainsFunc(strings.Fields(command.Use), func(word string) bool { return word == "DB" || word == "BEFORE" || word == "INPUT..." }) {
			command.Flags().Var(f, "step", "count only these `STEPS`, such as 2 or 0-3,8, with the GPU work that they launched")
			complete(command, "step", cobra.NoFileCompletions)
		}
	}
}

// stepError says that a database could be opened, but not its steps.
type stepError struct{ error }

// openSteps opens, through the cache, what --step leaves of the database of path.
func (a *app) openSteps(ctx context.Context, path string, whole *rundb.DB) (*rundb.DB, error) {
	databases, err := cache.Default()
	if err != nil {
		return nil, stepError{err}
	}
	options := a.limits.bound(ingest.Options{Force: true, Steps: a.steps.String()})
	dir, err := databases.Derived(path, "--step "+options.Steps, whole.Manifest().Generation, func(dest string) error {
		return ingest.Excerpt(ctx, whole.Dir(), dest, options)
	})
	if err != nil {
		return nil, stepError{fmt.Errorf("%s: %w", path, err)}
	}
	return rundb.Open(dir)
}
