package kineto

import (
	"cmp"
	"strconv"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
)

// deviceTypes are PyTorch's.
var deviceTypes = map[int64]string{0: "cpu", 1: "cuda", 6: "hip", 9: "xla", 12: "xpu", 13: "mps", 15: "hpu", 19: "mtia", 20: "privateuse1"}

func (t *threads) addAllocation(e *event) {
	m := *t.allocation(e.args)
	if size := e.number(slotSize); size.Valid {
		m.Bytes = size.Value
	}
	m.Ctx, m.TimeNS, m.Address = t.parentOf(e).ctx, e.start, cmp.Or(e.number(slotAddress), m.Address)
	m.TotalAllocated, m.TotalReserved = cmp.Or(e.number(slotAllocated), m.TotalAllocated), cmp.Or(e.number(slotReserved), m.TotalReserved)
	t.out.Memory(m)
}

// allocation returns what a memory event's arguments say: its device, and any figure that was not lifted.
func (t *threads) allocation(id spool.TextID) *sink.MemoryEvent {
	if m := t.allocations[id]; m != nil {
		return m
	}
	args := t.argumentsOf(id)
	m := &sink.MemoryEvent{
		Bytes: args.integer(slotNames[slotSize]).Value, Address: args.integer(slotNames[slotAddress]),
		TotalAllocated: args.integer(slotNames[slotAllocated]), TotalReserved: args.integer(slotNames[slotReserved]),
	}
	if kind := args.integer("Device Type"); kind.Valid {
		m.DeviceType = t.out.Texts().ID([]byte(cmp.Or(deviceTypes[kind.Value], strconv.FormatInt(kind.Value, 10))))
	}
	if device := sink.Narrow(args.integer("Device Id")); device.Value >= 0 {
		m.Device = device
	}
	tracing.Remember(t.allocations, id, m)
	return m
}
