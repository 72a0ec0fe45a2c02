package profileview

import (
	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/calltree"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

func (v *View) input(msg tea.Msg) tea.Cmd {
	press, isKey := msg.(tea.KeyPressMsg)
	switch key := press.String(); {
	case v.prompt != nil:
		return v.promptInput(msg)
	case isKey && key == "esc" && v.cancel():
		return ui.Send(ui.Say{Text: "Cancelled."})
	case v.picker != nil:
		return v.pickerInput(msg)
	case isKey:
		return v.key(key)
	case v.current() != nil:
		return v.mouse(msg)
	}
	return nil
}

func (v *View) key(key string) tea.Cmd {
	if v.compared != nil && isForOneRun(key) {
		return ui.Send(ui.Say{Text: "That key is for one run, not for a comparison."})
	} else if v.askFor(key) {
		return nil
	}
	if action := v.action(key); action != nil {
		return v.once(action)
	}
	move := func() tea.Cmd {
		if v.mode == Flame {
			return v.flameKey(key)
		}
		return v.listKey(key)
	}
	// A move goes after what was asked for before it, and does not wait for anything else.
	if len(v.pending) > 0 || v.current() == nil || v.list().building.Running() || v.search.job.Running() {
		return v.once(move)
	}
	return move()
}

// askFor opens the prompt of a key that has one.
func (v *View) askFor(key string) bool {
	const patternHint = "a name, a part of one, or main > ... > MPI_*"
	switch key {
	case "/":
		v.ask("Find", "a part of a name", "", v.find)
	case "f":
		v.ask("Only call paths through", patternHint, v.wanted.Filter, func(pattern string) tea.Cmd {
			return v.choose(func(s *rundb.Selection) { s.Filter = pattern }, v.startOver)
		})
	case "-":
		v.ask("Hide frames", patternHint, "", func(pattern string) tea.Cmd { return v.leaveOutPattern(pattern, false) })
	case "r":
		askNumbers(v, "rank", func(s *rundb.Selection) *[]rundb.RankRange { return &s.Ranks })
	case "t":
		askNumbers(v, "thread", func(s *rundb.Selection) *[]rundb.ThreadRange { return &s.Threads })
	case "=":
		v.askFormula()
	}
	return v.prompt != nil
}

// action returns what a key does in every mode, or nil.
func (v *View) action(key string) deferred {
	toggle := func(flag func(*rundb.Selection) *bool) deferred {
		return func() tea.Cmd { return v.choose(func(s *rundb.Selection) { *flag(s) = !*flag(s) }) }
	}
	just := func(do func()) deferred { return func() tea.Cmd { do(); return nil } }
	return map[string]deferred{
		"a": toggle(func(s *rundb.Selection) *bool { return &s.AllThreads }),
		"F": toggle(func(s *rundb.Selection) *bool { return &s.Unfolded }),
		"C": toggle(func(s *rundb.Selection) *bool { return &s.ChargeForward }),
		"x": func() tea.Cmd { return v.leaveOut(false) },
		"X": func() tea.Cmd { return v.leaveOut(true) },
		"u": v.undoChoice,
		"U": func() tea.Cmd { return v.choose(func(s *rundb.Selection) { *s = rundb.Selection{} }, v.startOver) },
		"n": func() tea.Cmd { return v.nextMatch(1) },
		"N": func() tea.Cmd { return v.nextMatch(-1) },
		"o": v.showOccurrences,
		"T": v.showTopDown,
		"I": v.showKernel,
		"m": just(func() { v.picker = &picker{} }),
		"s": just(v.nextOrder),
		"c": just(v.toggleSource),
		"p": just(v.nextPlot),
		"J": just(func() { v.source.scroll(ui.WheelRows(tea.MouseWheelDown)) }),
		"K": just(func() { v.source.scroll(ui.WheelRows(tea.MouseWheelUp)) }),
	}[key]
}

// nextOrder sorts by the next column: each metric's two costs, and then the names.
func (v *View) nextOrder() {
	l := v.list()
	order, first := &l.order, l.shape != calltree.TopDown
	switch {
	case v.mode == Flame:
		order.Column = (order.Column + 1) % len(v.profile.Columns)
	case order.ByName:
		order.Column, order.Exclusive, order.ByName = 0, first, false
	case order.Exclusive == first:
		order.Exclusive = !first
	case order.Column+1 < len(v.profile.Columns):
		order.Column, order.Exclusive = order.Column+1, first
	default:
		order.Column, order.Exclusive, order.ByName = 0, first, true
	}
}

func (v *View) listKey(key string) tea.Cmd {
	l := v.list()
	if rows, ok := ui.MoveRows(key, v.layout().main.Dy()-headRows-1); ok {
		l.move(rows)
		return nil
	}
	at, isOpen := l.lines[l.cursor], l.isOpen(l.cursor)
	switch key {
	case "right", "l":
		if !isOpen {
			return l.setOpen(v.ctx, true)
		}
		l.move(1)
	case "left", "h":
		if isOpen && l.cursor > 0 {
			return l.setOpen(v.ctx, false)
		}
		l.cursor = max(int(at.parent), 0)
	case "enter", "space":
		if v.mode == Flat && !l.shown.HasChildren(at.Row) {
			return v.once(v.showTopDown)
		}
		return l.setOpen(v.ctx, !isOpen)
	case "H":
		return v.once(func() tea.Cmd { return v.list().hotPath(v.ctx) })
	case "z":
		return l.zoomTo(v.ctx, len(l.zoom)+int(at.depth))
	case "Z", "backspace":
		return l.zoomTo(v.ctx, max(len(l.zoom)-1, 0))
	case "esc":
		if !v.dismiss() {
			return l.zoomTo(v.ctx, 0)
		}
	case "b":
		if v.mode == Flat {
			v.flatBy = calltree.Functions + (v.flatBy-calltree.Functions+1)%(calltree.Modules-calltree.Functions+1)
		}
	}
	return nil
}

// dismiss closes the pane or else ends the search, and reports whether there was either.
func (v *View) dismiss() bool {
	switch {
	case v.pane != noPane:
		v.pane = noPane
	case v.search.text != "":
		v.search.text = ""
	default:
		return false
	}
	return true
}

func (v *View) mouse(msg tea.Msg) tea.Cmd {
	event, ok := msg.(tea.MouseMsg)
	if !ok {
		return nil
	}
	at, areas := event.Mouse(), v.layout()
	rows, inMain := ui.WheelRows(at.Button), at.X < areas.main.Max.X && at.Y < areas.main.Max.Y
	switch {
	case !inMain:
		v.source.scroll(rows)
	case v.mode == Flame:
		v.flameMouse(at)
	case rows != 0:
		v.list().top += rows
		v.list().move(rows)
	case at.Button == tea.MouseLeft && !v.list().building.Running():
		return v.listClick(at.X, at.Y)
	}
	return nil
}

// listClick sorts by a heading, or goes to a row; on the row that has the cursor, it opens or closes.
func (v *View) listClick(x, y int) tea.Cmd {
	l := v.list()
	if y < headRows {
		l.order.ByName = true
		for _, c := range v.fitColumns(v.layout().main.Dx()) {
			if x -= c.width; x < 0 {
				l.order.Column, l.order.Exclusive, l.order.ByName = c.metric, c.exclusive, false
				break
			}
		}
		return nil
	}
	switch place := l.top + y - headRows; {
	case place == l.cursor:
		return l.setOpen(v.ctx, !l.isOpen(place))
	case place >= 0 && place < len(l.lines):
		l.cursor = place
	}
	return nil
}
