// Package picture draws timelines: the parts that the command and the terminal
// UI share, and whole pictures as text, SVG and PNG.
package picture

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

// FoldLanes shares the shown lanes out among at most so many rows, and labels
// the rows. Lanes are folded with their like: the first thread of a process with
// the first of others, and so on, or, if there are too many such kinds, threads
// with threads and streams with streams.
func FoldLanes(lanes []rundb.Lane, shown []int, rows int) (groups [][]int, labels []string) {
	if rows <= 0 {
		return nil, nil
	}
	if len(shown) <= rows {
		for _, lane := range shown {
			groups, labels = append(groups, []int{lane}), append(labels, lanes[lane].Label)
		}
		return groups, labels
	}
	kindOf := kindsOf(lanes)
	kinds := sortIntoKinds(kindOf, shown, rows)
	for i, share := range shareRows(kinds, rows) {
		for part := range share {
			group := kinds[i][part*len(kinds[i])/share : (part+1)*len(kinds[i])/share]
			groups, labels = append(groups, slices.Clip(group)), append(labels, foldedLabel(lanes, kindOf, group))
		}
	}
	return groups, labels
}

// kind is what the lanes of a row have in common.
type kind struct {
	gpu, waiting bool
	place        int // among such lanes of its process
}

func kindsOf(lanes []rundb.Lane) []kind {
	kinds := make([]kind, len(lanes))
	var seen [4]int
	current := ""
	for i := range lanes {
		lane, side := &lanes[i], 0
		if process, _ := splitLabel(lane.Label); process != current {
			current, seen = process, [4]int{}
		}
		if lane.GPU {
			side = 1
		}
		if lane.Waiting {
			side += 2
		}
		kinds[i] = kind{lane.GPU, lane.Waiting, seen[side]}
		seen[side]++
	}
	return kinds
}

// sortIntoKinds makes the finest distinction that leaves most kinds several rows.
func sortIntoKinds(kinds []kind, shown []int, rows int) [][]int {
	groupBy := func(key func(kind) kind) (groups [][]int) {
		places := map[kind]int{}
		for _, lane := range shown {
			k := key(kinds[lane])
			place, ok := places[k]
			if !ok {
				place, places[k], groups = len(groups), len(groups), append(groups, nil)
			}
			groups[place] = append(groups[place], lane)
		}
		return groups
	}
	if groups := groupBy(func(k kind) kind { return k }); len(groups) <= rows/2 {
		return groups
	}
	if groups := groupBy(func(k kind) kind { return kind{k.gpu, k.waiting, min(k.place, 1)} }); len(groups) <= rows/2 {
		return groups
	}
	if groups := groupBy(func(k kind) kind { return kind{gpu: k.gpu} }); len(groups) <= rows {
		return groups
	}
	return [][]int{slices.Clone(shown)}
}

// shareRows gives each kind a row, and each further row to the most crowded.
func shareRows(kinds [][]int, rows int) []int {
	shares := slices.Repeat([]int{1}, len(kinds))
	for range rows - len(kinds) {
		crowded := 0
		for i := range kinds {
			if len(kinds[i])*shares[crowded] > len(kinds[crowded])*shares[i] {
				crowded = i
			}
		}
		shares[crowded]++
	}
	return shares
}

// splitLabel cuts "rank 2 thread 0" into "rank 2" and "thread 0".
func splitLabel(label string) (process, rest string) {
	for _, word := range []string{"rank ", "pid "} {
		if after, ok := strings.CutPrefix(label, word); ok {
			number, rest, _ := strings.Cut(after, " ")
			return label[:len(word)+len(number)], rest
		}
	}
	return "", label
}

// foldedLabel says what the lanes of a row have in common.
func foldedLabel(lanes []rundb.Lane, kinds []kind, group []int) string {
	if len(group) == 1 {
		return lanes[group[0]].Label
	}
	firstProcess, firstRest := splitLabel(lanes[group[0]].Label)
	lastProcess, lastRest := splitLabel(lanes[group[len(group)-1]].Label)
	all := func(test func(lane int) bool) bool {
		return !slices.ContainsFunc(group, func(lane int) bool { return !test(lane) })
	}
	endsIn := func(suffix string) bool {
		return all(func(lane int) bool { return strings.HasSuffix(lanes[lane].Label, suffix) })
	}
	first, noun := kinds[group[0]], "thread"
	if first.gpu {
		noun = "stream"
	}
	stream := firstRest[max(strings.LastIndex(firstRest, " stream "), 0):]
	var rest string
	switch {
	case endsIn(" " + firstRest):
		rest = firstRest
	case first.gpu && endsIn(stream):
		rest = strings.TrimSpace(stream)
	case firstProcess == lastProcess && strings.HasPrefix(firstRest, "thread ") && strings.HasPrefix(lastRest, "thread "):
		rest = numberRange(firstRest, lastRest)
	case !first.waiting && all(func(lane int) bool { return kinds[lane] == first }):
		rest = ordinal(first.place+1) + " " + noun
	case all(func(lane int) bool { return lanes[lane].GPU == first.gpu }):
		rest = "(" + text.Count(len(group), noun) + ")"
	default:
		rest = "(" + text.Count(len(group), "lane") + ")"
	}
	return strings.TrimSpace(numberRange(firstProcess, lastProcess) + " " + rest)
}

func ordinal(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n/10%10 != 1 {
		return strconv.Itoa(n) + []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + "th"
}

// numberRange makes "ranks 0-83" of "rank 0" and "rank 83".
func numberRange(first, last string) string {
	if first == last {
		return first
	}
	word, from, _ := strings.Cut(first, " ")
	if to, ok := strings.CutPrefix(last, word+" "); ok {
		return word + "s " + from + "-" + to
	}
	return first + " to " + last
}
