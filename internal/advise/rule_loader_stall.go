package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/schemas"
)

var loaderStall = &Rule{
	ID: "loader-stall", Title: "Steps wait for the data loader",
	Detects: "`DataLoader.__next__` takes over 5% of all steps and of this one, or over 25% of this one",
	Loses:   "idleness in it", Estimate: schemas.About,
	Fix:   "Raise num_workers and prefetch_factor, set persistent_workers=True, and move decoding out of __getitem__.",
	needs: []need{operators}, check: checkLoaderStall, see: inTimeline,
}

var nextBatch = named(`^enumerate\(DataLoader\)#.*__next__`)

func checkLoaderStall(s *scene) {
	const chronic, acute = 0.05, 0.25
	// A loader on another thread is somebody's own prefetching.
	loads := slices.DeleteFunc(s.calls(nextBatch), func(c call) bool { return c.thread.Thread != s.Main || s.stepOf(c.Start) < 0 })
	byStep, total := map[int]int64{}, int64(0)
	for _, c := range loads {
		byStep[s.stepOf(c.Start)] += c.Len()
		total += c.Len()
	}
	least := acute
	if float64(total) > chronic*float64(s.scope.Len()) {
		least = chronic
	}
	for _, c := range loads {
		step, length := s.stepOf(c.Start), s.Len()
		if s.hasSteps() {
			length = s.Steps[step].EndNS - s.Steps[step].StartNS
		}
		if float64(byStep[step]) <= least*float64(length) {
			continue
		}
		s.report(c.site(), s.idleIn(c.Interval), func() string {
			evidence := fmt.Sprintf("A batch takes %s to come; loading is %s of the time %s.", took(c.Interval), wholePercent(byStep[step], length), s.inStep())
			if strings.Contains(s.Tree.Frame(c.Ctx).Name, "_SingleProcess") {
				evidence += " The loader has no workers."
			}
			return evidence
		})
	}
}
