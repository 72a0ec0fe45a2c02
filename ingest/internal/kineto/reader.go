// Package kineto reads Chrome-trace JSON: that of PyTorch's profiler, whose GPU
// operations it hangs below the calls that launched them, and any other.
//
// Nothing in such a file is in order, and its base time may come last. So a
// file is read in four passes, each over a sort that spills when it must:
// events by thread and time, launches and operations by correlation, and
// operations by stream and time.
package kineto

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"

	"github.com/hpcq/hpcq/ingest/internal/chromejson"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/ingest/internal/unpack"
	"github.com/hpcq/hpcq/internal/limits"
)

// Reader reads Chrome traces.
type Reader struct{}

// Describe names the format.
func (Reader) Describe() string {
	return "PyTorch profiler, JAX and other Chrome traces (JSON: plain, gzip or zstd)"
}

var revival = sink.DeclareRevival("kineto", func(run *sink.Run) { run.Details = details })

// Claim takes each trace as a recording of its own.
func (Reader) Claim(folder *sink.Folder) *sink.Run {
	jobs := folder.JobsApart(func(name string) bool { return isTrace(folder, name) },
		func(ctx context.Context, name string, out *sink.Sink) error { return read(ctx, folder, name, out) })
	if len(jobs) == 0 {
		return nil
	}
	return &sink.Run{Format: "chrome-trace", Folder: folder, Jobs: jobs, Apart: true, Details: details, Revival: revival}
}

const (
	shortHead = 4 << 10
	// The process groups of a large job can put the events this far in.
	longHead = 4 << 20
)

var (
	startsJSON = regexp.MustCompile(`^[\s,]*[\[{]`)
	showsTrace = regexp.MustCompile(`"(traceEvents|deviceProperties|computeProperties|distributedInfo|baseTimeNanoseconds|displayTimeUnit)"\s*:|` +
		`(?s)^[\s,]*\[[\s,]*\{.*"ph"\s*:\s*"\w"`)
	// A killed job leaves files with too little in them to be known by content.
	namedTrace = regexp.MustCompile(`(^|[._-])trace\.json(\.\w+)?$`)
)

func isTrace(folder *sink.Folder, name string) bool {
	for _, size := range []int64{shortHead, longHead} {
		in, _, err := sink.OpenRegular(folder.Join(name))
		if err != nil {
			return namedTrace.MatchString(name)
		}
		raw := unpack.Head(in, size)
		_ = in.Close()
		head := unpack.AsASCII(raw)
		switch {
		case !startsJSON.Match(head):
			return len(bytes.TrimSpace(head)) == 0 && namedTrace.MatchString(name)
		case showsTrace.Match(head):
			return true
		case int64(len(raw)) < size:
			return !json.Valid(head) && namedTrace.MatchString(name)
		}
	}
	return false
}

func read(ctx context.Context, folder *sink.Folder, name string, out *sink.Sink) error {
	in, info, err := sink.OpenRegular(folder.Join(name))
	if err != nil {
		return err
	}
	defer in.Close()
	if info.Size() == 0 {
		out.Problem(sink.CutProfile, name, 1, "the file is empty")
		return nil
	}
	source := &progress{in: in, out: out}
	content, err := unpack.Open(source, info.Size())
	if err != nil {
		out.Problem(sink.CutProfile, name, 1, "it cannot be unpacked: %v", err)
		return source.err
	}
	defer content.Close()

	f := newFile(ctx, folder, name, out)
	defer f.close()
	config := chromejson.Config{Workers: out.Share().Threads, Lift: liftedKeys, Keep: headerKeys}
	result, err := chromejson.Scan(ctx, content, config, f.newDecoder, f.gather)
	if failure := cmp.Or(source.err, ctx.Err(), f.excess); failure != nil {
		return failure
	} else if errors.Is(err, limits.ErrExceeded) {
		return err
	} else if err != nil { // as when a job is killed before it writes an event; that must not cost the other ranks
		out.Problem(sink.CutProfile, name, 1, "%v", err)
		return nil
	}
	tracing.ReportRepairs(out, name, result, sink.CutFile)
	return f.assemble(result.Header)
}

// progress counts the bytes of the file itself, and keeps a failure to read
// them apart from the damage that the scanner forgives.
type progress struct {
	in  io.Reader
	out *sink.Sink
	err error
}

func (p *progress) Read(buffer []byte) (int, error) {
	n, err := p.in.Read(buffer)
	if p.out.Advance(int64(n)); err != nil && !errors.Is(err, io.EOF) {
		p.err = err
	}
	return n, err
}
