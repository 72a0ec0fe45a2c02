package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// outputFile returns the file that -o names, or "" for the standard output.
func outputFile(path string) string {
	if path == "-" || path == "/dev/stdout" {
		return ""
	}
	return path
}

// spareInputs refuses an -o that names a file which the command reads, as a trace and its export may both end in .json.
func spareInputs(command *cobra.Command, args []string) error {
	path, _ := command.Flags().GetString("output") // empty if there is no such flag
	written, err := os.Stat(path)
	if err != nil || !written.Mode().IsRegular() {
		return nil
	}
	extras, _ := command.Flags().GetStringArray("with")
	for _, extra := range extras {
		_, file, _ := strings.Cut(extra, "=")
		args = append([]string{file}, args...)
	}
	for _, arg := range args {
		if read, err := os.Stat(arg); err == nil && os.SameFile(read, written) {
			return usageErrorf("-o would replace the input %s", arg)
		}
	}
	return nil
}
