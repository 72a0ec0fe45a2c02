package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/accessmap"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// mapWidth is that of access maps where the screen sets no limit.
const mapWidth = 120

// AccessOptions choose the lanes that maps show. The zero value takes all of the first launch.
type AccessOptions struct {
	Launch    int // from 1
	Instance  []int64
	Line      int32
	RowLength int64
}

func (o AccessOptions) isZero() bool {
	return o.Launch == 0 && o.Instance == nil && o.Line == 0 && o.RowLength == 0
}

// Accesses is what a simulated kernel does to memory.
type Accesses struct {
	*accessmap.Kernel
	Shown *accessmap.Picture `json:"shown"`
}

// AddAccesses adds those of the kernel, if it was simulated, with maps that fit a screen.
func (k *Kernel) AddAccesses(ctx context.Context, db *rundb.DB, o AccessOptions, screen Screen) error {
	simulated, err := db.Accesses(ctx, k.Name)
	if err != nil || simulated == nil && o.isZero() {
		return err
	} else if simulated == nil {
		return fmt.Errorf("the accesses of %s were not recorded; they come from hpcq record --values and from Triton-Viz", text.Safe(k.ShortName))
	}
	s := accessmap.Selection{Launch: max(o.Launch-1, 0), Line: schemas.Null[int32]{Value: o.Line, Valid: o.Line > 0}, RowLength: o.RowLength}
	if s.Launch >= len(simulated.Launches) {
		return fmt.Errorf("%s has only %s", text.Safe(k.ShortName), text.Count(len(simulated.Launches), "launch"))
	} else if s.Line.Valid && !slices.ContainsFunc(simulated.Lines, func(l accessmap.Line) bool { return l.Number == o.Line }) {
		return fmt.Errorf("%s accesses no memory on line %d", text.Safe(k.ShortName), o.Line)
	}
	if s.Instance.Valid = o.Instance != nil; s.Instance.Valid {
		if s.Instance.Value, err = simulated.Launches[s.Launch].Instance(o.Instance); err != nil {
			return err
		}
	}
	k.Accesses = &Accesses{Kernel: simulated}
	k.Accesses.Shown, err = simulated.Survey(ctx, s, cmp.Or(screen.Width, mapWidth))
	return err
}

func (a *Accesses) lines() kernel.Section {
	s := kernel.Section{Title: "Simulated accesses of " + text.Count(len(a.Launches), "launch") + ": " + a.String()}
	s.Table, s.Figures = a.LineTable()
	return s
}

func (a *Accesses) maps(screen Screen) string {
	drawn := canvas.New(cmp.Or(screen.Width, mapWidth), a.Shown.Height())
	if a.Shown.Draw(drawn, palette.New(true, !screen.Styled), 0); screen.Styled {
		return drawn.Render()
	}
	return drawn.String()
}

func (a *Accesses) writeText(p page) {
	if a == nil {
		return
	}
	p.line("")
	p.section(a.lines())
	p.line("")
	if p.prose(bold, "", a.Shown.Title()); len(a.Shown.Maps) > 0 {
		p.prose(faint, "", "Choose with --launch, --instance and --line.")
		p.line(p.paint(faint, accessmap.Legend))
		p.whole(a.maps(p.Screen))
	}
}

// writeMarkdown indents the maps, as a name could end a fence.
func (a *Accesses) writeMarkdown(out io.Writer) error {
	if a == nil {
		return nil
	}
	lines, maps := a.lines(), a.Shown.Title()+"\n"+accessmap.Legend+"\n"+a.maps(Screen{})
	_, err := fmt.Fprintf(out, "\n## %s\n\n%s\n\n    %s\n", lines.Title, markdownTable(lines), strings.ReplaceAll(maps, "\n", "\n    "))
	return err
}
