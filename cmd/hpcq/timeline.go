package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/snapshot"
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
	var path string
	command := &cobra.Command{
		Use:   "timeline DB",
		Short: "Draw what each thread and stream did over time",
		Long: `Draws a lane for each thread and GPU stream. A cell has the colour of the
function that takes most of it at one depth of the call stack, and is as high as
it is busy. Lanes that do not fit are folded with their like.

Times count from the start of the run. A large picture is drawn from an index
and says that it is approximate. To zoom and pan, run hpcq tui and press 5.`,
		Example: `  hpcq timeline run.hpcq
  hpcq timeline run.hpcq --from 1.2s --to 1.25s --rank 0-3 --depth 5
  hpcq timeline ./traces --step 3 --depth 0 -o step3.svg`,
		SuggestFor: []string{"trace"},
		Args:       oneDatabase,
	}
	flags := command.Flags()
	addCountWithin(command, &options.Width, "width", 0, minTimelineWidth, maxTimelineWidth, "draw `N` columns (default: the terminal's, or 160 for a file)")
	addCountWithin(command, &options.Rows, "rows", 32, 1, maxTimelineRows, "fold the lanes into at most `N` rows")
	addWindow(command, &options.From, &options.To)
	addCount(command, &options.Depth, "depth", 0, "colour by the function `N` calls deep, or by the innermost for 0 (default: where the run has phases)")
	addRanks(command, &options.Ranks)
	addAllThreads(command, &options.AllThreads)
	flags.BoolVar(&options.Exact, "exact", false, "read every span, however long that takes")
	flags.StringVarP(&path, "output", "o", "", "write the picture to `FILE`, which ends in .svg or .png")
	theme := addTheme(command, "dark", "light")
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		writeImage := imageWriters[strings.ToLower(filepath.Ext(path))]
		switch {
		case path != "" && writeImage == nil:
			return usageErrorf("-o takes a file that ends in .svg or .png, not %q", path)
		case path != "" && *format == "json":
			return usageErrorf("-o writes a picture, and --format json prints figures: choose one")
		case flags.Changed("width"):
		case path != "":
			options.Width = imageTimelineWidth
		default:
			options.Width = min(max(cmp.Or(widthOf(a.stdout), pipedTimelineWidth), minTimelineWidth), maxTimelineWidth)
		}
		if !flags.Changed("depth") {
			options.Depth = picture.AutomaticDepth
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
		dark := *theme == "dark"
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", args[0], err)
		case *format == "json":
			return report.WriteJSON(a.stdout, sheet.Data())
		case path == "":
			return a.printSheet(sheet, dark)
		}
		return output.WriteFile(path, func(out io.Writer) error { return writeImage(out, sheet.Draw(palette.New(dark, false)), dark) })
	}
	return command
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
