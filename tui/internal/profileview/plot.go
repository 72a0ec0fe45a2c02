package profileview

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// plotPane shows how a row's cost is shared among ranks or threads.
type plotPane struct {
	wanted subject
	job    ui.Job[plotted]
	shown  ui.Result[plotted]
}

type plotted struct {
	subject
	rundb.Spread
	title string
}

func (p *plotPane) show(ctx context.Context, db *rundb.DB, about subject) tea.Cmd {
	if about.is(p.wanted) {
		return nil
	}
	p.wanted = about
	return p.job.Start(ctx, func(ctx context.Context) (plotted, error) {
		row, nodes := about.row, about.row.Nodes()
		title := row.Frame.ShortName()
		if row.Node == cct.Root {
			title = "total"
		} else if nodes[0] != row.Place() {
			title = about.profile.Tree.Frame(nodes[0]).ShortName() + " below " + title
		}
		spread, err := db.Spread(ctx, about.profile, about.sum, rundb.Part{Nodes: nodes, Exclusive: about.exclusive})
		return plotted{about, spread, title}, err
	})
}

func (p *plotPane) receive(msg tea.Msg) {
	if done, ok := p.job.Done(msg); ok {
		p.shown = done
	}
}

// plot is portions ready to be drawn.
type plot struct {
	portions   []rundb.Portion
	mean, peak float64
	unit       string
	style      canvas.Style
}

func (p *plotPane) draw(c canvas.Canvas, byThread bool, theme *palette.Theme) {
	shown := p.shown.Value
	if !drawPaneState(c, shown.profile != nil, p.shown.Err, theme) {
		return
	}
	portions, peer, cost := shown.Peers, shown.Peer, "inclusive"
	if byThread {
		portions, peer = shown.Threads, schemas.ThreadPeer
	}
	if shown.exclusive {
		cost = "exclusive"
	}
	x := ui.Rule(c.Row(0), text.Truncate(text.Safe(shown.title), c.Width()/2), theme.Title, theme)
	c.Text(x, 0, fmt.Sprintf("%s %s by %s ", cost, shown.metric().Name, peer), theme.Dim)
	body := c.Sub(1, 2, c.Width()-2, c.Height())
	byValue := func(a, b rundb.Portion) int { return cmp.Compare(a.Value, b.Value) }
	if len(portions) == 0 || slices.MaxFunc(portions, byValue).Value <= 0 {
		ui.Notice(body, fmt.Sprintf("No %s has any %s %s here.", peer, cost, shown.metric().Name), theme.Dim)
		return
	}
	least, most := slices.MinFunc(portions, byValue), slices.MaxFunc(portions, byValue)
	drawn := plot{portions: portions, peak: most.Value, unit: shown.metric().Unit, style: sideOf(shown.metric(), theme)}
	for _, portion := range portions {
		drawn.mean += portion.Value / float64(len(portions))
	}
	x = c.Text(1, 1, fmt.Sprintf("max/mean %.2f", most.Value/drawn.mean), theme.Title)
	c.Text(x, 1, fmt.Sprintf("  mean %s  max %s (%s)  min %s (%s)", drawn.quantity(drawn.mean), drawn.quantity(most.Value), most.Name, drawn.quantity(least.Value), least.Name), theme.Plain)
	if len(portions) <= body.Height() {
		drawn.drawRows(body, theme)
	} else {
		drawn.drawColumns(body, theme)
	}
	if p.job.Running() {
		ui.Stale(body)
	}
}

// drawPaneState draws a pane that has failed or has nothing yet, and reports whether it has its content instead.
func drawPaneState(c canvas.Canvas, isLoaded bool, err error, theme *palette.Theme) bool {
	ui.Rule(c.Row(0), "", theme.Dim, theme)
	if body := c.Sub(0, 1, c.Width(), c.Height()); err != nil {
		ui.Notice(body, err.Error(), theme.Warning)
	} else if !isLoaded {
		ui.Notice(body, "Reading…", theme.Dim)
	}
	return isLoaded && err == nil
}

func (p plot) quantity(value float64) string { return text.Quantity(value, p.unit) }

// styleOf marks the greatest portion, if it stands out.
func (p plot) styleOf(value float64, theme *palette.Theme) canvas.Style {
	if value == p.peak && value > 1.05*p.mean {
		return theme.Warning
	}
	return p.style
}

// drawRows gives each portion a named bar.
func (p plot) drawRows(c canvas.Canvas, theme *palette.Theme) {
	names := 0
	for _, portion := range p.portions {
		names = min(max(names, text.Width(text.Safe(portion.Name))), c.Width()/2)
	}
	for y, portion := range p.portions {
		c.Sub(0, y, names, 1).Text(0, 0, portion.Name, theme.Plain)
		x := names + valueWidth + 2
		c.TextRight(x, y, p.quantity(portion.Value), theme.Plain)
		ui.Bar(c.Sub(x+1, y, c.Width(), 1), portion.Value/p.peak, p.styleOf(portion.Value, theme))
	}
}

var risingEighths = []rune("▁▂▃▄▅▆▇█")

// drawColumns draws upright bars. Where portions share a column it shows their greatest, so that no straggler is lost.
func (p plot) drawColumns(c canvas.Canvas, theme *palette.Theme) {
	height := c.Height() - 1
	bars := c.Sub(valueWidth+2, 0, c.Width(), height)
	if height <= 0 || bars.Width() == 0 {
		return
	}
	meanRow := height - 1 - min(int(p.mean/p.peak*float64(height)), height-1)
	c.TextRight(valueWidth+1, meanRow, "mean", theme.Dim)
	c.TextRight(valueWidth+1, 0, p.quantity(p.peak), theme.Dim)
	count := min(len(p.portions), bars.Width())
	step := bars.Width() / count
	bars = bars.Sub(0, 0, count*step, height)
	bars.Row(max(meanRow, 0)).Fill("╌", theme.Rule)
	for i := range count {
		value := 0.0
		for _, portion := range p.portions[i*len(p.portions)/count : (i+1)*len(p.portions)/count] {
			value = max(value, portion.Value)
		}
		for y, left := height-1, int(value/p.peak*float64(8*height)+0.5); left > 0; y, left = y-1, left-8 {
			bars.Sub(i*step, y, max(step-1, 1), 1).Fill(string(risingEighths[min(left, 8)-1]), p.styleOf(value, theme))
		}
	}
	axis := c.Sub(valueWidth+2, height, count*step, 1)
	axis.Text(0, 0, p.portions[0].Name, theme.Dim)
	axis.TextRight(axis.Width(), 0, " "+p.portions[len(p.portions)-1].Name, theme.Dim)
	if note := "a column shows the greatest of several"; count < len(p.portions) && axis.Width() > 2*len(note) {
		axis.Text((axis.Width()-len(note))/2, 0, note, theme.Dim)
	}
}
