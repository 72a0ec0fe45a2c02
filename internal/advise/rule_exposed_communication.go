package advise

import (
	"fmt"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/schemas"
)

var exposedCommunication = &Rule{
	ID: "exposed-communication", Title: "Communication is not overlapped with compute",
	Detects: "communication kernels run without compute on their GPU for 10% of the time",
	Loses:   "that time, less a straggler's share", Estimate: schemas.AtMost,
	Fix:   "Overlap it: tune bucket_cap_mb or prefetching, accumulate under no_sync(), or send a narrower type.",
	needs: []need{kernelNames}, check: checkExposedCommunication, see: always("hpcq analyze DB breakdown"), least: 0.10,
}

func checkExposedCommunication(s *scene) {
	for _, d := range s.Devices {
		compute := s.Union(d.Ops, func(op *activity.Op) bool { return op.Class == activity.Compute })
		for _, place := range d.Ops {
			op := &s.Ops[place]
			if op.Class != activity.Communication {
				continue
			}
			if exposed := setOf(op.Interval).Without(compute); len(exposed) > 0 {
				s.report(siteOf(op), exposed, func() string {
					return fmt.Sprintf("%s runs %s, and %s of that with no compute beside it.", s.names.short(op.Ctx), took(op.Interval), wholePercent(exposed.Len(), op.Len()))
				})
			}
		}
	}
}
