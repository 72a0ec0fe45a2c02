package report

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Idleness is what GPUs idled for and what CPUs waited for.
type Idleness struct {
	GPUIdleNS    int64 `json:"gpu_idle_ns"`
	GPUStarvedNS int64 `json:"gpu_starved_ns"`
	CPUWaitNS    int64 `json:"cpu_wait_ns"`
	// Each list has the greatest first, and adds up to its total.
	GPUIdle []PathTime `json:"gpu_idle"`
	CPUWait []PathTime `json:"cpu_wait"`

	idle, waits       *Report
	spanNS, exposedNS int64 // of the same GPUs
	options           AnalysisOptions
}

// PathTime is time in a context itself.
type PathTime struct {
	Path  string `json:"path"`
	CtxID int32  `json:"ctx_id"`
	Kind  string `json:"kind,omitempty"`
	NS    int64  `json:"time_ns"`
}

// sumPaths merges the entries of one context and kind, names them, and puts the greatest first.
func sumPaths(tree *cct.Tree, entries []PathTime) []PathTime {
	sums := map[PathTime]int64{}
	for _, e := range entries {
		if e.NS != 0 {
			sums[PathTime{CtxID: e.CtxID, Kind: e.Kind}] += e.NS
		}
	}
	merged := slices.Collect(maps.Keys(sums))
	for i, key := range merged {
		merged[i].Path, merged[i].NS = tree.PathText(cct.ID(key.CtxID)), sums[key]
	}
	slices.SortFunc(merged, func(a, b PathTime) int {
		return cmp.Or(cmp.Compare(b.NS, a.NS), cmp.Compare(a.CtxID, b.CtxID), cmp.Compare(a.Kind, b.Kind))
	})
	return merged
}

// NewIdleness runs the analysis.
func NewIdleness(ctx context.Context, db *rundb.DB, o AnalysisOptions) (result Idleness, _ error) {
	blames, blamesErr := rundb.Results(ctx, db, schemas.Blames)
	profiles, profilesErr := rundb.ReadAll(ctx, db, schemas.Profiles)
	tree, err := db.Tree()
	if err = cmp.Or(blamesErr, profilesErr, err); err != nil {
		return result, err
	}
	for _, b := range blames {
		if o.hasRank(profiles[b.ProfileID].Rank) {
			result.GPUIdleNS, result.GPUStarvedNS, result.CPUWaitNS = result.GPUIdleNS+b.GPUIdleNS, result.GPUStarvedNS+b.GPUStarvedNS, result.CPUWaitNS+b.CPUWaitNS
			result.GPUIdle = append(result.GPUIdle, PathTime{CtxID: b.CtxID, NS: b.GPUIdleNS})
			result.CPUWait = append(result.CPUWait, PathTime{CtxID: b.CtxID, NS: b.CPUWaitNS})
		}
	}
	result.options, result.GPUIdle, result.CPUWait = o, sumPaths(tree, result.GPUIdle), sumPaths(tree, result.CPUWait)
	if db.Manifest().Rows(schemas.GPUOps.Name) == 0 {
		return result, nil
	}
	devices, err := rundb.Results(ctx, db, schemas.Breakdowns)
	for _, device := range devices {
		if o.hasRank(device.Rank) {
			result.spanNS, result.exposedNS = result.spanNS+device.SpanNS, result.exposedNS+device.ExposedCommNS+device.ExposedCopyNS
		}
	}
	show := func(view View, metrics ...string) *Report {
		profile, failure := db.Profile(ctx, rundb.Selection{Metrics: metrics, Ranks: o.Ranks, AllThreads: true})
		if err = cmp.Or(err, failure); err != nil {
			return nil
		}
		return New(profile, Options{View: view, Threshold: o.Threshold})
	}
	result.idle, result.waits = show(TopDown, schemas.GPUIdleBlame), show(BottomUp, schemas.CPUWaitBlame)
	return result, err
}

// WriteText writes a tree for the GPUs and a list for the CPUs.
func (r Idleness) WriteText(out io.Writer, screen Screen) error {
	return write(out, screen, r.idle == nil, noOperations, func(p page) {
		ofSpan := func(ns int64) string {
			return duration(ns) + ", " + text.Percent(float64(ns)/float64(max(r.spanNS, 1)))
		}
		p.prose(bold, "", "GPUs idled for "+ofSpan(r.GPUIdleNS)+" of the time from their first operation to their last.")
		if r.exposedNS > r.GPUIdleNS {
			p.prose(yellow, "", "They lost more, "+ofSpan(r.exposedNS)+", to communication and copies with no compute beside them: see the analysis breakdown.")
		}
		if r.GPUIdleNS > 0 {
			p.prose(faint, "", "For "+duration(r.GPUStarvedNS)+" of the idle time, the next launch had not returned, or is not in the trace. Below is what the CPU did while they idled; the total's own share is time that no trace shows.")
			p.line("")
			r.idle.writeTable(p)
		}
		p.line("")
		if p.prose(bold, "", "Threads waited "+duration(r.CPUWaitNS)+" for GPUs."); r.CPUWaitNS > 0 {
			p.prose(faint, "", "Below is what ran meanwhile. A call stands for the time in which nothing that it waited for ran.")
			p.line("")
			for _, row := range r.waits.Total.Children {
				row.Children = nil
			}
			r.waits.writeTable(p)
		}
		p.line("")
		p.suggest("More of either", "report", r.options, "--metric gpu_idle_blame,cpu_wait_blame")
		p.suggest("What to change", "advise", r.options, "")
	})
}
