// Package kernelview is the view of GPU kernels: their list, the brief of one, and its source beside its SASS.
package kernelview

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/accessview"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// page is a level of the view. Enter goes to the next, and Esc back.
type page int

const (
	listPage page = iota
	briefPage
	codePage
	accessPage
)

// View implements ui.View.
type View struct {
	ctx     context.Context
	db      *rundb.DB
	loading ui.Job[*kernels]
	kernels *kernels
	err     error
	// wanted is what another view asked for while they were loading.
	wanted *ui.ShowKernel

	page   page
	height int
	list   cursor
	// The rest is about the kernel under the list's cursor.
	briefTop int
	reading  ui.Job[*code]
	code     *code
	accesses *accessview.View
}

type kernels struct {
	briefs  []*kernel.Brief
	lines   []string // of the list, with its heading
	outline cct.Outline
}

// cursor is a row of a list that scrolls.
type cursor struct{ row, top int }

func (c *cursor) move(by, rows int) { c.row = max(min(c.row+by, rows-1), 0) }

func (c *cursor) scrollInto(height, rows int) {
	c.top = ui.Scrolled(c.top, c.row, height, rows)
}

// New returns the view of a database. It loads when it is first shown.
func New(ctx context.Context, db *rundb.DB) *View {
	return &View{ctx: ctx, db: db, accesses: accessview.New(ctx, db)}
}

func load(ctx context.Context, db *rundb.DB) (*kernels, error) {
	briefs, err := db.Kernels(ctx)
	if err != nil {
		return nil, err
	}
	outline, err := db.Outline()
	return &kernels{briefs, kernel.List(briefs, briefs).Lines(), outline}, err
}

// find returns the place of the kernel that is asked for, or -1.
func (k *kernels) find(wanted ui.ShowKernel) int {
	node := wanted.At
	if node < 0 {
		return -1
	} else if !wanted.IsNode {
		node = k.outline.Node[wanted.At]
	}
	holds := func(above, below cct.ID) bool { return above <= below && below <= k.outline.Last(above) }
	return slices.IndexFunc(k.briefs, func(b *kernel.Brief) bool {
		return slices.ContainsFunc(b.Contexts(), func(id cct.ID) bool { return holds(k.outline.Node[id], node) || holds(node, k.outline.Node[id]) })
	})
}

// Typing implements ui.View.
func (v *View) Typing() bool { return false }

// Keys implements ui.View.
func (v *View) Keys() []ui.Key {
	own := map[page][]ui.Key{
		listPage: {{Keys: "↑↓", Short: "move", Help: "choose a kernel"}, {Keys: "enter", Short: "open", Help: "show its brief"}},
		briefPage: {
			{Keys: "↑↓", Short: "scroll", Help: "scroll the brief"},
			{Keys: "c", Short: "code", Help: "show its source beside its SASS; so does enter"},
			{Keys: "n N", Short: "next kernel", Help: "go to the next or the previous kernel"},
			{Keys: "esc", Short: "list", Help: "back to the list of kernels"},
		},
		codePage: {
			{Keys: "↑↓", Short: "move", Help: "choose an instruction; the source follows"},
			{Keys: "n N", Short: "next hot", Help: "go to the instruction with the next most blame, or back"},
			{Keys: "←", Short: "cause", Help: "go to the instruction that this one waits for most"},
			{Keys: "→", Short: "victim", Help: "go to the instruction that waits most for this one"},
			{Keys: "esc", Short: "brief", Help: "back to the brief"},
		},
	}
	return append(v.withAccessKeys(own[v.page]), ui.Key{Keys: "t", Short: "tree", Help: "show the kernel's costliest call path in the top-down view"},
		ui.Key{Keys: "o", Short: "when", Help: "show its launches in the timeline"})
}

// Update implements ui.View.
func (v *View) Update(msg tea.Msg) tea.Cmd {
	command, isAll := v.updateAccesses(msg)
	if isAll {
		return command
	}
	return tea.Batch(command, v.update(msg))
}

