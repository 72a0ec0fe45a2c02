package advise

import (
	"fmt"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var blockingCopy = &Rule{
	ID: "blocking-copy", Title: "Copies and memsets block the CPU",
	Detects: "`cudaMemcpy`, `cudaMemset`, `hipMemcpyWithStream` and the other forms without `Async`",
	Loses:   "idleness in them", Estimate: schemas.About,
	Fix:   "Use the Async form with pinned memory; in PyTorch, non_blocking=True.",
	needs: []need{apiCalls}, check: checkBlockingCopy, see: inTimeline,
}

var transferCall = named(`^(cuda|hip|cu)Mem(cpy|set)`)

func checkBlockingCopy(s *scene) {
	for _, c := range s.calls(transferCall) {
		if !strings.Contains(s.Tree.Frame(c.Ctx).Name, "Async") {
			s.report(c.site(), s.idleIn(c.Interval), func() string {
				return fmt.Sprintf("%s blocks for %s, and for %s of that the GPU is idle.", s.names.short(c.Ctx), took(c.Interval), text.Duration(s.idleIn(c.Interval).Len()))
			})
		}
	}
}
