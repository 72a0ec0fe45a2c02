package spool

import "unsafe"

const listBlockBytes = 64 << 10

// List is a sequence of any length, kept in a spool. T must hold no pointers.
// It is not safe for concurrent use while it grows.
type List[T any] struct {
	spool   *Spool
	blocks  []Ref
	pending []T
	length  int64
	err     error
	changes []func(unsafe.Pointer) error
}

// NewList returns an empty list.
func NewList[T any](spool *Spool) *List[T] { return &List[T]{spool: spool} }

func sizeOf[T any]() int {
	var item T
	return int(unsafe.Sizeof(item))
}

func asBytes[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*sizeOf[T]())
}

// Append adds an item. A failure is kept for Seal.
func (l *List[T]) Append(item T) {
	l.pending, l.length = append(l.pending, item), l.length+1
	if len(l.pending)*sizeOf[T]() >= listBlockBytes {
		l.flush()
	}
}

func (l *List[T]) flush() {
	if len(l.pending) > 0 && l.err == nil {
		var ref Ref
		ref, l.err = l.spool.Put(asBytes(l.pending))
		l.blocks = append(l.blocks, ref)
	}
	l.pending = l.pending[:0]
}

// Seal ends the list, which must be done before it is read.
func (l *List[T]) Seal() error {
	l.flush()
	l.pending = nil
	return l.err
}

// Len returns the number of items.
func (l *List[T]) Len() int64 { return l.length }

// Cursor returns a reader of the list from its start. A list that has failed gives only its error.
func (l *List[T]) Cursor() *Cursor[T] {
	return &Cursor[T]{spool: l.spool, blocks: l.blocks, changes: l.changes, Err: l.err}
}

// Each visits the items of a list, which may be nil, in order.
func (l *List[T]) Each(visit func(*T)) error {
	if l == nil {
		return nil
	}
	c := l.Cursor()
	for item := c.Next(); item != nil; item = c.Next() {
		visit(item)
	}
	return c.Err
}

// Cursor reads a list.
type Cursor[T any] struct {
	spool   *Spool
	blocks  []Ref
	items   []T
	next    int
	changes []func(unsafe.Pointer) error
	// Err is why Next returned nil, unless that was the end.
	Err error
}

// Next returns the next item, which is valid until the next call, or nil.
func (c *Cursor[T]) Next() *T {
	if c.next == len(c.items) {
		if len(c.blocks) == 0 || c.Err != nil {
			return nil
		}
		count := c.blocks[0].Size() / sizeOf[T]()
		if cap(c.items) < count {
			c.items = make([]T, count)
		}
		c.items, c.next = c.items[:count], 0
		if c.Err = c.readBlock(); c.Err != nil {
			c.items = nil
			return nil
		}
		c.blocks = c.blocks[1:]
	}
	c.next++
	return &c.items[c.next-1]
}

func (c *Cursor[T]) readBlock() error {
	err := c.spool.read(c.blocks[0], asBytes(c.items))
	for _, change := range c.changes {
		for i := 0; err == nil && i < len(c.items); i++ {
			err = change(unsafe.Pointer(&c.items[i]))
		}
	}
	return err
}
