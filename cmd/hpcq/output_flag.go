package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// outputFile returns the file that -o names, or "" for the standard output.
func outputFile(path string) string {
	if path == "-" || path == "/dev/stdout" {
		return ""
	}
	return path
}

// spareInputs refuses an -o that names a file which the command reads, as a trace and its export may both end in .json.
func (a *app) spareInputs(command *cobra.Command, args []string) error {
	path, _ := command.Flags().GetString("output") // empty if there is no such flag
	written, err := os.Stat(path)
	if err != nil || !written.Mode().IsRegular() {
		return nil
	}
	a.replaced = written
	extras, _ := command.Flags().GetStringArray("with")
	for _, extra := range extras {
		_, file, _ := strings.Cut(extra, "=")
		args = append([]string{file}, args...)
	}
	return a.spare("", args)
}

// spareFilesOf does the same for the inputs in a folder that has been opened as db.
func (a *app) spareFilesOf(ctx context.Context, folder string, db *rundb.DB) error {
	if a.replaced == nil {
		return nil
	}
	inputs, err := rundb.ReadAll(ctx, db, schemas.Inputs)
	var files []string
	for _, input := range inputs {
		files = append(files, input.Path)
	}
	return cmp.Or(err, a.spare(folder, files))
}

func (a *app) spare(folder string, files []string) error {
	for _, file := range files {
		path := filepath.Join(folder, file)
		if read, err := os.Stat(path); err == nil && os.SameFile(read, a.replaced) {
			return usageErrorf("-o would replace the input %s", path)
		}
	}
	return nil
}
