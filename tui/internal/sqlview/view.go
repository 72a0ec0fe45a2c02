// Package sqlview is the view in which the user asks the database in SQL.
package sqlview

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/reference"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// View is a query above its result.
type View struct {
	ctx     context.Context
	stop    context.CancelFunc
	session *session

	opening  ui.Job[[]reference.Example]
	running  ui.Job[*result]
	opened   bool
	examples []reference.Example
	choosing bool // whether the list of examples is up
	chosen   int

	editor editor
	table  table
	err    error // of the last query; shown in place of the table
	errTop int

	width, height int
}

// New returns the view. It starts DuckDB when it is first shown.
func New(ctx context.Context, db *rundb.DB, options query.SessionOptions) *View {
	ctx, stop := context.WithCancel(ctx)
	return &View{ctx: ctx, stop: stop, session: &session{db: db, options: options}, editor: editor{input: ui.NewInput()}}
}

// Close ends the query under way and the session.
func (v *View) Close() error {
	v.stop()
	return v.session.close()
}

// Typing reports whether the query is being edited.
func (v *View) Typing() bool { return v.editor.input.Focused() }

// Update implements ui.View.
func (v *View) Update(msg tea.Msg) tea.Cmd {
	if done, ok := v.opening.Done(msg); ok {
		v.examples, v.err = done.Value, done.Err
		if done.Err != nil || v.Typing() || len(v.editor.history) > 0 {
			return nil
		}
		v.editor.set(v.examples[0].SQL)
		return v.run()
	}
	if done, ok := v.running.Done(msg); ok {
		if v.err, v.errTop = done.Err, 0; done.Err == nil {
			v.table = table{result: done.Value}
		}
		return nil
	}
	switch msg := msg.(type) {
	case ui.Resized:
		v.width, v.height = msg.Width, msg.Height
	case ui.Shown:
		if !v.opened {
			v.opened = true
			db := v.session.db
			return v.opening.Start(v.ctx, func(ctx context.Context) ([]reference.Example, error) { return reference.Examples(ctx, db) })
		}
	case tea.PasteMsg:
		if v.Typing() {
			v.editor.paste(msg.Content)
		}
	case tea.KeyPressMsg:
		switch {
		case v.Typing():
			return v.editKey(msg)
		case v.choosing:
			return v.exampleKey(msg.String())
		}
		return v.tableKey(msg.String())
	case tea.MouseWheelMsg:
		if step, ok := wheelSteps[msg.Button]; ok {
			v.move(step[0], step[1])
		}
	case tea.MouseClickMsg:
		return v.click(msg.X, msg.Y)
	}
	return nil
}

var wheelSteps = map[tea.MouseButton][2]int{tea.MouseWheelUp: {-3, 0}, tea.MouseWheelDown: {3, 0}, tea.MouseWheelLeft: {0, -1}, tea.MouseWheelRight: {0, 1}}

func (v *View) run() tea.Cmd {
	sql, session := strings.TrimSpace(v.editor.input.Value()), v.session
	v.editor.input.Blur()
	if v.choosing = false; sql == "" {
		return nil
	}
	v.editor.remember(sql)
	return v.running.Start(v.ctx, func(ctx context.Context) (*result, error) { return session.run(ctx, sql) })
}

func (v *View) edit() {
	v.choosing = false
	v.editor.input.Focus()
}

func (v *View) cancel() tea.Cmd {
	v.editor.input.Blur()
	if !v.running.Running() {
		return nil
	}
	v.running.Cancel()
	v.table, v.err = table{}, nil
	return ui.Send(ui.Say{Text: "The query was cancelled."})
}

func (v *View) editKey(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "enter":
		return v.run()
	case "esc", "ctrl+c":
		return v.cancel()
	case "up", "ctrl+p":
		v.editor.recall(1)
	case "down", "ctrl+n":
		v.editor.recall(-1)
	default:
		v.editor.update(key)
	}
	return nil
}

func (v *View) exampleKey(key string) tea.Cmd {
	switch key {
	case "enter":
		v.editor.set(v.examples[v.chosen].SQL)
		return v.run()
	case "e", "i":
		v.editor.set(v.examples[v.chosen].SQL)
		v.edit()
	case "esc", "x":
		v.choosing = false
	default:
		v.moveKey(key)
	}
	return nil
}

