package report

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Roofline sets operators' rates against their GPU's peaks.
type Roofline struct{ list[schemas.Roofline] }

// NewRoofline runs the analysis, with the user's peaks in place of the known ones.
func NewRoofline(ctx context.Context, db *rundb.DB, o AnalysisOptions) (Roofline, error) {
	result, err := newList(ctx, db, schemas.Rooflines, o)
	for i := range result.rows {
		row := &result.rows[i]
		if o.PeakTFlops > 0 {
			row.PeakTFlops = schemas.Some(o.PeakTFlops)
		}
		if o.PeakGBPerS > 0 {
			row.PeakGB = schemas.Some(o.PeakGBPerS)
		}
		row.Rate()
	}
	return Roofline{result}, err
}

// WriteText writes a table.
func (r Roofline) WriteText(out io.Writer, screen Screen) error {
	const none = "Nothing here tells flops or bytes. Record PyTorch with record_shapes=True, or declare flops and bytes on Proton's scopes."
	return write(out, screen, len(r.rows) == 0, none, func(p page) {
		p.prose(bold, "", "Achieved rates, and their share of the peak that would limit them")
		p.prose(faint, "", r.peaks())
		rows := [][]string{{"time", "calls", "TFLOP/s", "GB/s", "of roof", "bound", "type", "name"}}
		for _, row := range r.rows {
			roof := ""
			if row.RoofPercent.Valid {
				roof = fmt.Sprintf("%.0f%%", row.RoofPercent.Value)
			}
			rows = append(rows, []string{
				duration(row.TimeNS), text.Integer(row.Calls), rate(row.TFlopsPerS), rate(row.GBPerS), roof, row.Bound, row.Precision,
				text.Safe(cct.ShortName(row.Name)) + " " + p.paint(faint, text.Safe(row.Shapes)),
			})
		}
		p.table(rows, 5, r.options)
	})
}

// rate writes at least three digits, and nothing for 0.
func rate(value float64) string {
	if value == 0 {
		return ""
	} else if value >= 99.95 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%#.3g", value)
}

// peaks lists those that the rows are held against.
func (r Roofline) peaks() string {
	var peaks, devices []string
	lacksAny := false
	for _, row := range r.rows {
		if lacksAny = lacksAny || !row.RoofPercent.Valid; row.PeakTFlops.Valid && row.Flops > 0 {
			peaks = append(peaks, strings.TrimSpace(fmt.Sprintf("%.4g TFLOP/s %s", row.PeakTFlops.Value, row.Precision)))
		}
		if row.PeakGB.Valid {
			peaks = append(peaks, fmt.Sprintf("%.0f GB/s", row.PeakGB.Value))
		}
		if row.Device != "" {
			devices = append(devices, "On "+row.Device+". ")
		}
	}
	distinct := func(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
	sentence := strings.Join(distinct(devices), "")
	if len(peaks) > 0 {
		sentence += "Peaks: " + strings.Join(distinct(peaks), ", ") + ". "
	}
	if lacksAny {
		sentence += "Where a peak is not known, give it with --peak-tflops and --peak-gbps."
	}
	return strings.TrimSpace(sentence)
}
