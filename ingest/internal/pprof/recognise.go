package pprof

import (
	"bytes"
	"regexp"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hpcq/hpcq/ingest/internal/single"
)

// Fields of profile.proto's message Profile.
const (
	sampleTypeField = 1
	sampleField     = 2
	locationField   = 4
	periodTypeField = 11
	commentField    = 13
	lastField       = 15
)

var holdsNumber = [lastField + 1]bool{7: true, 8: true, 9: true, 10: true, 12: true, commentField: true, 14: true, 15: true}

var (
	legacyText = regexp.MustCompile(`^(heap profile: +\d+: +\d+ |--- (heapz|contentionz|threadz) \d+ ---|--- (contention|mutex):|\w+ profile: total \d+\n)`)
	// gperftools' CPU profiler begins with the words 0, 3, 0.
	legacyCPU = []byte("\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00")
)

func recognise(_ string, head []byte) bool {
	return isProfileMessage(head) || legacyText.Match(head) || bytes.HasPrefix(head, legacyCPU)
}

// isProfileMessage tests each field against the schema, since protobuf has no
// magic, and the traces of Perfetto and XLA begin with the same byte.
func isProfileMessage(head []byte) bool {
	const enoughWithoutTypes = 100 // some writers put the types last
	isPart, fields, hasTypes := len(head) == single.HeadBytes, 0, false
	for ; len(head) > 0; fields++ {
		number, wire, size := protowire.ConsumeField(head)
		if size < 0 {
			break
		}
		isNumber := wire == protowire.VarintType
		if number > lastField || !isNumber && wire != protowire.BytesType || isNumber != holdsNumber[number] && number != commentField {
			return false
		}
		if number == sampleTypeField || number == periodTypeField {
			if value, _ := protowire.ConsumeBytes(head[1:size]); !isValueType(value) {
				return false
			}
			hasTypes = hasTypes || number == sampleTypeField
		}
		head = head[size:]
	}
	return hasTypes && fields > 2 || isPart && fields >= enoughWithoutTypes
}

func isValueType(message []byte) bool {
	for len(message) > 0 {
		number, wire, size := protowire.ConsumeField(message)
		if size < 0 || number > 2 || wire != protowire.VarintType {
			return false
		}
		message = message[size:]
	}
	return true
}

// countRecords returns how many objects the parser would make of a profile.
func countRecords(message []byte) (count int) {
	eachPart(message, func(number protowire.Number, part []byte) {
		if count++; number == sampleField || number == locationField {
			eachPart(part, func(inner protowire.Number, _ []byte) {
				if inner > 2 { // a label or a line, not a list of numbers
					count++
				}
			})
		}
	})
	return count
}

// eachPart visits the fields that are messages or strings, up to the first fault.
func eachPart(message []byte, visit func(protowire.Number, []byte)) {
	for len(message) > 0 {
		tag, tagSize := protowire.ConsumeVarint(message)
		if tagSize < 0 {
			return
		}
		number, wire := protowire.DecodeTag(tag) // ConsumeTag would stop at a number that the parser skips
		size := protowire.ConsumeFieldValue(number, wire, message[tagSize:])
		if size < 0 {
			return
		} else if wire == protowire.BytesType {
			part, _ := protowire.ConsumeBytes(message[tagSize:])
			visit(number, part)
		}
		message = message[tagSize+size:]
	}
}
