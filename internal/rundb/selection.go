package rundb

import (
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/schemas"
)

// Selection says which costs a Profile is to hold. The zero value selects the
// default metrics of all active threads.
type Selection struct {
	// Metrics are names, or definitions such as "mean = gpu_kernel_time / gpu_kernel_count".
	Metrics    []string
	AllThreads bool // count threads that only wait, too
	Ranks      []RankRange
	Threads    []ThreadRange
	// From and To, in ns since the Unix epoch, ask for that part of the traces in place of the costs.
	From, To int64
	// Filter, Drop and Hide are path patterns, or parts of names.
	Filter   string   // only costs at or below its matches count
	Drop     []string // costs at or below their matches do not count
	Hide     []string // their matches are spliced out: callees and costs go to the caller
	Unfolded bool     // take the tree as recorded, less its lines and instructions
	// ChargeForward moves the GPU costs of backward work below its forward operator.
	ChargeForward bool
}

// HasWindow reports whether From and To are set.
func (s Selection) HasWindow() bool { return s.To > s.From }

// isStored reports whether ingest has summed the selected costs already.
func (s Selection) isStored() bool {
	return len(s.Ranks)+len(s.Threads)+len(s.Filter)+len(s.Drop)+len(s.Hide) == 0 && !s.HasWindow() && !s.Unfolded && !s.ChargeForward
}

// Range is the numbers First..Last.
type Range[T int32 | int64] struct{ First, Last T }

// RankRange is a range of profiles.rank.
type RankRange = Range[int32]

// ThreadRange is a range of profiles.thread.
type ThreadRange = Range[int64]

func (r Range[T]) String() string {
	return numbers.Range{First: int64(r.First), Last: int64(r.Last)}.String()
}

// JoinRanges spells ranges as a flag takes them, such as "0-3,8".
func JoinRanges[T int32 | int64](ranges []Range[T]) string {
	words := make([]string, len(ranges))
	for i, r := range ranges {
		words[i] = r.String()
	}
	return strings.Join(words, ",")
}

// admits reports whether n is in one of the ranges, or there are none.
func admits[T int32 | int64](ranges []Range[T], n schemas.Null[T]) bool {
	return len(ranges) == 0 || n.Valid && slices.ContainsFunc(ranges, func(r Range[T]) bool { return r.First <= n.Value && n.Value <= r.Last })
}
