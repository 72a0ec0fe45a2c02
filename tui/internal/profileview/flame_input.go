package profileview

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
)

func (v *View) flameKey(key string) tea.Cmd {
	f, tree := &v.flame, v.profile.Tree
	depth := f.depth()
	rows := f.rows(v.layout().main.Dx(), depth+2)
	// beside returns the first block of a row that a test admits, or the cursor.
	beside := func(depth int, backwards bool, admits func(cct.ID) bool) cct.ID {
		if depth >= len(rows) {
			return f.cursor
		}
		row := slices.Clone(rows[depth])
		if backwards {
			slices.Reverse(row)
		}
		for _, b := range row {
			if b.node != cct.None && admits(b.node) {
				return b.node
			}
		}
		return f.cursor
	}
	passed := false
	afterCursor := func(id cct.ID) (is bool) {
		is, passed = passed, passed || id == f.cursor
		return is
	}
	switch key {
	case "up", "k":
		if f.cursor = max(tree.Parent(f.cursor), cct.Root); depth == 0 {
			f.zoom = f.cursor
		}
	case "down", "j":
		f.cursor = beside(depth+1, false, func(id cct.ID) bool { return tree.Parent(id) == f.cursor })
	case "left", "h", "right", "l":
		f.cursor = beside(depth, key == "left" || key == "h", afterCursor)
	case "home", "g":
		f.cursor = f.zoom
	case "H", "end", "G":
		f.reveal(f.tree.HotEnd(f.cursor))
	case "z", "enter", "space":
		f.zoom = f.cursor
	case "Z", "backspace":
		f.zoom = max(tree.Parent(f.zoom), cct.Root)
	case "esc":
		if !v.dismiss() {
			f.zoom = cct.Root
		}
	}
	return nil
}

func (v *View) flameMouse(at tea.Mouse) {
	f := &v.flame
	if key, isWheel := map[tea.MouseButton]string{tea.MouseWheelUp: "up", tea.MouseWheelDown: "down"}[at.Button]; isWheel {
		v.flameKey(key)
		return
	}
	depth := f.top + at.Y - 1
	rows := f.rows(v.layout().main.Dx(), depth+1)
	if at.Y < 1 || depth >= len(rows) {
		return
	}
	for _, b := range rows[depth] {
		switch {
		case b.node == cct.None || at.X < b.from || at.X >= b.to:
		case b.node != f.cursor:
			f.cursor = b.node
		case b.node == f.zoom:
			v.flameKey("Z")
		default:
			f.zoom = b.node
		}
	}
}
