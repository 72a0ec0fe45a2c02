package profileview

import (
	"fmt"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

// narrowing lists what the user has chosen to leave out or rearrange.
func narrowing(p *rundb.Profile) (labels []string) {
	s := p.Selection
	add := func(applies bool, label string) {
		if applies {
			labels = append(labels, label)
		}
	}
	add(s.HasWindow(), text.Duration(float64(s.To-s.From))+" from "+text.Duration(float64(s.From-p.Run.StartNS.Value)))
	add(len(s.Ranks) > 0, "rank "+rundb.JoinRanges(s.Ranks))
	add(len(s.Threads) > 0, "thread "+rundb.JoinRanges(s.Threads))
	add(s.Filter != "", "through "+s.Filter)
	add(len(s.Drop) > 0, "without "+shortNames(s.Drop))
	add(len(s.Hide) > 0, "hiding "+shortNames(s.Hide))
	add(s.AllThreads, "all threads")
	add(s.Unfolded, "unfolded")
	add(s.ChargeForward, "charged forward")
	return labels
}

func shortNames(names []string) string {
	if len(names) == 0 {
		return ""
	}
	last := cct.ShortName(names[len(names)-1])
	if len(names) > 1 {
		return fmt.Sprintf("%s and %d more", last, len(names)-1)
	}
	return last
}

// defaults lists what was chosen for the user, each with the key that undoes it.
func defaults(p *rundb.Profile) (labels []string) {
	if p.Hidden > 0 {
		labels = append(labels, text.Count(p.Hidden, "idle thread")+" left out (a)")
	}
	if p.Folded != (rundb.Folding{}) {
		labels = append(labels, "folded (F)")
	}
	return labels
}

// drawScope says what is selected, and whether work is under way.
func (v *View) drawScope(c canvas.Canvas, theme *palette.Theme) {
	end := c.Width()
	if v.profile.IsPreview {
		end = c.TextRight(end, 0, " some rows are still being read… ", theme.Warning)
	} else if v.isBusy() {
		end = c.TextRight(end, 0, " working… esc cancels ", theme.Warning)
	}
	c, x := c.Sub(0, 0, end, 1), 0
	for _, label := range narrowing(v.profile) {
		x = c.Text(x, 0, " "+label+" ", theme.Selected(theme.Plain)) + 1
	}
	for _, label := range append(v.compared.labels(), defaults(v.profile)...) {
		if x+text.Width(label) <= c.Width() {
			x = c.Text(x, 0, label, theme.Dim) + 2
		}
	}
}
