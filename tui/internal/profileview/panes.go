package profileview

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// pane is what is shown beside the profile about the row under the cursor.
type pane int

const (
	noPane pane = iota
	codePane
	peerPlot
	threadPlot
)

// subject is what a pane is about.
type subject struct {
	profile   *rundb.Profile
	sum       int
	exclusive bool
	row       *calltree.Row
}

// is reports whether a pane would be the same for both. The flame graph makes its rows anew each time.
func (s subject) is(other subject) bool {
	if s.row != nil && other.row != nil && s.row.Node != cct.None && s.row.Node == other.row.Node {
		other.row = s.row
	}
	return s == other
}

func (s subject) metric() schemas.Metric { return s.profile.Sums[s.sum].Metric }

func (v *View) toggleSource() {
	if v.pane == codePane {
		v.pane = noPane
	} else {
		v.pane = codePane
	}
}

func (v *View) nextPlot() {
	switch {
	case v.pane == threadPlot:
		v.pane = noPane
	case v.pane == peerPlot || v.profile.Peer == schemas.ThreadPeer:
		v.pane = threadPlot
	default:
		v.pane = peerPlot
	}
}

// updatePane starts the work for the open pane if the cursor has moved.
func (v *View) updatePane() tea.Cmd {
	row := v.current()
	about := subject{v.profile, v.column().Sum, v.mode != Flame && v.list().order.Exclusive && row.Node != cct.Root, row}
	if row.Inclusive[about.sum] == 0 { // as inside a kernel, where only samples reach
		about.sum = max(slices.IndexFunc(row.Inclusive, func(cost float64) bool { return cost != 0 }), 0)
	}
	switch v.pane {
	case codePane:
		return v.source.show(v.ctx, v.db, about)
	case peerPlot, threadPlot:
		return v.plot.show(v.ctx, v.db, about)
	}
	return nil
}
