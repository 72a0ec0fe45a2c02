// Package valuefile reads what `hpcq record --values` writes. docs/values.md describes the format.
package valuefile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/accesses"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

const (
	magic   = "HPCQVAL\n"
	version = 1
)

// Reader reads recorded values.
type Reader struct{}

// Describe names the format.
func (Reader) Describe() string { return "recorded values (hpcq record --values)" }

// Claim takes each file as a process of its own.
func (Reader) Claim(folder *sink.Folder) *sink.Run {
	recognise := func(_ string, head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
	run := single.Format{Name: "values", Recognise: recognise, Read: read}.Claim(folder)
	if run != nil {
		run.Revival = revival
	}
	return run
}

// reader holds the records that later ones refer to, and the operation under way.
type reader struct {
	fields
	file      *single.File
	recording *accesses.Recording

	modules      []sink.ModuleID
	paths        []cct.ID
	files        []sourceFile
	instructions []instruction
	sites        map[siteKey]int32

	op    *schemas.ValueOp
	place schemas.Access // the launch, block and thread of the next access; no block if that is negative
}

func read(ctx context.Context, file *single.File) error {
	r := &reader{fields: fields{in: file.Content}, file: file, sites: map[siteKey]int32{}}
	r.header()
	start, isWhole := int64(0), false
	for records := 0; r.err == nil; records++ {
		if records%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		start = r.at()
		if tag := r.bytes(1); tag != nil {
			r.record(tag[0])
		} else {
			isWhole = r.err == io.EOF && r.op == nil //nolint:errorlint // a packed file that is cut gives another error
		}
	}
	if !r.isCut() {
		return fmt.Errorf("the record at byte %d: %w", start, r.err)
	} else if !isWhole {
		file.Problem(sink.CutRecords, 1, "the file ends at byte %d, within a record or an operation", r.filled)
	}
	if isWhole && len(r.recording.Ops) == 0 {
		file.Problem(sink.CutProfile, 1, "it holds no launch and no copy")
	}
	r.recording.End(file.Name, "buffer")
	return nil
}

func (r *reader) header() {
	r.bytes(len(magic))
	if got := r.varint(); got != version {
		r.fail("the format has version %d, and this hpcq reads version %d", got, version)
	}
	process := r.file.Identity()
	process.PID, process.Process = schemas.Some(r.number("the pid", math.MaxInt64)), ""
	if rank := r.number("the rank", math.MaxInt32); rank > 0 {
		process.Rank = schemas.Some(int32(rank - 1))
	}
	process.Host, process.Program = r.name(), r.name()
	metadata, _ := json.Marshal(map[string]string{"recorder": r.name()}) // strings always can be
	r.file.Out.Input().Metadata = string(metadata)
	r.recording = accesses.New(r.file.Out, process)
}

func (r *reader) record(tag byte) {
	switch tag {
	case 'A':
		r.access()
	case 'T':
		r.place.Thread = int32(r.number("the thread", math.MaxInt32))
	case 'B':
		r.block()
	case 'M':
		r.module()
	case 'C':
		r.callPath()
	case 'F':
		r.sourceFile()
	case 'S':
		r.instruction()
	case 'O':
		r.object()
	case 'K':
		r.launch()
	case 'X':
		r.transfer()
	case 'E':
		r.effect()
	case 'Z':
		r.op = nil
	default:
		r.fail("no record begins with %q", tag)
	}
}
