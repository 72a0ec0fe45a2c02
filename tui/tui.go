// Package tui is the terminal UI. Its root model routes messages and draws the
// header and the footer; each view keeps its own state, keys and drawing.
package tui

import (
	"context"
	"errors"
	"io"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/tui/internal/findings"
	"github.com/hpcq/hpcq/tui/internal/kernelview"
	"github.com/hpcq/hpcq/tui/internal/profileview"
	"github.com/hpcq/hpcq/tui/internal/sqlview"
	"github.com/hpcq/hpcq/tui/internal/timeline"
	"github.com/hpcq/hpcq/tui/internal/ui"
)

// Theme says which background the colours are to suit.
type Theme string

// The themes. Auto asks the terminal, and is Dark until it answers.
const (
	Auto  Theme = "auto"
	Dark  Theme = "dark"
	Light Theme = "light"
)

// Options set the UI up. The zero value will do.
type Options struct {
	Title   string // names the run in the header
	Theme   Theme
	NoColor bool
	NoMouse bool // leaves the mouse to the terminal, for copying text
	SQL     query.SessionOptions
	Compare *Comparison // nil to show one run
}

// Comparison names the runs that the profile views set the database against. They too must stay open.
type Comparison struct {
	Before []*query.DB
	// Repeats are further runs like the database itself.
	Repeats          []*query.DB
	PerStep, PerRank bool
}

func inputs(dbs []*query.DB) (all []diff.Input) {
	for _, db := range dbs {
		all = append(all, diff.Input{Name: db.Dir(), DB: (*rundb.DB)(db)})
	}
	return all
}

// Places in Model.tabs. Those before the timeline's are the modes of the profile view.
const (
	timelineTab = 4
	kernelTab   = 7
)

type tab struct {
	name, short string
	view        ui.View
}

// Model is the whole UI, as a Bubble Tea model.
type Model struct {
	options Options
	stop    context.CancelFunc
	profile *profileview.View
	views   []ui.View
	tabs    []tab
	current int

	theme         *palette.Theme
	width, height int
	said          ui.Say
	helping       bool
	helpTop       int
}

// New returns the UI of a database, which must stay open until Close.
func New(ctx context.Context, db *query.DB, options Options) *Model {
	ctx, stop := context.WithCancel(ctx)
	if c := options.Compare; c != nil {
		options.SQL.With = append(slices.Clip(options.SQL.With), query.Extra{Name: "before", DB: c.Before[0]}, query.Extra{Name: "after", DB: db})
	}
	run := (*rundb.DB)(db)
	profile, lanes, sql := profileview.New(ctx, run), timeline.New(ctx, run), sqlview.New(ctx, run, options.SQL)
	advice, kernels := findings.New(ctx, run), kernelview.New(ctx, run)
	if c := options.Compare; c != nil {
		profile.Compare(inputs(c.Before), inputs(append([]*query.DB{db}, c.Repeats...)), diff.Options{PerStep: c.PerStep, PerRank: c.PerRank})
	}
	return &Model{
		options: options, stop: stop, profile: profile, views: []ui.View{profile, lanes, sql, advice, kernels},
		theme: palette.New(options.Theme != Light, options.NoColor),
		tabs: []tab{
			{"Top-down", "Top", profile}, {"Bottom-up", "Up", profile}, {"Flat", "Flat", profile},
			{"Flame", "Flame", profile}, {"Timeline", "Time", lanes}, {"SQL", "SQL", sql}, {"Findings", "Fix", advice},
			{"Kernels", "Kern", kernels},
		},
	}
}

// Run shows a database on a terminal until the user quits or ctx ends. It always restores the terminal.
func Run(ctx context.Context, db *query.DB, options Options, in io.Reader, out io.Writer) error {
	m := New(ctx, db, options)
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler()).Run()
	return errors.Join(err, m.Close())
}

