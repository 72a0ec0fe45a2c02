package export

import (
	"context"
	"math"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// The timeline is a picture for each of a few depths, so that its size does not follow the run's.
const (
	maxTimelineRows    = 64
	timelineCellBudget = 600_000
	minCells, maxCells = 2048, 65536
	maxPageSteps       = 2000
	// maxExactSpans is how many are read for each depth; a longer run is drawn from its index.
	maxExactSpans = 20_000_000
	// busyLevels is how finely a cell says how much of it was busy.
	busyLevels = 4
)

// What a run of cells has in place of a frame.
const (
	idleCells       = -1
	unrecordedCells = -2
)

// pageTimeline has its times in ns since the start of the run.
type pageTimeline struct {
	Start       int64         `json:"start"`
	CellNS      int64         `json:"cellNS"`
	Cells       int           `json:"cells"`
	Labels      []string      `json:"labels"`
	GPU         []bool        `json:"gpu"`
	Steps       [][3]int64    `json:"steps"` // number, start, end
	Depths      []depthRaster `json:"depths"`
	FirstDepth  int           `json:"firstDepth"`
	BusyLevels  int           `json:"busyLevels"`
	Approximate bool          `json:"approximate"`
}

type depthRaster struct {
	Name string `json:"name"`
	// Rows have three numbers for each run of like cells: its frame, its length and how busy it is.
	Rows [][]int `json:"rows"`
}

func (d *pageData) addTimeline(ctx context.Context, source Source) error {
	t, err := source.DB.Timeline(ctx)
	if err != nil {
		return err
	}
	selection := source.Selection
	lanes, _ := t.Select(selection.Ranks, selection.AllThreads)
	if len(lanes) == 0 {
		return nil
	}
	shown := t.Interval
	if selection.HasWindow() {
		shown = interval.Interval{Start: selection.From, End: selection.To}
	}
	depths, first, err := chooseDepths(ctx, t, lanes)
	if err != nil {
		return err
	}
	rows := maxTimelineRows
	if len(lanes) > rows { // once they must be folded, fewer are easier to take in
		rows /= 2
	}
	groups, labels := picture.FoldLanes(t.Lanes, lanes, rows)
	cells := min(max(timelineCellBudget/len(groups)/len(depths), minCells), maxCells)
	window := trace.Fit(shown.Start, shown.End, cells)
	window.Cells = window.Cell(shown.End-1) + 1 // cells are whole ns, so the last may lie beyond
	page := &pageTimeline{Start: window.Start - t.Start, CellNS: window.CellNS, Cells: window.Cells, FirstDepth: first, BusyLevels: busyLevels, Steps: [][3]int64{}}
	request := rundb.Request{Window: window}
	if source.DB.Manifest().Rows(schemas.Spans.Name) > maxExactSpans {
		request.Effort = rundb.Draft
	}
	for i, group := range groups {
		request.Rows = append(request.Rows, rundb.Row{Lanes: group})
		page.Labels, page.GPU = append(page.Labels, text.Safe(labels[i])), append(page.GPU, t.Lanes[group[0]].GPU)
	}
	for _, depth := range depths {
		for i := range request.Rows {
			request.Rows[i].Depth = depth
		}
		drawn, err := t.Raster(ctx, request)
		if err != nil {
			return err
		}
		raster := depthRaster{Name: picture.DepthName(depth)}
		for _, strip := range drawn.Rows {
			raster.Rows = append(raster.Rows, d.runsOf(strip.Cells))
		}
		page.Depths, page.Approximate = append(page.Depths, raster), page.Approximate || drawn.Approximate
	}
	for _, step := range t.Steps {
		if step.Start < shown.End && shown.Start < step.End && len(page.Steps) < maxPageSteps {
			page.Steps = append(page.Steps, [3]int64{step.Number, step.Start - t.Start, step.End - t.Start})
		}
	}
	d.Timeline = page
	return nil
}

// chooseDepths returns some depths around the one that shows the run's phases, then the innermost; and that one's place.
func chooseDepths(ctx context.Context, t *rundb.Timeline, lanes []int) (depths []int, first int, _ error) {
	best, err := t.DefaultDepth(ctx, lanes)
	deepest := 0
	for id := range t.Tree.Len() {
		deepest = max(deepest, int(t.Tree.Depth(cct.ID(id))))
	}
	for _, depth := range []int{best - 2, best - 1, best, best + 1, best + 3} {
		if depth == best || depth >= 1 && depth < deepest {
			depths = append(depths, depth)
		}
	}
	return append(depths, 0), slices.Index(depths, best), err
}

func (d *pageData) runsOf(cells []rundb.Cell) (runs []int) {
	for _, cell := range cells {
		frame, busy := idleCells, 0
		if cell.Function != nil {
			frame, busy = d.frame(cell.Function), max(int(math.Round(float64(cell.Busy)*busyLevels)), 1)
		} else if cell.Unrecorded {
			frame = unrecordedCells
		}
		if n := len(runs); n > 0 && runs[n-3] == frame && runs[n-1] == busy {
			runs[n-2]++
		} else {
			runs = append(runs, frame, 1, busy)
		}
	}
	return runs
}
