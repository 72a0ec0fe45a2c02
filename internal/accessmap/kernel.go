// Package accessmap shows which elements of its tensors a simulated kernel touches: by program
// instance and by source line, with masked lanes, lanes out of bounds, and the values.
package accessmap

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/internal/values"
	"github.com/hpcq/hpcq/schemas"
)

// Kernel is all simulated launches of one name.
type Kernel struct {
	Launches []Launch `json:"launches"`
	Counts
	Lines []Line `json:"lines"`
}

// Launch is one of them.
type Launch struct {
	Grid      [3]int64 `json:"grid"`
	Instances int64    `json:"instances"`
	Recorded  int64    `json:"recorded_instances"`

	recording *values.Recording
	op        int32
}

// Counts describes some lanes: the elements that loads and stores name.
type Counts struct {
	Lanes       int64   `json:"lanes"`
	Masked      int64   `json:"masked_lanes"`
	MaskedShare float64 `json:"masked_share"`
	Outside     int64   `json:"out_of_bounds_lanes"`
}

func (c *Counts) add(lanes, masked, outside int64) {
	c.Lanes, c.Masked, c.Outside = c.Lanes+lanes, c.Masked+masked, c.Outside+outside
	c.MaskedShare = float64(c.Masked) / float64(max(c.Lanes, 1))
}

func (c Counts) String() string {
	s := text.Count(c.Lanes, "lane")
	if c.Masked > 0 {
		s = fmt.Sprintf("%s of %s live (%s masked)", text.Integer(c.Lanes-c.Masked), s, text.Percent(c.MaskedShare))
	}
	if c.Outside > 0 {
		s += ", " + text.Integer(c.Outside) + " out of bounds"
	}
	return s
}

// Line is what one source line does in all launches.
type Line struct {
	File   string `json:"file"`
	Number int32  `json:"line"`
	Source string `json:"source"`
	// Operations counts its executions, by "load", "store", "dot" and "sum".
	Operations  map[string]int64 `json:"operations"`
	LoadedBytes int64            `json:"loaded_bytes"`
	StoredBytes int64            `json:"stored_bytes"`
	Counts
}

func compareLines(a, b Line) int {
	return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Number, b.Number))
}

// lineOf returns the place of a site's line in Lines, or where it would be.
func (k *Kernel) lineOf(s *values.Site) (int, bool) {
	return slices.BinarySearchFunc(k.Lines, Line{File: s.File, Number: s.Line.Value}, compareLines)
}

func (l Line) place() string {
	if l.Number == 0 {
		return "?"
	}
	return fmt.Sprint(path.Base(l.File), ":", l.Number)
}

// Find returns the kernel of a name, or nil if it was not simulated.
func Find(recordings []*values.Recording, name string) *Kernel {
	k := &Kernel{Lines: []Line{}}
	for _, r := range recordings {
		for _, op := range r.Ops {
			if op.Kind == schemas.ValueLaunch && r.Name(op.CtxID) == name {
				grid := [3]int64{max(op.GridX.Value, 1), max(op.GridY.Value, 1), max(op.GridZ.Value, 1)}
				k.Launches = append(k.Launches, Launch{grid, grid[0] * grid[1] * grid[2], op.RecordedBlocks.Value, r, op.ID})
			}
		}
		for i := range r.Sites {
			if r.Name(r.Sites[i].KernelCtxID) == name {
				k.addSite(&r.Sites[i])
			}
		}
	}
	if len(k.Launches) == 0 {
		return nil
	}
	return k
}

func (k *Kernel) addSite(s *values.Site) {
	at, isKnown := k.lineOf(s)
	if !isKnown {
		k.Lines = slices.Insert(k.Lines, at, Line{File: s.File, Number: s.Line.Value, Source: s.Source, Operations: map[string]int64{}})
	}
	line, bytes := &k.Lines[at], (s.Lanes-s.Masked)*int64(s.Element.Width)
	if line.Operations[s.Operation] += s.Executions; s.Operation == schemas.Store {
		line.StoredBytes += bytes
	} else {
		line.LoadedBytes += bytes
	}
	line.add(s.Lanes, s.Masked, s.Outside)
	k.add(s.Lanes, s.Masked, s.Outside)
}

// index returns where an instance lies in the grid.
func (l Launch) index(instance int64) [3]int64 {
	return [3]int64{instance % l.Grid[0], instance / l.Grid[0] % l.Grid[1], instance / l.Grid[0] / l.Grid[1]}
}

// Instance returns the number of the instance with an index, or with that number if it is only one.
func (l Launch) Instance(index []int64) (instance int64, err error) {
	sides := l.Grid[:]
	if len(index) == 1 {
		sides = []int64{l.Instances}
	}
	for axis, at := range slices.Backward(index) {
		if len(index) > len(sides) || at < 0 || at >= sides[axis] {
			return 0, fmt.Errorf("the grid of %d × %d × %d has no instance %v", l.Grid[0], l.Grid[1], l.Grid[2], index)
		}
		instance = instance*sides[axis] + at
	}
	return instance, nil
}
