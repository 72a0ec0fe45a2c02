// Package accesses serves the readers of simulators' files: it numbers their
// operations and instructions, counts their lanes, and gives them costs.
package accesses

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Recording is one process of a simulated program.
type Recording struct {
	*sink.Values
	out     *sink.Sink
	process sink.Identity
	costs   single.Costs
}

// New starts the recording in the job's file.
func New(out *sink.Sink, process sink.Identity) *Recording {
	return &Recording{Values: out.NewValues(), out: out, process: process}
}

// Object adds an object, and returns its id.
func (r *Recording) Object(object schemas.Object) int32 {
	object.ID = int32(len(r.Objects))
	r.Objects = append(r.Objects, object)
	if object.CtxID.Valid {
		r.charge(r.Keep(object.CtxID.Value), allocatedBytes, object.Bytes)
	}
	return object.ID
}

// Op adds an operation, and returns it until the next.
func (r *Recording) Op(op schemas.ValueOp) *schemas.ValueOp {
	op.ID = int32(len(r.Ops))
	if r.Keep(op.CtxID); op.Kind == schemas.ValueLaunch {
		r.charge(op.CtxID, launches, 1)
	}
	r.Ops = append(r.Ops, op)
	return &r.Ops[op.ID]
}

// Effect adds an effect of the latest operation.
func (r *Recording) Effect(effect schemas.ValueEffect) {
	op, object := &r.Ops[len(r.Ops)-1], &r.Objects[effect.ObjectID]
	effect.OpID, object.Name = op.ID, cmp.Or(object.Name, effect.Name)
	r.Effects = append(r.Effects, effect)
	switch {
	case op.Kind == schemas.ValueFill:
		r.charge(op.CtxID, filledBytes, effect.Bytes)
	case op.Kind == schemas.ValueDownload || op.Kind != schemas.ValueLaunch && effect.IsWrite:
		r.charge(op.CtxID, copiedBytes, effect.Bytes)
	}
}

// Site adds an instruction, and returns its id.
func (r *Recording) Site(site schemas.Site) int32 {
	const longest = 400
	if len(site.Source) > longest {
		site.Source = strings.ToValidUTF8(site.Source[:longest], "") + "…" // the cut may part a character
	}
	site.ID, site.Source = int32(len(r.Sites)), strings.TrimSpace(site.Source)
	r.Keep(site.CtxID)
	r.Sites = append(r.Sites, site)
	return site.ID
}

// Lane adds an access, and counts it for its site.
func (r *Recording) Lane(access *schemas.Access) {
	site := &r.Sites[access.SiteID]
	if site.Lanes++; access.IsMasked {
		site.Masked++
	} else if access.IsOutside {
		site.Outside++
	}
	r.Access(access)
}

// End names the objects that no kernel has named, and reports the costs and any sampling.
// A process without operations is left out.
func (r *Recording) End(file, noun string) {
	if len(r.Ops) == 0 {
		r.out.Forget()
		return
	}
	r.out.BeginProfile(r.process)
	for i := range r.Objects {
		r.Objects[i].Name = cmp.Or(r.Objects[i].Name, fmt.Sprint(noun, " ", i))
	}
	for _, site := range r.Sites {
		direction := loads
		if site.Operation == schemas.Store {
			direction = stores
		}
		r.charge(site.CtxID, all, site.Lanes-site.Masked)
		r.charge(site.CtxID, direction, site.Lanes-site.Masked)
		r.charge(site.CtxID, masked, site.Masked)
		r.charge(site.CtxID, outside, site.Outside)
	}
	r.costs.Flush(r.out)
	var blocks, recorded, sampled int64
	for _, op := range r.Ops {
		grid := op.GridX.Value * op.GridY.Value * op.GridZ.Value
		if blocks, recorded = blocks+grid, recorded+op.RecordedBlocks.Value; op.RecordedBlocks.Value < grid {
			sampled++
		}
	}
	if sampled > 0 {
		r.out.Problem(sink.SampledBlocks, file, sampled, "%s of %s were recorded", text.Integer(recorded), text.Count(blocks, "block"))
	}
}

// MostBlocks bounds a grid, so that its blocks can be numbered and summed.
const MostBlocks = 1 << 40

func metric(name, unit, partOf, description string) *sink.Metric {
	return &sink.Metric{Name: name, Unit: unit, Kind: schemas.CostMetric, SourceScale: 1, PartOf: partOf, Description: description}
}

var (
	launches       = metric(schemas.GPUKernelCount, schemas.Count, "", "")
	copiedBytes    = metric(schemas.GPUCopyBytes, schemas.Bytes, "", "")
	filledBytes    = metric("gpu_memset_bytes", schemas.Bytes, "", "")
	allocatedBytes = metric("gpu_alloc_bytes", schemas.Bytes, "", "")
	all            = metric(schemas.GPUAccesses, schemas.Count, "", "Elements that simulated kernels load or store")
	loads          = metric("gpu_loads", schemas.Count, all.Name, "Elements that simulated kernels load")
	stores         = metric("gpu_stores", schemas.Count, all.Name, "Elements that simulated kernels store")
	outside        = metric("gpu_out_of_bounds", schemas.Count, all.Name, "Simulated accesses outside their object")
	masked         = metric("gpu_masked_lanes", schemas.Count, "", "Lanes of loads and stores that a mask switched off")
)

func (r *Recording) charge(ctx int32, m *sink.Metric, amount int64) {
	if amount != 0 {
		r.costs.Add(cct.ID(ctx), r.out.Metric(*m), float64(amount))
	}
}
