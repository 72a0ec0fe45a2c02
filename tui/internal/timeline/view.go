// Package timeline is the view of what each thread and stream did over time.
package timeline

import (
	"context"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// View is the timeline.
type View struct {
	ctx context.Context
	db  *rundb.DB

	opening ui.Job[opened]
	run     *rundb.Timeline // nil until it is open
	early   []tea.Msg       // what came while it was opened
	err     error

	scope
	history     []scope
	showWaiting bool
	waiting     int         // threads that showWaiting shows or hides
	open        map[int]int // the lanes that are opened, with the first depth that each shows
	deepest     map[int]int // the deepest stack seen on a lane
	solo        int         // a lane that a link has led to, and that is not folded
	pane        paneMode
	marks       *rundb.Marks
	prompt      *textinput.Model // while a name is typed

	cursor    cursor
	selection selection
	found     found
	press     press

	width, height int
	layout        layout
	work
}

// scope is what can be undone.
type scope struct {
	interval.Interval
	lanes []int
	depth int
}

const noLane = -1

// New returns the view. It reads nothing until it is first shown.
func New(ctx context.Context, db *rundb.DB) *View {
	return &View{ctx: ctx, db: db, open: map[int]int{}, deepest: map[int]int{}, solo: noLane}
}

// Typing reports whether a name is being typed.
func (v *View) Typing() bool { return v.prompt != nil }

// Update implements ui.View.
func (v *View) Update(msg tea.Msg) tea.Cmd {
	if size, ok := msg.(ui.Resized); ok {
		v.width, v.height = size.Width, size.Height
	}
	if v.run == nil {
		return v.awaitRun(msg)
	} else if len(v.run.Lanes) == 0 {
		return nil
	}
	cmd, isOurs := v.receive(msg)
	if !isOurs {
		return nil
	}
	return tea.Batch(cmd, v.refresh())
}

func (v *View) receive(msg tea.Msg) (_ tea.Cmd, isOurs bool) {
	switch msg := msg.(type) {
	case ui.Resized, ui.Shown:
		return nil, true
	case ui.ShowOccurrences:
		return v.showOccurrences(msg), true
	case ui.ShowSpan:
		return v.showSpan(msg), true
	case tea.KeyPressMsg:
		return v.key(msg), true
	case tea.PasteMsg:
		if v.Typing() {
			*v.prompt, _ = v.prompt.Update(msg)
		}
		return nil, true
	case tea.MouseMsg:
		return v.mouse(msg), true
	}
	return v.answer(msg)
}

type opened struct {
	run            *rundb.Timeline
	lanes          []int
	waiting, depth int
}

func (v *View) awaitRun(msg tea.Msg) tea.Cmd {
	switch msg.(type) {
	case ui.Shown:
		if db := v.db; !v.opening.Running() && v.err == nil {
			return v.opening.Start(v.ctx, func(ctx context.Context) (opened, error) { return openRun(ctx, db) })
		}
	case ui.ShowOccurrences, ui.ShowSpan, tea.KeyPressMsg:
		if v.opening.Running() {
			v.early = append(v.early, msg)
		}
	}
	done, ok := v.opening.Done(msg)
	if !ok {
		return nil
	} else if v.err = done.Err; v.err != nil {
		return nil
	}
	if v.run = done.Value.run; len(v.run.Lanes) > 0 {
		v.begin(done.Value)
	}
	cmds := []tea.Cmd{v.Update(ui.Shown{})}
	for _, msg := range v.early {
		cmds = append(cmds, v.Update(msg))
	}
	v.early = nil
	return tea.Batch(cmds...)
}

func openRun(ctx context.Context, db *rundb.DB) (o opened, err error) {
	if o.run, err = db.Timeline(ctx); err != nil {
		return o, err
	}
	o.lanes, o.waiting = o.run.Select(nil, false)
	o.depth, err = o.run.DefaultDepth(ctx, o.lanes)
	return o, err
}

// begin chooses the first screen.
func (v *View) begin(o opened) {
	v.scope, v.waiting = scope{v.run.Interval, o.lanes, o.depth}, o.waiting
	if picture.MostlyUnrecorded(v.run) {
		v.Interval = v.run.Captures[0]
	}
	v.cursor = cursor{lane: o.lanes[0], time: v.Start + v.Len()/2}
	// The few lanes of one process leave room to show how its main thread nests.
	const fewLanes = 8
	if len(o.lanes) <= fewLanes && v.run.Lanes[o.lanes[0]].Rank == v.run.Lanes[o.lanes[len(o.lanes)-1]].Rank {
		main := o.lanes[0]
		for _, i := range o.lanes {
			if lane := v.run.Lanes[i]; !lane.GPU && lane.Len() > v.run.Lanes[main].Len() {
				main = i
			}
		}
		if v.cursor.lane = main; !v.run.Lanes[main].GPU {
			v.openLane(main)
		}
	}
}
