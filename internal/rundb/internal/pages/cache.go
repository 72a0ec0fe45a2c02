package pages

import (
	"container/list"
	"sync"
)

// cache keeps the items of the pages that were used last.
type cache[Key comparable, Item any] struct {
	mutex   sync.Mutex
	room    int // for more items
	recent  list.List
	entries map[Key]*list.Element
}

type entry[Key comparable, Item any] struct {
	key  Key
	size int
	load func() ([]Item, error)
}

func (c *cache[Key, Item]) has(key Key) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.entries[key] != nil
}

// get returns the at most size items of a key. Callers who want them together share one load.
func (c *cache[Key, Item]) get(key Key, size int, load func() ([]Item, error)) ([]Item, error) {
	c.mutex.Lock()
	element := c.entries[key]
	if element == nil {
		element = c.recent.PushFront(entry[Key, Item]{key, size, sync.OnceValues(load)})
		c.entries[key], c.room = element, c.room-size
	}
	for c.recent.MoveToFront(element); c.room < 0 && c.recent.Len() > 1; {
		oldest := c.recent.Remove(c.recent.Back()).(entry[Key, Item])
		delete(c.entries, oldest.key)
		c.room += oldest.size
	}
	c.mutex.Unlock()
	return element.Value.(entry[Key, Item]).load()
}
