package kernel

import (
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

const mostCallers = 3

// settleTime sums a kernel's time and finds its call paths.
func (d *draft) settleTime(outline cct.Outline) {
	if len(d.times) == 0 {
		d.times = d.tracedTimes
	}
	if n := d.sums[schemas.GPUKernelCount]; n > 0 {
		d.Launches = schemas.Some(int64(math.Round(n)))
	} else if d.tracedLaunches > 0 {
		d.Launches = schemas.Some(d.tracedLaunches)
	}
	if len(d.contexts) > 0 {
		d.CtxID = d.contexts[0]
	}
	var total float64
	byNode, costliest := map[cct.ID]float64{}, map[cct.ID]cct.ID{}
	for i, id := range greatest(d.times) {
		node := outline.Node[id]
		if _, isSeen := costliest[node]; !isSeen {
			costliest[node] = id
		}
		if total, byNode[node] = total+d.times[id], byNode[node]+d.times[id]; i == 0 {
			d.CtxID = id
		}
		d.TotalNS = schemas.Some(int64(math.Round(total)))
	}
	for _, node := range first(greatest(byNode), mostCallers) {
		var names []string
		for _, step := range outline.Path(node) {
			if frame := outline.Frame(step); step != node && frame.Name != cct.GPUKernel {
				names = append(names, frame.ShortName())
			}
		}
		if len(names) > 0 {
			d.Callers = append(d.Callers, Caller{costliest[node], strings.Join(slices.Compact(names), cct.PathSeparator), int64(math.Round(byNode[node]))})
		}
	}
}
