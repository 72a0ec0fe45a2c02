package proton

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/chromejson"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

// TraceReader reads .chrome_trace files. Unlike other Chrome traces, each event names its whole call path.
type TraceReader struct{}

// Describe names the format.
func (TraceReader) Describe() string {
	return "Proton traces of kernels, or of scopes inside kernels (.chrome_trace)"
}

// Claim takes each trace as a process of its own.
func (TraceReader) Claim(folder *sink.Folder) *sink.Run {
	return single.Format{Name: "proton-trace", Recognise: isTrace, Read: readTrace}.Claim(folder)
}

var (
	startsTrace  = regexp.MustCompile(`^\s*\{\s*"(displayTimeUnit|traceEvents)"`)
	showsProton  = regexp.MustCompile(`"call_stack"\s*:\s*\[\s*"ROOT"|"tid"\s*:\s*"warp \d+ \(line `)
	blockProcess = regexp.MustCompile(`^.* Core\d+ CTA\d+`)
)

func isTrace(_ string, head []byte) bool { return startsTrace.Match(head) && showsProton.Match(head) }

const (
	sortBytes = 48 << 20
	// streamBase is added to a stream's number to make its tid, by the writers that record threads too.
	streamBase = 200_000
)

// role is what a record says, in the order that records of one lane and time are taken in.
type role uint8

const (
	launchEnd role = iota // the kernel that starts here has a launch
	scope
	launchStart // the scope that starts here launches a kernel
	kernel
	warpScope
)

// record is an event on its way through a sort. It holds no pointers.
type record struct {
	start, end int64
	other      int64 // of a launch's other end: its time
	seq        int64 // of the scope that launched
	amounts    int32 // place in traceFile.amounts, plus 1
	ctx        cct.ID
	frame      sink.FrameRef // of a warp's scope, whose context follows from its nesting
	lane       uint32
	otherLane  uint32 // of a launch's other end
	role       role
	isCaptured bool
}

// recorded is an event as the scanner gave it.
type recorded struct {
	phase                         byte
	category, name, pid, tid, id  string
	start, end                    int64
	stack, amounts                string // as JSON
	isTimeless, hasNegativeLength bool
}

// amount is a value of one of the user's metrics.
type amount struct {
	metric sink.MetricID
	value  float64
}

type laneKey struct {
	role        role
	block, name string
}

type pathKey struct {
	role          role
	stack, kernel string
}

// traceFile is a file on its way to the sink.
type traceFile struct {
	file    *single.File
	metrics *metrics
	// scopes has the records of threads and warps, kernels those of streams; both by lane and time.
	scopes, kernels *spool.Sorter[record]

	lanes     []laneKey
	laneIDs   map[laneKey]uint32
	paths     map[pathKey]cct.ID
	amounts   [][]amount
	amountIDs map[string]int32
	launches  map[string]record // starts whose ends have not come yet

	skipped, negative int64
}

func readTrace(ctx context.Context, file *single.File) error {
	share := file.Out.Share()
	scratch := spool.New(share.TempDir, 0)
	defer scratch.Close()
	newSorter := func() *spool.Sorter[record] {
		return spool.NewSorter(scratch, min(sortBytes, share.Memory/8), func(r *record) spool.Key { return spool.Key{Group: r.lane, Value: r.start} },
			func(a, b *record) int {
				return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(b.end, a.end), cmp.Compare(a.seq, b.seq))
			})
	}
	t := &traceFile{
		file: file, metrics: newMetrics(file.Out), scopes: newSorter(), kernels: newSorter(),
		laneIDs: map[laneKey]uint32{}, paths: map[pathKey]cct.ID{}, amountIDs: map[string]int32{}, launches: map[string]record{},
	}
	in := &documents{in: bufio.NewReaderSize(file.Content, 256<<10)}
	for more := true; more; more = in.next() {
		result, err := chromejson.Scan(ctx, in, chromejson.Config{Workers: share.Threads}, newDecoder, t.gather)
		if err != nil && (ctx.Err() != nil || errors.Is(err, errTooManyLanes)) {
			return err
		} else if err != nil {
			file.Problem(sink.CutText, 1, "%v", err)
		}
		tracing.ReportRepairs(file.Out, file.Name, result, sink.CutText)
	}
	file.Out.Count(sink.SkippedEvents, file.Name, t.skipped, "event", "without a usable time")
	file.Out.Count(sink.NegativeDurations, file.Name, t.negative, "event", "with a negative duration")
	t.write(ctx)
	t.metrics.declareRates()
	file.Out.Fail(cmp.Or(t.scopes.Err(), t.kernels.Err()))
	return ctx.Err()
}

func newDecoder() func([]recorded, *chromejson.Event) []recorded {
	return func(out []recorded, e *chromejson.Event) []recorded {
		if e.Phase != 'X' && e.Phase != 's' && e.Phase != 'f' {
			return out
		}
		r := recorded{
			phase: e.Phase, category: string(e.Cat), name: string(e.Name), pid: string(e.PID), tid: string(e.TID), id: string(e.ID),
			start: e.TS, end: e.TS + max(e.Dur, 0), hasNegativeLength: e.Dur < 0,
		}
		r.isTimeless = !e.HasTS || e.Phase == 'X' && !e.HasDur || r.end >= sink.MaxTime
		for key, value := range chromejson.Members(e.Args) {
			switch key {
			case "call_stack":
				r.stack = string(value)
			case "metrics":
				r.amounts = string(value)
			}
		}
		return append(out, r)
	}
}

