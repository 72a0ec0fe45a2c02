package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/cache"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// readingFlags say how every command is to understand a run.
type readingFlags struct {
	alignsClocks  bool
	communication *regexp.Regexp
	tempDir       string
	listings      []string
}

func (f *readingFlags) addTo(root *cobra.Command) {
	for _, command := range root.Commands() {
		if !slices.ContainsFunc(strings.Fields(command.Use), func(word string) bool { return word == "DB" || word == "BEFORE" }) || command.Name() == "check" || command.Name() == "merge" {
			continue
		}
		command.Flags().BoolVar(&f.alignsClocks, "align-clocks", false, "take the offsets of 'analyze clocks' off each rank's times")
		addRegex(command, &f.communication, "communication", "count the kernels that match `REGEX` as communication, beside NCCL's and RCCL's")
		if slices.Contains([]string{"advise", "kernel", "sql", "summary", "tui"}, command.Name()) {
			addListings(command, &f.listings)
		}
	}
}

func (f *readingFlags) applyTo(db *rundb.DB, err error) (*rundb.DB, error) {
	if err == nil {
		db.SetCommunication(f.communication)
		db.SetTempDir(f.tempDir)
	}
	return db, err
}

// runFlags spells again the flags that change what a run holds, so that a suggested command shows the same figures.
func (a *app) runFlags() (words []string) {
	if steps := a.steps.String(); steps != "" {
		words = append(words, "--step", steps)
	}
	if a.reading.alignsClocks {
		words = append(words, "--align-clocks")
	}
	if a.reading.communication != nil {
		words = append(words, "--communication", a.reading.communication.String())
	}
	return words
}

// openAligned opens, through the cache, a copy of the database of path with its clocks corrected.
func (a *app) openAligned(ctx context.Context, path string, whole *rundb.DB) (*rundb.DB, error) {
	rows, err := rundb.Results(ctx, whole, schemas.ClockOffsets)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, fmt.Errorf("%s: --align-clocks needs collectives that several ranks have recorded, and this run has none", path)
	}
	offsets := map[int32]int64{}
	for _, row := range rows {
		offsets[row.Rank] = row.OffsetNS
	}
	databases, err := cache.Default()
	if err != nil {
		return nil, err
	}
	dir, err := databases.Derived(path, "--align-clocks", fmt.Sprint(whole.Manifest().Generation, offsets), func(dest string) error {
		return ingest.Align(ctx, whole.Dir(), dest, offsets, a.limits.bound(ingest.Options{Force: true}))
	})
	if err != nil {
		return nil, err
	}
	return rundb.Open(dir)
}
