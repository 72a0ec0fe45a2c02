package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

// release is the newest release that this source is, or builds on.
const release = "1.0.0"

// build says which program this is. The commit is unknown to one that was not built in a clone.
type build struct {
	Release       string `json:"release"`
	Commit        string `json:"commit"`
	CommitDate    string `json:"commit_date"`
	Modified      bool   `json:"modified"`
	Go            string `json:"go"`
	Platform      string `json:"platform"`
	DuckDB        string `json:"duckdb"`
	FormatVersion int    `json:"format_version"`
}

func thisBuild() build {
	b := build{
		Release: release, Go: strings.TrimPrefix(runtime.Version(), "go"), Platform: runtime.GOOS + "-" + runtime.GOARCH,
		DuckDB: query.DuckDBVersion(), FormatVersion: schemas.FormatVersion,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				b.Commit = setting.Value
			case "vcs.time":
				b.CommitDate, _, _ = strings.Cut(setting.Value, "T")
			case "vcs.modified":
				b.Modified = setting.Value == "true"
			}
		}
	}
	return b
}

func (b build) String() string {
	source := ""
	if b.Commit != "" {
		source = fmt.Sprintf("commit %.12s of %s, ", b.Commit, b.CommitDate)
	}
	if b.Modified {
		source += "with changes, "
	}
	return fmt.Sprintf("hpcq %s (%sGo %s, %s)\nDuckDB %s\ndatabase format %d\n", b.Release, source, b.Go, b.Platform, b.DuckDB, b.FormatVersion)
}

func (a *app) versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "version",
		Short: "Name this build, its DuckDB and the database format that it writes",
		Example: `  hpcq version
  hpcq version --format json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := addResultFormat(command)
	command.RunE = func(*cobra.Command, []string) error {
		b := thisBuild()
		return a.print(*format, b, func(out io.Writer, _ report.Screen) error {
			_, err := fmt.Fprint(out, b)
			return err
		})
	}
	return command
}

// addVersionFlag makes --version do what the command does.
func addVersionFlag(root *cobra.Command) {
	root.Version = thisBuild().String()
	root.Flags().Bool("version", false, "name this build")
	root.SetVersionTemplate("{{.Version}}")
}
