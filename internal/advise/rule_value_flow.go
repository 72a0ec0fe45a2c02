package advise

import (
	"fmt"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/internal/values"
	"github.com/hpcq/hpcq/schemas"
)

var (
	redundantCopy = valueRule(Rule{
		ID: "redundant-copy", Title: "A copy moves what is there already",
		Detects:     "a third of what a copy or a fill writes was there before, or a third of a download was the host's already",
		Fix:         "Leave the copy out, move it before the loop, or copy only the part that changes.",
		needsCopies: true,
	}, unchangedClues(false))
	redundantWrites = valueRule(Rule{
		ID: "redundant-writes", Title: "A kernel writes what is there already",
		Detects:     "a third of what a kernel writes to a buffer leaves it as it was",
		Fix:         "Write only the elements that change, or skip the launch when none will.",
		needsCopies: true,
	}, unchangedClues(true))
	duplicateValues = valueRule(Rule{
		ID: "duplicate-values", Title: "The same content is made twice",
		Detects:     "a copy or a kernel leaves a buffer with the very bytes that an earlier operation has made",
		Fix:         "Share one buffer if neither changes. Else copy on the device, or fill, instead of uploading or computing again.",
		needsCopies: true,
	}, duplicateClues)
)

// node spells a node of the value-flow graph, such as "<gpu copyin> at helpers.h:9 from main.c:12".
func (a *adviser) node(id int32) string {
	name, leads, last := a.names.short(cct.ID(id)), []string{" at ", " from "}, ""
	for at := cct.ID(id); at != cct.Root && len(leads) > 0; at = a.Tree.Parent(at) {
		if f := a.Tree.Frame(at); f.Kind == cct.KindLine && f.File != last && !libraryFile.MatchString(f.File) {
			name, leads, last = name+leads[0]+f.Name, leads[1:], f.File
		}
	}
	return name
}

func unchangedClues(ofKernels bool) func(*adviser) []clue {
	return func(a *adviser) (clues []clue) {
		// An operation's first turn and its later ones follow different writers, and so are different edges.
		bytes, unchanged := map[lineKey]int64{}, map[lineKey]int64{}
		keyOf := func(e schemas.FlowEdge) lineKey { return lineKey{e.ToCtxID, e.Object, e.Kind} }
		for _, e := range a.simulation.Flow {
			bytes[keyOf(e)] += e.Bytes
			unchanged[keyOf(e)] += e.UnchangedBytes
		}
		for _, e := range a.simulation.Flow {
			if key := keyOf(e); e.UnchangedBytes < values.LeastBytes || 3*unchanged[key] < bytes[key] || (e.Operation == schemas.ValueLaunch) != ofKernels {
				continue
			}
			what, writer := "written to %s were there already", ""
			if e.Kind == schemas.SinkEdge {
				what = "fetched from %s were the host's already"
			}
			if e.FromCtxID.Valid {
				writer = ", last written by " + a.node(e.FromCtxID.Value)
			}
			clues = append(clues, clue{e.ToCtxID, e.ToCtxID, e.Count, e.UnchangedBytes,
				fmt.Sprintf("%s of the %s "+what+"%s", wholePercent(e.UnchangedBytes, e.Bytes), text.Bytes(float64(e.Bytes)), e.Object, writer)})
		}
		return clues
	}
}

func duplicateClues(a *adviser) (clues []clue) {
	for _, d := range a.simulation.Duplicates {
		often := "at times"
		if d.IsTotal {
			often = "always"
		}
		clues = append(clues, clue{d.CtxID, d.CtxID, d.Count, d.Bytes,
			fmt.Sprintf("%s %s gets what %s has put in %s (%s in all)", d.Object, often, a.node(d.EarlierCtxID), d.EarlierObject, text.Bytes(float64(d.Bytes)))})
	}
	return clues
}