func (v *View) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Resized:
		v.height = msg.Height
	case ui.Shown:
		if db := v.db; v.kernels == nil && !v.loading.Running() {
			return v.loading.Start(v.ctx, func(ctx context.Context) (*kernels, error) { return load(ctx, db) })
		}
	case ui.ShowKernel:
		v.wanted = &msg
	case tea.KeyPressMsg:
		return v.key(msg.String())
	case tea.MouseWheelMsg:
		v.move(ui.WheelRows(msg.Button))
	case tea.MouseClickMsg:
		v.click(msg.X, msg.Y)
	}
	if done, ok := v.loading.Done(msg); ok {
		if v.kernels, v.err = done.Value, done.Err; v.err != nil {
			v.kernels = nil
		} else if len(v.kernels.briefs) == 1 {
			v.page = briefPage
		}
	}
	if done, ok := v.reading.Done(msg); ok && len(done.Value.rows) == 0 {
		return ui.Send(ui.Say{Text: "The SASS of this kernel is not known; the brief's notes say what would add it."})
	} else if ok {
		v.code, v.page = done.Value, codePage
	}
	return v.showWanted()
}

func (v *View) showWanted() tea.Cmd {
	if v.wanted == nil || v.kernels == nil {
		return nil
	}
	place := v.kernels.find(*v.wanted)
	if v.wanted = nil; place < 0 {
		v.page = listPage
		return ui.Send(ui.Say{Text: "No kernel runs there."})
	}
	v.choose(place)
	v.page = briefPage
	return nil
}

func (v *View) chosen() *kernel.Brief {
	if v.kernels == nil || len(v.kernels.briefs) == 0 {
		return nil
	}
	return v.kernels.briefs[v.list.row]
}

func (v *View) choose(place int) {
	before := v.list.row
	if v.list.move(place-before, len(v.kernels.briefs)); v.list.row != before {
		v.briefTop, v.code = 0, nil
		v.reading.Cancel()
	}
}

func (v *View) move(rows int) {
	switch {
	case v.chosen() == nil:
	case v.page == listPage:
		v.choose(v.list.row + rows)
	case v.page == briefPage:
		v.briefTop = max(v.briefTop+rows, 0) // drawing finds the other end
	default:
		v.code.move(rows, len(v.code.rows))
	}
}

func (v *View) click(x, y int) {
	switch row := y - 1; {
	case v.chosen() == nil || row < 0:
	case v.page == listPage && v.list.top+row == v.list.row:
		v.page = briefPage
	case v.page == listPage && v.list.top+row < len(v.kernels.briefs):
		v.choose(v.list.top + row)
	case v.page == codePage && x < v.code.shown.X && row < v.code.shown.Y:
		v.code.move(v.code.top+row-v.code.row, len(v.code.rows))
	}
}

func (v *View) key(key string) tea.Cmd {
	b := v.chosen()
	if rows, ok := ui.MoveRows(key, v.height-3); ok || b == nil {
		v.move(rows)
		return nil
	}
	switch step := map[string]int{"n": 1, "N": -1}[key]; {
	case key == "t" || key == "T":
		return ui.Send(ui.ShowContext{Ctx: b.CtxID})
	case key == "o":
		return ui.Send(ui.ShowOccurrences{Node: v.kernels.outline.Node[b.CtxID], Function: true})
	case key == "esc" || key == "backspace" || key == "c" && v.page == codePage:
		v.reading.Cancel()
		v.page = max(v.page-1, listPage)
	case v.page == codePage:
		return v.code.key(key, step)
	case step != 0:
		v.choose(v.list.row + step)
	case key == "enter" && v.page == listPage:
		v.page = briefPage
	case (key == "enter" || key == "c") && v.code != nil:
		v.page = codePage
	case key == "enter" || key == "c":
		return v.reading.Start(v.ctx, func(context.Context) (*code, error) { return newCode(b), nil })
	}
	return nil
}
