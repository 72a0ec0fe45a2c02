package spool

import (
	"cmp"
	"container/heap"
	"context"
	"iter"
	"slices"
)

// Key orders the items of a Sorter: by Group, then by Value.
type Key struct {
	Value int64
	Group uint32
	place uint32 // in the order of arrival
}

// Before reports whether an item with this key comes before one with another.
func (k Key) Before(other Key) bool {
	return k.Group < other.Group || k.Group == other.Group && k.Value < other.Value
}

const chunkItems = 1 << 11

// Sorter sorts any number of items in bounded memory. What does not fit is
// sorted in runs, which are spooled and merged. T must hold no pointers.
type Sorter[T any] struct {
	spool *Spool
	key   func(*T) Key
	tie   func(a, b *T) int
	limit int

	chunks [][]T // so that growing never copies
	keys   []Key
	runs   []*List[T]
	err    error
}

// NewSorter returns a sorter that holds about memory bytes. Items with one key
// are ordered by tie, if that is not nil, and then stay in the order they came in.
func NewSorter[T any](spool *Spool, memory int64, key func(*T) Key, tie func(a, b *T) int) *Sorter[T] {
	return &Sorter[T]{spool: spool, key: key, tie: tie, limit: int(max(memory/int64(sizeOf[T]()+2*sizeOf[Key]()), 1))}
}

// Add takes a copy of an item.
func (s *Sorter[T]) Add(item *T) {
	if len(s.keys) == s.limit {
		s.spill()
	}
	place := uint32(len(s.keys))
	if int(place) == len(s.chunks)*chunkItems {
		s.chunks = append(s.chunks, make([]T, min(chunkItems, s.limit)))
	}
	stored := s.at(place)
	*stored = *item
	key := s.key(stored)
	key.place = place
	s.keys = append(s.keys, key)
}

func (s *Sorter[T]) at(place uint32) *T { return &s.chunks[place/chunkItems][place%chunkItems] }

func (s *Sorter[T]) sort() {
	s.keys = sortKeys(s.keys)
	for from, to := 0, 1; s.tie != nil && from < len(s.keys); from, to = to, to+1 {
		for to < len(s.keys) && !s.keys[from].Before(s.keys[to]) {
			to++
		}
		if to-from > 1 {
			slices.SortStableFunc(s.keys[from:to], func(a, b Key) int { return s.tie(s.at(a.place), s.at(b.place)) })
		}
	}
}

func (s *Sorter[T]) spill() {
	s.sort()
	run := NewList[T](s.spool)
	for _, key := range s.keys {
		run.Append(*s.at(key.place))
	}
	s.runs, s.keys, s.err = append(s.runs, run), s.keys[:0], cmp.Or(s.err, run.Seal())
}

// All is Sorted as a sequence, which stops early if ctx ends.
func (s *Sorter[T]) All(ctx context.Context) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		next, seen := s.Sorted(), uint16(0)
		for item := next(); item != nil && yield(item); item = next() {
			if seen++; seen == 0 && ctx.Err() != nil {
				return
			}
		}
	}
}

// Sorted ends the input, and returns a function that gives the items in order
// and then nil. An item is valid until the next call. Err says if any were lost.
func (s *Sorter[T]) Sorted() (next func() *T) {
	s.sort()
	inMemory := func() *T {
		if len(s.keys) == 0 {
			s.chunks, s.keys = nil, nil
			return nil
		}
		item := s.at(s.keys[0].place)
		s.keys = s.keys[1:]
		return item
	}
	if len(s.runs) == 0 {
		return inMemory
	}
	m := &merger[T]{Sorter: s}
	for _, run := range s.runs {
		cursor := run.Cursor()
		m.add(func() *T {
			item := cursor.Next()
			if cursor.Err != nil {
				s.err = cursor.Err
			}
			return item
		})
	}
	m.add(inMemory)
	heap.Init(m)
	return m.next
}

// Len returns the number of items that have been added. It must be called before Sorted.
func (s *Sorter[T]) Len() int64 { return int64(len(s.runs))*int64(s.limit) + int64(len(s.keys)) }

// Err returns the first failure to spool or to read back.
func (s *Sorter[T]) Err() error { return s.err }

// merger is a heap of runs by their first items.
type merger[T any] struct {
	*Sorter[T]
	heads   []*head[T]
	started bool
}

type head[T any] struct {
	item *T
	key  Key // place is the number of the run
	next func() *T
}

func (m *merger[T]) add(next func() *T) {
	if h := (&head[T]{next: next, key: Key{place: uint32(len(m.heads))}}); m.advance(h) {
		m.heads = append(m.heads, h)
	}
}

func (m *merger[T]) advance(h *head[T]) bool {
	if h.item = h.next(); h.item != nil {
		key := m.key(h.item)
		h.key.Group, h.key.Value = key.Group, key.Value
	}
	return h.item != nil
}

func (m *merger[T]) next() *T {
	if m.started && len(m.heads) > 0 {
		if m.advance(m.heads[0]) {
			heap.Fix(m, 0)
		} else {
			heap.Pop(m)
		}
	}
	if m.started = true; len(m.heads) == 0 {
		return nil
	}
	return m.heads[0].item
}

func (m *merger[T]) Len() int      { return len(m.heads) }
func (m *merger[T]) Swap(i, j int) { m.heads[i], m.heads[j] = m.heads[j], m.heads[i] }
func (m *merger[T]) Push(h any)    { m.heads = append(m.heads, h.(*head[T])) }

func (m *merger[T]) Pop() any {
	last := m.heads[len(m.heads)-1]
	m.heads = m.heads[:len(m.heads)-1]
	return last
}

func (m *merger[T]) Less(i, j int) bool {
	a, b := m.heads[i], m.heads[j]
	if a.key.Group != b.key.Group || a.key.Value != b.key.Value {
		return a.key.Before(b.key)
	}
	if m.tie != nil {
		if c := m.tie(a.item, b.item); c != 0 {
			return c < 0
		}
	}
	return a.key.place < b.key.place
}