func (v *View) tableKey(key string) tea.Cmd {
	switch key {
	case "enter", "e", "i":
		v.edit()
	case "c":
		v.editor.set("")
		v.edit()
	case "x":
		v.choosing = len(v.examples) > 0
	case "esc":
		return v.cancel()
	case "t":
		if link, ok := v.contextLink(); ok {
			return ui.Send(link)
		}
		return ui.Send(ui.Say{Text: "Select ctx_id to go from a row to its place in the tree."})
	case "s":
		if link, ok := v.spanLink(); ok {
			return ui.Send(link)
		}
		return ui.Send(ui.Say{Text: "Select profile_id and seq to go from a row to its span in the timeline."})
	default:
		v.moveKey(key)
	}
	return nil
}

func (v *View) moveKey(key string) {
	rows, _ := ui.MoveRows(key, v.height-v.bodyTop()-detailRows-2)
	v.move(rows, map[string]int{"left": -1, "h": -1, "right": 1, "l": 1}[key])
}

func (v *View) move(rows, columns int) {
	switch {
	case v.choosing:
		v.chosen = max(min(v.chosen+rows, len(v.examples)-1), 0)
	case v.err != nil:
		v.errTop = max(min(v.errTop+rows, len(v.errorLines())-(v.height-v.bodyTop())), 0)
	case v.hasTable():
		v.table.move(rows, columns)
	}
}

func (v *View) click(x, y int) tea.Cmd {
	switch y -= v.bodyTop(); {
	case y < 0:
		v.edit()
	case v.choosing && v.firstExample()+y < len(v.examples):
		v.chosen = v.firstExample() + y
		return v.exampleKey("enter")
	case !v.choosing && v.hasTable() && y > 0 && y < v.tableHeight() && v.table.top+y <= len(v.table.rows):
		v.editor.input.Blur()
		v.table.row, v.table.column = v.table.top+y-1, v.table.columnAt(x, v.width)
	}
	return nil
}

func (v *View) hasTable() bool {
	return v.err == nil && v.table.result != nil && len(v.table.columns) > 0
}

func (v *View) contextLink() (ui.ShowContext, bool) {
	if !v.hasTable() {
		return ui.ShowContext{}, false
	}
	id, ok := v.table.id(v.table.row, "ctx_id", 32)
	return ui.ShowContext{Ctx: cct.ID(id)}, ok
}

func (v *View) spanLink() (ui.ShowSpan, bool) {
	if !v.hasTable() {
		return ui.ShowSpan{}, false
	}
	profile, hasProfile := v.table.id(v.table.row, "profile_id", 32)
	seq, hasSeq := v.table.id(v.table.row, "seq", 64)
	return ui.ShowSpan{Profile: int32(profile), Seq: seq}, hasProfile && hasSeq
}

// Keys implements ui.View.
func (v *View) Keys() []ui.Key {
	switch {
	case v.Typing():
		return []ui.Key{
			{Keys: "enter", Short: "run", Help: "run the query"},
			{Keys: "esc", Short: "leave", Help: "leave the editor"},
			{Keys: "↑ ↓", Short: "history", Help: "earlier and later queries"},
			{Keys: "ctrl+u", Short: "clear", Help: "delete all before the cursor"},
		}
	case v.choosing:
		return []ui.Key{
			{Keys: "enter", Short: "run", Help: "run the example"},
			{Keys: "e", Short: "edit", Help: "edit the example"},
			{Keys: "esc", Short: "back", Help: "back to the result"},
		}
	}
	_, hasContext := v.contextLink()
	_, hasSpan := v.spanLink()
	return []ui.Key{
		{Keys: "esc", Short: ui.OfferIf(v.running.Running(), "cancel"), Help: "cancel the query under way"},
		{Keys: "enter", Short: "edit", Help: "edit the query (also e, i); there, enter runs it and ↑ ↓ recall others"},
		{Keys: "c", Short: "new", Help: "write a new query"},
		{Keys: "x", Short: "examples", Help: "choose among example queries"},
		{Keys: "t", Short: ui.OfferIf(hasContext, "in tree"), Help: "show the row's ctx_id in the top-down view"},
		{Keys: "s", Short: ui.OfferIf(hasSpan, "in timeline"), Help: "show the row's span (profile_id, seq) in the timeline"},
		{Keys: "←↓↑→", Help: "move among the cells (also hjkl, page up and down, g, G)"},
	}
}
