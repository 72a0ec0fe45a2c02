package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"syscall"
)

// An archive is a file of blocks that outlives its process. Each block has a checksum,
// which its Ref holds. The file ends with the Ref of the last block, from which the others are found.

const refBytes = 8 + 8 + 4

// errDamaged says that an archive is not as it was written.
var errDamaged = errors.New("the file is damaged")

func checksum(block []byte) uint32 { return crc32.Checksum(block, castagnoli()) }

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// MarshalBinary encodes a Ref that an ArchiveWriter gave.
func (r Ref) MarshalBinary() ([]byte, error) {
	data := binary.LittleEndian.AppendUint64(make([]byte, 0, refBytes), uint64(r.offset))
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(data, uint64(r.length)), r.sum), nil
}

// UnmarshalBinary makes a Ref that is of use once Archive.Adopt has had it.
func (r *Ref) UnmarshalBinary(data []byte) error {
	if len(data) != refBytes {
		return errDamaged
	}
	*r = Ref{offset: int64(binary.LittleEndian.Uint64(data)), length: int(binary.LittleEndian.Uint64(data[8:])), sum: binary.LittleEndian.Uint32(data[16:])}
	return nil
}

// ArchiveWriter writes an archive.
type ArchiveWriter struct {
	out  io.Writer
	size int64
}

// NewArchiveWriter starts an archive on out.
func NewArchiveWriter(out io.Writer) *ArchiveWriter { return &ArchiveWriter{out: out} }

// Put adds a block.
func (w *ArchiveWriter) Put(block []byte) (Ref, error) {
	ref := Ref{offset: w.size, length: len(block), sum: checksum(block)}
	w.size += int64(len(block))
	_, err := w.out.Write(block)
	return ref, err
}

// End adds the last block.
func (w *ArchiveWriter) End(block []byte) error {
	ref, err := w.Put(block)
	if err == nil {
		trailer, _ := ref.MarshalBinary() // it cannot fail
		_, err = w.out.Write(trailer)
	}
	return err
}

// Archive is an archive that a spool reads. Its file is open only while it is among those most recently needed.
type Archive struct {
	Path  string
	size  int64
	spool *Spool
	file  *os.File // guarded by spool.mu
}

// openArchives keeps a merge of a thousand parts within the usual limits on open files.
const openArchives = 32

// Mount makes the archive at path readable, and returns its last block.
func (s *Spool) Mount(path string) (*Archive, []byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	a := &Archive{Path: path, size: info.Size(), spool: s}
	if a.size < refBytes {
		return nil, nil, a.Damaged()
	}
	var last Ref
	trailer := make([]byte, refBytes)
	if err := a.readAt(trailer, a.size-refBytes); err != nil {
		return nil, nil, err
	}
	if last.UnmarshalBinary(trailer) != nil || a.Adopt(&last) != nil {
		return nil, nil, a.Damaged()
	}
	block, err := s.Get(last, new([]byte))
	return a, block, err
}

// Damaged returns the error for an archive whose content makes no sense.
func (a *Archive) Damaged() error {
	return fmt.Errorf("%s: %w; run its shard again", a.Path, errDamaged)
}

// Damaged returns the error for a block whose content makes no sense.
func (r Ref) Damaged() error {
	if r.archive == nil {
		return fmt.Errorf("cannot read temporary data: %w", errDamaged)
	}
	return r.archive.Damaged()
}

// Adopt ties a decoded Ref to the archive.
func (a *Archive) Adopt(ref *Ref) error {
	if ref.offset < 0 || ref.length < 0 || int64(ref.length) > a.size-ref.offset {
		return a.Damaged()
	}
	ref.archive = a
	return nil
}

func (a *Archive) read(ref Ref, buffer []byte) error {
	err := a.readAt(buffer, ref.offset)
	if err == nil && checksum(buffer) != ref.sum {
		return a.Damaged()
	}
	return err
}

func (a *Archive) readAt(buffer []byte, offset int64) error {
	for {
		file, err := a.open()
		if err != nil {
			return err
		}
		switch _, err = file.ReadAt(buffer, offset); {
		case errors.Is(err, io.EOF):
			return a.Damaged()
		case !errors.Is(err, os.ErrClosed): // else another reader has just needed its place
			return err
		}
	}
}

func (a *Archive) open() (_ *os.File, err error) {
	s := a.spool
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.file != nil {
		return a.file, nil
	}
	if len(s.opened) == openArchives {
		s.closeOldest()
	}
	if a.file, err = os.OpenFile(a.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		s.opened = append(s.opened, a)
	}
	return a.file, err
}

func (s *Spool) closeOldest() {
	oldest := s.opened[0]
	_ = oldest.file.Close() // it was only read
	oldest.file, s.opened = nil, s.opened[1:]
}
