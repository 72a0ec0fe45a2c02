package advise

import (
	"iter"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/schemas"
)

// scene is a recording as rules see it. Its GPUs count as one, which is idle when all of them are.
type scene struct {
	*adviser
	*activity.Recording
	threads      []*thread
	threadOf     map[*activity.Thread]*thread
	hasOperators bool
	driving      activity.Slices

	// periods are the steps, each to the end of its GPU work and without overlap, or else the whole recording.
	periods []period
	windows []window
	// scope is the time of the periods. Without a GPU, all of it is idle.
	scope, idle interval.Set
	crowded     interval.Set // two operations or more run
	unclaimed   interval.Set

	// What the rule at hand has found, and what it lacks.
	found   []instance
	missing string
}

type period struct {
	interval.Interval
	step *schemas.Step // nil for a whole recording
}

func newScene(a *adviser, r *activity.Recording) *scene {
	s := &scene{adviser: a, Recording: r, threadOf: map[*activity.Thread]*thread{}, driving: r.Driving()}
	s.indexThreads()
	reach := int64(math.MinInt64)
	for i := range r.Steps {
		step := &r.Steps[i]
		p := period{interval.Interval{Start: max(step.StartNS, reach), End: max(step.EndNS, step.GPUEndNS.Value)}, step}
		if p.Len() > 0 {
			s.periods, reach = append(s.periods, p), p.End
		}
	}
	if len(s.periods) == 0 {
		s.periods = []period{{Interval: r.Interval}}
	}
	var scope, busy, crowded []interval.Interval
	for _, p := range s.periods {
		scope = append(scope, p.Interval)
	}
	reach = math.MinInt64
	for i := range r.Ops {
		op := r.Ops[i].Interval
		if op.Start < reach {
			crowded = append(crowded, interval.Interval{Start: op.Start, End: min(op.End, reach)})
		}
		busy, reach = append(busy, op), max(reach, op.End)
	}
	s.scope, s.crowded = interval.Union(scope), interval.Union(crowded)
	s.idle, s.unclaimed, s.windows = s.scope.Without(interval.Union(busy)), s.scope, windowsOf(s.periods)
	return s
}

func (s *scene) hasSteps() bool { return s.periods[0].step != nil }

// stepOf returns the place in Steps of the one that the CPU is in at a time: 0 without steps, -1 between them.
func (s *scene) stepOf(at int64) int {
	if !s.hasSteps() {
		return 0
	}
	return s.StepPlace(at)
}

// inStep names the stretch of time that stepOf tells apart.
func (s *scene) inStep() string {
	if s.hasSteps() {
		return "in one step"
	}
	return "in the trace"
}

func (s *scene) is(id cct.ID, p pattern) bool { return s.names.is(id, p) }

func setOf(i interval.Interval) interval.Set { return interval.Union([]interval.Interval{i}) }

func (s *scene) idleIn(i interval.Interval) interval.Set { return setOf(i).And(s.idle) }

// alone returns the time in which an operation is the only one that runs.
func (s *scene) alone(op *activity.Op) interval.Set { return setOf(op.Interval).Without(s.crowded) }

// cost returns the time that would go with a call: the idleness in it, and its GPU work.
func (s *scene) cost(c call) []interval.Interval { return s.costOfRun([]call{c}) }

// costOfRun is the cost of operators that follow each other, with the Python between them.
func (s *scene) costOfRun(run []call) []interval.Interval {
	lost := s.idleIn(interval.Interval{Start: run[0].Start, End: run[len(run)-1].End})
	for _, c := range run {
		for _, op := range c.launched() {
			lost = append(lost, s.alone(op)...)
		}
	}
	return lost
}

// gapAfter returns the idleness in which a wait ends, but no more than its length: not waiting would put the CPU
// only that far ahead. It is empty if no operation follows, as after the sync with which a profiler closes.
func (s *scene) gapAfter(c interval.Interval) interval.Set {
	gap := s.idle.Touching(interval.Interval{Start: c.End, End: c.End + 1})
	if len(gap) == 0 || len(s.Ops) == 0 || s.Ops[len(s.Ops)-1].Start < c.End {
		return nil
	}
	start := max(gap[0].Start, c.Start)
	return setOf(interval.Interval{Start: start, End: start + min(gap[0].End-start, c.Len())})
}

// opsNamed yields the GPU operations whose names match.
func (s *scene) opsNamed(p pattern) iter.Seq[*activity.Op] {
	return func(yield func(*activity.Op) bool) {
		for i := range s.Ops {
			if s.is(s.Ops[i].Ctx, p) && !yield(&s.Ops[i]) {
				return
			}
		}
	}
}

// mostlyIn returns the deepest function in which the program spends over half of some time.
func (s *scene) mostlyIn(during interval.Set) cct.ID {
	self, half := map[cct.ID]int64{}, during.Len()/2
	for _, i := range during {
		for _, slice := range s.driving.Touching(i) {
			self[slice.Ctx] += slice.Clip(i).Len()
		}
	}
	// A subtree is a range of ids, so one with over half of the time holds the median id.
	ids, sums := slices.Sorted(maps.Keys(self)), []int64{0}
	for i, id := range ids {
		sums = append(sums, sums[i]+self[id])
	}
	median := sort.Search(len(ids), func(i int) bool { return sums[i+1] > half })
	if median == len(ids) {
		return cct.Root
	}
	for id := ids[median]; ; id = s.Tree.Parent(id) {
		from, _ := slices.BinarySearch(ids, id)
		to, _ := slices.BinarySearch(ids, s.Tree.Last(id)+1)
		if sums[to]-sums[from] > half {
			return s.Tree.Function(id)
		}
	}
}

// device returns what was recorded of the GPU that an operation ran on.
func (s *scene) device(op *activity.Op) schemas.Device {
	stream := &s.Profiles[op.Profile]
	return s.details.models.Of(stream.InputID, stream.Device.Value)
}
