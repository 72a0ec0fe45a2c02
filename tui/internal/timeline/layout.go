package timeline

import (
	"maps"
	"slices"

	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/trace"
)

// paneMode says what the pane below the lanes shows.
type paneMode int

const (
	paneBoth paneMode = iota // the cursor and, if it fits, the summary
	paneCursor
	paneSummary
	paneHidden
	paneModes
)

const (
	maxSeries = 3
	// bothWidth is what the cursor and the summary need side by side.
	bothWidth = 110
	// gutter is the columns before a label, for the sign that says whether the lane is open.
	gutter = 2
)

// layout is where everything stands. A part that is left out has no height.
type layout struct {
	rows     []row
	counters []string // their labels
	left     int      // the column of the window's first cell
	window   trace.Window

	status, minimap, axis, steps, lanes, series, legend, pane band
}

type band struct{ top, height int }

func (b band) holds(y int) bool { return b.top <= y && y < b.top+b.height }

type row struct {
	rundb.Row
	label        string
	y            int // among the lanes
	isOpen       bool
	above, below bool // for the first and last level of an opened lane: whether more are out of sight
}

// level is the depth that a row of an opened lane shows, or 0.
func (r row) level() int {
	if r.Nested {
		return r.Depth
	}
	return 0
}

func (r row) has(lane int) bool {
	_, ok := slices.BinarySearch(r.Lanes, lane)
	return ok
}

func (v *View) arrange() (l layout) {
	const minLanes = 3
	free := v.height
	take := func(b *band, height int) {
		if free-height >= minLanes {
			b.height, free = height, free-height
		}
	}
	take(&l.axis, 1)
	take(&l.status, 1)
	hasSummary := v.pane == paneSummary || v.pane == paneBoth && v.width >= bothWidth
	if !hasSummary {
		take(&l.legend, 1)
	}
	switch v.pane {
	case paneBoth:
		take(&l.pane, max(v.height/4, 4))
	case paneCursor, paneSummary:
		take(&l.pane, v.height*3/5)
	}
	take(&l.minimap, 1)
	take(&l.steps, min(len(v.run.Steps), 1))
	take(&l.series, min(len(v.series), free/4))

	gaps := 0 // a few lanes are easier to tell apart with a blank line after each
	if (3+3*min(len(v.open), 1))*len(v.lanes) <= free {
		gaps = len(v.lanes)
	}
	l.rows = v.arrangeRows(free - gaps)
	for i := range l.rows {
		l.rows[i].y = l.lanes.height
		if l.lanes.height++; gaps > 0 && (i+1 == len(l.rows) || !l.rows[i+1].Nested) {
			l.lanes.height++
		}
	}
	free -= l.lanes.height
	if l.legend.height > 0 && free > 0 {
		l.legend.height, free = 2, free-1
	}
	if l.pane.height > 0 {
		l.pane.height += free
	}
	top := 0
	for _, b := range []*band{&l.status, &l.minimap, &l.axis, &l.steps, &l.lanes, &l.series, &l.legend, &l.pane} {
		b.top, top = top, top+b.height
	}

	labels := make([]string, len(l.rows))
	for i, r := range l.rows {
		labels[i] = r.label
	}
	const leastLabel = len("whole run")
	room := v.width*3/10 - gutter
	var counterWidth int
	l.counters, counterWidth = picture.CounterLabels(v.series[:l.series.height], room)
	l.left = min(gutter+max(picture.FitLabels(labels, room), counterWidth, leastLabel)+1, v.width/2)
	for i := range l.rows {
		l.rows[i].label = labels[i]
	}
	l.window = trace.Fit(v.Start, v.End, v.width-l.left)
	return l
}

// arrangeRows gives opened lanes their levels, and folds the others into the rest of the height.
func (v *View) arrangeRows(height int) []row {
	own := slices.DeleteFunc(slices.Collect(maps.Keys(v.open)), func(lane int) bool { return !v.shows(lane) })
	if v.shows(v.solo) && !slices.Contains(own, v.solo) {
		own = append(own, v.solo)
	}
	if slices.Sort(own); 2*len(own) >= height && len(v.lanes) > height {
		own = nil
	}
	others := slices.DeleteFunc(slices.Clone(v.lanes), func(lane int) bool { return slices.Contains(own, lane) })
	room := height - len(v.lanes)
	if len(others) > height/2 {
		room = height - len(own) - height/2
	}
	levels := make([]int, len(own))
	for before := -1; room > 0 && room != before; {
		before = room
		for i, lane := range own {
			if _, isOpen := v.open[lane]; isOpen && room > 0 && levels[i] < v.deepest[lane] {
				levels[i], room = levels[i]+1, room-1
			}
		}
	}
	for _, n := range levels {
		height -= 1 + n
	}

	var rows []row
	groups, labels := picture.FoldLanes(v.run.Lanes, others, height)
	for i, group := range groups {
		rows = append(rows, row{Row: rundb.Row{Lanes: group, Depth: v.depth}, label: labels[i]})
	}
	for i, lane := range own {
		place := slices.IndexFunc(rows, func(r row) bool { return r.Lanes[0] > lane })
		if place < 0 {
			place = len(rows)
		}
		rows = slices.Insert(rows, place, v.laneRows(lane, levels[i])...)
	}
	return rows
}

// unscrolled stands for the first level of an opened lane while that shows the levels around the colours' depth.
const unscrolled = 0

// laneRows returns a lane's own row and so many of its levels, which it scrolls to the cursor.
func (v *View) laneRows(lane, levels int) []row {
	first, isOpen := v.open[lane]
	rows := []row{{Row: rundb.Row{Lanes: []int{lane}, Depth: v.depth}, label: v.run.Lanes[lane].Label, isOpen: isOpen}}
	if levels == 0 {
		return rows
	}
	if first == unscrolled {
		if first = v.depth - levels/2; v.depth == 0 || v.run.Lanes[lane].GPU {
			first = v.deepest[lane]
		}
	}
	first = max(min(first, v.deepest[lane]-levels+1), 1)
	if level := v.cursor.level; v.cursor.lane == lane && level > 0 {
		first = max(min(first, level), level-levels+1)
		v.open[lane] = first
	}
	for depth := first; depth < first+levels; depth++ {
		rows = append(rows, row{Row: rundb.Row{Lanes: rows[0].Lanes, Depth: depth, Nested: true}})
	}
	rows[1].above, rows[levels].below = first > 1, first+levels <= v.deepest[lane]
	return rows
}

func (v *View) shows(lane int) bool {
	_, ok := slices.BinarySearch(v.lanes, lane)
	return ok
}

// rowOf returns the place of the cursor's row, or of the nearest. It is -1 if there are no rows.
func (l *layout) rowOf(c cursor) int {
	place := min(len(l.rows)-1, 0)
	for i, r := range l.rows {
		if r.has(c.lane) && r.level() <= c.level {
			place = i
		}
	}
	return place
}
