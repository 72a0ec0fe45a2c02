package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// addWindow adds --from and --to, which are times since the start of the run.
func addWindow(command *cobra.Command, from, to *schemas.Null[int64]) {
	setter := func(ns *schemas.Null[int64]) func(string) error {
		return func(value string) error {
			since, err := time.ParseDuration(strings.ReplaceAll(value, " ", ""))
			if err != nil || since < 0 {
				return errors.New("it takes a time since the start of the run, such as 1.5s, 20ms or 300us")
			}
			if *ns = schemas.Some(int64(since)); to.Valid && to.Value <= from.Value {
				return errors.New("--to must be later than --from")
			}
			return nil
		}
	}
	addParsed(command, "from", "start at `TIME` since the start of the run, such as 1.5s, 20ms or 300us", "", setter(from))
	addParsed(command, "to", "end at `TIME` since the start of the run", "", setter(to))
}

// windowOf turns --from and --to into times since the Unix epoch. Without either, both are 0.
func windowOf(ctx context.Context, db *rundb.DB, from, to schemas.Null[int64]) (start, end int64, _ error) {
	if !from.Valid && !to.Valid {
		return 0, 0, nil
	}
	run, err := db.Run(ctx)
	if err != nil {
		return 0, 0, err
	}
	length := run.EndNS.Value - run.StartNS.Value
	if !run.StartNS.Valid {
		return 0, 0, errors.New("this run has no traces, so it cannot be cut by time")
	} else if from.Value >= length {
		return 0, 0, fmt.Errorf("the run ends after %s", text.Duration(length))
	}
	// One more, for what takes no time at the very end.
	if end = run.EndNS.Value + 1; to.Valid && to.Value < length {
		end = run.StartNS.Value + to.Value
	}
	return run.StartNS.Value + from.Value, end, nil
}
