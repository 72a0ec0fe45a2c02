package advise

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var lowUse = &Rule{
	ID: "low-use", Title: "The GPU is idle most of the time",
	Detects: "it is busy for under 50% of the time",
	Loses:   "the idleness that no other rule explains", Estimate: schemas.AtMost,
	Fix:   "Give it more work at a time, as with a larger batch, or shorten the CPU's work between launches.",
	needs: []need{gpuWork}, check: checkLowUse, see: always("hpcq report DB --metric " + schemas.GPUIdleBlame),
}

func checkLowUse(s *scene) {
	whole, idle, unexplained := s.scope.Len(), s.idle.Len(), s.idle.And(s.unclaimed)
	if idle <= whole/2 || len(unexplained) == 0 {
		return
	}
	longest := slices.MaxFunc(unexplained, func(a, b interval.Interval) int { return cmp.Compare(a.Len(), b.Len()) })
	at := site{Interval: longest, ctx: s.mostlyIn(unexplained)}
	s.report(at, unexplained, func() string {
		return fmt.Sprintf("It is busy %s of the time. No other rule explains %s of its idleness%s", wholePercent(whole-idle, whole), text.Duration(unexplained.Len()), s.meanwhile(at.ctx))
	})
}
