package profileview

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// picker is the list of metrics.
type picker struct{ cursor, top int }

// offer is a metric in the picker. Its spec is how a selection asks for it.
type offer struct{ spec, name, total, about string }

func (v *View) offers() (offers []offer) {
	for _, m := range slices.Concat(v.profile.Metrics, v.profile.Computed) {
		o := offer{spec: m.Name, name: m.Name, about: m.Description}
		if m.Total.Value != 0 && !v.profile.Selection.HasWindow() {
			o.total = text.Quantity(m.Total.Value, m.Unit)
		}
		offers = append(offers, o)
	}
	for _, spec := range v.derived {
		name, formula, _ := strings.Cut(spec, "=")
		offers = append(offers, offer{spec: spec, name: strings.TrimSpace(name), about: "=" + formula})
	}
	return offers
}

// chosenMetrics returns the specs of the metrics that are shown, or about to be.
func (v *View) chosenMetrics() []string {
	specs := slices.Clone(v.wanted.Metrics)
	for i := 0; v.wanted.Metrics == nil && i < len(v.profile.Columns); i++ {
		specs = append(specs, v.profile.Columns[i].Metric.Name)
	}
	return specs
}

func (v *View) chooseMetrics(specs []string, then ...func()) tea.Cmd {
	return v.choose(func(s *rundb.Selection) { s.Metrics = specs }, append(then, func() {
		for i := range v.lists {
			v.lists[i].order.Column = 0
		}
	})...)
}

func (v *View) askFormula() {
	v.ask("Derive", "such as mean = gpu_kernel_time / gpu_kernel_count", "", func(spec string) tea.Cmd {
		if spec == "" {
			return nil
		} else if !strings.Contains(spec, "=") {
			spec += " = " + spec
		}
		return v.chooseMetrics(append(v.chosenMetrics(), spec), func() {
			if !slices.Contains(v.derived, spec) {
				v.derived = append(v.derived, spec)
			}
		})
	})
}

func (v *View) pickerInput(msg tea.Msg) tea.Cmd {
	p, offers := v.picker, v.offers()
	var key string
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		key = msg.String()
	case tea.MouseWheelMsg:
		p.cursor += ui.WheelRows(msg.Button)
	case tea.MouseClickMsg:
		if place := p.top + msg.Y - 1; msg.Y > 0 && place < len(offers) {
			p.cursor, key = place, "space"
		}
	}
	rows, _ := ui.MoveRows(key, v.height-2)
	p.cursor = max(min(p.cursor+rows, len(offers)-1), 0)
	spec, chosen := offers[p.cursor].spec, v.chosenMetrics()
	others := slices.DeleteFunc(slices.Clone(chosen), func(other string) bool { return other == spec })
	switch {
	case key == "enter":
		v.picker = nil
		return v.chooseMetrics(slices.Insert(others, 0, spec), v.startOver)
	case key == "space" && len(others) == len(chosen):
		return v.chooseMetrics(append(chosen, spec))
	case key == "space" && len(others) > 0:
		return v.chooseMetrics(others)
	case key == "=":
		v.askFormula()
	case key == "esc" || key == "m":
		v.picker = nil
	}
	return nil
}

func (v *View) drawPicker(c canvas.Canvas, theme *palette.Theme) {
	p, offers, chosen := v.picker, v.offers(), v.chosenMetrics()
	ui.Rule(c.Row(0), "Metrics, with their totals over all threads", theme.Title, theme)
	p.cursor = min(p.cursor, len(offers)-1)
	p.top = ui.Scrolled(p.top, p.cursor, c.Height()-1, len(offers))
	names := 0
	for _, o := range offers {
		names = min(max(names, text.Width(text.Safe(o.name))), c.Width()/2)
	}
	for y, o := range offers[p.top:] {
		row, box, style := c.Row(y+1), "[ ]", theme.Plain
		if slices.Contains(chosen, o.spec) {
			box, style = "[x]", theme.Title
		}
		x := row.Text(1, 0, box, style) + 1
		row.Sub(x, 0, names, 1).Text(0, 0, o.name, style)
		x += names + valueWidth + 2
		row.TextRight(x, 0, o.total, theme.Plain)
		row.Text(x+2, 0, o.about, theme.Dim)
	}
	c.Row(p.cursor - p.top + 1).Restyle(theme.Selected)
}
