package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/picture"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// manyEvents is about where a browser begins to struggle.
const manyEvents = 2_000_000

// Categories are those of PyTorch's profiler, which other tools know, and hpcq too.
var (
	frameCategories = map[cct.Kind]string{cct.KindOperator: "cpu_op", cct.KindPython: "python_function", cct.KindGPUAPI: "cuda_runtime"}
	opCategories    = map[schemas.OpKind]string{
		schemas.OpKernel: "kernel", schemas.OpCopy: "gpu_memcpy", schemas.OpMemset: "gpu_memset", schemas.OpSync: "cuda_sync",
		schemas.OpGraph: "gpu_graph", schemas.OpAlloc: "gpu_alloc", schemas.OpDelete: "gpu_delete",
	}
)

// chromeWriter turns spans, which come by profile, into events.
type chromeWriter struct {
	out    *bufio.Writer
	tree   *cct.Tree
	base   int64 // what times count from
	from   int64 // the start of the window
	events int
	arrows int

	rows    chromeRows
	row     *chromeRow
	stack   sampledStack
	names   []string // of frames, as JSON; "" until needed
	steps   map[stepKey]string
	members map[string]string // by recorded arguments
}

type stepKey struct {
	input      int32
	start, end int64
}

func writeChrome(ctx context.Context, out *bufio.Writer, source Source) (Result, error) {
	run, err := source.DB.Run(ctx)
	if err != nil {
		return Result{}, err
	} else if !run.StartNS.Valid {
		return Result{}, errors.New(picture.NoTraces)
	}
	// PyTorch writes 0 for a time that it has lost, so no event is to have that.
	w := &chromeWriter{out: out, base: max(run.StartNS.Value-1000, 0), from: run.StartNS.Value, members: map[string]string{}}
	if source.Selection.HasWindow() {
		w.from = source.Selection.From
	}
	if w.tree, err = source.DB.Tree(); err != nil {
		return Result{}, err
	}
	w.names = make([]string, len(w.tree.Frames()))
	if err := w.loadSteps(ctx, source); err != nil {
		return Result{}, err
	}

	fmt.Fprintf(out, `{"displayTimeUnit":"ms","baseTimeNanoseconds":%d,"traceEvents":[`, w.base)
	if err := source.DB.EachSpan(ctx, source.Selection, w.add); err != nil {
		return Result{}, err
	}
	if w.closeCalls(0); w.events == 0 {
		return Result{}, errors.New("nothing that was selected has a span")
	}
	fmt.Fprintln(out, "\n]}")

	result := Result{Contents: text.Count(w.events, "event") + " on " + text.Count(len(w.rows.byLane), "lane")}
	if w.arrows > 0 {
		result.Contents += ", with " + text.Count(w.arrows, "launch arrow")
	}
	if w.events > manyEvents {
		result.Notes = []string{"That is much for a browser: choose less with --rank, --step, --from and --to."}
	}
	return result, nil
}

// loadSteps finds the recorded names of steps, whose frames have lost their numbers.
func (w *chromeWriter) loadSteps(ctx context.Context, source Source) error {
	steps, err := rundb.ReadAll(ctx, source.DB, schemas.Steps)
	w.steps = map[stepKey]string{}
	for _, step := range steps {
		if s := source.Selection; s.HasWindow() {
			step.StartNS, step.EndNS = max(step.StartNS, s.From), min(step.EndNS, s.To)
		}
		w.steps[stepKey{step.InputID, step.StartNS, step.EndNS}] = step.Name
	}
	return err
}

func (w *chromeWriter) add(span *rundb.Span) error {
	if w.row == nil || w.row.profile != span.ProfileID {
		w.closeCalls(0)
		w.row = w.rows.begin(w.out, span)
	}
	ctx := w.tree.Function(cct.ID(span.CtxID))
	switch {
	case span.Op != nil:
		w.addOperation(span, ctx)
	case span.Samples.Valid:
		w.addSamples(span, ctx)
	default:
		w.addCall(span, ctx)
	}
	_, err := w.out.Write(nil) // so that a full disk ends the work
	return err
}

func (w *chromeWriter) addCall(span *rundb.Span, ctx cct.ID) {
	frame, name, members := w.tree.Frame(ctx), w.name(ctx), w.recordedMembers(span)
	if step, ok := w.steps[stepKey{span.Profile.InputID, span.StartNS, span.EndNS}]; ok && strings.HasPrefix(step, frame.Name) {
		name = quoted(step)
	}
	if frame.Kind == cct.KindGPUAPI {
		members += correlation(span.ProfileID, span.Seq)
	}
	w.row.markWritten(span.Seq)
	w.event(cmp.Or(frameCategories[frame.Kind], "user_annotation"), name, span.StartNS, span.EndNS, members)
}

