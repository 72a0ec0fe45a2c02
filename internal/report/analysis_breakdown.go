package report

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// Breakdown is what each GPU's time went to.
type Breakdown struct {
	Devices []schemas.Breakdown `json:"devices"`
	Steps   []schemas.Breakdown `json:"steps"`
	Streams []schemas.StreamGap `json:"streams"`
	options AnalysisOptions
}

const noOperations = "This run has no trace of GPU operations, which this analysis needs. For HPCToolkit, record with hpcrun -t."

// NewBreakdown runs the analysis.
func NewBreakdown(ctx context.Context, db *rundb.DB, o AnalysisOptions) (b Breakdown, err error) {
	b.options = o
	rankOf := func(row schemas.Breakdown) schemas.Null[int32] { return row.Rank }
	if b.Devices, err = ofRanks(ctx, db, schemas.Breakdowns, o, rankOf); err != nil {
		return b, err
	}
	steps, stepsErr := rundb.Results(ctx, db, schemas.StepBreakdowns)
	b.Steps = slices.DeleteFunc(steps, func(row schemas.Breakdown) bool { return !o.hasRank(row.Rank) })
	b.Streams, err = ofRanks(ctx, db, schemas.StreamGaps, o, func(row schemas.StreamGap) schemas.Null[int32] { return row.Rank })
	return b, cmp.Or(stepsErr, err)
}

// WriteText writes it as tables.
func (b Breakdown) WriteText(out io.Writer, screen Screen) error {
	return write(out, screen, len(b.Devices) == 0, noOperations, func(p page) {
		p.prose(bold, "", "Each GPU's time, from its first operation to its last")
		p.prose(faint, "", "Communication and copies are exposed where no compute runs beside them.")
		b.writeShares(p, b.Devices)

		p.line("")
		p.prose(bold, "", "Its idle time, by what ended the gap")
		p.prose(faint, "", "Host: work that was launched too late. Queue: queued work, within 30 µs. Other: queued work after longer, or work without a known launch.")
		rows := [][]string{{"rank", "GPU", "idle", "host", "queue", "other", "all comm", "all copies"}}
		for _, d := range b.Devices {
			rows = append(rows, []string{
				orDash(d.Rank), orDash(d.Device), duration(d.IdleNS), share(d.HostWaitNS, d.IdleNS), share(d.KernelWaitNS, d.IdleNS), share(d.OtherWaitNS, d.IdleNS),
				duration(d.CommNS), duration(d.CopyNS),
			})
		}
		p.table(rows, len(rows[0]), b.options)
		if len(b.Steps) > len(b.Devices) {
			p.line("")
			p.prose(bold, "", "The work that each step launched")
			b.writeShares(p, b.Steps)
		}
		p.line("")
		p.suggest("The code behind the idle time", "analyze", b.options, "idle")
		p.suggest("What to change", "advise", b.options, "")
	})
}

func (b Breakdown) writeShares(p page, all []schemas.Breakdown) {
	const barWidth, roomForBar = 20, 100
	rows := [][]string{{"rank", "GPU", "span", "compute", "exposed comm", "exposed copy", "idle"}}
	for _, d := range all {
		row := []string{
			orDash(d.Rank), orDash(d.Device), duration(d.SpanNS), share(d.ComputeNS, d.SpanNS), share(d.ExposedCommNS, d.SpanNS), share(d.ExposedCopyNS, d.SpanNS), share(d.IdleNS, d.SpanNS),
		}
		if d.Step.Valid {
			row = slices.Insert(row, 2, orDash(d.Step))
		}
		if p.Width >= roomForBar {
			row = append(row, p.stackedBar(barWidth, d.SpanNS, d.ComputeNS, d.ExposedCommNS, d.ExposedCopyNS, d.IdleNS))
		}
		rows = append(rows, row)
	}
	if all[0].Step.Valid {
		rows[0] = slices.Insert(rows[0], 2, "step")
	}
	p.table(rows, len(rows[0]), b.options)
}

// stackedBar draws up to four parts of a whole, in the order of the columns before it.
func (p page) stackedBar(width, whole int64, parts ...int64) (bar string) {
	var sum, drawn int64
	for i, part := range parts {
		sum += part
		cells := (sum*width+whole/2)/max(whole, 1) - drawn
		bar += p.paint([]style{green, yellow, cyan, faint}[i], strings.Repeat([]string{"█", "▓", "▒", "·"}[i], int(cells)))
		drawn += cells
	}
	return bar
}
