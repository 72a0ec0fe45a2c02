package hpcprof

import (
	"bytes"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
)

// Sections of meta.db, by their place in its header.
const (
	generalSection  = 0
	metricsSection  = 2
	contextsSection = 3
)

// maxTextBytes bounds a name or a path.
const maxTextBytes = limits.NameBytes

// meta is meta.db in memory. After its first error every read gives zeros, so
// that callers need to check only where they loop.
type meta struct {
	data  []byte
	err   error
	texts map[uint64]string
	// unspent bounds the work that overlapping arrays and strings can cause:
	// in a sound file, whatever is spent has bytes of its own.
	unspent uint64
}

func readMeta(folder *sink.Folder) (*meta, error) {
	f, err := open(folder, metaLayout)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if err := f.checkWhole(metaLayout); err != nil {
		return nil, err
	}
	data, err := f.bytes(0, f.size, 1, "the file")
	return &meta{data: data, texts: map[uint64]string{}, unspent: f.size}, err
}

func (m *meta) fail(offset uint64, format string, args ...any) {
	if m.err == nil {
		m.err = at(offset, format, args...)
	}
}

// record returns size bytes, or as many zeros.
func (m *meta) record(offset, size uint64, what string) []byte {
	if offset < headerBytes || !fits(offset, 1, size, uint64(len(m.data))) {
		m.fail(offset, "%s would lie outside the file (%d bytes)", what, len(m.data))
	}
	if m.err != nil {
		return make([]byte, size)
	}
	return m.data[offset : offset+size]
}

// section returns the first size bytes of a section.
func (m *meta) section(number, size uint64, what string) []byte {
	entry := m.record(headerBytes+number*sectionBytes, sectionBytes, "the list of sections")
	return m.record(le.Uint64(entry[8:]), size, what)
}

// claim checks an array that is to be walked once, and returns it, or an empty one.
func (m *meta) claim(t table, leastStride uint64, what string) table {
	switch {
	case t.count == 0:
	case t.stride < leastStride:
		m.fail(t.start, "%s has entries of %d bytes, too short for version 4.0", what, t.stride)
	case !fits(t.start, t.count, t.stride, uint64(len(m.data))):
		m.fail(t.start, "%s would reach past the end of the file (%d bytes)", what, len(m.data))
	case t.count*t.stride > m.unspent:
		m.fail(t.start, "%s overlaps other parts of the file", what)
	default:
		m.unspent -= t.count * t.stride
	}
	if m.err != nil {
		return table{}
	}
	return t
}

// text returns the string at offset, or "" for the null pointer.
func (m *meta) text(offset uint64) string {
	if text, ok := m.texts[offset]; ok || offset == 0 {
		return text
	}
	if m.record(offset, 1, "a string"); m.err != nil {
		return ""
	}
	length := bytes.IndexByte(m.data[offset:min(offset+maxTextBytes, uint64(len(m.data)))], 0)
	if length < 0 {
		m.fail(offset, "a string has no end within %d bytes", maxTextBytes)
		return ""
	}
	m.claim(table{offset, uint64(length), 1}, 1, "a string")
	m.texts[offset] = string(m.data[offset:][:length])
	return m.texts[offset]
}

// title is the program's name, unless hpcprof was given another.
func (m *meta) title() string {
	return m.text(le.Uint64(m.section(generalSection, 8, "the title")))
}
