package kernel

import (
	"fmt"

	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/internal/text"
)

// noteGaps says what the profiler left out, and what would add it.
func (d *draft) noteGaps() {
	var hasText, hasControl, hasOffsets, hasLines bool
	var unexplained float64
	for _, f := range d.functions {
		hasText = hasText || f.HasText() && len(f.Edges) > 0
		for _, p := range f.Points {
			hasControl, hasOffsets, hasLines = hasControl || p.Control.Valid, hasOffsets || p.Offset.Valid, hasLines || p.Line > 0
		}
		for _, e := range f.Edges {
			if e.Cause == stalls.Unexplained && f.HasText() {
				unexplained += e.All
			}
		}
	}
	note := func(when bool, sentence string) {
		if when {
			d.Notes = append(d.Notes, sentence)
		}
	}
	const listingAdds = "move each stall to the instruction that causes it, give the instruction mix, and check for spills and costly arithmetic"
	switch onlyIdle := d.model.OnlyIdle; {
	case hasText:
		sentence := fmt.Sprintf("%s of the samples wait for a producer that was not found.", text.Percent(unexplained/d.Samples))
		if !hasControl {
			sentence += " Registers do not show every wait; a listing with encodings (--sass) adds the scoreboards, which do."
		}
		note(unexplained > 0.005*d.Samples, sentence)
		note(!hasLines && !onlyIdle, "For source lines, compile with -lineinfo and export the source page with --print-source cuda,sass.")
		note(!hasLines && onlyIdle, "For source lines, compile with -lineinfo and run hpcstruct on the measurements.")
	case d.Samples == 0:
		note(true, "Its warps were not sampled. Stalls and advice come from Nsight Compute's raw and source pages, or from hpcrun -e gpu=nvidia,pc.")
	case onlyIdle && hasOffsets:
		note(len(d.Notes) == 0, "Stalls are shown where they were sampled. For NVIDIA's GPUs, a listing (--sass FILE) would "+listingAdds+".")
	case onlyIdle && hasLines:
		note(true, "Stalls are shown where they were sampled, and only by line. This database has no instructions; the measurements, with a listing (--sass FILE), would "+listingAdds+".")
	case onlyIdle:
		note(true, "Its samples lie in code without names. Run hpcstruct on the measurements to get functions, loops and lines.")
	default:
		note(true, "Its samples come without instructions. Nsight Compute's source page would "+listingAdds+".")
	}
	note(d.model.OnlyIdle, "HPCToolkit gives a reason only for the cycles in which nothing issued; the others are \"active\".")
}