var errTooManyLanes = fmt.Errorf("it has more than %d threads, streams and warps, which is hpcq's limit for one file", limits.SampledLanes)

// gather takes the events in the order of the file.
func (t *traceFile) gather(events []recorded) error {
	for i := range events {
		e := &events[i]
		if e.hasNegativeLength {
			t.negative++
		}
		r := record{start: e.start, end: e.end}
		switch {
		case e.isTimeless:
			t.skipped++
		case e.phase == 's':
			r.role, r.lane = launchStart, t.lane(laneKey{role: scope, name: e.tid})
			t.launches[e.id] = r
		case e.phase == 'f':
			if start, ok := t.launches[e.id]; ok {
				start.other, start.otherLane = e.start, t.lane(laneKey{role: kernel, name: e.tid})
				t.scopes.Add(&start)
				delete(t.launches, e.id)
			}
		case strings.HasPrefix(e.tid, "warp "):
			warp, _, _ := strings.Cut(e.tid, " (line ") // a row of the picture, not of the source
			r.role, r.lane = warpScope, t.lane(laneKey{warpScope, cmp.Or(blockProcess.FindString(e.pid), e.pid), warp})
			r.ctx, r.frame = t.path(pathKey{warpScope, e.stack, e.category}), t.file.Out.Intern(scopeFrame(e.name))
			t.scopes.Add(&r)
		case e.category == "kernel":
			r.role, r.lane, r.isCaptured = kernel, t.lane(laneKey{role: kernel, name: e.tid}), strings.Contains(e.stack, capturedAt)
			r.ctx, r.amounts = t.path(pathKey{kernel, e.stack, e.name}), t.amountsOf(e.amounts)
			t.kernels.Add(&r)
		case e.stack == "": // a scope of a graph, drawn over its kernels, whose call paths hold it already
			texts := t.file.Out.Texts()
			t.file.Out.Mark(sink.Mark{
				StartNS: e.start, EndNS: schemas.Some(e.end), Phase: 'X', Category: texts.ID([]byte(e.category)),
				Name: texts.ID([]byte(e.name)), PID: texts.ID([]byte(e.pid)), TID: texts.ID([]byte(e.tid)),
			})
		default:
			r.role, r.lane = scope, t.lane(laneKey{role: scope, name: e.tid})
			// Of two that coincide, the shorter call path is the outer.
			r.ctx, r.amounts, r.seq = t.path(pathKey{role: scope, stack: e.stack}), t.amountsOf(e.amounts), int64(len(e.stack))
			t.scopes.Add(&r)
		}
	}
	if len(t.lanes) > limits.SampledLanes {
		return errTooManyLanes
	}
	return nil
}

func (t *traceFile) lane(key laneKey) uint32 {
	id, ok := t.laneIDs[key]
	if !ok {
		id = uint32(len(t.lanes))
		t.laneIDs[key], t.lanes = id, append(t.lanes, key)
	}
	return id
}

// path returns the context of a call stack; for the scope of a warp, that of its kernel.
func (t *traceFile) path(key pathKey) cct.ID {
	at, ok := t.paths[key]
	if ok {
		return at
	}
	var names []string
	_ = json.Unmarshal([]byte(key.stack), &names) // without one, the event hangs from the root
	if len(names) > 0 && names[0] == rootName {
		names = names[1:]
	}
	own := key.kernel
	switch i := slices.Index(names, own); {
	case key.role == kernel && len(names) > 0:
		names, own = names[:len(names)-1], names[len(names)-1]
	case key.role == warpScope && i >= 0:
		names = names[:i]
	}
	for _, name := range names {
		at = t.file.Out.Frame(at, scopeFrame(name))
	}
	if key.role != scope {
		at = t.file.Out.Frame(at, kernelFrame(own))
	}
	t.paths[key] = at
	return at
}

// measuredKeys are the metrics that the events' own times give.
var measuredKeys = []string{timeKey, countKey, cpuTimeKey, cyclesKey}

// amountsOf reads an event's metrics, whose numbers are written as strings.
func (t *traceFile) amountsOf(object string) int32 {
	id, ok := t.amountIDs[object]
	if ok || object == "" {
		return id
	}
	var values map[string]any
	_ = json.Unmarshal([]byte(object), &values) // anything but an object holds no amount
	var amounts []amount
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if value, err := strconv.ParseFloat(textOf(values[key]), 64); err == nil && !slices.Contains(measuredKeys, key) {
			m := t.metrics.declare(key, true)
			amounts = append(amounts, amount{m.id, value * m.factor})
		}
	}
	t.amounts = append(t.amounts, amounts)
	t.amountIDs[object] = int32(len(t.amounts))
	return int32(len(t.amounts))
}
