package rundb

import (
	"context"
	"math"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/rundb/internal/pages"
	"github.com/hpcq/hpcq/trace"
)

// budgets is the work that each effort may take, counted in rows decoded.
var budgets = map[Effort]int{Exact: math.MaxInt, Draft: 1_500_000, Glance: 150_000}

// draftBlur is how many cells a bucket of the index may cover before a draft prefers the slices.
const draftBlur = 4

// rowPlan says where a row comes from.
type rowPlan struct {
	lanes    []int // in a draft, perhaps only some
	readings []reading
}

// reading is one profile's slices, or else a level of its index.
type reading struct {
	lanePart
	lane   int
	slices []pages.Page[pages.Slice]
	level  pages.Level
}

// planner adds up the work of a picture. A page is decoded only once.
type planner struct {
	*Timeline
	window      trace.Window
	decoded     map[any]bool
	spent       int
	approximate bool
}

func (t *Timeline) plan(ctx context.Context, r Request) (plans []rowPlan, approximate bool, err error) {
	budget := budgets[r.Effort]
	if r.Effort == Glance && len(t.nodes) > 8*mostKnown { // hardly a context is met twice, so each takes longer
		budget /= 3
	}
	p := &planner{Timeline: t, window: r.Window, decoded: map[any]bool{}}
	plans = make([]rowPlan, len(r.Rows))
	for i := 0; i < len(plans) && p.spent <= budget; i++ {
		for _, lane := range r.Rows[i].Lanes {
			if err := p.take(ctx, &plans[i], lane, 0); err != nil {
				return nil, false, err
			} else if p.spent > budget {
				break
			}
		}
	}
	if p.spent <= budget {
		return plans, false, nil
	}
	p.spent = 0
	clear(p.decoded)
	for i, row := range r.Rows {
		if plans[i], err = p.draft(ctx, row.Lanes, max(budget-p.spent, 0)/(len(plans)-i)); err != nil {
			return nil, false, err
		}
	}
	return plans, p.approximate, nil
}

// draft takes at least one lane, and further ones for as long as the allowance lasts.
func (p *planner) draft(ctx context.Context, lanes []int, allowance int) (plan rowPlan, _ error) {
	limit, stride := p.spent+allowance, goldenStride(len(lanes))
	for i := range lanes {
		if i > 0 && p.spent > limit {
			p.approximate = true
			break
		}
		forSlices := 1
		if allowance > 0 {
			forSlices = max(allowance, 3*parquetio.PageRows) // a window may reach into three pages, however short it is
		}
		if err := p.take(ctx, &plan, lanes[i*stride%len(lanes)], forSlices); err != nil {
			return rowPlan{}, err
		}
	}
	return plan, nil
}

// goldenStride reaches each of n places once, spread evenly, and in step with no pattern among the ranks.
func goldenStride(n int) int {
	for stride := int(float64(n) / math.Phi); ; stride++ {
		a, b := n, stride
		for b > 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return stride
		}
	}
}

// take adds a lane to a plan. Given an allowance, it uses the index where that is fine enough, or the slices are too many.
func (p *planner) take(ctx context.Context, plan *rowPlan, lane, allowance int) (err error) {
	from, to := p.window.Start, p.window.End()
	plan.lanes = append(plan.lanes, lane)
	for _, part := range p.Lanes[lane].parts {
		if part.Start >= to || part.End <= from {
			continue
		}
		r, indexed := reading{lanePart: part, lane: lane}, false
		if allowance > 0 {
			if r.level, indexed, err = p.traces.Level(part.profile, from, to, 2*p.window.CellNS); err != nil {
				return err
			}
		}
		if !indexed || int64(1)<<r.level.Shift/draftBlur > p.window.CellNS {
			if r.slices, err = p.traces.SlicePages(part.profile, from, to); err != nil {
				return err
			}
			indexed = indexed && work(r.slices, nil) > allowance
		}
		if indexed {
			r.slices, p.approximate = nil, true
		} else {
			r.level = pages.Level{}
		}
		p.spent += work(r.slices, p.decoded) + work(r.level.Pages, p.decoded) + p.window.Cells/2
		plan.readings = append(plan.readings, r)
	}
	return ctx.Err()
}

// work estimates what pages cost. Unless decoded is nil, it notes them there, and counts their decoding once.
func work[Item any](all []pages.Page[Item], decoded map[any]bool) (rows int) {
	for _, page := range all {
		decoding, visiting := page.Cost()
		if rows += visiting; decoding > 0 && !decoded[page] {
			if rows += decoding; decoded != nil {
				decoded[page] = true
			}
		}
	}
	return rows
}
