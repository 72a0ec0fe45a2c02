package symbols

import (
	"bytes"
	"encoding/binary"
	"errors"
)

var errLineHeader = errors.New("a line table's list of files is damaged")

// checkLineHeader makes sure that a table of DWARF 5 holds the folders and files that it counts.
// debug/dwarf allocates for a count as it stands, and then goes through all of it.
func checkLineHeader(table []byte) error {
	h := lineHeader{rest: table, offsetSize: 4}
	if bytes.Equal(h.take(4), []byte{0xff, 0xff, 0xff, 0xff}) {
		h.offsetSize = 8
		h.take(8)
	}
	if version := string(h.take(2)); version != "\x05\x00" && version != "\x00\x05" {
		return nil // older lists end in a marker
	}
	const fieldsBeforeOpcodes = 7 // the sizes of an address and a segment, and five of the program's parameters
	h.take(h.offsetSize + fieldsBeforeOpcodes)
	h.take(max(h.byte(), 1) - 1)
	h.skipList()
	h.skipList()
	return h.err
}

type lineHeader struct {
	rest       []byte
	offsetSize uint64
	err        error
}

func (h *lineHeader) take(size uint64) (taken []byte) {
	if size > uint64(len(h.rest)) {
		h.rest, h.err = nil, errLineHeader
		return nil
	}
	taken, h.rest = h.rest[:size], h.rest[size:]
	return taken
}

func (h *lineHeader) byte() uint64 {
	if taken := h.take(1); taken != nil {
		return uint64(taken[0])
	}
	return 0
}

func (h *lineHeader) number() uint64 {
	n, size := binary.Uvarint(h.rest)
	if size <= 0 {
		size = len(h.rest) + 1
	}
	h.take(uint64(size))
	return n
}

func (h *lineHeader) skipList() {
	forms := make([]uint64, h.byte())
	for i := range forms {
		h.number() // what the field means
		forms[i] = h.number()
	}
	for count := h.number(); count > 0 && h.err == nil; count-- {
		if len(forms) == 0 {
			h.err = errLineHeader
		}
		for _, form := range forms {
			h.skipField(form)
		}
	}
}

// The forms that a line table may use.
const (
	formString, formBlock, formUdata, formStrx = 0x08, 0x09, 0x0f, 0x1a
	formStrp, formStrpSup, formLineStrp        = 0x0e, 0x1d, 0x1f
)

// fixedFormSizes has data1 to data16, and strx1 to strx4.
var fixedFormSizes = map[uint64]uint64{0x0b: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1e: 16, 0x25: 1, 0x26: 2, 0x27: 3, 0x28: 4}

func (h *lineHeader) skipField(form uint64) {
	switch form {
	case formString:
		text, _, _ := bytes.Cut(h.rest, []byte{0})
		h.take(uint64(len(text)) + 1)
	case formBlock:
		h.take(h.number())
	case formUdata, formStrx:
		h.number()
	case formStrp, formStrpSup, formLineStrp:
		h.take(h.offsetSize)
	default:
		if h.take(fixedFormSizes[form]); fixedFormSizes[form] == 0 {
			h.err = errLineHeader
		}
	}
}
