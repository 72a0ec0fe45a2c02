package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/manpage"
)

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "man DIR",
		Short:             "Write a manual page for each command into a folder",
		Example:           `  hpcq man ~/.local/share/man/man1`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(command *cobra.Command, args []string) error {
			if err := os.MkdirAll(args[0], 0o777); err != nil {
				return err
			}
			return writePages(command.Root(), args[0], thisBuild())
		},
	}
}

func writePages(command *cobra.Command, dir string, b build) error {
	page := manpage.Of(command, b.Release, b.CommitDate)
	if err := os.WriteFile(filepath.Join(dir, manpage.Name(command)+".1"), []byte(page), 0o666); err != nil {
		return err
	}
	for _, below := range command.Commands() {
		if below.IsAvailableCommand() {
			if err := writePages(below, dir, b); err != nil {
				return err
			}
		}
	}
	return nil
}
