package report

import (
	"context"
	"fmt"

	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

const (
	summaryFindings = 3
	// smallRun is the most rows that advice may have to read without a summary's reader noticing.
	smallRun = 100_000
)

// quickFindings returns a run's findings if they are at hand or cheap, and else nil.
func quickFindings(ctx context.Context, db *query.DB, name string) ([]schemas.Finding, error) {
	var rows int64
	for _, table := range []*schemas.Table{schemas.Spans.Table, schemas.Contexts.Table, schemas.Costs.Table, schemas.Accesses.Table} {
		rows += db.Manifest().Rows(table.Name)
	}
	if rows > smallRun && !db.HasResults(schemas.Findings.Table) {
		return nil, nil
	}
	db.LeaveCacheAlone()
	advice, err := Advise(ctx, db, name, 0)
	if err != nil {
		if faults, _ := db.Check(ctx); len(faults) > 0 {
			return nil, err
		}
		return nil, nil // the rest of the summary stands without them, and hpcq advise gives the reason
	}
	return advice.Findings, nil
}

func (s *Summary) writeFindings(p page) {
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
	p.grid("  ", rows, 0, 1)
}
