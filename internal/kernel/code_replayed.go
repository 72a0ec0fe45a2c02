package kernel

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/sass"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// readReplayedCode takes the code of Nsight Compute's source pages. Launches with the same code are summed.
func (l *loader) readReplayedCode(ctx context.Context) error {
	functions := make([]*stalls.Function, len(l.replays))
	var rows []schemas.Instruction // of one launch
	flush := func() {
		if len(rows) > 0 {
			functions[rows[0].ReplayID] = l.named(l.replays[rows[0].ReplayID].Kernel).addCode(rows)
		}
		rows = rows[:0]
	}
	err := store.Each(ctx, l.DB, schemas.Instructions, nil, func(row *schemas.Instruction) error {
		if len(rows) > 0 && rows[0].ReplayID != row.ReplayID {
			flush()
		}
		if row.ReplayID < 0 || int(row.ReplayID) >= len(functions) || len(rows) > 0 && row.Offset <= rows[len(rows)-1].Offset {
			return store.ErrDangling
		}
		rows = append(rows, *row)
		return nil
	})
	if flush(); err != nil {
		return err
	}
	err = store.Each(ctx, l.DB, schemas.InstructionStalls, nil, func(row *schemas.InstructionStall) error {
		if row.ReplayID < 0 || int(row.ReplayID) >= len(functions) {
			return store.ErrDangling
		}
		p := pointAt(functions[row.ReplayID], row.Offset)
		if p == nil {
			return store.ErrDangling
		}
		p.AddStall(row.Reason, stalls.Samples{All: float64(row.Samples), Idle: float64(row.NotIssued.Value)})
		if row.NotIssued.Valid {
			l.named(l.replays[row.ReplayID].Kernel).model.LacksIdle = false
		}
		return nil
	})
	for _, d := range l.kernels {
		for _, f := range d.functions {
			f.Disassemble()
			l.listings.enrich(d, f)
		}
		if len(d.replays) > 0 {
			l.linkReplayedSites(d)
		}
	}
	return err
}

func pointAt(f *stalls.Function, offset int64) *stalls.Point {
	if f == nil {
		return nil
	} else if at, ok := slices.BinarySearchFunc(f.Points, offset, func(p *stalls.Point, offset int64) int { return cmp.Compare(p.Offset.Value, offset) }); ok {
		return f.Points[at]
	}
	return nil
}

// addCode adds a launch's counts to the kernel's function with that code, and returns it.
func (d *draft) addCode(rows []schemas.Instruction) *stalls.Function {
	for i := range rows {
		rows[i].SASS = sass.Rebase(rows[i].SASS, rows[i].Address-rows[i].Offset)
	}
	at := slices.IndexFunc(d.functions, func(f *stalls.Function) bool {
		return slices.EqualFunc(f.Points, rows, func(p *stalls.Point, row schemas.Instruction) bool {
			return p.Offset.Value == row.Offset && p.Text == row.SASS
		})
	})
	if at < 0 {
		f := &stalls.Function{Name: d.Name, ShortName: d.ShortName}
		for _, row := range rows {
			f.Points = append(f.Points, &stalls.Point{Offset: schemas.Some(row.Offset), File: row.File, Line: row.Line.Value, Text: row.SASS})
		}
		at, d.functions, d.model.LacksIdle = len(d.functions), append(d.functions, f), true
	}
	for i, p := range d.functions[at].Points {
		row := &rows[i]
		p.Executed, p.Threads = plus(p.Executed, row.Executed), plus(p.Threads, row.ThreadsExecuted)
		p.Enabled, p.Divergent = plus(p.Enabled, row.ThreadsEnabled), plus(p.Divergent, row.DivergentBranches)
		addTraffic(&p.Global, row.GlobalSectors, row.IdealGlobalSectors)
		addTraffic(&p.Shared, row.SharedWavefronts, row.IdealSharedWavefronts)
	}
	return d.functions[at]
}

func plus(a, b schemas.Null[int64]) schemas.Null[int64] {
	return schemas.Null[int64]{Value: a.Value + b.Value, Valid: a.Valid || b.Valid}
}

// linkReplayedSites finds the points of a kernel's contexts. Launches without a source page have one point for all.
func (l *loader) linkReplayedSites(d *draft) {
	d.model.Functions = d.functions
	totals := &stalls.Point{}
	for _, s := range d.sites {
		if frame := l.Tree.Frame(s.ctx); frame.Kind == cct.KindInstruction && frame.Module == "" {
			s.offset = schemas.Some(int64(frame.Address))
			for _, f := range d.functions {
				if p := pointAt(f, s.offset.Value); p != nil {
					s.points = append(s.points, p)
				}
			}
		} else if frame.Kind == cct.KindKernel && frame.Module == "" {
			s.points = []*stalls.Point{totals}
			for _, stall := range s.stalls(false) {
				totals.AddStall(stall.Reason, stall.Samples)
			}
		}
	}
	if len(totals.Stalls) == 0 {
		return
	}
	f := &stalls.Function{Name: d.Name, ShortName: d.ShortName, Points: []*stalls.Point{totals}}
	hasSampledCode := slices.ContainsFunc(d.sites, func(s *site) bool { return s.offset.Valid })
	if d.functions = append(slices.Clip(d.functions), f); !hasSampledCode {
		d.model.Functions = d.functions
		d.addTotals(totals)
	} else {
		d.Notes = append(d.Notes, "Only some measured launches have a source page. Blame, mix and advice rest on those.")
	}
}
