package rundb

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
	"github.com/hpcq/hpcq/trace"
)

const (
	// A default depth is judged from so many points in time on each of so many threads.
	depthPoints, depthLanes = 64, 6
	deepestDefault          = 40
	// enoughVariety is the part of the best depth's variety that a shallower one needs to be preferred.
	enoughVariety = 0.8
)

// DefaultDepth returns the shallowest depth at which some lanes show nearly as
// much variety as at any: the phases of a program, rather than main or its leaves.
func (t *Timeline) DefaultDepth(ctx context.Context, lanes []int) (int, error) {
	threads := slices.DeleteFunc(slices.Clone(lanes), func(lane int) bool { return t.Lanes[lane].GPU })
	var variety []float64 // by depth, from 1
	var samples [][][]cct.FrameID
	for _, lane := range typicalLanes(threads) {
		points, err := t.sampleContexts(ctx, lane)
		if err != nil {
			return 0, err
		}
		stacks := make([][]cct.FrameID, len(points))
		for i, point := range points {
			stacks[i] = t.stack(point)
			variety = append(variety, make([]float64, max(min(len(stacks[i]), deepestDefault)-len(variety), 0))...)
		}
		samples = append(samples, stacks)
	}
	for depth := range variety {
		for _, stacks := range samples {
			variety[depth] += varietyAt(stacks, depth)
		}
	}
	if len(variety) == 0 {
		return 1, nil
	}
	best := slices.Max(variety)
	if best == 0 {
		return len(variety), nil
	}
	return 1 + slices.IndexFunc(variety, func(v float64) bool { return v >= enoughVariety*best }), nil
}

// typicalLanes takes neighbours at both ends and in the middle, which are likely to be different kinds of thread.
func typicalLanes(lanes []int) []int {
	if n, third := len(lanes), depthLanes/3; n > depthLanes {
		return slices.Concat(lanes[:third], lanes[n/2-third/2:][:third], lanes[n-third:])
	}
	return lanes
}

// stack returns the functions of a context, the outermost first. That of the root is the root.
func (t *Timeline) stack(ctx cct.ID) []cct.FrameID {
	frames, node := make([]cct.FrameID, max(t.depth(ctx), 1)), t.nodes[ctx]
	for i := len(frames) - 1; node != cct.Root && i >= 0; node = t.Tree.Parent(node) {
		if t.depths[t.Tree.Parent(node)] < t.depths[node] {
			frames[i], i = t.Tree.FrameID(node), i-1
		}
	}
	return frames
}

// varietyAt is the chance that two stacks show different functions at a place, times the number of stacks.
func varietyAt(stacks [][]cct.FrameID, place int) float64 {
	counts, same := make(map[cct.FrameID]int, len(stacks)), 0
	for _, stack := range stacks {
		frame := stack[min(place, len(stack)-1)]
		same += 2*counts[frame] + 1
		counts[frame]++
	}
	return float64(len(stacks)) - float64(same)/float64(max(len(stacks), 1))
}

// sampleContexts returns contexts in proportion to their time in a lane's first capture window. A busier lane gives more.
func (t *Timeline) sampleContexts(ctx context.Context, lane int) (points []cct.ID, _ error) {
	part := t.Lanes[lane].parts[0]
	level, indexed, err := t.traces.Level(part.profile, part.Start, part.End, part.Len())
	if err != nil {
		return nil, err
	}
	var shares []trace.Share
	for _, page := range level.Pages {
		cells, err := page.Load()
		if err != nil {
			return nil, err
		}
		for _, cell := range cells {
			shares = append(shares, trace.Share{Key: int32(cell.Ctx), NS: cell.NS})
		}
	}
	if !indexed {
		err = t.traces.EachSlice(ctx, part.profile, part.Start, part.End, false, func(s pages.Slice) bool {
			shares = append(shares, trace.Share{Key: int32(s.Ctx), NS: s.End - s.Start})
			return len(shares) < budgets[Glance]
		})
	}
	var captured int64
	for _, capture := range t.Lanes[lane].process.recorded {
		if capture.Start < part.End && part.Start < capture.End {
			captured += capture.Len()
		}
	}
	stride := max(captured, part.Len())/depthPoints + 1
	// Each point lies anywhere in its stride, so that none keeps step with a loop.
	random := rand.NewPCG(0, 0)
	var passed int64
	point := int64(random.Uint64() % uint64(stride))
	for _, share := range shares {
		for passed += share.NS; point < passed && len(points) < depthPoints; {
			points = append(points, cct.ID(share.Key))
			point = int64(len(points))*stride + int64(random.Uint64()%uint64(stride))
		}
	}
	return points, err
}
