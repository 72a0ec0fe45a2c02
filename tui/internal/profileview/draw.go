package profileview

import (
	"fmt"
	"image"
	"path"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// layout is where the parts of the view are.
type layout struct{ main, pane, detail image.Rectangle }

const (
	detailRows = 2
	// From this width on, the source stands beside the tree.
	besideFrom = 160
)

func (v *View) layout() (l layout) {
	body := max(v.height-detailRows, 0)
	l.main, l.detail = image.Rect(0, 0, v.width, body), image.Rect(0, body, v.width, v.height)
	switch {
	case v.pane == noPane:
	case v.pane == codePane && v.width >= besideFrom:
		l.main.Max.X = v.width * 11 / 20
		l.pane = image.Rect(l.main.Max.X+1, 0, v.width, body)
	default: // the pane's title says what the detail would
		l.main.Max.Y = v.height / 2
		l.pane, l.detail = image.Rect(0, l.main.Max.Y, v.width, v.height), image.Rectangle{}
	}
	return l
}

func within(c canvas.Canvas, r image.Rectangle) canvas.Canvas {
	return c.Sub(r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

// Draw implements ui.View.
func (v *View) Draw(c canvas.Canvas, theme *palette.Theme) {
	switch row := v.current(); {
	case v.err != nil:
		ui.Notice(c, v.err.Error(), theme.Warning)
	case v.profile != nil && len(v.profile.Columns) == 0:
		ui.Notice(c, "No metric of this run has a value, so it has no profile. Try the timeline (5) or SQL (6).", theme.Plain)
	case v.picker != nil:
		v.drawPicker(c, theme)
	case row == nil:
		ui.Notice(c, "Reading the profile…", theme.Dim)
	default:
		v.drawProfile(c, row, theme)
	}
	if v.prompt != nil {
		v.prompt.draw(c.Row(max(c.Height()-1, 0)), theme)
	}
}

func (v *View) drawProfile(c canvas.Canvas, row *calltree.Row, theme *palette.Theme) {
	areas := v.layout()
	if v.mode == Flame {
		v.drawFlame(within(c, areas.main), theme)
	} else {
		v.drawList(within(c, areas.main), theme)
	}
	v.drawDetail(within(c, areas.detail), row, theme)
	switch pane := within(c, areas.pane); v.pane {
	case codePane:
		v.source.draw(pane, theme)
	case peerPlot, threadPlot:
		v.plot.draw(pane, v.pane == threadPlot, theme)
	}
}

func place(f *cct.Frame) string { return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line) }

// percent returns a share to one decimal; "0.0" is more than nothing.
func percent(part, whole float64) string {
	if whole == 0 {
		return "0"
	} else if share := 100 * part / whole; share < 99.95 {
		return fmt.Sprintf("%.1f", share)
	}
	return fmt.Sprintf("%.0f", 100*part/whole)
}

// sideOf returns the style of a metric's bars.
func sideOf(metric schemas.Metric, theme *palette.Theme) canvas.Style {
	if strings.HasPrefix(metric.Name, "gpu_") || strings.HasPrefix(metric.Name, schemas.StallPrefix) {
		return theme.GPU
	}
	return theme.CPU
}
