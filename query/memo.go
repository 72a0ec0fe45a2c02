package query

import (
	"sync"
	"sync/atomic"
)

// memo keeps computed values, and forgets them all when they grow too large.
type memo[K comparable, V any] struct {
	values sync.Map
	bytes  atomic.Int64
}

const maxMemoBytes = 64 << 20

func (m *memo[K, V]) get(key K) (V, bool) {
	stored, _ := m.values.Load(key)
	value, found := stored.(V)
	return value, found
}

func (m *memo[K, V]) put(key K, value V, bytes int) {
	if m.bytes.Add(int64(bytes)) > maxMemoBytes {
		m.values.Clear()
		m.bytes.Store(int64(bytes))
	}
	m.values.Store(key, value)
}
