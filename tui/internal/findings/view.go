// Package findings is the view of the advice: a list of findings above the details of one.
package findings

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// View implements ui.View.
type View struct {
	ctx     context.Context
	db      *rundb.DB
	loading ui.Job[advice]
	advice  *advice
	err     error

	height, cursor, top, detailTop int
}

type advice struct {
	findings   []schemas.Finding
	notChecked []schemas.UncheckedRule
	hasRanks   bool
}

// New returns the view of a database. It advises when it is first shown.
func New(ctx context.Context, db *rundb.DB) *View { return &View{ctx: ctx, db: db} }

func load(ctx context.Context, db *rundb.DB) (a advice, err error) {
	if a.findings, err = rundb.Results(ctx, db, schemas.Findings); err != nil {
		return a, err
	} else if a.notChecked, err = rundb.Results(ctx, db, schemas.NotChecked); err != nil {
		return a, err
	}
	run, err := db.Run(ctx)
	a.hasRanks = run.Ranks > 1
	return a, err
}

// Typing implements ui.View.
func (v *View) Typing() bool { return false }

// Keys implements ui.View.
func (v *View) Keys() []ui.Key {
	return []ui.Key{
		{Keys: "↑↓", Short: "move", Help: "choose a finding"},
		{Keys: "t", Short: "tree", Help: "show its call path in the top-down view; so does enter"},
		{Keys: "s", Short: "timeline", Help: "show its worst instance in the timeline"},
		{Keys: "I", Short: "inside", Help: "look inside its kernel, or the hottest one below its call path"},
		{Keys: "J K", Short: "scroll", Help: "scroll the details"},
		{Keys: "esc", Help: "stop looking for faults; enter starts again"},
	}
}

// Update implements ui.View.
func (v *View) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Resized:
		v.height = msg.Height
	case ui.Shown:
		return v.start()
	case tea.KeyPressMsg:
		return v.key(msg.String())
	case tea.MouseWheelMsg:
		if rows := ui.WheelRows(msg.Button); msg.Y > v.listHeight() {
			v.detailTop += rows
		} else {
			v.move(cmp.Compare(rows, 0))
		}
	case tea.MouseClickMsg:
		if row := msg.Y - 1; row >= 0 && row < v.listHeight() {
			v.move(v.top + row - v.cursor)
		}
	}
	if done, ok := v.loading.Done(msg); ok {
		if v.err = done.Err; v.err == nil {
			v.advice = &done.Value
		}
	}
	return nil
}

func (v *View) start() tea.Cmd {
	if v.advice != nil || v.loading.Running() {
		return nil
	}
	db := v.db
	v.err = nil
	return v.loading.Start(v.ctx, func(ctx context.Context) (advice, error) { return load(ctx, db) })
}

// rows counts the findings and, after them, the row of what was not checked.
func (v *View) rows() int {
	if v.advice == nil {
		return 0
	}
	return len(v.advice.findings) + min(len(v.advice.notChecked), 1)
}

func (v *View) chosen() *schemas.Finding {
	if v.advice == nil || v.cursor >= len(v.advice.findings) {
		return nil
	}
	return &v.advice.findings[v.cursor]
}

func (v *View) move(rows int) { v.cursor, v.detailTop = max(min(v.cursor+rows, v.rows()-1), 0), 0 }

func (v *View) key(key string) tea.Cmd {
	if rows, ok := ui.MoveRows(key, v.listHeight()); ok {
		v.move(rows)
		return nil
	}
	switch f := v.chosen(); {
	case key == "esc":
		v.loading.Cancel()
	case key == "J":
		v.detailTop++
	case key == "K":
		v.detailTop--
	case key == "enter" && v.advice == nil:
		return v.start()
	case f == nil:
	case key == "t" || key == "enter":
		return ui.Send(ui.ShowContext{Ctx: cct.ID(f.CtxID)})
	case key == "I":
		return ui.Send(ui.ShowKernel{At: cct.ID(f.CtxID)})
	case key == "s" && f.ProfileID.Valid:
		return ui.Send(ui.ShowSpan{Profile: f.ProfileID.Value, Seq: f.Seq.Value})
	case key == "s":
		return ui.Send(ui.Say{Text: "This finding comes from sums, not from one moment: t shows its call path, and o there its occurrences."})
	}
	return nil
}
