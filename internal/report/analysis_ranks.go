package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// list is a result whose JSON is an array of rows.
type list[Row any] struct {
	rows    []Row
	options AnalysisOptions
}

func newList[Row any](ctx context.Context, db *rundb.DB, table schemas.TableOf[Row], o AnalysisOptions) (list[Row], error) {
	rows, err := rundb.Results(ctx, db, table)
	return list[Row]{rows, o}, err
}

// MarshalJSON gives all rows.
func (l list[Row]) MarshalJSON() ([]byte, error) { return marshal(l.rows) }

// Stragglers are the ranks and threads that others wait for.
type Stragglers struct {
	list[schemas.Straggler]
	outline  cct.Outline
	isTraced bool
}

// NewStragglers runs the analysis.
func NewStragglers(ctx context.Context, db *rundb.DB, o AnalysisOptions) (Stragglers, error) {
	rows, rowsErr := newList(ctx, db, schemas.Stragglers, o)
	outline, err := db.Outline()
	return Stragglers{rows, outline, db.Manifest().Rows(schemas.Spans.Name) > 0}, cmp.Or(rowsErr, err)
}

var meetingPlaces = map[string]string{schemas.AtCollectives: "at collectives", schemas.AtMPI: "in MPI", schemas.AtOpenMP: "at OpenMP barriers"}

// WriteText writes a paragraph for each cause.
func (s Stragglers) WriteText(out io.Writer, screen Screen) error {
	const none = "No straggler was found. That takes collectives that several ranks have recorded, or samples in which ranks or threads wait unequally in MPI or OpenMP."
	return write(out, screen, len(s.rows) == 0, none, func(p page) {
		groups := s.byCause()
		shown := firstOf(groups, s.options.Top)
		for _, group := range shown {
			s.writeGroup(p, group)
			p.line("")
		}
		p.more("", len(groups)-len(shown))
		p.suggest("What to change", "advise", s.options, "")
		if s.isTraced {
			p.suggest("When they wait", "timeline", s.options, "")
		}
	})
}

// byCause gathers those that are late for one reason, as the same thread of every rank may be. The worst lead.
func (s Stragglers) byCause() (groups [][]schemas.Straggler) {
	type cause struct {
		at   string
		node cct.ID
	}
	places := map[cause]int{}
	for _, row := range s.rows {
		key := cause{row.At, cct.None}
		if row.CauseCtxID.Valid {
			key.node = s.outline.Node[row.CauseCtxID.Value]
		}
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], row)
	}
	return groups
}

func (s Stragglers) writeGroup(p page, group []schemas.Straggler) {
	const named = 3
	row, others := group[0], group[1:]
	title := fmt.Sprintf("%s is late: waiting for it %s costs %s on average", row.Name, meetingPlaces[row.At], duration(row.LostNS))
	if row.Times.Valid {
		title += " (it came last " + text.Count(row.Times.Value, "time") + ")"
	}
	if p.prose(bold, "", title+"."); row.CauseCtxID.Valid {
		p.item("  ", text.Safe("It spends "+duration(row.ExcessNS)+" more than the others in "+shortPath(s.outline, row.CauseCtxID.Value)))
	}
	p.item("  ", text.Safe("They wait longest in "+shortPath(s.outline, row.WaitCtxID)))
	if len(others) == 0 {
		return
	}
	var names []string
	for _, other := range firstOf(others, named) {
		names = append(names, other.Name+" ("+duration(other.LostNS)+")")
	}
	sentence := "Likewise " + strings.Join(names, ", ")
	if len(others) > named {
		sentence += " and " + text.Integer(len(others)-named) + " more, in table stragglers"
	}
	p.item("  ", text.Safe(sentence+"."))
}

// Clocks are the offsets between the ranks' clocks.
type Clocks struct{ list[schemas.ClockOffset] }

// NewClocks runs the analysis.
func NewClocks(ctx context.Context, db *rundb.DB, o AnalysisOptions) (Clocks, error) {
	rows, err := newList(ctx, db, schemas.ClockOffsets, o)
	return Clocks{rows}, err
}

// WriteText writes a table.
func (c Clocks) WriteText(out io.Writer, screen Screen) error {
	return write(out, screen, len(c.rows) == 0, "No offset can be told: that takes collectives, such as all-reduces, that several ranks have recorded.", func(p page) {
		p.prose(bold, "", fmt.Sprintf("How far each rank's clock is ahead of rank %d's", c.rows[0].Rank))
		p.prose(faint, "", "A bound follows from no rank leaving a collective before all have come. A spread is only the scatter of their ends, as the clocks drift or the collectives do not match.")
		rows := [][]string{{"rank", "offset", "error", "collectives", "basis", "host"}}
		for _, row := range c.rows {
			rows = append(rows, []string{fmt.Sprint(row.Rank), duration(row.OffsetNS), "± " + duration(row.ErrorNS), text.Integer(row.Collectives), row.Basis, text.Safe(row.Host)})
		}
		p.table(rows, 4, c.options)
		p.line("")
		p.suggest("To apply them, here or in any other command", "timeline", c.options, "--align-clocks")
	})
}
