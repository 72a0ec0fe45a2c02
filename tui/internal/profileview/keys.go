package profileview

import (
	"slices"

	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Keys implements ui.View.
func (v *View) Keys() []ui.Key {
	switch {
	case v.prompt != nil:
		return []ui.Key{{Keys: "enter", Short: "apply"}, {Keys: "esc", Short: "leave"}}
	case v.picker != nil:
		return []ui.Key{
			{Keys: "enter", Short: "lead", Help: "put the metric first, and sort by it"},
			{Keys: "space", Short: "show or hide", Help: "show or hide the metric"},
			{Keys: "=", Short: "derive", Help: "compute a metric from others"},
			{Keys: "esc", Short: "back", Help: "back to the profile"},
		}
	}
	keys := slices.Concat(v.modeKeys(), []ui.Key{
		{Keys: "u U", Short: ui.OfferIf(len(v.undo) > 0, "undo"), Help: "undo the last choice of metrics, ranks, frames or window; or all of them"},
		{Keys: "/", Short: "find", Help: "find a name"},
		{Keys: "n N", Short: ui.OfferIf(v.search.text != "", "next"), Help: "go to the next or the previous match, costliest first"},
		{Keys: "c", Short: "code", Help: "show the source with the cost of each line; J and K scroll it"},
		{Keys: "p", Short: "plot", Help: "plot the row across ranks, then across threads"},
		{Keys: "o", Short: "when", Help: "show the row's occurrences in the timeline"},
		{Keys: "I", Short: ui.OfferIf(v.isOnKernel(), "inside"), Help: "look inside the row's kernel, or the hottest one below it"},
		{Keys: "m", Short: "metrics", Help: "choose metrics"},
		{Keys: "=", Help: "derive a metric from others"},
		{Keys: "s", Short: ui.OfferIf(v.mode != Flame, "sort"), Help: "sort by the next column, or click its heading; in the flame graph, go by the next metric"},
		{Keys: "r t", Short: "ranks, threads", Help: "count only some ranks, or threads"},
		{Keys: "f", Short: "filter", Help: "count only the call paths through a pattern"},
		{Keys: "x -", Short: "hide", Help: "hide this function, or those of a pattern: callers take over their costs"},
		{Keys: "X", Help: "drop this function with all its costs"},
		{Keys: "a", Help: "count the threads that only wait, too"},
		{Keys: "F", Help: "unfold modules, framework wrappers and the autograd thread"},
		{Keys: "C", Help: "charge backward GPU work to its forward operator"},
		{Keys: "esc", Help: "cancel what is under way; else close the pane, end the search or zoom out"},
		{Keys: "■ ↪ ↻ §", Help: "a function, inlined code, a loop, an annotation"},
		{Keys: "◇ ◆", Help: "a call to the GPU, code on the GPU"},
	})
	return slices.DeleteFunc(keys, func(key ui.Key) bool { return v.compared != nil && isForOneRun(key.Keys) })
}

func (v *View) modeKeys() []ui.Key {
	if v.mode == Flame {
		return []ui.Key{
			{Keys: "←↓↑→", Short: "move", Help: "go to the neighbours, the costliest callee or the caller (also hjkl, or click)"},
			{Keys: "z Z", Short: "zoom", Help: "zoom in on the block (also enter, or a second click), or one level out"},
			{Keys: "H", Short: "hot path", Help: "go to the end of the hot path"},
			{Keys: "T", Help: "show the block in the top-down view"},
		}
	}
	isFlat := v.mode == Flat
	return []ui.Key{
		{Keys: "↑↓", Help: "move (also j k, page up and down, g G, or the mouse)"},
		{Keys: "←→", Short: ui.OfferIf(!isFlat, "open"), Help: "close or open the row (also h l, enter, or a second click)"},
		{Keys: "H", Short: ui.OfferIf(!isFlat, "hot path"), Help: "open the hot path below the row"},
		{Keys: "z Z", Short: ui.OfferIf(!isFlat, "zoom"), Help: "zoom in on the row, or one level out"},
		{Keys: "b", Short: ui.OfferIf(isFlat, "group by"), Help: "in the flat view, group by function, file or module"},
		{Keys: "T", Short: ui.OfferIf(v.mode != TopDown, "in tree"), Help: "show the row's costliest call path in the top-down view"},
	}
}
