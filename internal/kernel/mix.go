package kernel

import (
	"cmp"
	"slices"

	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/schemas"
)

func (d *draft) settleMix() {
	var mix ledger.Ledger[schemas.MixShare, schemas.MixShare]
	for _, f := range d.functions {
		if !f.HasText() {
			continue
		}
		rows := make(map[*stalls.Point]int, len(f.Points))
		for _, p := range f.Points {
			place := placeOf(f, p)
			key := schemas.MixShare{Kernel: d.Name, Function: place.Function, Loop: place.Loop, Class: string(p.SASS.Class)}
			key.Bits = schemas.Null[int32]{Value: int32(p.SASS.Bits), Valid: p.SASS.Bits > 0}
			rows[p] = mix.Place(key, key)
			addMix(&mix.Rows[rows[p]], schemas.MixShare{Instructions: 1, Executed: p.Executed, Issued: p.Issued()})
		}
		for _, e := range f.Edges {
			mix.Rows[rows[e.Source]].Blamed += e.All
		}
	}
	d.Mix = mix.Rows
	sortMix(d.Mix)
}

func addMix(sum *schemas.MixShare, part schemas.MixShare) {
	sum.Instructions, sum.Executed = sum.Instructions+part.Instructions, plus(sum.Executed, part.Executed)
	sum.Issued, sum.Blamed = sum.Issued+part.Issued, sum.Blamed+part.Blamed
}

// weight is how often a row's instructions ran, as well as that is known.
func weight(row schemas.MixShare) float64 {
	if row.Executed.Valid {
		return float64(row.Executed.Value)
	}
	return row.Issued
}

func sortMix(rows []schemas.MixShare) {
	slices.SortStableFunc(rows, func(a, b schemas.MixShare) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(b.Instructions, a.Instructions))
	})
}

// mixGroup is the sum of some rows.
type mixGroup struct {
	name string
	sum  schemas.MixShare
	rows []schemas.MixShare
}

// groupMix sums rows by a name, the most executed first.
func groupMix(rows []schemas.MixShare, nameOf func(schemas.MixShare) string) []mixGroup {
	var groups ledger.Ledger[string, mixGroup]
	for _, row := range rows {
		name := nameOf(row)
		g := groups.At(name, mixGroup{name: name})
		addMix(&g.sum, row)
		g.rows = append(g.rows, row)
	}
	slices.SortStableFunc(groups.Rows, func(a, b mixGroup) int { return cmp.Compare(weight(b.sum), weight(a.sum)) })
	return groups.Rows
}
