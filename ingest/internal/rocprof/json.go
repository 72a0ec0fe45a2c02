package rocprof

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hpcq/hpcq/ingest/internal/csvinput"
	"github.com/hpcq/hpcq/ingest/internal/gputrace"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// JSONReader reads rocprofv3's JSON.
type JSONReader struct{}

// Describe names the format.
func (JSONReader) Describe() string { return "rocprofv3's JSON" }

var startsDocument = regexp.MustCompile(`^\s*\{\s*"rocprofiler-sdk-tool"\s*:`)

// Claim takes each file as a recording of its own.
func (JSONReader) Claim(folder *sink.Folder) *sink.Run {
	jobs := folder.JobsApart(func(name string) bool {
		var head []byte
		_ = csvinput.WithText(folder, name, func(text *bufio.Reader) (err error) { // what cannot be read is not recognised
			head, err = io.ReadAll(io.LimitReader(text, 256))
			return err
		})
		return startsDocument.Match(head)
	}, func(ctx context.Context, name string, out *sink.Sink) error { return readJSON(ctx, folder, name, out) })
	return gputrace.NewRun("rocprof-json", folder, jobs)
}

// document streams a file: an array with an entry for each process.
type document struct {
	*recording
	ctx     context.Context
	decoder *jsontext.Decoder
	entries []*entry
	// isSecondPass is for the records that a re-sorted file has before what they refer to.
	isSecondPass, needsSecondPass bool
}

// entry is what a process's records refer to.
type entry struct {
	process    *gputrace.Process
	agents     map[uint64]schemas.Null[int64]
	symbols    map[int64]symbol
	domains    []domain // by kind
	markers    map[int64]string
	described  int // how many of agents, symbols and strings have been read
	isDeferred bool
}

type domain struct {
	Kind       string   `json:"kind"`
	Operations []string `json:"operations"`
}

func readJSON(ctx context.Context, folder *sink.Folder, name string, out *sink.Sink) error {
	d := &document{recording: newRecording(ctx, folder, name, out), ctx: ctx}
	defer d.Close()
	defer out.Advance(folder.Size(name))
	err := csvinput.WithText(folder, name, d.readPass)
	if d.isSecondPass = d.needsSecondPass; d.isSecondPass && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = csvinput.WithText(folder, name, d.readPass)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		out.Problem(sink.CutRecords, name, 1, "it ends early, after byte %d", d.decoder.InputOffset())
	} else if err != nil {
		return err
	}
	return d.finish()
}

func (d *document) readPass(text *bufio.Reader) error {
	d.decoder = jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	place := 0
	err := d.members(func(key string) error {
		if key != "rocprofiler-sdk-tool" {
			return d.decoder.SkipValue()
		}
		return d.elements(func() error {
			if place++; place > len(d.entries) {
				d.entries = append(d.entries, &entry{process: d.NewProcess(), agents: map[uint64]schemas.Null[int64]{}, symbols: map[int64]symbol{}, markers: map[int64]string{}})
			}
			return d.members(func(key string) error { return d.readMember(d.entries[place-1], key) })
		})
	})
	if err == nil && d.decoder.PeekKind() != 0 {
		return fmt.Errorf("a second document begins after byte %d; keep each in its own file", d.decoder.InputOffset())
	}
	return err
}

// within calls read for each item of the object or array that comes next. A null has none.
func (d *document) within(opening, closing jsontext.Kind, read func() error) error {
	token, err := d.decoder.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	} else if token.Kind() != opening {
		return fmt.Errorf("at byte %d, %.200s should begin with %v", d.decoder.InputOffset(), d.decoder.StackPointer(), opening)
	}
	for d.decoder.PeekKind() != closing {
		if err := cmp.Or(read(), d.ctx.Err(), d.Err()); err != nil {
			return err
		}
	}
	_, err = d.decoder.ReadToken()
	return err
}

func (d *document) elements(read func() error) error { return d.within('[', ']', read) }

func (d *document) members(read func(key string) error) error {
	return d.within('{', '}', func() error {
		key, err := d.decoder.ReadToken()
		if err != nil {
			return err
		}
		return read(key.String())
	})
}

// each decodes the elements of the array that comes next.
func each[T any](d *document, visit func(*T)) error {
	var item, zero T
	return d.elements(func() error {
		item = zero
		err := json.UnmarshalDecode(d.decoder, &item)
		if err == nil {
			visit(&item)
		}
		return err
	})
}

type handle struct {
	Handle uint64 `json:"handle"`
}

func (h *handle) known() schemas.Null[int64] {
	if h == nil {
		return schemas.Null[int64]{}
	}
	return schemas.Some(int64(h.Handle))
}

func (d *document) readMember(e *entry, key string) error {
	const descriptions = 3
	switch {
	case key == "buffer_records" && !d.isSecondPass && e.described < descriptions:
		e.isDeferred, d.needsSecondPass = true, true
	case key == "buffer_records" && d.isSecondPass == e.isDeferred:
		return d.members(func(kind string) error { return d.readRecords(e, kind) })
	case d.isSecondPass:
	case key == "callback_records":
		return d.members(d.skipRecords)
	case key == "metadata":
		return d.readMetadata(e.process)
	case key == "agents":
		e.described++
		return d.readAgents(e)
	case key == "kernel_symbols":
		e.described++
		return d.readSymbols(e)
	case key == "strings":
		e.described++
		return d.readStrings(e)
	}
	return d.decoder.SkipValue()
}

func (d *document) readMetadata(p *gputrace.Process) error {
	var metadata struct {
		PID     *int64   `json:"pid"`
		Command []string `json:"command"`
		Node    struct {
			Hostname string `json:"hostname"`
		} `json:"node"`
	}
	err := json.UnmarshalDecode(d.decoder, &metadata)
	if p.Host, p.PID = metadata.Node.Hostname, known(metadata.PID); len(metadata.Command) > 0 {
		p.Program = path.Base(metadata.Command[0])
	}
	return err
}

func known(n *int64) schemas.Null[int64] {
	if n == nil {
		return schemas.Null[int64]{}
	}
	return schemas.Some(*n)
}

func (d *document) readAgents(e *entry) error {
	const gpuType = 2
	type agent struct {
		gpu
		ID   handle `json:"id"`
		Type int    `json:"type"`
		Node int64  `json:"node_id"`
	}
	return each(d, func(a *agent) {
		if e.agents[a.ID.Handle] = schemas.Some(a.Node); a.Type == gpuType {
			d.addGPU(a.Node, a.gpu)
		}
	})
}

func (d *document) readSymbols(e *entry) error {
	type kernel struct {
		ID           int64  `json:"kernel_id"`
		Formatted    string `json:"formatted_kernel_name"`
		Mangled      string `json:"kernel_name"`
		Vector       *int64 `json:"arch_vgpr_count"`
		Accumulators *int64 `json:"accum_vgpr_count"`
	}
	return each(d, func(k *kernel) {
		e.symbols[k.ID] = symbol{cmp.Or(k.Formatted, k.Mangled), sum(known(k.Vector), known(k.Accumulators))}
	})
}

func (d *document) readStrings(e *entry) error {
	type marker struct {
		Correlation int64  `json:"key"`
		Text        string `json:"value"`
	}
	return d.members(func(key string) error {
		switch key {
		case "buffer_records":
			return each(d, func(kind *domain) { e.domains = append(e.domains, *kind) })
		case "marker_api":
			return each(d, func(m *marker) { e.markers[m.Correlation] = m.Text })
		}
		return d.decoder.SkipValue()
	})
}
