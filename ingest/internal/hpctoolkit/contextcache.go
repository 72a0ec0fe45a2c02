package hpctoolkit

import "github.com/hpcq/hpcq/cct"

// contextCache remembers the contexts of a trace's ids. A reader's own lookup
// misses the processor's cache twice for each record.
type contextCache struct {
	slots  [1 << 16]cachedContext
	filled []uint16
}

// cachedContext is empty while its context is the root, which no record has.
type cachedContext struct {
	id  uint32
	ctx cct.ID
}

func (c *contextCache) get(id uint32) (cct.ID, bool) {
	slot := c.slots[uint16(id)]
	return slot.ctx, slot.id == id && slot.ctx != cct.Root
}

func (c *contextCache) put(id uint32, ctx cct.ID) {
	slot := &c.slots[uint16(id)]
	if slot.ctx == cct.Root {
		c.filled = append(c.filled, uint16(id))
	}
	*slot = cachedContext{id, ctx}
}

// emptied returns c, or a new cache for nil. A short trace pays only for the slots that it filled.
func (c *contextCache) emptied() *contextCache {
	if c == nil {
		return new(contextCache)
	}
	for _, slot := range c.filled {
		c.slots[slot] = cachedContext{}
	}
	c.filled = c.filled[:0]
	return c
}
