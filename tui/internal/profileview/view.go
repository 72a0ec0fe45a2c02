// Package profileview is the four views of one profile: top-down, bottom-up,
// flat and flame graph. They share what is selected, and the panes below them.
package profileview

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Mode is one of the four views.
type Mode int

// The modes, in the order of their keys.
const (
	TopDown Mode = iota
	BottomUp
	Flat
	Flame
)

// View is the profile in its current mode.
type View struct {
	ctx           context.Context
	db            *rundb.DB
	mode          Mode
	width, height int

	profile *rundb.Profile // nil until the first is loaded
	err     error          // why that failed
	wanted  rundb.Selection
	undo    []rundb.Selection
	loading ui.Job[loaded]
	derived []string  // the user's definitions of metrics
	pending []tea.Msg // what waits for the whole profile

	compared *compared // nil for one run

	lists    [calltree.Modules + 1]list
	flatBy   calltree.Shape
	flame    flame
	search   search
	locating ui.Job[cct.ID]

	prompt *prompt
	picker *picker
	pane   pane
	source sourcePane
	plot   plotPane
}

// New returns the view. It loads the profile when it is first shown.
func New(ctx context.Context, db *rundb.DB) *View {
	v := &View{ctx: ctx, db: db, flatBy: calltree.Functions}
	for shape := range v.lists {
		l := &v.lists[shape]
		l.shape = calltree.Shape(shape)
		l.order = calltree.Order{Exclusive: l.shape != calltree.TopDown, ByValue: true}
	}
	return v
}

// SetMode turns to another mode. ui.Shown must follow.
func (v *View) SetMode(mode Mode) { v.mode, v.picker = mode, nil }

// About says how long and how wide the run was, once that is known.
func (v *View) About() string {
	if v.profile == nil || v.compared != nil {
		return ""
	}
	var parts []string
	run := v.profile.Run
	if run.OnlySteps != "" {
		parts = append(parts, "step "+run.OnlySteps)
	}
	if run.ElapsedNS.Valid {
		parts = append(parts, text.Duration(float64(run.ElapsedNS.Value)))
	}
	if run.WorldSize.Value > run.Ranks {
		parts = append(parts, text.Integer(run.Ranks)+" of "+text.Count(run.WorldSize.Value, "rank"))
	} else if run.ActivePeers > 1 {
		parts = append(parts, text.Count(run.ActivePeers, run.Peer))
	}
	return strings.Join(parts, " · ")
}

// Typing implements ui.View.
func (v *View) Typing() bool { return v.prompt != nil }

// list returns the current list. The flame graph goes by the top-down one's metric.
func (v *View) list() *list {
	return &v.lists[[]calltree.Shape{calltree.TopDown, calltree.BottomUp, v.flatBy, calltree.TopDown}[v.mode]]
}

// ready reports whether the current mode has a profile to show.
func (v *View) ready() bool {
	return v.profile != nil && len(v.profile.Columns) > 0 && (!v.profile.IsPreview || v.mode == TopDown)
}

// current returns the row under the cursor, or nil if there is none yet.
func (v *View) current() *calltree.Row {
	switch l := v.list(); {
	case !v.ready():
	case v.mode == Flame && v.flame.profile == v.profile:
		return v.flame.tree.NodeRow(v.flame.cursor)
	case v.mode != Flame && l.shows(v.profile):
		return l.lines[l.cursor].Row
	}
	return nil
}

// Update implements ui.View.
func (v *View) Update(msg tea.Msg) tea.Cmd {
	commands := []tea.Cmd{v.update(msg), v.catchUp()}
	for len(v.pending) > 0 && v.isSettled() {
		next := v.pending[0]
		v.pending = v.pending[1:]
		commands = append(commands, v.handle(next), v.catchUp())
	}
	if v.current() != nil && !v.profile.IsPreview {
		commands = append(commands, v.updatePane())
	}
	return tea.Batch(commands...)
}

// isSettled reports whether what is on the screen is whole, and no other is about to replace it.
func (v *View) isSettled() bool { return v.current() != nil && !v.profile.IsPreview && !v.isBusy() }

func (v *View) isBusy() bool {
	return v.loading.Running() || v.list().building.Running() || v.search.job.Running() || v.locating.Running()
}

// catchUp brings the current mode in line with the profile.
func (v *View) catchUp() tea.Cmd {
	if !v.ready() {
		return nil
	}
	l := v.list()
	if l.order.Column >= len(v.profile.Columns) {
		l.order.Column = 0
	}
	if v.mode == Flame {
		v.flame.show(v.profile, l.order.Column, v.compared != nil)
		return nil
	}
	return l.show(v.ctx, v.profile)
}

func (v *View) update(msg tea.Msg) tea.Cmd {
	if done, ok := v.loading.Done(msg); ok {
		return v.adopt(done)
	}
	if done, ok := v.search.job.Done(msg); ok {
		return v.found(done)
	}
	if done, ok := v.locating.Done(msg); ok {
		if done.Err != nil {
			return ui.Fail(done.Err)
		}
		return v.reveal(done.Value)
	}
	for i := range v.lists {
		v.lists[i].receive(msg)
	}
	v.source.receive(msg)
	v.plot.receive(msg)
	switch msg := msg.(type) {
	case ui.Resized:
		v.width, v.height = msg.Width, msg.Height
	case ui.Shown:
		if v.profile == nil && v.err == nil && !v.loading.Running() {
			return v.loadFirst()
		}
	case ui.ShowContext, ui.ShowWindow:
		v.pending = append(v.pending, msg)
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		return v.input(msg)
	}
	return nil
}

// handle acts on a message that needs the whole profile.
func (v *View) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.ShowContext:
		db, profile := v.db, v.profile
		return v.locating.Start(v.ctx, func(context.Context) (cct.ID, error) { return db.NodeOf(profile, msg.Ctx) })
	case ui.ShowWindow:
		return v.chooseWindow(msg.From, msg.To)
	case deferred:
		return msg()
	}
	return nil
}

// deferred is an action that waits for the whole profile.
type deferred func() tea.Cmd

// once does something as soon as the screen has settled, which is mostly at once.
func (v *View) once(action deferred) tea.Cmd {
	v.pending = append(v.pending, action)
	return nil
}

// reveal puts the cursor on a node, or on its function.
func (v *View) reveal(id cct.ID) tea.Cmd {
	if !v.ready() {
		return nil
	}
	if v.mode == Flame {
		v.flame.reveal(id)
		return nil
	}
	l := v.list()
	command := tea.Batch(l.show(v.ctx, v.profile), l.goTo(v.ctx, l.tree.PathTo(id)))
	if !l.tree.HasCost(id) {
		return tea.Batch(command, ui.Send(ui.Say{Text: v.profile.Tree.Frame(id).ShortName() + " has no cost in what is selected; this is the nearest row that has."}))
	}
	return command
}

// column returns the metric that the current mode goes by, and leading its sums.
func (v *View) column() rundb.Column { return v.profile.Columns[v.list().order.Column] }
func (v *View) leading() *rundb.Sums { return &v.profile.Sums[v.column().Sum] }
