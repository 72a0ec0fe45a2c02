package advise

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// details holds what a few rules need beyond a recording, for one process at a time.
type details struct {
	args   *store.Cursor[schemas.SpanArg]
	ops    *store.Cursor[schemas.GPUOp]
	memory *store.Cursor[schemas.MemoryEvent]
	models activity.Models

	// These are by profile, and then in the order of seq.
	operands, sequences, blocks map[int32][]noted
	spellings                   []spelling
	decoded                     map[member]any
	hasShapes                   bool
	// peaks holds, by thread and GPU, the event with the most memory in use.
	peaks map[int32]map[int32]schemas.MemoryEvent
}

// noted is a number that belongs to a span.
type noted struct{ seq, value int64 }

func lookUp(all []noted, seq int64) (int64, bool) {
	if i, ok := slices.BinarySearchFunc(all, seq, func(n noted, seq int64) int { return cmp.Compare(n.seq, seq) }); ok {
		return all[i].value, true
	}
	return 0, false
}

// spelling is an operator's inputs as recorded.
type spelling struct{ shapes, types string }

func openDetails(ctx context.Context, run *activity.Run) (*details, error) {
	models, err := run.Models(ctx)
	if err != nil {
		return nil, err
	}
	return &details{
		args:   store.NewCursor(ctx, run.DB, schemas.SpanArgs, nil),
		ops:    store.NewCursor(ctx, run.DB, schemas.GPUOps, nil),
		memory: store.NewCursor(ctx, run.DB, schemas.MemoryEvents, nil),
		models: models,
	}, nil
}

func (d *details) close() {
	d.args.Close()
	d.ops.Close()
	d.memory.Close()
}

// load replaces what it holds with the details of a later process.
func (d *details) load(profiles []schemas.Profile) error {
	d.operands, d.sequences, d.blocks, d.peaks = map[int32][]noted{}, map[int32][]noted{}, map[int32][]noted{}, map[int32]map[int32]schemas.MemoryEvent{}
	d.spellings, d.decoded, d.hasShapes = nil, map[member]any{}, false
	last, known := profiles[len(profiles)-1].ID, map[spelling]int64{}
	err := d.args.Until(func(a *schemas.SpanArg) bool { return a.ProfileID > last }, func(a *schemas.SpanArg) error {
		if a.SequenceNumber.Valid && a.SequenceNumber.Value >= 0 {
			d.sequences[a.ProfileID] = append(d.sequences[a.ProfileID], noted{a.Seq, a.SequenceNumber.Value})
		}
		if a.InputShapes != "" && a.InputShapes != "[]" {
			key := spelling{a.InputShapes, a.InputTypes}
			place, ok := known[key]
			if !ok {
				place = int64(len(d.spellings))
				known[key], d.spellings = place, append(d.spellings, key)
			}
			d.operands[a.ProfileID], d.hasShapes = append(d.operands[a.ProfileID], noted{a.Seq, place}), true
		}
		return nil
	})
	if err != nil || len(d.models) == 0 { // grids and memory mean nothing without the GPU's size
		return err
	}
	return cmp.Or(
		d.ops.Until(func(op *schemas.GPUOp) bool { return op.ProfileID > last }, d.addGrid),
		d.memory.Until(func(e *schemas.MemoryEvent) bool { return e.ProfileID > last }, d.addMemory))
}

func (d *details) addGrid(op *schemas.GPUOp) error {
	if blocks := float64(op.GridX.Value) * float64(max(op.GridY.Value, 1)) * float64(max(op.GridZ.Value, 1)); blocks > 0 {
		d.blocks[op.ProfileID] = append(d.blocks[op.ProfileID], noted{op.Seq, int64(min(blocks, math.MaxInt32))})
	}
	return nil
}

func (d *details) addMemory(e *schemas.MemoryEvent) error {
	if e.Device.Valid && e.TotalAllocated.Value > d.peaks[e.ProfileID][e.Device.Value].TotalAllocated.Value {
		if d.peaks[e.ProfileID] == nil {
			d.peaks[e.ProfileID] = map[int32]schemas.MemoryEvent{}
		}
		d.peaks[e.ProfileID][e.Device.Value] = *e
	}
	return nil
}

func (d *details) spelling(c call) spelling {
	if place, ok := lookUp(d.operands[c.thread.Profile.ID], int64(c.seq)); ok {
		return d.spellings[place]
	}
	return spelling{}
}

// argument decodes one member of a JSON array. What is missing or of another type comes out empty.
func argument[T any](d *details, array string, place int) T {
	key := member{array, place}
	value, ok := d.decoded[key].(T)
	if !ok {
		value = decode[T](key)
		d.decoded[key] = value
	}
	return value
}

type member struct {
	array string
	place int
}

func decode[T any](m member) (value T) {
	var members []json.RawMessage
	if json.Unmarshal([]byte(m.array), &members) == nil && m.place < len(members) && json.Unmarshal(members[m.place], &value) != nil {
		return *new(T)
	}
	return value
}

// shape returns the dimensions of an operator's input, and dtype its type.
func (s *scene) shape(c call, place int) []int64 {
	return argument[[]int64](s.details, s.details.spelling(c).shapes, place)
}
func (s *scene) dtype(c call, place int) string {
	return argument[string](s.details, s.details.spelling(c).types, place)
}

func spellShape(dimensions []int64) string {
	return strings.ReplaceAll(fmt.Sprint(dimensions), " ", ", ")
}
