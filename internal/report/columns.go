package report

import (
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// column is a column of figures.
type column struct {
	group, title string
	// need ranks columns for a narrow screen: the least needed go first.
	need  int
	cell  func(*Row) string
	style style
	width int
}

// How much a column is needed.
const (
	needPeakName = iota
	needSecondShare
	needMean
	needSecond
	needPeak
	needOtherMetric
	needShare
	needAlways
)

// byExclusive reports whether the view is sorted by exclusive cost.
func (r *Report) byExclusive() bool { return r.View == Flat || r.View == BottomUp }

// leading returns the cost that the view is sorted by.
func (r *Report) leading(row *Row) []float64 {
	if r.byExclusive() && row != &r.Total {
		return row.Exclusive
	}
	return row.Inclusive
}

func (r *Report) columns() []column {
	leadTitle, secondTitle, second := "inclusive", "exclusive", exclusive
	if r.byExclusive() {
		leadTitle, secondTitle, second = secondTitle, leadTitle, inclusive
	}
	var columns []column
	for i, metric := range r.Profile.Columns {
		if i > 0 {
			columns = append(columns, r.valueColumns(metric, leadTitle, r.leading, needOtherMetric, needOtherMetric)...)
			continue
		}
		columns = r.valueColumns(metric, leadTitle, r.leading, needAlways, needShare)
		columns = append(columns, r.valueColumns(metric, secondTitle, second, needSecond, needSecondShare)...)
		if r.hasPeaks() {
			columns = append(columns, r.peerColumns(metric)...)
		}
	}
	return columns
}

func (r *Report) hasPeaks() bool {
	return r.Profile.Peers > 1 && r.Profile.Columns[0].Metric.Kind == schemas.CostMetric
}

func (r *Report) valueColumns(metric rundb.Column, title string, values func(*Row) []float64, need, shareNeed int) []column {
	columns := []column{{group: text.Safe(metric.Metric.Name), title: title, need: need, cell: func(row *Row) string {
		if value, ok := metric.Value(values(row)); ok && (value != 0 || metric.Metric.Kind == schemas.FormulaMetric) {
			return text.Quantity(value, metric.Metric.Unit)
		}
		return ""
	}}}
	if metric.Metric.Kind == schemas.FormulaMetric {
		return columns
	}
	return append(columns, column{group: text.Safe(metric.Metric.Name), title: "%", need: shareNeed, style: faint, cell: func(row *Row) string {
		if share := r.percent(metric, values(row)); share != 0 {
			return strconv.FormatFloat(share, 'f', 1, 64)
		}
		return ""
	}})
}

func (r *Report) percent(metric rundb.Column, values []float64) float64 {
	if total := r.Total.Inclusive[metric.Sum]; total != 0 {
		return 100 * values[metric.Sum] / total
	}
	return 0
}

func (r *Report) mean(row *Row) float64 {
	return r.leading(row)[r.Profile.Columns[0].Sum] / float64(r.Profile.Peers)
}

func (r *Report) peerColumns(metric rundb.Column) []column {
	ifKnown := func(cell func(*Row) string) func(*Row) string {
		return func(row *Row) string {
			if row.Peak.Value == 0 {
				return ""
			}
			return cell(row)
		}
	}
	group, unit := "per "+text.Safe(r.Profile.Peer), metric.Metric.Unit
	peerWord, _, _ := strings.Cut(text.Safe(r.Profile.PeerName(r.Total.Peak.Peer)), " ")
	return []column{
		{group: group, title: "mean", need: needMean, cell: ifKnown(func(row *Row) string { return text.Quantity(r.mean(row), unit) })},
		{group: group, title: "max", need: needPeak, cell: ifKnown(func(row *Row) string { return text.Quantity(row.Peak.Value, unit) })},
		{group: group, title: peerWord, need: needPeakName, style: faint, cell: ifKnown(func(row *Row) string {
			return strings.TrimPrefix(text.Safe(r.Profile.PeerName(row.Peak.Peer)), peerWord+" ")
		})},
	}
}
