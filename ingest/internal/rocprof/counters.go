package rocprof

import (
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/gputrace"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/sheet"
	"github.com/hpcq/hpcq/schemas"
)

// counters holds the dispatches whose hardware counters were collected.
type counters struct {
	page   *sink.Page
	places map[dispatchKey]int
}

type dispatchKey struct {
	process *gputrace.Process
	id      schemas.Null[int64]
}

// measured returns the place of a dispatch in the page, which it joins if it is new.
func (t *tables) measured(id schemas.Null[int64], d *dispatch) int {
	c := &t.counters
	if c.page == nil {
		c.page, c.places = t.out.NewPage(sink.RawPage), map[dispatchKey]int{}
	}
	place, ok := c.places[dispatchKey{d.process, id}]
	if ok && id.Valid {
		return place
	}
	k := &sink.MeasuredKernel{KernelReplay: schemas.KernelReplay{
		Launch: id, PID: d.process.PID, RecordedName: strings.Clone(plainName(d.name)), Device: sink.Narrow(d.agent), Stream: d.queue,
		Registers: d.registers, SharedMemory: d.lds, DurationNS: schemas.Null[int64]{Value: d.end - d.start, Valid: d.start > 0 && d.end >= d.start},
	}}
	if blocks := d.blocks()[0]; blocks > 0 {
		k.Blocks, k.BlockThreads = schemas.Some(blocks), schemas.Some(d.workgroup[0])
	}
	c.places[dispatchKey{d.process, id}], c.page.Kernels = len(c.page.Kernels), append(c.page.Kernels, k)
	return len(c.page.Kernels) - 1
}

func (t *tables) addCounter(place int, name, cell string) {
	if sheet.IsBlank(cell) {
		return
	}
	m := sink.Measured{Kernel: place, Name: t.out.Texts().ID([]byte(name)), Value: t.Number(cell, 0)}
	if !m.Value.Valid {
		m.Text = t.out.Texts().ID([]byte(cell))
	}
	t.counters.page.Metrics.Append(m)
}

// counterReader reads rocprofv3's rows: one for each dispatch and counter.
func (t *tables) counterReader(h sheet.Header) func() {
	interval, describe := t.intervalReader(h), t.dispatchReader(h)
	id, name, value := h.Column("Dispatch_Id"), h.Column("Counter_Name"), h.Column("Counter_Value")
	return func() {
		at, _ := interval()
		t.addCounter(t.measured(t.Integer(id), describe(at)), t.Cell(name), t.Cell(value))
	}
}

// oldKernelReader reads the rows of earlier generations: one for each dispatch, with its times, its counters or both.
func (t *tables) oldKernelReader(h sheet.Header) func() {
	interval, describe := t.intervalReader(h), t.dispatchReader(h)
	id, isTimed := h.Column("Index", "Dispatch_ID"), h.Column("BeginNs", "Start_Timestamp") >= 0
	var columns []int
	names := t.Row
	for column, name := range names {
		if !dispatchColumns.Has(name) {
			columns = append(columns, column)
		}
	}
	return func() {
		at, hasTimes := interval()
		d := describe(at)
		if len(columns) > 0 || !isTimed {
			place := t.measured(t.Integer(id), d)
			for _, column := range columns {
				t.addCounter(place, names[column], t.Cell(column))
			}
		}
		if t.hasEvents = isTimed; hasTimes {
			t.addKernel(d)
		} else if isTimed {
			t.Skip()
		}
	}
}
