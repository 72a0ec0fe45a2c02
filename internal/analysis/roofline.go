package analysis

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/gpus"
	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/opcost"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

func roofline(ctx context.Context, run *activity.Run) ([]schemas.Roofline, error) {
	byShapes, err := rooflineOfOperators(ctx, run)
	if err != nil {
		return nil, err
	}
	declared, err := rooflineOfScopes(ctx, run)
	rows := slices.DeleteFunc(slices.Concat(byShapes, declared), func(row schemas.Roofline) bool { return row.TimeNS <= 0 })
	for i := range rows {
		rows[i].Rate()
	}
	slices.SortStableFunc(rows, func(a, b schemas.Roofline) int { return cmp.Compare(b.TimeNS, a.TimeNS) })
	return rows, err
}

// timedCall is a call of an operator whose cost is known, with what its kernels took.
type timedCall struct {
	activity.Call
	ns       int64
	device   schemas.Null[int32]
	usesTF32 bool
}

var tf32Kernel = regexp.MustCompile(`tf32|_s1688`)

// timedCalls adds the outermost modelled calls of a thread. In a run with GPUs, only those that launch kernels count.
func timedCalls(run *activity.Run, r *activity.Recording, isModelled, isTF32 []bool, into map[spanKey]timedCall) {
	launched := map[*activity.Thread]map[int32][]*activity.Op{}
	for i := range r.Ops {
		if op := &r.Ops[i]; op.Thread != nil && op.Class == activity.Compute {
			if launched[op.Thread] == nil {
				launched[op.Thread] = map[int32][]*activity.Op{}
			}
			launched[op.Thread][op.LaunchSeq] = append(launched[op.Thread][op.LaunchSeq], op)
		}
	}
	for _, t := range r.Threads {
		for seq := 0; seq < len(t.Calls); seq++ {
			timed, key := timedCall{Call: t.Calls[seq]}, spanKey{t.Profile.ID, int64(seq)}
			if !isModelled[run.Tree.FrameID(timed.Ctx)] {
				continue
			}
			for ; seq+1 < len(t.Calls) && t.Calls[seq+1].Start < timed.End; seq++ {
				for _, op := range launched[t][int32(seq+1)] {
					timed.ns, timed.device = timed.ns+op.Len(), run.Profiles[op.Profile].Device
					timed.usesTF32 = timed.usesTF32 || isTF32[run.Tree.FrameID(op.Ctx)]
				}
			}
			if run.Run.Streams == 0 {
				timed.ns = timed.Len()
			}
			if timed.ns > 0 {
				into[key] = timed
			}
		}
	}
}

func rooflineOfOperators(ctx context.Context, run *activity.Run) ([]schemas.Roofline, error) {
	frames := run.Tree.Frames()
	isModelled, isTF32 := make([]bool, len(frames)), make([]bool, len(frames))
	for id, f := range frames {
		isModelled[id], isTF32[id] = opcost.Knows(f.Name), f.Kind == cct.KindKernel && tf32Kernel.MatchString(f.Name)
	}
	if !slices.Contains(isModelled, true) {
		return nil, nil
	}
	calls := map[spanKey]timedCall{}
	models, err := run.Models(ctx)
	err = cmp.Or(err, run.Each(ctx, func(r *activity.Recording) error {
		timedCalls(run, r, isModelled, isTF32, calls)
		return nil
	}))
	type inputs struct{ operator, shapes, types, args string }
	type rowKey struct{ operator, shapes, precision, device string }
	costs := map[inputs]*opcost.Cost{}
	var rows ledger.Ledger[rowKey, schemas.Roofline]
	err = cmp.Or(err, store.Each(ctx, run.DB, schemas.SpanArgs, nil, func(a *schemas.SpanArg) error {
		if a.InputShapes == "" {
			return nil
		}
		call, ok := calls[spanKey{a.ProfileID, a.Seq}]
		if !ok {
			return nil
		}
		in := inputs{run.Tree.Frame(call.Ctx).Name, a.InputShapes, a.InputTypes, a.Args}
		if _, ok := costs[in]; !ok {
			if cost, ok := opcost.Of(in.operator, in.shapes, in.types, in.args); ok {
				costs[in] = &cost
			} else {
				costs[in] = nil
			}
		}
		cost, device := costs[in], schemas.Device{Name: "cpu"}
		if cost == nil {
			return nil
		} else if run.Run.Streams > 0 {
			device = models.Of(run.Profiles[a.ProfileID].InputID, call.device.Value)
		}
		key := rowKey{in.operator, cost.Shapes, cost.Precision, device.Name}
		if call.usesTF32 && key.precision == "fp32" {
			key.precision = "tf32"
		}
		row := rows.At(key, schemas.Roofline{Name: key.operator, Shapes: key.shapes, Precision: key.precision, Device: key.device, CtxID: int32(call.Ctx)})
		if row.Calls == 0 {
			peaks, _ := gpus.Find(key.device, device.MemoryBytes.Value)
			row.PeakTFlops, row.PeakGB = ifPositive(peaks.TFlops[key.precision]), ifPositive(peaks.GBPerS)
		}
		row.Calls, row.TimeNS, row.Flops, row.Bytes = row.Calls+1, row.TimeNS+call.ns, row.Flops+cost.Flops, row.Bytes+cost.Bytes
		return nil
	}))
	return rows.Rows, err
}

func ifPositive(value float64) schemas.Null[float64] {
	return schemas.Null[float64]{Value: value, Valid: value > 0}
}
