package unpack

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The byte order marks.
const utf8Mark, littleEndianMark, bigEndianMark = "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"

// Text drops a byte order mark, and turns the UTF-16 that one announces into UTF-8.
func Text(in io.Reader) io.Reader {
	buffered := bufio.NewReader(in)
	switch mark, _ := buffered.Peek(3); {
	case bytes.HasPrefix(mark, []byte(utf8Mark)):
		_, _ = buffered.Discard(3) // they have been peeked at
	case bytes.HasPrefix(mark, []byte(littleEndianMark)), bytes.HasPrefix(mark, []byte(bigEndianMark)):
		return transform.NewReader(buffered, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder())
	}
	return buffered
}

// AsASCII makes the start of a text fit to be recognised: it drops a byte order mark, and the zeros of UTF-16.
func AsASCII(head []byte) []byte {
	for _, mark := range []string{utf8Mark, littleEndianMark, bigEndianMark} {
		head = bytes.TrimPrefix(head, []byte(mark))
	}
	return bytes.ReplaceAll(head, []byte{0}, nil)
}
