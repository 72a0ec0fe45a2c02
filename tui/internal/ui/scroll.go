package ui

import tea "charm.land/bubbletea/v2"

// WheelRows returns how far down a turn of the wheel scrolls; 0 for any other button.
func WheelRows(button tea.MouseButton) int {
	return map[tea.MouseButton]int{tea.MouseWheelUp: -3, tea.MouseWheelDown: 3}[button]
}

// MoveRows returns how far down a key moves in a list, and whether it is such a key.
func MoveRows(key string, page int) (int, bool) {
	const far = 1 << 30
	rows, ok := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -max(page, 1), "pgdown": max(page, 1), "home": -far, "g": -far, "end": far, "G": far,
	}[key]
	return rows, ok
}

// Scrolled returns the first row to show of a list, as near to top as keeps the cursor in sight.
func Scrolled(top, cursor, height, length int) int {
	return max(min(max(top, cursor-height+1), cursor, length-height), 0)
}
