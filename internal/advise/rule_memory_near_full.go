package advise

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var memoryNearFull = &Rule{
	ID: "memory-near-full", Title: "The GPU's memory is nearly full",
	Detects: "tensors take over 90% of it",
	Loses:   "no estimate", Estimate: schemas.NoEstimate,
	Fix:   "Checkpoint activations, use torch.autocast, or shard the optimizer's state.",
	needs: []need{gpuWork}, check: checkMemoryNearFull, isGlobal: true,
	see: always("hpcq sql DB 'FROM memory_events WHERE device IS NOT NULL ORDER BY total_allocated DESC LIMIT 10'"),
}

func checkMemoryNearFull(s *scene) {
	const nearlyAll = 0.9
	s.missing = "the GPU's memory was not recorded (profile_memory=True)"
	for _, t := range s.threads {
		peaks := s.details.peaks[t.Profile.ID]
		for _, device := range slices.Sorted(maps.Keys(peaks)) {
			peak, size := peaks[device], s.details.models.Of(t.Profile.InputID, device).MemoryBytes.Value
			if size <= 0 || !s.HasContext(peak.CtxID) {
				continue
			}
			if s.missing = ""; float64(peak.TotalAllocated.Value) > nearlyAll*float64(size) {
				s.report(site{Interval: interval.Interval{Start: peak.TimeNS, End: peak.TimeNS}, ctx: cct.ID(peak.CtxID)}, nil, func() string {
					return fmt.Sprintf("Tensors take %s of the %s of GPU %d.", text.Bytes(float64(peak.TotalAllocated.Value)), text.Bytes(float64(size)), device)
				})
			}
		}
	}
}
