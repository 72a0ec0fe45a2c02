package text

import "strings"

// Nearest returns the known name that a mistyped one most likely means, or "" if none is near.
func Nearest(name string, known []string) (nearest string) {
	const shortestStem, longestName = 3, 200
	typed := []rune(strings.ToLower(name))
	if len(typed) > longestName {
		return ""
	}
	least := min(len(typed)/3, 3) + 1
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := 1
		if len(typed) < shortestStem || !strings.HasPrefix(lower, string(typed)) {
			distance = slips(typed, []rune(lower))
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// slips counts the letters to add, drop, change or swap to make b of a.
func slips(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range b {
			if row[j+1] = min(last[j], last[j+1], row[j]) + 1; a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
