package picture

import (
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

var (
	shortenings   = strings.NewReplacer("GPU context ", "ctx ", "threads ", "thr ", "thread ", "thr ", "stream ", "str ", " memory", "")
	abbreviations = strings.NewReplacer("ranks ", "r", "rank ", "r", "pids ", "p", "pid ", "p", "threads ", "t", "thread ", "t",
		"GPU context ", "c", "GPU ", "g", "stream ", "s", " memory", "")
)

// FitLabels returns the width of some labels, which is at most room. It shortens
// the words of those that are too long, in place: a cut would lose the number that tells them apart.
func FitLabels(labels []string, room int) (width int) {
	widthOf := func(label string) int { return text.Width(text.Safe(label)) }
	abbreviate := slices.ContainsFunc(labels, func(label string) bool { return widthOf(label) > room && widthOf(shortenings.Replace(label)) > room })
	for i, label := range labels {
		if abbreviate {
			labels[i] = abbreviations.Replace(label)
		} else if widthOf(label) > room {
			labels[i] = shortenings.Replace(label)
		}
		width = max(width, widthOf(labels[i]))
	}
	return max(min(width, room), 0)
}

// CounterLabels names each series with the value at the top of its sparkline, as FitLabels does.
func CounterLabels(all []rundb.Series, room int) (labels []string, width int) {
	for _, series := range all {
		labels = append(labels, series.Name+" ≤"+text.Quantity(series.Max, series.Unit))
	}
	return labels, FitLabels(labels, room)
}

// DepthName writes a depth as rundb.Row takes it.
func DepthName(depth int) string {
	if depth == 0 {
		return "innermost calls"
	}
	return "depth " + text.Integer(depth)
}
