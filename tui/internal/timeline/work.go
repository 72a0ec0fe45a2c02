package timeline

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/trace"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// work is what has been asked of the database, and its last answers. These
// stay on the screen until newer ones come.
type work struct {
	drawing ui.Job[*frame]
	drawn   rundb.Request
	frame   *frame
	shown   layout // of the frame
	// isFailing keeps a refinement that failed from being asked for again and again.
	isFailing bool

	mapping   ui.Job[*frame]
	mapped    rundb.Request
	overview  *frame
	counting  ui.Job[[]rundb.Series]
	counted   rundb.Request
	series    []rundb.Series
	probing   ui.Job[*rundb.Moment]
	probed    rundb.Request
	detailing ui.Job[rundb.Details]
	searching ui.Job[arrival]
}

// frame is a picture with the request that it answers.
type frame struct {
	rundb.Request
	*rundb.Picture
}

func sameRequest(a, b rundb.Request) bool {
	return a.Window == b.Window && a.Marks == b.Marks && slices.EqualFunc(a.Rows, b.Rows, sameRow)
}

func sameRow(a, b rundb.Row) bool {
	return a.Depth == b.Depth && a.Nested == b.Nested && slices.Equal(a.Lanes, b.Lanes)
}

// changed notes a request, and reports whether it differs from the last.
func changed(last *rundb.Request, next rundb.Request) bool {
	same := sameRequest(*last, next)
	*last = next
	return !same
}

// refresh lays the view out, and asks for the picture if that has changed. The rest waits for the picture.
func (v *View) refresh() tea.Cmd {
	if v.layout = v.arrange(); len(v.layout.rows) == 0 {
		v.drawing.Cancel()
		v.drawn = rundb.Request{}
		return nil
	}
	request := rundb.Request{Window: v.layout.window, Marks: v.marks, Effort: rundb.Glance}
	for _, r := range v.layout.rows {
		request.Rows = append(request.Rows, r.Row)
	}
	if changed(&v.drawn, request) {
		return v.raster(&v.drawing, request)
	} else if v.frame == nil || !sameRequest(v.frame.Request, request) {
		return nil
	}
	v.shown = v.layout
	cmds := []tea.Cmd{v.probe()}
	all := []rundb.Row{{Lanes: v.lanes, Depth: v.depth}}
	whole := rundb.Request{Window: trace.Fit(v.run.Start, v.run.End, request.Cells), Rows: all, Marks: v.marks, Effort: rundb.Draft}
	if changed(&v.mapped, whole) {
		cmds = append(cmds, v.raster(&v.mapping, whole))
	}
	if run, lanes := v.run, v.lanes; run.HasCounters() && changed(&v.counted, rundb.Request{Window: request.Window, Rows: all}) {
		cmds = append(cmds, v.counting.Start(v.ctx, func(ctx context.Context) ([]rundb.Series, error) {
			return run.Counters(ctx, request.Window, lanes, maxSeries)
		}))
	}
	if v.frame.Approximate && !v.drawing.Running() && !v.isFailing {
		request.Effort = v.frame.Effort - 1
		cmds = append(cmds, v.raster(&v.drawing, request))
	}
	return tea.Batch(cmds...)
}

func (v *View) raster(job *ui.Job[*frame], request rundb.Request) tea.Cmd {
	run := v.run
	return job.Start(v.ctx, func(ctx context.Context) (*frame, error) {
		picture, err := run.Raster(ctx, request)
		return &frame{request, picture}, err
	})
}

func (v *View) cursorCell() rundb.Request {
	w := v.layout.window
	cell := trace.Window{Start: w.Time(w.Cell(v.cursor.time)), CellNS: w.CellNS, Cells: 1}
	return rundb.Request{Window: cell, Rows: []rundb.Row{v.cursorRow().Row}, Marks: v.marks}
}

// probe asks what lies at the cursor, unless that is known.
func (v *View) probe() tea.Cmd {
	run, cell := v.run, v.cursorCell()
	if v.found.isPinned {
		v.probing.Cancel()
		v.probed = rundb.Request{}
		return nil
	} else if !changed(&v.probed, cell) {
		return nil
	}
	return v.probing.Start(v.ctx, func(ctx context.Context) (*rundb.Moment, error) {
		return run.Probe(ctx, cell.Rows[0], interval.Interval{Start: cell.Start, End: cell.End()}, cell.Marks)
	})
}

// found is what the pane tells of.
type found struct {
	moment  *rundb.Moment // nil where nothing runs
	details rundb.Details
	// isPinned keeps the moment until the cursor is moved, though another may take more of its cell.
	isPinned bool
	// deferred is a key that acts on the moment, and came before it.
	deferred string
}

// settle takes a new moment, and asks for its details.
func (v *View) settle(m *rundb.Moment) tea.Cmd {
	before := v.found.moment
	if v.found.moment = m; m != nil && before != nil && m.Lane == before.Lane && m.Call() == before.Call() {
		return nil
	}
	v.detailing.Cancel()
	if v.found.details = (rundb.Details{}); m == nil {
		return nil
	}
	run := v.run
	return v.detailing.Start(v.ctx, func(ctx context.Context) (rundb.Details, error) { return run.Details(ctx, m) })
}

// answer takes the result of a job.
func (v *View) answer(msg tea.Msg) (_ tea.Cmd, isOurs bool) {
	var err error
	var cmd tea.Cmd
	switch {
	case took(&v.drawing, msg, &err, v.show):
		v.isFailing = err != nil
	case took(&v.mapping, msg, &err, func(f *frame) { v.overview = f }):
	case took(&v.counting, msg, &err, func(series []rundb.Series) { v.series = series }):
		if err != nil {
			v.series = nil
		}
	case took(&v.detailing, msg, &err, func(d rundb.Details) { v.found.details = d }):
	case took(&v.searching, msg, &err, func(a arrival) { cmd = v.arrive(a) }):
	case took(&v.probing, msg, &err, func(m *rundb.Moment) { cmd = v.settle(m) }):
		if key := v.found.deferred; key != "" && err == nil {
			cmd = tea.Batch(cmd, v.act(key))
		}
	default:
		return nil, false
	}
	if err != nil {
		return ui.Fail(err), true
	}
	return cmd, true
}

// took reports whether msg is a job's answer, and hands on its value or its error.
func took[T any](job *ui.Job[T], msg tea.Msg, err *error, use func(T)) bool {
	done, ok := job.Done(msg)
	if *err = done.Err; ok && done.Err == nil {
		use(done.Value)
	}
	return ok
}

func (v *View) show(f *frame) {
	v.frame, v.shown = f, v.layout
	for i, row := range f.Request.Rows {
		if len(row.Lanes) == 1 {
			v.deepest[row.Lanes[0]] = max(v.deepest[row.Lanes[0]], f.Picture.Rows[i].Deepest)
		}
	}
}
