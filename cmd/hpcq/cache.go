package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/cache"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/text"
)

type cacheListing struct {
	Dir     string        `json:"folder"`
	Limit   int64         `json:"limit_bytes"`
	Bytes   int64         `json:"bytes"`
	Entries []cache.Entry `json:"entries"`
	Cleared bool          `json:"cleared"`
}

func (a *app) cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache [show|clear]",
		Short: "Show or clear the databases made of raw inputs",
		Long: `A command that is given profiler output instead of a database ingests it into a
cache, and does so again when the input or hpcq changes. What --step leaves of a
database is kept there too. The cache lies in $HPCQ_CACHE, else in hpcq under
the XDG cache folder. Beyond $HPCQ_CACHE_LIMIT (default 10GiB) the least
recently used databases are removed.`,
		Example:   "  hpcq cache\n  hpcq cache clear",
		ValidArgs: []cobra.Completion{"show", "clear"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	format := addResultFormat(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		databases, err := cache.Default()
		if err != nil {
			return err
		}
		listing := cacheListing{Dir: databases.Dir, Limit: databases.Limit, Cleared: len(args) > 0 && args[0] == "clear"}
		list := databases.Entries
		if listing.Cleared {
			list = databases.Clear
		}
		if listing.Entries, err = list(); err != nil {
			return err
		}
		for _, entry := range listing.Entries {
			listing.Bytes += entry.Bytes
		}
		return a.print(*format, listing, listing.writeText)
	}
	return command
}

func (l cacheListing) writeText(out io.Writer, _ report.Screen) error {
	var page strings.Builder
	content := text.Count(len(l.Entries), "database") + ", " + text.Bytes(float64(l.Bytes))
	if l.Cleared {
		fmt.Fprintf(&page, "%s: removed %s\n", text.Safe(l.Dir), content)
	} else {
		fmt.Fprintf(&page, "%s: %s of at most %s\n", text.Safe(l.Dir), content, text.Bytes(float64(l.Limit)))
		for _, entry := range l.Entries {
			fmt.Fprintf(&page, "%10s  %s  %s\n", text.Bytes(float64(entry.Bytes)), entry.Used.Format(time.DateTime), text.Safe(entry.Input))
		}
	}
	_, err := io.WriteString(out, page.String())
	return err
}
