// Package interval does exact arithmetic on stretches of time.
package interval

import (
	"cmp"
	"slices"
	"sort"
)

// Interval is the time from Start up to End, in ns.
type Interval struct{ Start, End int64 }

// Len returns its length.
func (i Interval) Len() int64 { return max(i.End-i.Start, 0) }

// Clip returns the part that lies in another. It has no length if there is none.
func (i Interval) Clip(to Interval) Interval {
	return Interval{max(i.Start, to.Start), min(i.End, to.End)}
}

// Hull returns the shortest interval that holds both.
func (i Interval) Hull(other Interval) Interval {
	return Interval{min(i.Start, other.Start), max(i.End, other.End)}
}

// Join sorts intervals and joins those that touch, in place. Unlike Union, it keeps a lone instant.
func Join(all []Interval) []Interval {
	slices.SortFunc(all, func(a, b Interval) int { return cmp.Compare(a.Start, b.Start) })
	joined := all[:0]
	for _, i := range all {
		if last := len(joined) - 1; last >= 0 && i.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, i.End)
		} else {
			joined = append(joined, i)
		}
	}
	return joined
}

// Set is intervals in order, each with a length, none touching another.
type Set []Interval

// Union returns the time that any of the intervals covers. It reuses their memory.
func Union(all []Interval) Set {
	return slices.DeleteFunc(Join(all), func(i Interval) bool { return i.Len() == 0 })
}

// Len returns the time that the set covers.
func (s Set) Len() (ns int64) {
	for _, i := range s {
		ns += i.Len()
	}
	return ns
}

// Touching returns the members that overlap an interval, whole.
func (s Set) Touching(i Interval) Set {
	if i.Len() == 0 {
		return nil
	}
	s = s[sort.Search(len(s), func(k int) bool { return s[k].End > i.Start }):]
	return s[:sort.Search(len(s), func(k int) bool { return s[k].Start >= i.End })]
}

// And returns the time that both sets cover.
func (s Set) And(other Set) (both Set) {
	for _, i := range s {
		for _, k := range other.Touching(i) {
			both = append(both, k.Clip(i))
		}
	}
	return both
}

// Without returns the time that s covers and other does not.
func (s Set) Without(other Set) (rest Set) {
	for _, i := range s {
		for _, k := range other.Touching(i) {
			if k.Start > i.Start {
				rest = append(rest, Interval{i.Start, k.Start})
			}
			i.Start = k.End
		}
		if i.Len() > 0 {
			rest = append(rest, i)
		}
	}
	return rest
}
