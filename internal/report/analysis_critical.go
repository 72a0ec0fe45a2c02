package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// CriticalPaths has each rank's critical path, the longest first.
type CriticalPaths struct {
	Paths []CriticalPath `json:"ranks"`

	longest *Report
	scope   string
	options AnalysisOptions
}

// CriticalPath is one rank's. Both ByKind and Parts add up to ElapsedNS.
type CriticalPath struct {
	Rank      schemas.Null[int32] `json:"rank"`
	ElapsedNS int64               `json:"elapsed_ns"`
	ByKind    map[string]int64    `json:"by_kind_ns"`
	Parts     []PathTime          `json:"parts"`

	rows []schemas.CriticalPart
}

func criticalParts(ctx context.Context, db *rundb.DB, o AnalysisOptions) (parts []schemas.CriticalPart, scope string, err error) {
	switch {
	case o.To > o.From:
		parts, err = db.CriticalPathIn(ctx, o.From, o.To)
		return parts, "the window", err
	case len(o.Steps) == 0:
		parts, err = rundb.Results(ctx, db, schemas.CriticalPaths)
		return parts, "all that was recorded", err
	}
	parts, err = rundb.Results(ctx, db, schemas.StepCriticalPaths)
	parts = slices.DeleteFunc(parts, func(part schemas.CriticalPart) bool { return !o.Steps.Has(part.Step.Value) })
	for _, wanted := range o.Steps {
		if err == nil && !slices.ContainsFunc(parts, func(part schemas.CriticalPart) bool { return wanted.Has(part.Step.Value) }) {
			err = fmt.Errorf("there is no step %s", wanted)
		}
	}
	return parts, stepsLabel(o.Steps.String()) + " with the GPU work launched there", err
}

// NewCriticalPath runs the analysis.
func NewCriticalPath(ctx context.Context, db *rundb.DB, o AnalysisOptions) (result CriticalPaths, _ error) {
	parts, scope, partsErr := criticalParts(ctx, db, o)
	tree, err := db.Tree()
	if err = cmp.Or(partsErr, err); err != nil {
		return result, err
	}
	result = CriticalPaths{scope: scope, options: o}
	for i, part := range parts {
		if !o.hasRank(part.Rank) {
			continue
		}
		if len(result.Paths) == 0 || part.Rank != parts[i-1].Rank || !part.Rank.Valid && part.ProfileID != parts[i-1].ProfileID {
			result.Paths = append(result.Paths, CriticalPath{Rank: part.Rank, ByKind: map[string]int64{}})
		}
		path := &result.Paths[len(result.Paths)-1]
		path.ElapsedNS, path.ByKind[part.Kind] = path.ElapsedNS+part.NS, path.ByKind[part.Kind]+part.NS
		path.Parts, path.rows = append(path.Parts, PathTime{CtxID: part.CtxID, Kind: part.Kind, NS: part.NS}), append(path.rows, part)
	}
	if len(result.Paths) == 0 && len(parts) > 0 {
		return result, errors.New("none of those ranks has a trace")
	} else if len(result.Paths) == 0 {
		return result, nil
	}
	for i := range result.Paths {
		result.Paths[i].Parts = sumPaths(tree, result.Paths[i].Parts)
	}
	slices.SortStableFunc(result.Paths, func(a, b CriticalPath) int { return cmp.Compare(b.ElapsedNS, a.ElapsedNS) })
	profile, err := db.ProfileOfPath(ctx, result.Paths[0].rows, rundb.Selection{AllThreads: true})
	if err == nil {
		profile.Peers = 1
		result.longest = New(profile, Options{View: TopDown, Threshold: o.Threshold})
	}
	return result, err
}

var kindsOfPart = map[string]string{
	schemas.PartCPU: "calls on the CPU", schemas.PartUntraced: "CPU time that no trace shows", schemas.PartCompute: "kernels",
	schemas.PartCommunication: "communication, which includes waiting for other ranks", schemas.PartCopy: "copies and memsets",
	schemas.PartLaunch: "from a launch to its operation, which may wait for unrecorded work", schemas.PartQueue: "from one operation to the next", schemas.PartSync: "from an operation to the return of the wait for it",
}

// WriteText writes the longest path by kind and as a tree.
func (c CriticalPaths) WriteText(out io.Writer, screen Screen) error {
	return write(out, screen, c.longest == nil, "Nothing was traced there, so there is no critical path. For HPCToolkit, record with hpcrun -t.", func(p page) {
		path, title := c.Paths[0], "The critical path"
		if path.Rank.Valid {
			title += " of rank " + orDash(path.Rank)
		}
		if p.prose(bold, "", title+" through "+c.scope+": "+duration(path.ElapsedNS)); len(c.Paths) > 1 {
			p.prose(faint, "", "It is the longest of "+text.Integer(len(c.Paths))+" (--rank); the shortest is "+duration(c.Paths[len(c.Paths)-1].ElapsedNS)+".")
		}
		var rows [][]string
		for _, kind := range slices.SortedFunc(maps.Keys(path.ByKind), func(a, b string) int {
			return cmp.Or(cmp.Compare(path.ByKind[b], path.ByKind[a]), cmp.Compare(a, b))
		}) {
			rows = append(rows, []string{share(path.ByKind[kind], path.ElapsedNS), kindsOfPart[kind]})
		}
		p.line("")
		p.proseGrid("  ", rows, 0)
		p.line("")
		c.longest.writeTable(p)
		p.line("")
		p.suggest("What would shorten it", "advise", c.options, "")
	})
}
