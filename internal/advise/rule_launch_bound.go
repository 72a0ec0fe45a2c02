package advise

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var launchBound = &Rule{
	ID: "launch-bound", Title: "Kernels end faster than the CPU launches them",
	Detects: "50 or more kernels in a row on a stream, each launched after the one before had ended, with a median under 10 µs",
	Loses:   "the gaps between them", Estimate: schemas.AtMost,
	Fix:   "Capture the work in a CUDA graph, fuse it (torch.compile), or raise the batch size.",
	needs: []need{launches}, check: checkLaunchBound, see: inTimeline,
}

func checkLaunchBound(s *scene) {
	rows := map[int32][]*activity.Op{} // by stream
	for i := range s.Ops {
		op := &s.Ops[i]
		if op.Previous < 0 || op.Thread == nil || op.Launch().Start <= s.Ops[op.Previous].End || op.Step != s.Ops[op.Previous].Step {
			s.judgeLaunches(rows[op.Profile])
			rows[op.Profile] = rows[op.Profile][:0]
		}
		if op.Kind == schemas.OpKernel {
			rows[op.Profile] = append(rows[op.Profile], op)
		}
	}
	for _, stream := range slices.Sorted(maps.Keys(rows)) {
		s.judgeLaunches(rows[stream])
	}
}

func (s *scene) judgeLaunches(row []*activity.Op) {
	const leastKernels, short = 50, 10_000
	n := len(row)
	if n < leastKernels {
		return
	}
	lengths := make([]int64, n)
	for i, op := range row {
		lengths[i] = op.Len()
	}
	if slices.Sort(lengths); lengths[n/2] >= short {
		return
	}
	at := siteOf(row[0]).until(row[n-1].End)
	gaps := s.idleIn(at.Interval)
	at.ctx = s.mostlyIn(gaps)
	s.report(at, gaps, func() string {
		return fmt.Sprintf("%s kernels in a row find the GPU waiting. The median one runs %s, and one starts every %s.", text.Integer(n), text.Duration(lengths[n/2]), text.Duration(at.Len()/int64(n)))
	})
}
