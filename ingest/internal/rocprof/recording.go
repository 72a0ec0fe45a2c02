package rocprof

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/gputrace"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// recording takes the records that all of the formats have.
type recording struct {
	*gputrace.Trace
	out     *sink.Sink
	file    string
	names   map[nameKey]gputrace.Name
	devices []schemas.Device
	unread  []string // kinds of record
}

type nameKey struct {
	kind schemas.OpKind // "" for an API call
	text string
}

func newRecording(ctx context.Context, folder *sink.Folder, file string, out *sink.Sink) *recording {
	trace := gputrace.New(ctx, folder, file, out)
	trace.CountsFromBoot = true
	return &recording{Trace: trace, out: out, file: file, names: map[nameKey]gputrace.Name{}}
}

func (r *recording) name(kind schemas.OpKind, text string) gputrace.Name {
	name, ok := r.names[nameKey{kind, text}]
	if ok {
		return name
	}
	switch text = strings.Clone(text); kind {
	case "":
		name = r.API(text)
	case schemas.OpKernel:
		name = r.Kernel(text, plainName(text))
	case schemas.OpCopy:
		name = r.Placeholder(copyName(text))
	default:
		name = r.Placeholder(text)
	}
	r.names[nameKey{kind, text}] = name
	return name
}

// plainName drops the suffix of a kernel's descriptor.
func plainName(kernel string) string {
	return strings.TrimSuffix(strings.TrimSuffix(kernel, " [clone .kd]"), ".kd")
}

var directions = map[string]string{"HOSTTODEVICE": "HtoD", "DEVICETOHOST": "DtoH", "DEVICETODEVICE": "DtoD", "HOSTTOHOST": "HtoH"}

// copyName reads MEMORY_COPY_HOST_TO_DEVICE and CopyHostToDevice.
func copyName(recorded string) string {
	_, direction, _ := strings.Cut(strings.ToUpper(strings.ReplaceAll(recorded, "_", "")), "COPY")
	return strings.TrimSpace("Memcpy " + directions[direction])
}

// interval is what every record has.
type interval struct {
	process     *gputrace.Process
	start, end  int64
	correlation int64
}

// addRegion adds an API call, or a range or mark of ROCTx or of another tool, as its domain says.
func (r *recording) addRegion(at interval, thread int64, domain, text string) {
	lane := r.Thread(at.process, thread)
	switch {
	case !isMarker(domain) && (strings.Contains(domain, "_API") || strings.Contains(domain, "_api")):
		r.AddCall(gputrace.Call{Thread: lane, Start: at.start, End: at.end, Name: r.name("", text), Correlation: at.correlation})
	case at.start == at.end:
		r.AddMark(lane, at.start, schemas.Null[int64]{}, []byte(text))
	default:
		r.AddRange(gputrace.Range{Thread: lane, Start: at.start, End: at.end, Text: []byte(text), Correlation: at.correlation})
	}
}

func isMarker(domain string) bool {
	return strings.HasPrefix(domain, "MARKER_CORE") || domain == "rocm_marker_api"
}

// dispatch is a launch of a kernel.
type dispatch struct {
	interval
	name                 string
	agent, stream, queue schemas.Null[int64]
	items, workgroup     [3]int64 // work-items of the grid, and of one block
	registers, lds       schemas.Null[int64]
}

// blocks returns the grid as CUDA counts it. The last block of an axis may be partly empty.
func (d *dispatch) blocks() (grid [3]int64) {
	for axis, size := range d.workgroup {
		if size > 0 && d.items[axis] > 0 {
			grid[axis] = (d.items[axis]-1)/size + 1
		}
	}
	return grid
}

func (r *recording) addKernel(d *dispatch) {
	r.AddOperation(gputrace.Operation{
		Stream: r.lane(d.process, d.agent, cmp.Or(d.stream, d.queue), "kernels"), Start: d.start, End: d.end, Correlation: d.correlation,
		Kind: schemas.OpKernel, Name: r.name(schemas.OpKernel, d.name),
		Arguments: r.Arguments(gputrace.Details{Grid: d.blocks(), Block: d.workgroup, Registers: d.registers.Value, SharedMemory: d.lds.Value, HasResources: d.lds.Valid}),
	})
}

// transfer is a copy.
type transfer struct {
	interval
	direction               string
	from, to, stream, bytes schemas.Null[int64]
}

func (r *recording) addCopy(t *transfer) {
	name, agent := r.name(schemas.OpCopy, t.direction), t.from
	if name == r.name(schemas.OpCopy, "CopyHostToDevice") {
		agent = t.to
	}
	r.AddOperation(gputrace.Operation{
		Stream: r.lane(t.process, agent, t.stream, "copies"), Start: t.start, End: t.end, Correlation: t.correlation, Kind: schemas.OpCopy, Name: name, Bytes: t.bytes,
	})
}

func (r *recording) lane(process *gputrace.Process, agent, stream schemas.Null[int64], otherwise string) gputrace.Lane {
	if stream.Valid {
		return r.Stream(process, agent, stream.Value)
	}
	return r.NoStream(process, agent, otherwise)
}

// gpu is what is kept of an agent that is one.
type gpu struct {
	Product   string `json:"product_name"`
	Target    string `json:"name"`
	Units     int64  `json:"cu_count,omitzero"`
	WaveSize  int64  `json:"wave_front_size,omitzero"`
	ClockMHz  int64  `json:"max_engine_clk_fcompute,omitzero"`
	GPUNumber int64  `json:"logical_node_type_id"`
}

func (r *recording) addGPU(agent int64, g gpu) {
	if slices.ContainsFunc(r.devices, func(d schemas.Device) bool { return d.Device == int32(agent) }) {
		return
	}
	properties, _ := json.Marshal(g) // numbers and strings always can be
	r.devices = append(r.devices, schemas.Device{
		Device: int32(agent), Name: cmp.Or(g.Product, g.Target), Properties: string(properties),
		Multiprocessors: sink.Narrow(schemas.Null[int64]{Value: g.Units, Valid: g.Units > 0}),
	})
}

func (r *recording) finish() error {
	slices.Sort(r.unread)
	if r.unread = slices.Compact(r.unread); len(r.unread) > 0 {
		r.out.Problem(sink.UnreadRecords, r.file, int64(len(r.unread)), "%.300s", strings.Join(r.unread, ", "))
	}
	return r.Finish(func(in *sink.Input) { in.Devices = r.devices })
}

// processes makes a process of each id when it is first asked for.
type processes struct {
	trace *gputrace.Trace
	byID  map[int64]*gputrace.Process
}

func (r *recording) newProcesses() processes {
	return processes{r.Trace, map[int64]*gputrace.Process{}}
}

func (ps processes) of(pid schemas.Null[int64]) *gputrace.Process {
	p := ps.byID[pid.Value]
	if p == nil {
		p = ps.trace.NewProcess()
		p.PID, ps.byID[pid.Value] = pid, p
	}
	return p
}

func sum(a, b schemas.Null[int64]) schemas.Null[int64] {
	return schemas.Null[int64]{Value: a.Value + b.Value, Valid: a.Valid}
}