// correlation returns a member that stands for one call among those of all ranks.
func correlation(profile int32, seq int64) string {
	return `,"correlation":` + strconv.FormatInt(int64(profile+1)<<32|seq, 10)
}

func (w *chromeWriter) addOperation(span *rundb.Span, ctx cct.ID) {
	op, members := span.Op, w.recordedMembers(span)
	if op.Bytes.Valid {
		members += `,"bytes":` + strconv.FormatInt(op.Bytes.Value, 10)
	}
	launcher := w.rows.byProfile[op.LaunchProfileID.Value]
	isLinked := op.LaunchProfileID.Valid && op.LaunchSeq.Valid && launcher != nil && launcher.isWritten(op.LaunchSeq.Value)
	if isLinked {
		members += correlation(launcher.profile, op.LaunchSeq.Value)
	} else if w.tree.Depth(ctx) > 1 { // no arrow will say where it comes from
		members += `,"launched by":` + quoted(w.callers(ctx))
	}
	w.event(cmp.Or(opCategories[op.Kind], "gpu_op"), w.name(ctx), span.StartNS, span.EndNS, members)
	if isLinked {
		const end = ",\n" + `{"ph":%q,"cat":"ac2g","name":"launch","id":%d,%s,"ts":%s,"bp":"e"}`
		w.arrows++
		fmt.Fprintf(w.out, end, "s", w.arrows, launcher.place, microseconds(nil, max(op.LaunchNS.Value, w.from)-w.base))
		fmt.Fprintf(w.out, end, "f", w.arrows, w.row.place, microseconds(nil, span.StartNS-w.base))
	}
}

// callers returns the innermost functions above a context.
func (w *chromeWriter) callers(ctx cct.ID) string {
	const most = 6
	var names []string
	for ; len(names) < most; names = append(names, w.tree.Frame(ctx).ShortName()) {
		if ctx = w.tree.Function(w.tree.Parent(ctx)); ctx == cct.Root {
			break
		}
	}
	slices.Reverse(names)
	return strings.Join(names, " > ")
}

// renumbered are the arguments that would clash among ranks, and are given anew or left to the lane.
var renumbered = []string{"device", "stream", "correlation", "correlation_id", "bytes"}

// recordedMembers returns a span's arguments, each after a comma.
func (w *chromeWriter) recordedMembers(span *rundb.Span) string {
	if span.Args == nil || span.Args.Args == "" {
		return ""
	}
	members, ok := w.members[span.Args.Args]
	if !ok {
		var values map[string]json.RawMessage
		_ = json.Unmarshal([]byte(span.Args.Args), &values) // anything but an object holds no arguments
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if span.Op == nil && key == "bytes" || !slices.Contains(renumbered, key) {
				members += "," + quoted(key) + ":" + text.SafeJSON(string(values[key]))
			}
		}
		if len(w.members) >= 1<<14 {
			clear(w.members)
		}
		w.members[span.Args.Args] = members
	}
	return members
}

func (w *chromeWriter) name(ctx cct.ID) string {
	id := w.tree.FrameID(ctx)
	if w.names[id] == "" {
		w.names[id] = quoted(w.tree.Frame(ctx).Name)
	}
	return w.names[id]
}

func (w *chromeWriter) event(category, name string, start, end int64, members string) {
	b := append(w.out.AvailableBuffer(), ",\n"+`{"ph":"X","cat":"`...)
	b = append(append(append(b, category...), `","name":`...), name...)
	b = append(append(b, ','), w.row.place...)
	b = microseconds(append(b, `,"ts":`...), start-w.base)
	b = microseconds(append(b, `,"dur":`...), end-start)
	if members != "" {
		b = append(append(append(b, `,"args":{`...), members[1:]...), '}')
	}
	_, _ = w.out.Write(append(b, '}'))
	w.events++
}

// microseconds appends a time with every ns, which a float would not keep.
func microseconds(b []byte, ns int64) []byte {
	if ns < 0 {
		b, ns = append(b, '-'), -ns
	}
	if b = strconv.AppendInt(b, ns/1000, 10); ns%1000 == 0 {
		return b
	}
	return append(b, '.', byte('0'+ns/100%10), byte('0'+ns/10%10), byte('0'+ns%10))
}
