package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/hpcq/hpcq/cct"
)

// writeSpeedscope makes a sampled profile of each metric.
func writeSpeedscope(ctx context.Context, out *bufio.Writer, source Source) (Result, error) {
	p, err := source.profile(ctx, everyMetric)
	if err != nil {
		return Result{}, err
	}
	all := functionPaths(p)
	var frames []cct.FrameID
	places := make([]int64, len(all.Frames())) // one more than each frame's place
	last := cct.Root
	count, err := all.each(ctx, func(id cct.ID, path []cct.ID) {
		defer func() { last = id }()
		for _, step := range slices.Backward(path) {
			if step <= last { // the rest was on the path before
				break
			} else if frame := all.FrameID(step); places[frame] == 0 {
				frames = append(frames, frame)
				places[frame] = int64(len(frames))
			}
		}
	})
	if err != nil {
		return Result{}, err
	}

	fmt.Fprintf(out, `{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"hpcq","name":%s,"activeProfileIndex":0,"shared":{"frames":[`, quoted(source.Name))
	for i, id := range frames {
		f := &all.Frames()[id]
		fmt.Fprintf(out, "%s\n{\"name\":%s%s}", comma(i), quoted(f.Name), sourceMembers(f))
	}
	fmt.Fprint(out, `]},"profiles":[`)
	written := 0
	for i, metric := range all.metrics {
		if slices.Min(all.self[i]) < 0 {
			return Result{}, fmt.Errorf("%s has negative values, which speedscope cannot show: export as pprof", metric.Name)
		} else if slices.Max(all.self[i]) > 0 {
			fmt.Fprint(out, comma(written))
			written++
			if err := writeSampled(ctx, out, paths{all.Tree, all.metrics[i : i+1], all.self[i : i+1]}, places); err != nil {
				return Result{}, err
			}
		}
	}
	fmt.Fprintln(out, "]}")
	return pathsResult(p, count, all.metrics), nil
}

func writeSampled(ctx context.Context, out *bufio.Writer, one paths, places []int64) error {
	metric := one.metrics[0]
	fmt.Fprintf(out, "\n"+`{"type":"sampled","name":%s,"unit":%q,"startValue":0,"samples":[`, quoted(metric.Name), cmp.Or(wordyUnits[metric.Unit], "none"))
	var weights []float64
	_, err := one.each(ctx, func(id cct.ID, path []cct.ID) {
		stack := append(append(out.AvailableBuffer(), comma(len(weights))...), '[')
		for i, step := range path {
			stack = strconv.AppendInt(append(stack, comma(i)...), places[one.FrameID(step)]-1, 10)
		}
		_, _ = out.Write(append(stack, ']'))
		weights = append(weights, one.self[0][id])
	})
	fmt.Fprint(out, `],"weights":[`)
	var total float64
	for i, weight := range weights {
		fmt.Fprint(out, comma(i), number(weight))
		total += weight
	}
	fmt.Fprintf(out, `],"endValue":%s}`, number(total))
	return err
}
