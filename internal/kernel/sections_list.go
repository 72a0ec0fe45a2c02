package kernel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
)

// figures returns the middle of a kernel's row in a list.
func (b *Brief) figures() []string {
	var launch Launch
	if len(b.Shapes) > 0 {
		launch = b.Shapes[0].Launch
	}
	o, advice := b.Occupancy, ""
	if len(b.Advice) > 0 {
		advice = b.Advice[0].Rule
	}
	return []string{
		when(b.TotalNS.Valid, "%s", text.Duration(b.TotalNS.Value)), when(b.Share.Valid, "%s", text.Percent(b.Share.Value)), when(b.Launches.Valid, "%s", text.Integer(b.Launches.Value)),
		when(launch.Blocks > 0, "%s", text.Integer(launch.Blocks)), when(launch.BlockThreads > 0, "%d", launch.BlockThreads), when(launch.Registers > 0, "%d", launch.Registers),
		cmp.Or(percentOf(o.Achieved, "%s"), percentOf(o.Estimated, "~%s"), percentOf(o.Possible, "≤%s")), b.Bound, advice,
	}
}

// List sets kernels side by side, each with its place among all.
func List(all, shown []*Brief) Section {
	s := Section{Table: [][]string{{"#", "time", "share", "launches", "blocks", "threads", "regs", "occupancy", "bound", "advice", "kernel"}}, Figures: 8}
	places, namesakes := map[*Brief]int{}, map[string]int{}
	for place, b := range all {
		places[b] = place + 1
		namesakes[b.ShortName]++
	}
	for _, b := range shown {
		name := b.ShortName
		if _, rest, ok := strings.Cut(b.Name, name[strings.LastIndexByte(name, ':')+1:]); ok && namesakes[name] > 1 {
			const longest = 80
			name += text.Truncate(rest, longest)
		}
		s.Table = append(s.Table, slices.Concat([]string{fmt.Sprint(places[b])}, b.figures(), []string{name}))
	}
	return s.withoutEmptyColumns()
}
