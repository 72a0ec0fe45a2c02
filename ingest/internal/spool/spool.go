// Package spool keeps blocks of bytes between the reading and the writing half
// of an ingest: in memory up to a budget, and beyond it in a temporary file.
package spool

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

const arenaBytes = 1 << 20

// Spool is safe for concurrent use.
type Spool struct {
	dir string

	mu     sync.Mutex
	budget int64 // bytes of memory left
	arena  []byte
	file   *os.File
	size   int64
	opened []*Archive
}

// Ref finds a block again.
type Ref struct {
	memory []byte
	offset int64
	length int

	archive *Archive // nil for the spool's own blocks
	sum     uint32
}

// New returns a spool that holds up to budget bytes in memory and the rest in dir.
func New(dir string, budget int64) *Spool { return &Spool{dir: dir, budget: budget} }

// Put keeps a copy of block.
func (s *Spool) Put(block []byte) (Ref, error) {
	ref, file, err := s.reserve(len(block))
	switch {
	case err != nil:
	case file == nil:
		copy(ref.memory, block)
	default:
		_, err = file.WriteAt(block, ref.offset)
	}
	if err != nil {
		return Ref{}, fmt.Errorf("cannot write temporary data (choose another folder with --tmp): %w", err)
	}
	return ref, nil
}

func (s *Spool) reserve(length int) (Ref, *os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size := max(length, arenaBytes); length > len(s.arena) && int64(size) <= s.budget {
		s.arena, s.budget = make([]byte, size), s.budget-int64(size)
	}
	if length <= len(s.arena) {
		memory := s.arena[:length:length]
		s.arena = s.arena[length:]
		return Ref{memory: memory}, nil, nil
	}
	if s.file == nil {
		file, err := os.CreateTemp(s.dir, "hpcq-spool-")
		if err != nil {
			return Ref{}, nil, err
		}
		s.file = file
		// Without a name, the file goes with the process, however that ends.
		if err := os.Remove(file.Name()); err != nil {
			return Ref{}, nil, err
		}
	}
	s.size += int64(length)
	return Ref{offset: s.size - int64(length), length: length}, s.file, nil
}

// Get returns a block, which the caller must not change. It may use *buffer.
func (s *Spool) Get(ref Ref, buffer *[]byte) ([]byte, error) {
	if ref.length == 0 {
		return ref.memory, nil
	}
	*buffer = slices.Grow((*buffer)[:0], ref.length)[:ref.length]
	if err := s.read(ref, *buffer); err != nil {
		return nil, err
	}
	return *buffer, nil
}

// Size returns the length of the block.
func (r Ref) Size() int { return len(r.memory) + r.length }

// read copies a block to a buffer of its size.
func (s *Spool) read(ref Ref, buffer []byte) error {
	if ref.length == 0 {
		copy(buffer, ref.memory)
		return nil
	} else if ref.archive != nil {
		return ref.archive.read(ref, buffer)
	}
	s.mu.Lock()
	file := s.file
	s.mu.Unlock()
	if _, err := file.ReadAt(buffer, ref.offset); err != nil {
		return fmt.Errorf("cannot read temporary data: %w", err)
	}
	return nil
}

// Close frees the temporary file, and closes the archives.
func (s *Spool) Close() error {
	for len(s.opened) > 0 {
		s.closeOldest()
	}
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
