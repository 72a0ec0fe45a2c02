// Package accessview shows the access maps of a simulated kernel: its lines above the objects that they touch.
package accessview

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/internal/accessmap"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// View implements ui.View.
type View struct {
	ctx context.Context
	db  *rundb.DB

	name      string
	finding   ui.Job[*accessmap.Kernel]
	surveying ui.Job[*accessmap.Picture]
	kernel    *accessmap.Kernel
	picture   *accessmap.Picture
	err       error

	chosen accessmap.Selection
	// instances are those of the chosen launch that were recorded, once they are known.
	instances          []int64
	width, height, top int
}

// New returns a view without a kernel.
func New(ctx context.Context, db *rundb.DB) *View { return &View{ctx: ctx, db: db} }

// Show turns to the kernel with a whole name.
func (v *View) Show(name string) tea.Cmd {
	if name == v.name && v.err == nil {
		return nil
	}
	v.surveying.Cancel()
	v.name, v.kernel, v.picture, v.err, v.chosen, v.instances, v.top = name, nil, nil, nil, accessmap.Selection{}, nil, 0
	db := v.db
	return v.finding.Start(v.ctx, func(ctx context.Context) (*accessmap.Kernel, error) { return db.Accesses(ctx, name) })
}

func (v *View) survey() tea.Cmd {
	kernel, chosen, width := v.kernel, v.chosen, v.width
	if kernel == nil {
		return nil
	}
	return v.surveying.Start(v.ctx, func(ctx context.Context) (*accessmap.Picture, error) { return kernel.Survey(ctx, chosen, width) })
}

// Typing implements ui.View.
func (v *View) Typing() bool { return false }

// Keys implements ui.View.
func (v *View) Keys() []ui.Key {
	return []ui.Key{
		{Keys: "←→", Short: "instance", Help: "map one block or program instance; before the first come all"},
		{Keys: "↑↓", Short: "line", Help: "map one source line; above the first come all"},
		{Keys: "J K", Short: "scroll", Help: "scroll the maps; so do pgup and pgdown"},
		{Keys: "[ ]", Short: "launch", Help: "go to another launch"},
		{Keys: "0", Short: "all", Help: "map all instances and lines again"},
		{Keys: "< >", Short: "rows", Help: "draw flat buffers with rows one element shorter or longer"},
		{Keys: "- +", Help: "halve or double the length of those rows"},
	}
}

// Update implements ui.View.
func (v *View) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Resized:
		needsOtherCells := accessmap.PanelWidth(msg.Width) != accessmap.PanelWidth(v.width)
		if v.width, v.height = msg.Width, msg.Height; needsOtherCells {
			return v.survey()
		}
	case tea.KeyPressMsg:
		return v.key(msg.String())
	case tea.MouseWheelMsg:
		v.top += ui.WheelRows(msg.Button)
	}
	if done, ok := v.finding.Done(msg); ok {
		v.kernel, v.err = done.Value, done.Err
		return v.survey()
	} else if done, ok := v.surveying.Done(msg); ok {
		if v.picture, v.err = done.Value, done.Err; v.err == nil && !v.chosen.Instance.Valid && !v.chosen.Line.Valid {
			v.instances = v.picture.Instances
		}
	}
	return nil
}

func (v *View) key(key string) tea.Cmd {
	if v.kernel == nil {
		return nil
	}
	before, s := v.chosen, &v.chosen
	step := 1
	if slices.Contains([]string{"left", "h", "up", "k", "[", "K", "pgup", "<", "-"}, key) {
		step = -1
	}
	switch key {
	case "left", "h", "right", "l":
		s.Instance = neighbour(v.instances, s.Instance, step)
	case "up", "k", "down", "j":
		s.Line = neighbour(v.lineNumbers(), s.Line, step)
	case "[", "]":
		if next := s.Launch + step; next >= 0 && next < len(v.kernel.Launches) {
			*s, v.instances = accessmap.Selection{Launch: next, RowLength: s.RowLength}, nil
		}
	case "0":
		*s = accessmap.Selection{Launch: s.Launch}
	case "J", "K":
		v.top += 3 * step
	case "pgup", "pgdown":
		v.top += max(v.height/2, 1) * step
	case "<", ">":
		s.RowLength = max(v.rowLength()+int64(step), 1)
	case "-":
		s.RowLength = max(v.rowLength()/2, 1)
	case "+", "=":
		s.RowLength = min(2*v.rowLength(), accessmap.LongestRow)
	}
	if *s == before {
		return nil
	}
	return v.survey()
}

func (v *View) rowLength() int64 {
	return cmp.Or(v.chosen.RowLength, int64(accessmap.PanelWidth(v.width)))
}

func (v *View) lineNumbers() (numbers []int32) {
	for _, line := range v.kernel.Lines {
		if !slices.Contains(numbers, line.Number) {
			numbers = append(numbers, line.Number)
		}
	}
	return numbers
}

// neighbour returns the choice a step away in a list that begins with none, which stands for all.
func neighbour[T int32 | int64](choices []T, now schemas.Null[T], step int) schemas.Null[T] {
	at := -1
	if now.Valid {
		at = slices.Index(choices, now.Value)
	}
	if at = min(at+step, len(choices)-1); at < 0 {
		return schemas.Null[T]{}
	}
	return schemas.Some(choices[at])
}
