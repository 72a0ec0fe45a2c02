package tune

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// What a request lists is bounded, so that it fits a language model's prompt.
const (
	mostKernels  = 5
	mostFindings = 10
	mostDetailed = 10 // attempts with their patch and log
	leastPercent = 1
)

// request is what a proposer reads from its standard input.
type request struct {
	Version int      `json:"version"`
	Task    string   `json:"task"`
	Round   int      `json:"round"`
	Files   []string `json:"files"`
	Goal    goal     `json:"goal"`
	// Repair is the attempt that the files are those of, if it is not the best.
	Repair    *schemas.Attempt  `json:"repair"`
	Kernels   []*kernel.Brief   `json:"kernels"`
	Functions *report.Report    `json:"functions"`
	Findings  []schemas.Finding `json:"findings"`
	// Database holds the best version's profile, for hpcq's other commands.
	Database string            `json:"database"`
	Attempts []schemas.Attempt `json:"attempts"`
}

type goal struct {
	Basis  string  `json:"basis"`
	Filter string  `json:"filter,omitempty"`
	Unit   string  `json:"unit"`
	Best   float64 `json:"best"`
	Gain   float64 `json:"least_speedup"`
}

func (s *search) request(ctx context.Context, repair *schemas.Attempt) ([]byte, error) {
	c, holder := s.config, s.attempts[best(s.attempts)]
	r := request{
		Version: 1, Round: s.rounds() + 1, Files: c.Files, Repair: repair, Goal: goal{holder.Basis, c.Filter, holder.Unit, holder.After.Value, c.Gain},
		Task:     "Edit the files in the current folder, in place, so that the program gives the same results faster. Change no other file. Do not repeat an earlier attempt.",
		Database: filepath.Join(attemptDir(s.dir, holder.Number), runDir), Attempts: slices.Clone(s.attempts),
	}
	if repair != nil {
		r.Round, r.Task = r.Round-1, "The last edit of the files in the current folder does not build or run; repair.log says why. Mend it in place, and change no other file."
	}
	for i := range r.Attempts[:max(len(r.Attempts)-mostDetailed, 0)] {
		r.Attempts[i].Patch, r.Attempts[i].Log, r.Attempts[i].Note = "", "", ""
	}
	if err := r.describeRun(ctx, c); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err := report.WriteJSON(&text, r)
	return text.Bytes(), err
}

func (r *request) describeRun(ctx context.Context, c *Config) error {
	db, err := rundb.Open(r.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	briefs, err := db.Kernels(ctx)
	if err != nil {
		return err
	}
	r.Kernels = append([]*kernel.Brief{}, briefs[:min(len(briefs), mostKernels)]...)
	advice, err := report.Advise(ctx, db, r.Database, 0)
	if err != nil {
		return err
	}
	r.Findings = advice.Findings[:min(len(advice.Findings), mostFindings)]
	profile, err := db.Profile(ctx, c.selection())
	if err == nil && len(profile.Columns) > 0 {
		r.Functions = report.New(profile, report.Options{View: report.Flat, Threshold: leastPercent})
	}
	return err
}

// propose lets the user's command edit a copy of a version, and returns that with what the command printed.
func (s *search) propose(ctx context.Context, from version, repair *schemas.Attempt) (_ version, note string, _ error) {
	request, err := s.request(ctx, repair)
	if err != nil {
		return from, "", err
	}
	dir, err := s.checkOut(ctx, from)
	if err != nil {
		return from, "", err
	}
	defer discard(dir)
	environment := s.environment(from, fmt.Sprint("HPCQ_ATTEMPT=", len(s.attempts)))
	c := command{name: "propose", script: s.config.Propose, dir: dir, environment: environment, stdin: request, timeout: s.config.ProposeTimeout, failure: schemas.Failed}
	if note, err = c.run(ctx); err != nil {
		return from, "", err
	}
	edited, err := readVersion(dir, s.config.Files)
	if err != nil {
		return from, note, rejection{outcome: schemas.Forbidden, detail: err.Error()}
	} else if other := s.snapshot.changedIn(dir, s.config.Files); other != "" {
		return edited, note, rejection{outcome: schemas.Forbidden, detail: other + " was changed, and is not among the files"}
	}
	return edited, note, nil
}
