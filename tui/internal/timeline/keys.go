package timeline

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Keys implements ui.View.
func (v *View) Keys() []ui.Key {
	switch {
	case v.run != nil && len(v.run.Lanes) == 0:
		return nil
	case v.Typing():
		return []ui.Key{{Keys: "enter", Short: "find", Help: "highlight the functions with this in their name"}, {Keys: "esc", Short: "cancel", Help: "go back"}}
	}
	onlyIf := func(applies bool, short string) string {
		if applies {
			return short
		}
		return ""
	}
	selects, marks := v.selection.isSet(), v.marks != nil
	onGPU := v.found.details.Op != nil && v.found.details.Op.LaunchSeq.Valid
	return []ui.Key{
		{Keys: "n N", Short: onlyIf(marks, "next"), Help: "go to the next or previous highlighted call"},
		{Keys: "p", Short: onlyIf(selects, "profile"), Help: "show the profile of the selection, or of the window"},
		{Keys: "esc", Short: onlyIf(selects || marks, "clear"), Help: "stop a search, or clear the selection or the highlight"},
		{Keys: "g", Short: onlyIf(onGPU, "launch"), Help: "go from a GPU operation to its launch, or from a call to its first operation"},
		{Keys: "I", Short: onlyIf(onGPU, "inside"), Help: "look inside the kernel at the cursor, or the hottest one that the call launches"},
		{Keys: "+ -", Short: "zoom", Help: "zoom in or out at the cursor (also the wheel)"},
		{Keys: "←→↑↓", Short: "move", Help: "move the cursor (also h l k j, Home, End, and a click)"},
		{Keys: "enter", Short: "open", Help: "open a lane into its calls, or a folded row into its lanes"},
		{Keys: "< >", Short: "depth", Help: "colour by the caller or by the callee; D by the innermost call"},
		{Keys: "z", Short: "fit", Help: "zoom to the selection, or to the call at the cursor (also f)"},
		{Keys: "Z", Short: "all", Help: "show the whole run and all lanes (also 0)"},
		{Keys: "u", Short: "undo", Help: "undo a zoom, a pan, or a change of lanes or depth"},
		{Keys: "H L", Short: "pan", Help: "pan left or right (also Shift with ← →)"},
		{Keys: "v", Short: "select", Help: "start or end a selection of time (also Space, and a drag)"},
		{Keys: "T", Short: "tree", Help: "show the call at the cursor in the top-down view"},
		{Keys: "/ *", Short: "find", Help: "highlight functions by name, or the one at the cursor"},
		{Keys: ", .", Help: "go to the previous or next call of the row"},
		{Keys: "[ ]", Help: "zoom to the previous or next step; { } to a capture window"},
		{Keys: "i", Short: "pane", Help: "enlarge the call stack, then the summary, then hide both"},
		{Keys: "a", Help: "show or hide the threads that only wait"},
	}
}

func (v *View) key(key tea.KeyPressMsg) tea.Cmd {
	if v.Typing() {
		return v.typed(key)
	} else if len(v.layout.rows) == 0 {
		return nil
	}
	return v.act(key.String())
}

func (v *View) typed(key tea.KeyPressMsg) tea.Cmd {
	switch name := strings.TrimSpace(v.prompt.Value()); key.String() {
	case "enter":
		if v.prompt = nil; name != "" {
			return v.highlight(func(run *rundb.Timeline) *rundb.Marks { return run.MarkNamed(name) })
		}
	case "esc", "ctrl+c":
		v.prompt = nil
	default:
		*v.prompt, _ = v.prompt.Update(key)
	}
	return nil
}

func (v *View) act(key string) tea.Cmd {
	v.found.deferred = ""
	switch key {
	case "enter":
		v.unfold()
	case "<":
		return v.deepen(-1)
	case ">":
		return v.deepen(1)
	case "D":
		v.setDepth(0)
	case "Z", "0":
		v.showAll()
	case "u", "backspace":
		return v.undo()
	case "a":
		return v.toggleWaiting()
	case "i":
		v.pane = (v.pane + 1) % paneModes
	case "v", "space":
		v.toggleSelection()
	case "p":
		return v.profile()
	case "/":
		v.prompt = new(ui.NewInput())
		v.prompt.Focus()
	case "n", "N":
		return v.nextOccurrence(key == "N")
	case ".", ",":
		return v.nextCall(key == ",")
	case "esc":
		v.clear()
	case "z", "f", "T", "t", "g", "*", "I":
		return v.actOnCall(key)
	default:
		return v.navigate(key)
	}
	return nil
}

func (v *View) clear() {
	switch {
	case v.searching.Running():
		v.searching.Cancel()
	case v.selection.isSet():
		v.selection = selection{}
	default:
		v.marks = nil
	}
}

func (v *View) actOnCall(key string) tea.Cmd {
	m := v.found.moment
	switch {
	case (key == "z" || key == "f") && v.selection.isSet():
		v.fit(v.selection.Interval, 0)
		v.selection = selection{}
	case !v.isProbed():
		v.found.deferred = key
	case m == nil:
		return say("Nothing runs at the cursor; . and , go to the next and previous call.")
	case key == "T" || key == "t":
		return ui.Send(ui.ShowContext{Ctx: m.Call().Ctx})
	case key == "I":
		return ui.Send(ui.ShowKernel{At: m.Call().Ctx})
	case key == "g":
		return v.follow(m)
	case key == "*":
		return v.highlightCall(m)
	case !m.Call().Timed:
		return say("The trace does not say when this call ran.")
	default:
		v.cursor.time = m.Call().Start + m.Call().Len()/2
		v.fit(m.Call().Interval, 0.05)
		v.found.isPinned = true
	}
	return nil
}

func (v *View) navigate(key string) tea.Cmd {
	w := v.layout.window
	switch key {
	case "left", "h":
		v.step(-1)
	case "right", "l":
		v.step(1)
	case "up", "k":
		v.moveRows(-1)
	case "down", "j":
		v.moveRows(1)
	case "pgup":
		v.moveRows(-len(v.layout.rows))
	case "pgdown":
		v.moveRows(len(v.layout.rows))
	case "home":
		v.look(v.run.Start, v.Len())
		v.moveTo(v.run.Start)
	case "end":
		v.look(v.run.End, v.Len())
		v.moveTo(v.run.End)
	case "H", "shift+left":
		v.pan(-max(w.Cells/4, 1))
	case "L", "shift+right":
		v.pan(max(w.Cells/4, 1))
	case "+", "=":
		v.zoomAtCursor(w.CellNS / 2)
	case "-", "_":
		v.zoomAtCursor(w.CellNS * 2)
	case "[":
		return v.skip(v.steps(), -1, "step")
	case "]":
		return v.skip(v.steps(), 1, "step")
	case "{":
		return v.skip(v.run.Captures, -1, "capture window")
	case "}":
		return v.skip(v.run.Captures, 1, "capture window")
	}
	return nil
}
