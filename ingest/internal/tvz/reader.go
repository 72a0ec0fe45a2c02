// Package tvz reads the traces that Triton-Viz saves: the addresses and masks of Triton kernels that ran in its interpreter.
package tvz

import (
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/accesses"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Reader reads .tvz files.
type Reader struct{}

// Describe names the format.
func (Reader) Describe() string { return "Triton-Viz traces (.tvz)" }

// Claim takes each trace as a process of its own.
func (Reader) Claim(folder *sink.Folder) *sink.Run {
	return single.Format{Name: "triton-viz", Recognise: recognise, Read: read}.Claim(folder)
}

// recognise looks into the first member of a zip.
func recognise(_ string, head []byte) bool {
	const headerBytes = 30
	if len(head) < headerBytes || !bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return false
	}
	nameEnd := min(headerBytes+int(binary.LittleEndian.Uint16(head[26:])), len(head))
	if name := string(head[headerBytes:nameEnd]); name != manifestName {
		return name == arraysName
	}
	var member io.Reader = bytes.NewReader(head[min(nameEnd+int(binary.LittleEndian.Uint16(head[28:])), len(head)):])
	if isPacked := head[8] != 0; isPacked {
		member = flate.NewReader(member)
	}
	start, _ := io.ReadAll(io.LimitReader(member, 256))
	return bytes.Contains(start, []byte(`"triton_viz_trace"`))
}

type reader struct {
	file      *single.File
	archive   *archive
	recording *accesses.Recording
	tensors   map[string]*tensor
	all       []*tensor
	sites     map[siteKey]int32
	unread    map[string]int64 // records, by class
}

// step is a launch, with what its kernel's launches share.
type step struct {
	*launch
	own     callSite
	tensors []*tensor
}

func read(ctx context.Context, file *single.File) error {
	content, err := file.ReadAll(limits.TVZBytes)
	if err != nil {
		return err
	}
	r := &reader{file: file, recording: accesses.New(file.Out, file.Identity()), tensors: map[string]*tensor{}, sites: map[siteKey]int32{}, unread: map[string]int64{}}
	if r.archive, err = openArchive(content); err != nil {
		return err
	}
	steps, err := r.steps(ctx)
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		file.Problem(sink.CutProfile, 1, "it holds no launch")
	}
	for _, pass := range []func(context.Context, step) error{r.admit, r.markWritten, r.report} {
		for i, s := range steps {
			if err := pass(ctx, s); err != nil {
				return fmt.Errorf("launch %d: %w", i, err)
			}
		}
	}
	var unread int64
	for _, count := range r.unread {
		unread += count
	}
	file.Problem(sink.UnreadRecords, unread, "%.200s", strings.Join(slices.Sorted(maps.Keys(r.unread)), ", "))
	r.recording.End(file.Name, "tensor")
	return nil
}

// steps returns the launches in the order in which they ran.
func (r *reader) steps(ctx context.Context) (steps []step, err error) {
	manifest, err := r.archive.manifest.Open()
	if err != nil {
		return nil, err
	}
	defer manifest.Close()
	kernels, err := readManifest(ctx, manifest)
	if err != nil {
		return nil, err
	}
	waiting := map[*kernel][]step{}
	var cleared int64
	for _, k := range kernels {
		if _, isKnown := waiting[k]; !isKnown {
			launches, splitErr := k.split()
			tensors, err := r.tensorsOf(k)
			if err = cmp.Or(splitErr, err); err != nil {
				return nil, err
			}
			own, earlier := k.own(), max(len(launches)-k.listed, 0)
			waiting[k], cleared = nil, cleared+int64(earlier)
			for _, l := range launches[earlier:] {
				waiting[k] = append(waiting[k], step{l, own, tensors})
			}
		}
		if next := waiting[k]; len(next) > 0 {
			steps, waiting[k] = append(steps, next[0]), next[1:]
		}
	}
	r.file.Problem(sink.ClearedLaunches, cleared, "it also holds the records of %s", text.Count(cleared, "earlier launch"))
	return steps, nil
}

// report adds a launch and all that it does.
func (r *reader) report(ctx context.Context, s step) error {
	frame := cct.Frame{Kind: cct.KindKernel, Name: s.own.Function, RawName: s.own.Function, File: s.own.File}
	if frame.Name == "" {
		frame = cct.Placeholder(cct.GPUKernel)
	}
	op := r.recording.Op(schemas.ValueOp{
		CtxID: int32(r.file.Out.Frame(cct.Root, frame)), Kind: schemas.ValueLaunch, RecordedBlocks: schemas.Some[int64](0),
		GridX: schemas.Some(s.grid[0]), GridY: schemas.Some(s.grid[1]), GridZ: schemas.Some(s.grid[2]),
	})
	for _, p := range s.programs {
		if len(p.records) > 0 { // the tracer can be told to follow one instance only
			op.RecordedBlocks.Value++
		}
		if err := r.reportProgram(ctx, s, p, op); err != nil {
			return err
		}
	}
	return nil
}
