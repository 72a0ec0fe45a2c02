package export

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// paths is a profile as most formats have it: call paths with their own costs.
type paths struct {
	*cct.Tree
	metrics []schemas.Metric
	self    [][]float64 // by metric and node
}

// functionPaths gives the costs of a profile's loops to their functions, as other tools know no loops.
func functionPaths(p *rundb.Profile) paths {
	outline := p.Tree
	outline.Node = make([]cct.ID, outline.Len())
	for id := range outline.Node {
		outline.Node[id] = cct.ID(id)
	}
	functions := outline.Without(func(id cct.ID) bool { return outline.Frame(id).Kind.InsideFunction() })
	result := paths{Tree: functions.Tree}
	for _, sums := range p.Sums {
		self := make([]float64, functions.Len())
		for id, value := range sums.Self {
			self[functions.Node[id]] += value
		}
		result.metrics, result.self = append(result.metrics, sums.Metric), append(result.self, self)
	}
	return result
}

func (p paths) hasCost(id cct.ID) bool {
	for _, self := range p.self {
		if self[id] != 0 {
			return true
		}
	}
	return false
}

// each visits the nodes that have a cost of their own, with the path to each from below the root.
func (p paths) each(ctx context.Context, visit func(id cct.ID, path []cct.ID)) (count int, _ error) {
	var path []cct.ID
	for id := cct.Root; int(id) < p.Len(); id++ {
		if id != cct.Root {
			path = append(path[:p.Depth(id)-1], id)
		}
		if p.hasCost(id) {
			if count++; count%1024 == 0 && ctx.Err() != nil {
				return count, ctx.Err()
			}
			visit(id, path)
		}
	}
	if count == 0 {
		return 0, errors.New("nothing that was selected has a cost")
	}
	return count, nil
}

// rounder makes whole numbers of values so that their sum stays right: each makes up for the one before.
type rounder struct{ owed float64 }

func (r *rounder) round(value float64) float64 {
	if value == 0 {
		return 0
	}
	whole := math.RoundToEven(value + r.owed)
	if r.owed += value - whole; whole == 0 {
		return 0 // not -0, which flamegraph.pl takes for no number
	}
	return whole
}

func pathsResult(p *rundb.Profile, count int, metrics []schemas.Metric) Result {
	const listed = 3
	var names []string
	for _, m := range metrics[:min(len(metrics), listed)] {
		names = append(names, m.Name)
	}
	result := Result{Contents: text.Count(count, "call path") + " with " + strings.Join(names, ", ")}
	if more := len(metrics) - listed; more > 0 {
		result.Contents += " and " + text.Integer(more) + " more"
	}
	if p.Hidden > 0 {
		result.Notes = []string{"Left out: " + text.Count(p.Hidden, "idle thread") + " (--all-threads)."}
	}
	return result
}