// Close ends all work under way.
func (m *Model) Close() (err error) {
	m.stop()
	for _, view := range m.views {
		if closer, ok := view.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	if m.options.Theme == Dark || m.options.Theme == Light || m.options.NoColor {
		return m.turnTo(0)
	}
	return tea.Batch(m.turnTo(0), tea.RequestBackgroundColor)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return m, m.update(msg) }

func (m *Model) view() ui.View { return m.tabs[m.current].view }

func (m *Model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		return m.broadcast(ui.Resized{Width: msg.Width, Height: max(msg.Height-2, 0)})
	case tea.BackgroundColorMsg:
		m.theme = palette.New(msg.IsDark(), m.theme.Mono)
	case tea.ColorProfileMsg:
		// Sixteen colours cannot tell functions apart.
		m.theme = palette.New(m.theme.Dark, m.options.NoColor || msg.Profile < colorprofile.ANSI256)
	case ui.Say:
		m.said = msg
	case tea.KeyPressMsg:
		m.said = ui.Say{}
		return m.key(msg)
	case tea.PasteMsg:
		return m.view().Update(msg)
	case tea.MouseMsg:
		return m.mouse(msg)
	case ui.ShowTopDown, ui.ShowContext, ui.ShowWindow:
		return tea.Batch(m.turnTo(int(profileview.TopDown)), m.view().Update(msg))
	case ui.ShowOccurrences, ui.ShowSpan:
		return tea.Batch(m.turnTo(timelineTab), m.view().Update(msg))
	case ui.ShowKernel:
		return tea.Batch(m.turnTo(kernelTab), m.view().Update(msg))
	default:
		return m.broadcast(msg)
	}
	return nil
}

func (m *Model) broadcast(msg tea.Msg) tea.Cmd {
	commands := make([]tea.Cmd, len(m.views))
	for i, view := range m.views {
		commands[i] = view.Update(msg)
	}
	return tea.Batch(commands...)
}

func (m *Model) turnTo(place int) tea.Cmd {
	if m.current, m.helping = place, false; place < timelineTab {
		m.profile.SetMode(profileview.Mode(place))
	}
	return m.view().Update(ui.Shown{})
}

func (m *Model) key(press tea.KeyPressMsg) tea.Cmd {
	key := press.String()
	if key == "ctrl+z" {
		return tea.Suspend
	} else if m.view().Typing() {
		return m.view().Update(press)
	}
	switch key {
	case "1", "2", "3", "4", "5", "6", "7", "8":
		return m.turnTo(int(key[0] - '1'))
	case "tab":
		return m.turnTo((m.current + 1) % len(m.tabs))
	case "shift+tab":
		return m.turnTo((m.current + len(m.tabs) - 1) % len(m.tabs))
	case "q", "ctrl+c":
		return tea.Quit
	case "?":
		m.helping, m.helpTop = !m.helping, 0
		return nil
	}
	if m.helping {
		m.helpKey(key)
		return nil
	}
	return m.view().Update(press)
}

func (m *Model) mouse(msg tea.MouseMsg) tea.Cmd {
	at := msg.Mouse()
	_, isClick := msg.(tea.MouseClickMsg)
	if at.Y--; isClick {
		m.said = ui.Say{}
	}
	switch {
	case isClick && at.Y < 0:
		if place, ok := m.tabAt(at.X); ok && !m.view().Typing() {
			return m.turnTo(place)
		}
		return nil
	case isClick && at.Y >= m.height-2:
		return nil
	case m.helping:
		m.helping = !isClick
		m.scrollHelp(ui.WheelRows(at.Button))
		return nil
	}
	switch msg.(type) {
	case tea.MouseClickMsg:
		msg = tea.MouseClickMsg(at)
	case tea.MouseReleaseMsg:
		msg = tea.MouseReleaseMsg(at)
	case tea.MouseWheelMsg:
		msg = tea.MouseWheelMsg(at)
	case tea.MouseMotionMsg:
		msg = tea.MouseMotionMsg(at)
	}
	return m.view().Update(msg)
}
