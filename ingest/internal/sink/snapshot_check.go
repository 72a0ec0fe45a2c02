package sink

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/hpcq/hpcq/ingest/internal/spool"
)

// Checksums show only that a snapshot is as somebody wrote it. So beside the ids that the relinker
// looks up, all that serves as an index or a length must be checked: here, or as it is replayed.

func isPlace[N int | int32 | int64](place N, length int) bool {
	return place >= 0 && int64(place) < int64(length)
}

func (p *Profile) makesSense(metrics map[MetricID]bool) bool {
	var size int64
	for _, ref := range p.SpanBlocks {
		size += int64(ref.Size())
	}
	isWrong := func(block CostBlock) bool {
		return !metrics[block.Metric] || block.Count <= 0 || block.Count != int64(block.Ref.Size()/costBytes)
	}
	return p.Spans >= 0 && p.Spans <= size && (p.Spans > 0) == (size > 0) &&
		-MaxTime <= p.Start && p.Start <= p.End && p.End <= MaxTime && p.End-p.Start >= 0 && !slices.ContainsFunc(p.Costs, isWrong)
}

// checkInput needs the input's profiles to be in place.
func (o *origin) checkInput(in *Input) error {
	profiles := len(in.Profiles) // a stage lets go of them before it reads the lists
	isNoProfile := func(place int) bool { return !isPlace(place, profiles) }
	if in.StepProfiles != nil && len(in.StepProfiles) != len(in.Steps) || slices.ContainsFunc(in.StepProfiles, isNoProfile) {
		return o.archive.Damaged()
	}
	demand(o, in.Memory, func(e *MemoryEvent) bool { return isPlace(e.Profile, profiles) })
	page := in.Page
	if page == nil {
		return nil
	}
	if page.Metrics == nil || page.InstructionMetrics == nil || page.Instructions == nil || page.Stalls == nil ||
		page.Kind < RawPage || page.Kind > SourcePage || slices.ContainsFunc(page.Kernels, func(k *MeasuredKernel) bool { return k.Same != nil }) {
		return o.archive.Damaged()
	}
	kernels := len(page.Kernels)
	demand(o, page.Metrics, func(m *Measured) bool { return isPlace(m.Kernel, kernels) })
	demand(o, page.InstructionMetrics, func(m *Measured) bool { return isPlace(m.Kernel, kernels) })
	demand(o, page.Instructions, func(i *MeasuredInstruction) bool { return isPlace(i.Kernel, kernels) })
	demand(o, page.Stalls, func(s *InstructionStall) bool { return isPlace(s.Kernel, kernels) })
	return nil
}

// demand makes the reading of a list, which may be nil, fail at an item that is not sound.
func demand[T any](o *origin, list *spool.List[T], isSound func(*T) bool) {
	if list == nil {
		return
	}
	list.Translate(func(item unsafe.Pointer) error {
		if !isSound((*T)(item)) {
			return o.archive.Damaged()
		}
		return nil
	})
}

// isDecodable reports whether a block of spans, with their fields if they are events, keeps within its bytes.
func isDecodable(block []byte, areEvents bool) bool {
	at, end := 0, len(block)-len(spanPadding)
	for at < end {
		a, b, c, d := int(block[at]&15), int(block[at]>>4), int(block[at+1]&15), int(block[at+1]>>4)
		if at += 2 + a + b + c + d; max(a, b, c, d) > 8 || at > end {
			return false
		} else if !areEvents {
			continue
		}
		fields := bits.OnesCount16(binary.LittleEndian.Uint16(block[at:]))
		for at += 2; fields > 0; fields-- {
			if at >= end || block[at] > 8 {
				return false
			}
			at += 1 + int(block[at])
		}
	}
	return at == end
}

// admits reports whether a span may follow one that starts at previous.
func (p *Profile) admits(span Span, previous int64) bool {
	return previous <= span.Start && span.Start <= span.End && span.End <= p.End
}

func (p *Profile) resolves(e *Event) bool {
	var profiles, steps int
	if p.Input != nil {
		profiles, steps = len(p.Input.Profiles), len(p.Input.Steps)
	}
	launcher, step := e.Get(LaunchProfile), e.Get(StepIndex)
	return (!launcher.Valid || isPlace(launcher.Value, profiles)) && (!step.Valid || isPlace(step.Value, steps)) &&
		(p.Run.Details != nil || !e.Get(Args).Valid && !e.Get(CollectiveArgs).Valid)
}
