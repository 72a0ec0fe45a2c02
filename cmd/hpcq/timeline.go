package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/canvas"
	files "github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/snapshot"
	"github.com/hpcq/hpcq/schemas"
)

const (
	minTimelineWidth, maxTimelineWidth = 20, 2000
	maxTimelineRows                    = 1000
	pipedTimelineWidth                 = 100
	imageTimelineWidth                 = 160
)

var imageWriters = map[string]func(io.Writer, canvas.Canvas, bool) error{".svg": snapshot.SVG, ".png": snapshot.PNG}

func (a *app) timelineCommand() *cobra.Command {
	var options picture.Options
	var ranks []string
	var output string
	command := &cobra.Command{
		Use:   "timeline DB",
		Short: "Draw what each thread and stream did over time",
		Long: `Draws a lane for each thread and GPU stream. A cell has the colour of the function
that takes most of it at one depth of the call stack, and is as high as it is busy.
Lanes that do not fit are folded with their like.

Times count from the start of the run. A large picture is drawn from an index and
says that it is approximate. To zoom and pan, run hpcq tui and press 5.`,
		Example: `  hpcq timeline run.hpcq
  hpcq timeline run.hpcq --from 1.2s --to 1.25s --rank 0-3 --depth 5
  hpcq timeline ./traces --step 3 --depth 0 -o step3.svg`,
		Args: oneDatabase,
	}
	flags := command.Flags()
	flags.IntVar(&options.Width, "width", 0, "draw `N` columns (default: the terminal's, or 160 for a file)")
	flags.IntVar(&options.Rows, "rows", 32, "fold the lanes into at most `N` rows")
	flags.Var(timeFlag{&options.From}, "from", "start at `TIME`, such as 1.5s, 20ms or 300us")
	flags.Var(timeFlag{&options.To}, "to", "end at `TIME`")
	flags.IntVar(&options.Depth, "depth", 0, "colour by the function `D` calls deep, or by the innermost for 0 (default: where the run has phases)")
	flags.StringSliceVar(&ranks, "rank", nil, "draw only these `RANKS`, such as 2 or 0-3,8")
	flags.BoolVar(&options.AllThreads, "all-threads", false, "draw the threads that only wait in a runtime's event loop, too")
	flags.BoolVar(&options.Exact, "exact", false, "read every span, however long that takes")
	flags.StringVarP(&output, "output", "o", "", "write the picture to `FILE`, which ends in .svg or .png")
	background := addChoice(command, "background", "what the colours are to suit", "dark", "light")
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		writeImage := imageWriters[strings.ToLower(filepath.Ext(output))]
		switch {
		case output != "" && writeImage == nil:
			return usageErrorf("-o takes a file that ends in .svg or .png, not %q", output)
		case output != "" && *format == "json":
			return usageErrorf("-o writes a picture, and --format json prints figures: choose one")
		case flags.Changed("width"):
		case output != "":
			options.Width = imageTimelineWidth
		default:
			options.Width = min(max(cmp.Or(widthOf(a.stdout), pipedTimelineWidth), minTimelineWidth), maxTimelineWidth)
		}
		if err := checkTimelineOptions(options); err != nil {
			return err
		}
		if !flags.Changed("depth") {
			options.Depth = picture.AutomaticDepth
		}
		if options.Ranks, err = parseRanks(ranks); err != nil {
			return err
		}
		db, err := a.open(command.Context(), args[0])
		if err != nil {
			return err
		}
		defer db.Close()
		timeline, err := db.Timeline(command.Context())
		if err != nil {
			return err
		}
		sheet, err := picture.NewSheet(command.Context(), timeline, options)
		dark := *background == "dark"
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", args[0], err)
		case *format == "json":
			return report.WriteJSON(a.stdout, sheet.Data())
		case output == "":
			return a.printSheet(sheet, dark)
		}
		return files.WriteFile(output, func(out io.Writer) error { return writeImage(out, sheet.Draw(palette.New(dark, false)), dark) })
	}
	return command
}

func checkTimelineOptions(o picture.Options) error {
	switch {
	case o.Width < minTimelineWidth || o.Width > maxTimelineWidth:
		return usageErrorf("--width must be from %d to %d", minTimelineWidth, maxTimelineWidth)
	case o.Rows < 1 || o.Rows > maxTimelineRows:
		return usageErrorf("--rows must be from 1 to %d", maxTimelineRows)
	case o.Depth < 0:
		return usageErrorf("--depth must not be negative")
	case o.To.Valid && o.To.Value <= o.From.Value:
		return usageErrorf("--to must be later than --from")
	}
	return nil
}

func (a *app) printSheet(sheet *picture.Sheet, dark bool) error {
	styled := screenOf(a.stdout).Styled
	drawn := sheet.Draw(palette.New(dark, !styled))
	content := drawn.String
	if styled {
		content = drawn.Render
	}
	_, err := fmt.Fprintln(a.stdout, content())
	return err
}

// timeFlag is a time since the start of the run.
type timeFlag struct{ ns *schemas.Null[int64] }

func (f timeFlag) Type() string { return "time" }

func (f timeFlag) String() string {
	if !f.ns.Valid {
		return ""
	}
	return time.Duration(f.ns.Value).String()
}

func (f timeFlag) Set(value string) error {
	since, err := time.ParseDuration(strings.ReplaceAll(value, " ", ""))
	if err != nil || since < 0 {
		return errors.New("it takes a time since the start of the run, such as 1.5s, 20ms or 300us")
	}
	*f.ns = schemas.Some(int64(since))
	return nil
}
