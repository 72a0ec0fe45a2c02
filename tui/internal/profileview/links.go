package profileview

import (
	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

func (v *View) showOccurrences() tea.Cmd {
	row := v.current()
	if row.IsGroup || row.Node == cct.Root {
		return ui.Send(ui.Say{Text: "Choose a function to see when it ran."})
	}
	isFunction := row.Node == cct.None
	return v.link(row.Nodes()[0], func(stored cct.ID) tea.Msg { return ui.ShowOccurrences{Node: stored, Function: isFunction} })
}

// link sends a message about a node to another view, which knows only the database's outline.
func (v *View) link(node cct.ID, message func(stored cct.ID) tea.Msg) tea.Cmd {
	db, profile := v.db, v.profile
	return func() tea.Msg {
		stored, err := db.StoredNode(profile, node)
		if err != nil {
			return ui.Say{Text: err.Error(), IsError: true}
		}
		return message(stored)
	}
}

func (v *View) isOnKernel() bool {
	row := v.current()
	return row != nil && row.Frame != nil && row.Frame.Kind == cct.KindKernel
}

func (v *View) showKernel() tea.Cmd {
	return v.link(v.costliestNode(), func(stored cct.ID) tea.Msg { return ui.ShowKernel{At: stored, IsNode: true} })
}

// showTopDown goes to the costliest call path of the current row.
func (v *View) showTopDown() tea.Cmd {
	best := v.costliestNode()
	return tea.Batch(ui.Send(ui.ShowTopDown{}), v.inMode(TopDown, func() tea.Cmd { return v.reveal(best) }))
}

func (v *View) costliestNode() cct.ID {
	costs, best := v.leading().Inclusive, cct.None
	for _, id := range v.current().Nodes() {
		if best == cct.None || costs[id] > costs[best] {
			best = id
		}
	}
	return best
}

func (v *View) inMode(mode Mode, action func() tea.Cmd) tea.Cmd {
	defer func(before Mode) { v.mode = before }(v.mode)
	v.mode = mode
	return tea.Batch(v.catchUp(), action())
}
