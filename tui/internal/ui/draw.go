package ui

import (
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/syntax"
	"github.com/hpcq/hpcq/internal/text"
)

// Rule draws a line between panes with a title in it, and returns the column after the title.
func Rule(c canvas.Canvas, title string, style canvas.Style, theme *palette.Theme) int {
	if c.Fill("─", theme.Rule); title == "" {
		return 0
	}
	return c.Text(1, 0, " "+title+" ", style)
}

// Notice draws a few sentences in the middle of a pane that has nothing else to show.
func Notice(c canvas.Canvas, sentences string, style canvas.Style) {
	const widest = 72
	lines := text.Wrap(text.Safe(sentences), max(min(c.Width()-4, widest), 1))
	for i, line := range lines {
		c.Text(max((c.Width()-text.Width(line))/2, 0), max((c.Height()-len(lines))/2, 0)+i, line, style)
	}
}

var eighths = []rune("▏▎▍▌▋▊▉█")

// Bar fills a share of a row from the left.
func Bar(c canvas.Canvas, share float64, style canvas.Style) {
	if !(share > 0) { // NaN too
		return
	}
	for x, left := 0, int(min(share, 1)*float64(8*c.Width())+0.5); left > 0; x, left = x+1, left-8 {
		c.Set(x, 0, string(eighths[min(left, 8)-1]), style)
	}
}

// SourceLine draws a line of code from a column on.
func SourceLine(c canvas.Canvas, x int, line syntax.Line, theme *palette.Theme) {
	for _, token := range line {
		x = c.Text(x, 0, token.Text, theme.Syntax(token.Class))
	}
}

// Stale fades what is about to be replaced.
func Stale(c canvas.Canvas) {
	c.Restyle(func(s canvas.Style) canvas.Style { return s.With(canvas.Faint) })
}
