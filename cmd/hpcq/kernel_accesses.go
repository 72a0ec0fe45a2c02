package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/accessmap"
	"github.com/hpcq/hpcq/internal/report"
)

// addAccessFlags adds the flags that choose what the maps of a simulated kernel show.
func addAccessFlags(command *cobra.Command) *report.AccessOptions {
	var o report.AccessOptions
	flags := command.Flags()
	flags.IntVar(&o.Launch, "launch", 0, "map the accesses of the `N`th simulated launch (default: the first)")
	flags.Int64SliceVar(&o.Instance, "instance", nil, "map only the block or program instance `X[,Y[,Z]]`")
	flags.Lookup("instance").DefValue = ""
	flags.Int32Var(&o.Line, "line", 0, "map only the source line `N`")
	flags.Int64Var(&o.RowLength, "row-length", 0, "draw flat buffers as rows of `N` elements")
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		switch {
		case min(int64(o.Launch), int64(o.Line), o.RowLength) < 0:
			return usageErrorf("--launch, --line and --row-length take numbers from 1 on")
		case o.RowLength > accessmap.LongestRow:
			return usageErrorf("--row-length must be at most %d", accessmap.LongestRow)
		case len(args) < 2 && slices.ContainsFunc([]string{"launch", "instance", "line", "row-length"}, flags.Changed):
			return usageErrorf("--launch, --instance, --line and --row-length need the name of a kernel")
		}
		return nil
	}
	return &o
}
