package findings

import (
	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Where the columns of the list end or begin.
const (
	lostEnd, shareEnd = 9, 16
	barStart, barSize = 17, 8
	ruleStart         = 26
	titleStart        = 50
)

// listHeight leaves the details what they need at 80x24.
func (v *View) listHeight() int {
	const details = 12
	return min(max(v.rows(), 1), max(v.height-details-2, v.height/3, 1))
}

// Draw implements ui.View.
func (v *View) Draw(c canvas.Canvas, theme *palette.Theme) {
	switch {
	case v.err != nil:
		ui.Notice(c, v.err.Error(), theme.Warning)
	case v.loading.Running():
		ui.Notice(c, "Looking for faults…", theme.Dim)
	case v.advice == nil:
		ui.Notice(c, "Press enter to look for faults.", theme.Dim)
	case v.rows() == 0:
		ui.Notice(c, "No rule finds a fault.", theme.Plain)
	default:
		height := v.listHeight()
		v.drawHeading(c.Row(0), theme)
		v.top = ui.Scrolled(v.top, v.cursor, height, v.rows())
		for y := range height {
			v.drawRow(c.Row(1+y), v.top+y, theme)
		}
		v.drawDetails(c.Sub(0, height+1, c.Width(), c.Height()), theme)
	}
}

func (v *View) drawHeading(c canvas.Canvas, theme *palette.Theme) {
	c.TextRight(lostEnd, 0, "lost", theme.Dim)
	c.TextRight(shareEnd, 0, "share", theme.Dim)
	c.Text(ruleStart, 0, "rule", theme.Dim)
	c.Text(titleStart, 0, text.Count(len(v.advice.findings), "finding"), theme.Dim)
}

func (v *View) drawRow(c canvas.Canvas, row int, theme *palette.Theme) {
	if row == len(v.advice.findings) {
		c.Text(ruleStart, 0, text.Count(len(v.advice.notChecked), "rule")+" not checked", theme.Dim)
	} else {
		f := &v.advice.findings[row]
		lost, share := advise.Figures(f)
		c.TextRight(lostEnd, 0, lost, theme.Plain)
		c.TextRight(shareEnd, 0, share, theme.Dim)
		ui.Bar(c.Sub(barStart, 0, barSize, 1), f.Share.Value, theme.Warning)
		c.Text(ruleStart, 0, f.Rule, theme.Accent)
		c.Text(c.Text(titleStart, 0, f.Title, theme.Plain), 0, advise.Place(f, "  "), theme.Dim)
	}
	if row == v.cursor {
		c.Restyle(theme.Selected)
	}
}

func (v *View) drawDetails(c canvas.Canvas, theme *palette.Theme) {
	const textStart, widest = 8, 110
	title, details := "Not checked", []advise.Detail{}
	if f := v.chosen(); f != nil {
		title, details = f.Title, advise.Details(f, v.advice.hasRanks)
	} else {
		for _, sentence := range advise.Unchecked(v.advice.notChecked) {
			details = append(details, advise.Detail{Label: "Why", Text: sentence})
		}
	}
	ui.Rule(c.Row(0), title, theme.Title, theme)
	var lines []advise.Detail
	for _, d := range details {
		if d.IsCommand { // the keys do its job
			continue
		}
		for _, line := range text.Wrap(text.Safe(d.Text), max(min(c.Width()-textStart-1, widest), 1)) {
			lines, d.Label = append(lines, advise.Detail{Label: d.Label, Text: line}), ""
		}
	}
	v.detailTop = max(min(v.detailTop, len(lines)-c.Height()+1), 0)
	for y, line := range lines[min(v.detailTop, len(lines)):] {
		c.Text(1, y+1, line.Label, theme.Dim)
		c.Text(textStart, y+1, line.Text, theme.Plain)
	}
}
