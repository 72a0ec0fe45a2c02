package hpctoolkit

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/hpcq/hpcq/ingest/internal/sink"
)

// traceMagic begins every .hpctrace file.
const traceMagic = "HPCRUN-trace______"

const (
	traceVersion     = "01.01b"
	traceHeaderBytes = 32
	recordBytes      = 12
	flagDataCentric  = 1 << 0
	traceBufferBytes = traceHeaderBytes + recordBytes<<13
)

// TraceFile reads .hpctrace files, one after another.
type TraceFile struct {
	Lane
	// Tick is the length of the files' unit of time in ns; 0 means 1.
	Tick   uint64
	buffer []byte
}

// Read feeds the trace in, called name, to the lane, which must have been
// started, and finishes it. It reports whether the file was whole; whatever it
// lacks is a problem, and only a failure to read is an error.
func (t *TraceFile) Read(ctx context.Context, in io.Reader, name string) (whole bool, err error) {
	if t.buffer == nil {
		t.buffer = make([]byte, traceBufferBytes)
	}
	defer t.Finish(name)
	block, more, err := t.fill(in, t.buffer)
	if err != nil || !t.checkHeader(block, name) {
		return false, err
	}
	block = block[traceHeaderBytes:]
	tick := max(t.Tick, 1)
	for {
		for ; len(block) >= recordBytes; block = block[recordBytes:] {
			t.Add(binary.BigEndian.Uint64(block)*tick, binary.BigEndian.Uint32(block[8:]))
		}
		if !more {
			break
		}
		if block, more, err = t.fill(in, t.buffer[traceHeaderBytes:]); err != nil || ctx.Err() != nil {
			return false, errors.Join(err, ctx.Err())
		}
	}
	if len(block) > 0 {
		t.out.Problem(sink.CutTrace, name, 1, "it ends %d bytes into a record", len(block))
	}
	return len(block) == 0, nil
}

func (t *TraceFile) fill(in io.Reader, buffer []byte) (block []byte, more bool, err error) {
	n, err := io.ReadFull(in, buffer)
	t.out.Advance(int64(n))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return buffer[:n], false, nil
	}
	return buffer[:n], true, err
}

func (t *TraceFile) checkHeader(block []byte, name string) bool {
	head := string(block[:min(len(block), len(traceMagic+traceVersion))])
	switch {
	case head != (traceMagic + traceVersion)[:len(head)]:
		t.out.Problem(sink.UnusableTrace, name, 1, "it is not a trace of version 01.01: it begins with %q", head)
	case len(block) < traceHeaderBytes:
		t.out.Problem(sink.CutTrace, name, 1, "it ends inside its header, after %d bytes", len(block))
	case binary.BigEndian.Uint64(block[24:])&flagDataCentric != 0:
		t.out.Problem(sink.UnusableTrace, name, 1, "it is a data-centric trace")
	default:
		return true
	}
	return false
}
