package tracing

import (
	"cmp"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/schemas"
)

// Unnumbered is the number of a step whose name gives none.
const Unnumbered = -1

// ProfilerStep matches the ranges with which PyTorch's profiler marks its steps.
var ProfilerStep = regexp.MustCompile(`^ProfilerStep#(\d{1,18})$`)

// MatchStep says whether a pattern makes a range a step, and what its frame is called. The pattern's
// first group, if it is a number, numbers the step and is no part of the frame; nor is a number at the end.
func MatchStep(pattern *regexp.Regexp, name string) (frame string, number int64, ok bool) {
	const separators = " #_-=:"
	match := pattern.FindStringSubmatchIndex(name)
	if match == nil {
		return "", Unnumbered, false
	}
	if len(match) > 2 && match[2] >= 0 {
		if number, err := strconv.ParseUint(name[match[2]:match[3]], 10, 60); err == nil {
			return cmp.Or(strings.TrimRight(name[:match[2]], separators)+name[match[3]:], "step"), int64(number), true
		}
	}
	if frame = strings.TrimRight(name, "0123456789"); frame != name {
		frame = strings.TrimRight(frame, separators)
	}
	return cmp.Or(frame, "step"), Unnumbered, true
}

// StepAt returns the place of the last step that has begun, and not ended, at a time.
func StepAt(steps []schemas.Step, time int64) (place int, ok bool) {
	place = sort.Search(len(steps), func(i int) bool { return steps[i].StartNS > time }) - 1
	return place, place >= 0 && time < steps[place].EndNS
}

// AddWork widens a step's time on the GPU by an operation that it launched.
func AddWork(step *schemas.Step, start, end int64) {
	if step.GPUStartNS.Valid {
		start, end = min(start, step.GPUStartNS.Value), max(end, step.GPUEndNS.Value)
	}
	step.GPUStartNS, step.GPUEndNS = schemas.Some(start), schemas.Some(end)
}
