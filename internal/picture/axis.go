package picture

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/trace"
)

type tick struct {
	cell  int
	label string
}

// ticks returns round times since origin, as close as their labels allow.
func ticks(w trace.Window, origin int64) (found []tick) {
	from, to := w.Start-origin, w.End()-origin
	reach := max(from, -from, to)
	step := int64(1)
	for i := 0; step < 1e18 && step/w.CellNS < int64(text.Width(Moment(reach/step*step, step, reach))+4); i++ {
		step = roundStep(i + 1)
	}
	for n := from / step; n <= to/step; n++ {
		if at := n * step; from <= at && at < to {
			found = append(found, tick{int((at - from) / w.CellNS), Moment(at, step, reach)})
		}
	}
	return found
}

// roundStep returns the ith of 1, 2, 5, 10, 20, ...
func roundStep(i int) int64 {
	step := []int64{1, 2, 5}[i%3]
	for range i / 3 {
		step *= 10
	}
	return step
}

// Moment writes a time in the unit that suits one as great as reach, with the digits that tell apart times step ns apart.
func Moment(ns, step, reach int64) string {
	unit, decimals := 0, 0
	scale := int64(1)
	for ; unit < 3 && reach >= 1000*scale; unit++ {
		scale *= 1000
	}
	for digit := scale; digit > max(step, 1); digit /= 10 {
		decimals++
	}
	sign := ""
	if ns < 0 {
		sign, ns = "-", -ns
	}
	fraction := strconv.FormatInt(scale+ns%scale, 10)[1:][:decimals]
	return sign + strings.TrimSuffix(strconv.FormatInt(ns/scale, 10)+"."+fraction, ".") + []string{" ns", " µs", " ms", " s"}[unit]
}

// Stretch writes an interval in times since origin, with the digits that tell cells of cellNS apart.
func Stretch(i interval.Interval, origin, cellNS int64) string {
	reach := max(i.End-origin, origin-i.Start)
	return Moment(i.Start-origin, cellNS, reach) + " to " + Moment(i.End-origin, cellNS, reach)
}

// DrawAxis draws, on the first row of c, round times since origin. Each stands right of its tick.
func DrawAxis(c canvas.Canvas, theme *palette.Theme, w trace.Window, origin int64) {
	for _, t := range ticks(w, origin) {
		if c.Set(t.cell, 0, "▏", theme.Dim); t.cell+1+text.Width(t.label) <= c.Width() {
			c.Text(t.cell+1, 0, t.label, theme.Dim)
		}
	}
}

// stepBand is the cells from..to-1 of a step.
type stepBand struct {
	from, to int
	number   int64
	startsIn bool
}

// stepBands places steps in a window. One that overlaps the next ends there.
func stepBands(w trace.Window, steps []rundb.Step) (bands []stepBand) {
	for i := range steps {
		if step := &steps[i]; step.End > w.Start && step.Start < w.End() {
			from, to := (max(step.Start, w.Start)-w.Start)/w.CellNS, (min(step.End, w.End())-1-w.Start)/w.CellNS+1
			bands = append(bands, stepBand{int(from), int(to), step.Number, step.Start >= w.Start})
		}
	}
	for i := 1; i < len(bands); i++ {
		bands[i-1].to = min(bands[i-1].to, bands[i].from)
	}
	return slices.DeleteFunc(bands, func(b stepBand) bool { return b.to <= b.from })
}

// DrawSteps marks, on the first row of c, where steps start and how long they
// last. Of steps too short for their numbers, it numbers some.
func DrawSteps(c canvas.Canvas, theme *palette.Theme, w trace.Window, steps []rundb.Step) {
	bands := stepBands(w, steps)
	for _, band := range bands {
		c.Sub(band.from, 0, band.to-band.from, 1).Fill("─", theme.Rule)
	}
	free := 0
	for _, band := range bands {
		label := strconv.FormatInt(band.number, 10)
		room := band.to - band.from - 1
		if band.from < free || room < len(label) && !band.startsIn {
			continue
		} else if room > len("step "+label) {
			label = "step " + label
		}
		if band.startsIn {
			c.Set(band.from, 0, "├", theme.Accent)
		}
		if band.from+len(label) < c.Width() {
			c.Text(band.from+1, 0, label, theme.Accent)
		}
		if free = band.to; room < len(label) {
			free = band.from + 2*len(label) + 3
		}
	}
}
