package report

import (
	"context"
	"fmt"

	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

const (
	summaryFindings = 3
	// smallRun is the most rows that advice may have to read without a summary's reader noticing.
	smallRun = 100_000
)

// quickFindings returns a run's findings if they are at hand or cheap.
func quickFindings(ctx context.Context, db *rundb.DB, name string, flags []string) (_ []schemas.Finding, ok bool, _ error) {
	var rows int64
	for _, table := range []*schemas.Table{schemas.Spans.Table, schemas.Contexts.Table, schemas.Costs.Table, schemas.Accesses.Table} {
		rows += db.Manifest().Rows(table.Name)
	}
	if rows > smallRun && !db.HasResults(schemas.Findings.Table) {
		return nil, false, nil
	}
	db.LeaveCacheAlone()
	advice, err := Advise(ctx, db, name, 0, flags...)
	if err != nil {
		if faults, _ := db.Check(ctx); len(faults) > 0 {
			return nil, false, err
		}
		return nil, false, nil // the rest of the summary stands without them, and hpcq advise gives the reason
	}
	return advice.Findings, true, nil
}

func (s *Summary) writeFindings(p page) {
	if s.mayHaveFindings() && !s.IsAdvised {
		p.prose(faint, "", "Not yet checked for known faults: hpcq advise does that.")
	}
	if len(s.Findings) == 0 {
		return
	}
	shown := s.Findings[:min(len(s.Findings), summaryFindings)]
	title := "Findings"
	if len(shown) < len(s.Findings) {
		title = fmt.Sprintf("Top %d of %d findings", len(shown), len(s.Findings))
	}
	p.line("")
	p.line(p.paint(bold, title))
	var rows [][]string
	for _, f := range shown {
		lost, share := advise.Figures(&f)
		rows = append(rows, []string{lost, share, p.paint(yellow, f.Rule), f.Title + p.paint(faint, text.Safe(advise.Place(&f, " in ")))})
	}
	p.proseGrid("  ", rows, 0, 1)
}

func (s *Summary) mayHaveFindings() bool {
	return len(s.Findings) > 0 || !s.IsAdvised && (s.Spans > 0 || s.has(schemas.GPUAccesses))
}
