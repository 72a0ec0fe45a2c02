// Package activity gives analyses what a run did, one recording at a time:
// the calls and slices of its threads and the operations of its GPUs, in memory and linked.
package activity

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Options are what users can say about a run.
type Options struct {
	// Communication matches the kernels that communicate, beside those of NCCL and RCCL. It may be nil.
	Communication *regexp.Regexp
	// TempDir is where to spill; "" for the system's folder.
	TempDir string
	// Listings, if not nil, stand in for the database's table of that name.
	Listings []schemas.ListedInstruction
}

// Run is the part of a database that does not grow with the length of the run.
type Run struct {
	DB       *store.DB
	Options  Options
	Tree     *cct.Tree
	Run      schemas.Run
	Inputs   []schemas.Input
	Profiles []schemas.Profile
	Metrics  []schemas.Metric
	Steps    []schemas.Step

	traits []Trait // by context
	// issuesGPUWork marks the profiles with GPU costs, which is all that tells a sampled thread to launch any.
	issuesGPUWork map[int32]bool
}

// Open reads a database's descriptions and its tree.
func Open(ctx context.Context, db *store.DB, options Options) (*Run, error) {
	r := &Run{DB: db, Options: options}
	var runs []schemas.Run
	var errs [6]error
	runs, errs[0] = store.ReadAll(ctx, db, schemas.Runs)
	r.Inputs, errs[1] = store.ReadAll(ctx, db, schemas.Inputs)
	r.Profiles, errs[2] = store.ReadAll(ctx, db, schemas.Profiles)
	r.Metrics, errs[3] = store.ReadAll(ctx, db, schemas.Metrics)
	r.Steps, errs[4] = store.ReadAll(ctx, db, schemas.Steps)
	r.Tree, errs[5] = db.Tree()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	for id, p := range r.Profiles {
		if int(p.ID) != id || p.InputID < 0 || int(p.InputID) >= len(r.Inputs) {
			return nil, store.ErrDangling
		}
	}
	if len(runs) != 1 {
		return nil, store.ErrDangling
	}
	r.Run, r.traits = runs[0], traitsOf(r.Tree, options)
	r.issuesGPUWork = map[int32]bool{}
	return r, store.Each(ctx, db, schemas.ProfileCosts, nil, func(c *schemas.ProfileCost) error {
		if c.MetricID >= 0 && int(c.MetricID) < len(r.Metrics) && strings.HasPrefix(r.Metrics[c.MetricID].Name, "gpu_") {
			r.issuesGPUWork[c.ProfileID] = true
		}
		return nil
	})
}

// HasContext reports whether an id read from a table is one of the tree's.
func (r *Run) HasContext(id int32) bool { return id >= 0 && int(id) < r.Tree.Len() }

// Processes returns the profiles of each rank, and of each process that has no rank.
func (r *Run) Processes() (groups [][]schemas.Profile) {
	for rest := r.Profiles; len(rest) > 0; {
		first := rest[0]
		n := slices.IndexFunc(rest, func(p schemas.Profile) bool {
			return p.Rank != first.Rank || !p.Rank.Valid && (p.Host != first.Host || p.PID != first.PID)
		})
		if n < 0 {
			n = len(rest)
		}
		groups, rest = append(groups, rest[:n]), rest[n:]
	}
	return groups
}
