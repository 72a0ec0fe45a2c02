// Package unpack reads files whichever of the usual ways they are compressed.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/hpcq/hpcq/internal/limits"
)

// The refusals of a file that is far larger than it looks.
var (
	ErrGrowth = limits.Exceeded("it unpacks to more than %d times its size", limits.Growth)
	errWindow = limits.Exceeded("it was packed with a window of more than %d MiB", limits.WindowBytes>>20)
)

// Room returns how many bytes a file of a size may unpack to.
func Room(size int64) int64 { return min(size, 1<<50)*limits.Growth + limits.FreeGrowth }

// Open returns the content of a file of size bytes, which is plain or packed by gzip, zstd, xz or bzip2.
func Open(in io.Reader, size int64) (io.ReadCloser, error) {
	content, err := decoder(bufio.NewReaderSize(in, 32<<10))
	if err != nil {
		return nil, err
	}
	return &bounded{content, Room(size)}, nil
}

func decoder(in *bufio.Reader) (io.ReadCloser, error) {
	head, _ := in.Peek(xzHeadBytes)
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzip.NewReader(in)
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), len(head) > 3 && head[0]>>4 == 5 && string(head[1:4]) == "\x2a\x4d\x18":
		content, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(limits.WindowBytes))
		if err != nil {
			return nil, err
		}
		return content.IOReadCloser(), nil
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		if xzWindow(head) > limits.WindowBytes {
			return nil, errWindow
		}
		content, err := xz.NewReader(in)
		return io.NopCloser(content), err
	case bytes.HasPrefix(head, []byte("BZh")):
		return io.NopCloser(bzip2.NewReader(in)), nil
	}
	return io.NopCloser(in), nil
}

// xzHeadBytes holds the header of a stream, and that of its first block up to the filter.
const xzHeadBytes = 40

// xzWindow returns the size of the first block's dictionary, which package xz would allocate unasked.
func xzWindow(head []byte) int64 {
	const flagsAt, lzma2 = 13, "\x21\x01"
	if len(head) <= flagsAt || head[flagsAt-1] == 0 { // a stream without blocks
		return 0
	}
	rest := head[flagsAt+1:]
	for _, hasSize := range []byte{0x40, 0x80} {
		if last := slices.IndexFunc(rest, func(b byte) bool { return b < 0x80 }); head[flagsAt]&hasSize != 0 {
			rest = rest[last+1:]
		}
	}
	property, ok := bytes.CutPrefix(rest, []byte(lzma2))
	if !ok || len(property) == 0 {
		return 0
	}
	bits := min(property[0], 40)
	return int64(2|bits&1) << (bits/2 + 11)
}

// bounded fails once it has given room bytes.
type bounded struct {
	io.ReadCloser
	room int64
}

func (b *bounded) Read(buffer []byte) (int, error) {
	if b.room < 0 {
		return 0, ErrGrowth
	}
	n, err := b.ReadCloser.Read(buffer)
	if b.room -= int64(n); errors.Is(err, zstd.ErrWindowSizeExceeded) {
		err = errWindow
	}
	return n, err
}

// Head returns up to n bytes from the start of in's content; fewer if that is all that can be read.
func Head(in io.Reader, n int64) []byte {
	head, _ := TryHead(in, n)
	return head
}

// TryHead is Head, with what kept it from reading more.
func TryHead(in io.Reader, n int64) ([]byte, error) {
	content, err := Open(in, n)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, n))
}
