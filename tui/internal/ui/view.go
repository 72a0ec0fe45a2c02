// Package ui holds what the views of the terminal UI have in common: their
// face towards the root model, the messages that link them, and background work.
package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
)

// View is one screen. Its methods do no I/O and never wait: slow work is a Job.
type View interface {
	// Update gets keys and the mouse only while the view is shown, with the mouse
	// in the view's own coordinates, and every other message always.
	Update(msg tea.Msg) tea.Cmd
	// Draw draws the view at the size of the last Resized. It may remember where it put things, for the mouse.
	Draw(c canvas.Canvas, theme *palette.Theme)
	// Keys lists the view's keys, the most useful first: the footer shows as many as fit.
	Keys() []Key
	// Typing reports whether letters, digits and Tab are the view's own for now.
	Typing() bool
}

// Key describes a key to the user.
type Key struct {
	Keys  string // such as "+ -"
	Short string // a word or two for the footer; "" keeps it to the help
	Help  string
}

// OfferIf returns a Key's Short, so that the footer shows it only where it applies.
func OfferIf(applies bool, short string) string {
	if applies {
		return short
	}
	return ""
}

// Resized gives the views their size. It comes before anything is drawn.
type Resized struct{ Width, Height int }

// Shown goes to a view alone, each time the user turns to it. A view loads nothing before its first.
type Shown struct{}

// Say is a line for the footer, until the next key.
type Say struct {
	Text    string
	IsError bool
}

// The messages below link the views. The root model turns to the view that
// deals with one, which gets Shown first.

// ShowTopDown asks for the top-down view as it stands.
type ShowTopDown struct{}

// ShowContext asks the top-down view to select a context of the whole tree.
type ShowContext struct{ Ctx cct.ID }

// ShowOccurrences asks the timeline to show when a part of the program ran:
// the subtree of a node of the database's outline or, if Function is set, of
// every node with the name and module of that node's function.
type ShowOccurrences struct {
	Node     cct.ID
	Function bool
}

// ShowKernel asks for the brief of the kernel that a place lies in, or else of the hottest one below it.
// The place is a context of the whole tree or, if IsNode is set, a node of the database's outline.
type ShowKernel struct {
	At     cct.ID
	IsNode bool
}

// ShowSpan asks the timeline to put its cursor on a span.
type ShowSpan struct {
	Profile int32
	Seq     int64
}

// ShowWindow asks the profile views for the profile of From..To alone, in ns since the Unix epoch.
type ShowWindow struct{ From, To int64 }

// Send returns the command that delivers msg.
func Send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// Fail returns the command that shows an error in the footer.
func Fail(err error) tea.Cmd { return Send(Say{err.Error(), true}) }
