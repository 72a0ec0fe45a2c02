package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// Findings are the faults that only one side has.
type Findings struct {
	New  []schemas.Finding `json:"new"`
	Gone []schemas.Finding `json:"vanished"`
	// Remaining counts those of both.
	Remaining int `json:"remaining"`
}

// advice is a run's findings, each with its rule and its place in the matched tree.
type advice struct {
	findings  []schemas.Finding
	keys      []findingKey
	unchecked []schemas.UncheckedRule
}

type findingKey struct {
	rule string
	node cct.ID
}

// Findings compares the advice on each side's middle run. A rule that one of them could not be checked for is left out.
func (c *Comparison) Findings(ctx context.Context) (Findings, error) {
	// No rule is about such code, and advice would read the whole of the traces to rank their windows.
	if activity.IsPlainCode(c.matched.Frames()) && !c.matched.hasSpliced {
		return Findings{New: []schemas.Finding{}, Gone: []schemas.Finding{}}, nil
	}
	var sides [2]advice
	for side := range sides {
		r := c.middle(side)
		var err error
		if sides[side], err = c.advise(ctx, r); err != nil {
			return Findings{}, fmt.Errorf("%s: %w", r.Name, err)
		}
	}
	f := Findings{New: sides[1].without(sides[0]), Gone: sides[0].without(sides[1])}
	for _, key := range sides[1].keys {
		if slices.Contains(sides[0].keys, key) {
			f.Remaining++
		}
	}
	return f, nil
}

func (c *Comparison) advise(ctx context.Context, r *run) (a advice, err error) {
	if a.findings, err = rundb.Results(ctx, r.DB, schemas.Findings); err != nil {
		return a, err
	}
	places := c.matched.places[slices.Index(c.runs, r)]
	for _, f := range a.findings {
		node, err := r.DB.NodeOf(r.profile, cct.ID(f.CtxID))
		if err != nil {
			return a, err
		}
		a.keys = append(a.keys, findingKey{f.Rule, places[node]})
	}
	a.unchecked, err = rundb.Results(ctx, r.DB, schemas.NotChecked)
	return a, err
}

func (a advice) without(other advice) []schemas.Finding {
	only := []schemas.Finding{}
	for i, f := range a.findings {
		isUnchecked := slices.ContainsFunc(other.unchecked, func(u schemas.UncheckedRule) bool { return advise.Excuses(u, f) })
		if !isUnchecked && !slices.Contains(other.keys, a.keys[i]) {
			only = append(only, f)
		}
	}
	return only
}
