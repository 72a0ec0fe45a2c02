package profileview

import (
	"context"
	"path"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/syntax"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// sourcePane shows a row's source file with the costs of its lines.
type sourcePane struct {
	wanted subject
	job    ui.Job[annotated]
	shown  ui.Result[annotated]
	offset int // rows scrolled from the focus
	// lowest and highest are the offsets at which the last drawing met the ends of the file.
	lowest, highest int
}

type annotated struct {
	subject
	costs *rundb.LineCosts
	// owner is the frame whose file it is: the row's, or else the nearest caller that has one.
	owner  *cct.Frame
	source *rundb.Source
	lines  []syntax.Line
	byLine map[int32]rundb.LineCost
	focus  int32
}

func (p *sourcePane) show(ctx context.Context, db *rundb.DB, about subject) tea.Cmd {
	if about.is(p.wanted) {
		return nil
	}
	p.wanted = about
	before := p.shown.Value
	return p.job.Start(ctx, func(ctx context.Context) (annotated, error) { return annotate(ctx, db, about, before) })
}

// annotate takes from the pane before what has not changed.
func annotate(ctx context.Context, db *rundb.DB, about subject, before annotated) (a annotated, err error) {
	a = annotated{subject: about, owner: about.row.Frame}
	if before.profile == about.profile && before.sum == about.sum {
		a.costs = before.costs
	}
	part, tree := rundb.Part{Nodes: about.row.Places()}, about.profile.Tree
	for id := about.row.Node; a.owner.File == "" && id > cct.Root; id = tree.Parent(id) {
		a.owner, part.Nodes = tree.Frame(id), []cct.ID{id}
	}
	if a.owner.File == "" {
		return a, nil
	}
	if before.source != nil && before.source.File == a.owner.File {
		a.source, a.lines = before.source, before.lines
	} else if a.source, err = db.Source(ctx, a.owner.File); err != nil {
		return annotated{}, err
	} else if a.source != nil {
		a.lines = syntax.Split(a.owner.File, a.source.Text)
	}
	if a.costs == nil {
		if a.costs, err = db.LineCosts(ctx, about.profile, about.sum); err != nil {
			return annotated{}, err
		}
	}
	a.byLine, a.focus = a.costs.In(a.owner.File, part), a.owner.Line
	// The focus is the costliest line of the function itself, not of its callees in the same file.
	part.Exclusive = true
	best := 0.0
	for number, cost := range a.costs.In(a.owner.File, part) {
		if cost.Inclusive > best || cost.Inclusive == best && number < a.focus {
			a.focus, best = number, cost.Inclusive
		}
	}
	return a, nil
}

func (p *sourcePane) receive(msg tea.Msg) {
	if done, ok := p.job.Done(msg); ok {
		p.shown, p.offset = done, 0
	}
}

func (p *sourcePane) scroll(rows int) { p.offset = max(min(p.offset+rows, p.highest), p.lowest) }

// warning says why the text may not be the one that ran.
func (a *annotated) warning() string {
	if a.source == nil {
		return "missing"
	}
	for number := range a.byLine {
		if int(number) > len(a.lines) {
			return "changed: it is shorter than the file that ran"
		}
	}
	switch {
	case a.source.NewerThanRun:
		return "changed after the run: lines may have moved"
	case a.source.EditedSince:
		return "changed since ingest: this is the text that was kept"
	}
	return ""
}

func (p *sourcePane) draw(c canvas.Canvas, theme *palette.Theme) {
	a := &p.shown.Value
	if !drawPaneState(c, a.profile != nil, p.shown.Err, theme) {
		return
	}
	body := c.Sub(0, 1, c.Width(), c.Height())
	if a.owner.File == "" {
		ui.Notice(body, "No source file is known here. Native code needs debug information (-g), and PyTorch with_stack=True.", theme.Dim)
		return
	}
	x := ui.Rule(c.Row(0), path.Base(a.owner.File), theme.Title, theme)
	if warning := a.warning(); warning != "" {
		c.Text(x, 0, warning+" ", theme.Warning.With(canvas.Bold))
	} else if a.owner != a.row.Frame {
		c.Text(x, 0, "of its caller "+a.owner.ShortName()+"; incl and excl "+a.metric().Name+" ", theme.Dim)
	} else {
		c.Text(x, 0, "incl and excl "+a.metric().Name+" below "+a.owner.ShortName()+" ", theme.Dim)
	}
	numbers := a.lineNumbers()
	if a.source == nil {
		ui.Notice(body.Sub(min(numbers.len(), 1)*gutterWidth, 0, body.Width(), body.Height()),
			"Ingest did not find or keep "+a.owner.File+". If it has moved, ingest again with --source-path OLD=NEW.", theme.Dim)
	}
	focus := numbers.placeOf(a.focus)
	centred := max(min(focus-body.Height()/2, numbers.len()-body.Height()), 0)
	p.lowest, p.highest = -centred, max(numbers.len()-body.Height()-centred, 0)
	p.scroll(0)
	for y := range min(body.Height(), numbers.len()) {
		a.drawLine(body.Row(y), numbers.at(centred+p.offset+y), theme)
	}
	if p.job.Running() {
		ui.Stale(body)
	}
}

// lineNumbers is the lines that the pane lists: those of the text, and beyond it those with a cost.
type lineNumbers struct {
	inText int
	beyond []int32
}

func (a *annotated) lineNumbers() lineNumbers {
	n := lineNumbers{inText: len(a.lines)}
	for number := range a.byLine {
		if int(number) > n.inText {
			n.beyond = append(n.beyond, number)
		}
	}
	slices.Sort(n.beyond)
	return n
}

func (n lineNumbers) len() int { return n.inText + len(n.beyond) }

func (n lineNumbers) at(place int) int32 {
	if place < n.inText {
		return int32(place + 1)
	}
	return n.beyond[place-n.inText]
}

func (n lineNumbers) placeOf(number int32) int {
	before, _ := slices.BinarySearch(n.beyond, number)
	return min(int(number)-1, n.inText) + before
}

// What stands left of a line's text: two costs, a bar and its number.
const (
	lineBarWidth = 4
	gutterWidth  = 2*(valueWidth+1) + 1 + lineBarWidth + 8
)

func (a *annotated) drawLine(c canvas.Canvas, number int32, theme *palette.Theme) {
	cost, metric := a.byLine[number], a.metric()
	for i, value := range []float64{cost.Inclusive, cost.Exclusive} {
		if value != 0 {
			c.TextRight((i+1)*(valueWidth+1), 0, text.Quantity(value, metric.Unit), theme.Plain)
		}
	}
	ui.Bar(c.Sub(2*(valueWidth+1)+1, 0, lineBarWidth, 1), cost.Inclusive/a.byLine[a.focus].Inclusive, sideOf(metric, theme))
	c.TextRight(gutterWidth-3, 0, strconv.Itoa(int(number)), theme.Dim)
	c.Set(gutterWidth-2, 0, "│", theme.Rule)
	if int(number) <= len(a.lines) {
		ui.SourceLine(c, gutterWidth, a.lines[number-1], theme)
	}
	if number == a.focus {
		c.Restyle(theme.Selected)
	}
}
