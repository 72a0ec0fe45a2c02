package picture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

// NoTraces says why there is no timeline, and what to do about it.
const NoTraces = "this run has no traces, only a profile; HPCToolkit records them with hpcrun -t"

// AutomaticDepth lets the run choose the depth.
const AutomaticDepth = -1

// Options says what a sheet shows.
type Options struct {
	// Width is that of the whole sheet, and Rows the most that the lanes may take.
	Width, Rows int
	// From and To count from the start of the run, and default to its ends.
	From, To   schemas.Null[int64]
	Depth      int
	Ranks      []rundb.RankRange
	AllThreads bool
	Exact      bool
}

// Sheet is a whole timeline picture, with all that it takes to read it.
type Sheet struct {
	timeline *rundb.Timeline
	width    int
	interval interval.Interval
	window   trace.Window
	depth    int
	groups   [][]int
	labels   []string
	lanes    int
	hidden   int
	picture  *rundb.Picture
	series   []rundb.Series
}

const maxSeries = 8

// NewSheet queries what a sheet shows.
func NewSheet(ctx context.Context, t *rundb.Timeline, o Options) (s *Sheet, err error) {
	if len(t.Lanes) == 0 {
		return nil, errors.New(NoTraces)
	}
	lanes, hidden := t.Select(o.Ranks, o.AllThreads)
	if len(lanes) == 0 {
		return nil, errors.New("no such rank has a trace")
	}
	s = &Sheet{timeline: t, width: o.Width, interval: t.Interval, depth: o.Depth, lanes: len(lanes), hidden: hidden}
	if o.From.Valid && o.From.Value >= t.Len() {
		return nil, fmt.Errorf("the run ends after %s", text.Duration(float64(t.Len())))
	}
	if s.interval.Start += o.From.Value; o.To.Valid {
		s.interval.End = t.Start + min(o.To.Value, t.Len())
	}
	if s.depth == AutomaticDepth {
		if s.depth, err = t.DefaultDepth(ctx, lanes); err != nil {
			return nil, err
		}
	}
	s.groups, s.labels = FoldLanes(t.Lanes, lanes, o.Rows)
	// The counters' names help to set the window that they are then read for.
	if s.series, err = t.Counters(ctx, trace.Fit(t.Start, t.End, 1), lanes, maxSeries); err != nil {
		return nil, err
	}
	_, labelWidth := s.fitLabels()
	s.window = trace.Fit(s.interval.Start, s.interval.End, o.Width-labelWidth-1)
	request := rundb.Request{Window: s.window}
	if !o.Exact {
		request.Effort = rundb.Draft
	}
	for _, group := range s.groups {
		request.Rows = append(request.Rows, rundb.Row{Lanes: group, Depth: s.depth})
	}
	if s.picture, err = t.Raster(ctx, request); err != nil {
		return nil, err
	}
	s.series, err = t.Counters(ctx, s.window, lanes, maxSeries)
	return s, err
}

// fitLabels returns the labels of the rows and then of the counters.
func (s *Sheet) fitLabels() (labels []string, width int) {
	labels = slices.Clone(s.labels)
	width = FitLabels(labels, s.width/3)
	counters, counterWidth := CounterLabels(s.series, s.width/3)
	return append(labels, counters...), max(width, counterWidth, len("steps"))
}

func (s *Sheet) title() string {
	parts := []string{Stretch(s.interval, s.timeline.Start, s.window.CellNS), text.Count(s.lanes, "lane"), DepthName(s.depth)}
	if len(s.groups) < s.lanes {
		parts[1] += " in " + text.Count(len(s.groups), "row")
	}
	return strings.Join(parts, " · ")
}

func (s *Sheet) notes() (lines []string) {
	var notes []string
	if s.picture.Approximate {
		notes = append(notes, "Approximate (--exact reads every span).")
	}
	if s.hidden > 0 {
		notes = append(notes, text.Count(s.hidden, "idle thread")+" hidden (--all-threads).")
	}
	if first := s.timeline.Captures[0]; s.interval == s.timeline.Interval && MostlyUnrecorded(s.timeline) {
		notes = append(notes, fmt.Sprintf("%s (--to %dns shows the first).", text.Count(len(s.timeline.Captures), "capture window"), first.End-s.timeline.Start))
	}
	return text.Wrap(strings.Join(notes, " "), s.width)
}

// MostlyUnrecorded reports whether the gaps between a run's capture windows are longer than the windows.
func MostlyUnrecorded(t *rundb.Timeline) bool {
	var recorded int64
	for _, capture := range t.Captures {
		recorded += capture.Len()
	}
	return len(t.Captures) > 1 && recorded < t.Len()/2
}

// Draw returns the sheet as a canvas of its width.
func (s *Sheet) Draw(theme *palette.Theme) canvas.Canvas {
	const maxLegendRows = 3
	pen, notes := &Pen{Theme: theme}, s.notes()
	pen.tellApart(s.picture)
	legendRows := pen.Legend(canvas.New(s.width, maxLegendRows), s.picture)
	stepRows := min(len(stepBands(s.window, s.timeline.Steps)), 1)
	c := canvas.New(s.width, 2+stepRows+len(s.groups)+len(s.series)+1+legendRows+len(notes))
	c.Text(0, 0, s.title(), theme.Title)
	y, left := 0, s.width-s.window.Cells
	next := func(label string, style canvas.Style) canvas.Canvas {
		y++
		c.Sub(0, y, left-1, 1).Text(0, 0, label, style)
		return c.Sub(left, y, s.window.Cells, 1)
	}
	DrawAxis(next("", theme.Dim), theme, s.window, s.timeline.Start)
	if stepRows > 0 {
		DrawSteps(next("steps", theme.Dim), theme, s.window, s.timeline.Steps)
	}
	labels, _ := s.fitLabels()
	for i, strip := range s.picture.Rows {
		pen.Cells(next(labels[i], LabelStyle(theme, s.timeline.Lanes[s.groups[i][0]])), strip.Cells)
	}
	for i, series := range s.series {
		pen.Series(next(labels[len(s.groups)+i], theme.CPU), series)
	}
	y += 2
	pen.Legend(c.Sub(0, y, s.width, legendRows), s.picture)
	for i, note := range notes {
		c.Text(0, y+legendRows+i, note, theme.Dim)
	}
	return c
}

// LabelStyle tells streams and waiting threads from other lanes.
func LabelStyle(theme *palette.Theme, lane rundb.Lane) canvas.Style {
	switch {
	case lane.GPU:
		return theme.GPU
	case lane.Waiting:
		return theme.Dim
	}
	return theme.Plain
}
