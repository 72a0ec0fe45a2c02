package spool

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// AnyList is a List of any type, as one that goes to or comes from an archive is treated.
type AnyList interface {
	Item() reflect.Type
	// Translate has each item changed, after any earlier change, whenever it is read.
	Translate(change func(item unsafe.Pointer) error)
	// MoveTo writes the items to an archive. The list can then be encoded, but no longer read.
	MoveTo(w *ArchiveWriter) error
	// FindIn ties a decoded list to its archive.
	FindIn(a *Archive) error
}

// Item implements AnyList.
func (l *List[T]) Item() reflect.Type { return reflect.TypeFor[T]() }

// Translate implements AnyList.
func (l *List[T]) Translate(change func(item unsafe.Pointer) error) {
	l.changes = append(l.changes, change)
}

// MoveTo implements AnyList.
func (l *List[T]) MoveTo(w *ArchiveWriter) error {
	c := l.Cursor()
	l.blocks = nil
	for c.Next() != nil {
		ref, err := w.Put(asBytes(c.items))
		if err != nil {
			return err
		}
		l.blocks, c.next = append(l.blocks, ref), len(c.items)
	}
	return c.Err
}

// FindIn implements AnyList.
func (l *List[T]) FindIn(a *Archive) error {
	l.spool, l.length = a.spool, 0
	for i := range l.blocks {
		if a.Adopt(&l.blocks[i]) != nil || l.blocks[i].length == 0 || l.blocks[i].length%sizeOf[T]() != 0 {
			return a.Damaged()
		}
		l.length += int64(l.blocks[i].length / sizeOf[T]())
	}
	return nil
}

// MarshalBinary encodes a list that has been moved to an archive.
func (l *List[T]) MarshalBinary() ([]byte, error) {
	data := binary.LittleEndian.AppendUint32(nil, uint32(sizeOf[T]()))
	for _, ref := range l.blocks {
		encoded, _ := ref.MarshalBinary() // it cannot fail
		data = append(data, encoded...)
	}
	return data, nil
}

// UnmarshalBinary makes a list that is of use after FindIn.
func (l *List[T]) UnmarshalBinary(data []byte) error {
	if len(data) < 4 || binary.LittleEndian.Uint32(data) != uint32(sizeOf[T]()) {
		return errDamaged
	}
	for encoded := range slices.Chunk(data[4:], refBytes) {
		var ref Ref
		if err := ref.UnmarshalBinary(encoded); err != nil {
			return err
		}
		l.blocks = append(l.blocks, ref)
	}
	return nil
}
