// Package pattern finds the contexts whose call path ends in a pattern such as
// "main > ... > MPI_*".
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
)

const (
	anyFrames = "..."
	maxSteps  = 62 // one bit each, and one for the start
)

// Mark says how a context relates to a pattern.
type Mark uint8

// The bits of a Mark.
const (
	Matches Mark = 1 << iota // its path ends in the pattern
	Under                    // it or a context above it matches
)

// Match marks every context of tree, in time that is linear in its size.
func Match(tree *cct.Tree, pattern string) ([]Mark, error) {
	steps := split(pattern, tree.Frames())
	if len(steps) > maxSteps {
		return nil, fmt.Errorf("a pattern has at most %d steps", maxSteps)
	}
	// Bit i of a state says that the path so far ends in the first i steps.
	var gaps uint64 // the states that any frame keeps
	accepts := make([]uint64, len(tree.Frames()))
	count := 0
	for _, step := range steps {
		if step == anyFrames {
			gaps |= 1 << count
			continue
		}
		count++
		if err := markFrames(accepts, 1<<count, step, tree.Frames()); err != nil {
			return nil, err
		}
	}
	if count == 0 {
		return nil, fmt.Errorf("the pattern %q names no frame", pattern)
	}

	marks, states := make([]Mark, tree.Len()), make([]uint64, tree.Len())
	for id := range cct.ID(tree.Len()) {
		above := uint64(1)
		if parent := tree.Parent(id); parent != cct.None {
			above |= states[parent]
			marks[id] = marks[parent] & Under
		}
		state := above << 1 & accepts[tree.FrameID(id)]
		if tree.Frame(id).Kind.InsideFunction() {
			states[id] = above // it is no part of its callees' paths
		} else {
			state |= above & gaps
			states[id] = state
		}
		if state>>count&1 == 1 {
			marks[id] = Matches | Under
		}
	}
	return marks, nil
}

// split cuts a pattern into steps, except within the brackets of a C++ name.
func split(pattern string, frames []cct.Frame) []string {
	if slices.ContainsFunc(frames, func(f cct.Frame) bool { return f.Name == pattern }) {
		return []string{pattern}
	}
	var steps []string
	open := 0
	for piece := range strings.SplitSeq(pattern, cct.PathSeparator) {
		if open > 0 {
			steps[len(steps)-1] += cct.PathSeparator + piece
			open--
		} else {
			steps = append(steps, strings.TrimSpace(piece))
		}
		brackets := operator.ReplaceAllString(piece, "")
		open = max(open+strings.Count(brackets, "<")-strings.Count(brackets, ">"), 0)
	}
	return steps
}

var operator = regexp.MustCompile(`operator ?(<=>|<<?|>>?|->)`)

// markFrames sets bit for the frames that a step names. A * stands for any text,
// unless the step is some frame's very name, as "f(char*)" may be.
func markFrames(accepts []uint64, bit uint64, step string, frames []cct.Frame) error {
	if step == "" {
		return errors.New("a pattern has an empty step")
	}
	parts := strings.Split(step, "*")
	if slices.ContainsFunc(frames, func(f cct.Frame) bool { return f.Name == step }) {
		parts = []string{step}
	}
	for i := range frames {
		f := &frames[i]
		isFunction := f.Kind != cct.KindRoot && !f.Kind.InsideFunction()
		if f.Name == step || isFunction && (globMatches(parts, f.Name) || globMatches(parts, f.ShortName())) {
			accepts[i] |= bit
		}
	}
	return nil
}

// globMatches reports whether name is parts with any text between them.
func globMatches(parts []string, name string) bool {
	name, ok := strings.CutPrefix(name, parts[0])
	if !ok || len(parts) == 1 {
		return ok && name == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, name, ok = strings.Cut(name, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(name, parts[len(parts)-1])
}
