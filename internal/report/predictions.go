package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/text"
)

// Predictions rank the hardware for each job.
type Predictions []predict.Prediction

// WriteText writes a table for each job, with a chart if there is a screen.
func (all Predictions) WriteText(out io.Writer, screen Screen) error {
	p, jobs, answered, hasCharts := newPage(out, screen), 0, 0, false
	hasPrices := slices.ContainsFunc(all, func(row predict.Prediction) bool { return row.Price != nil })
	for rest := all; len(rest) > 0; jobs++ {
		job := rest
		if end := slices.IndexFunc(rest, func(row predict.Prediction) bool {
			return row.Workload != job[0].Workload || row.Variant != job[0].Variant
		}); end >= 0 {
			job = rest[:end]
		}
		if rest = rest[len(job):]; job[min(1, len(job)-1)].Rank != nil { // one kind out of several is no ranking
			answered++
		}
		hasCharts = job.writeJob(p, hasPrices) || hasCharts
		p.line("")
	}
	basis := "throughput, as there are no --prices"
	if hasPrices {
		basis = "throughput per cost"
	}
	p.prose(faint, "", fmt.Sprintf("Ranked %s of %s by %s.", text.Integer(answered), text.Count(jobs, "job"), basis))
	if hasCharts {
		p.prose(faint, "", "Bars: █ up to the interval, ▒ to the estimate, · to the interval's end.")
	}
	if slices.ContainsFunc(all, func(row predict.Prediction) bool { return row.Rank != nil && *row.Rank == 1 && len(row.NearTies) > 0 }) {
		p.prose(faint, "", "≈ is too close to the first to tell apart.")
	}
	if slices.ContainsFunc(all, func(row predict.Prediction) bool { return row.Throughput != nil && row.Low == nil }) {
		p.prose(faint, "", "? has no interval, as too few workloads of the history could test its method.")
	}
	return p.out.Flush()
}

func (all Predictions) writeJob(p page, hasPrices bool) (hasChart bool) {
	const longestName, leastChart, widestChart = 28, 8, 30
	title := all[0].Workload
	if all[0].Variant != "" {
		title += " (" + all[0].Variant + ")"
	}
	if !all[0].HasPrior && all[0].Throughput != nil {
		title += ", never measured"
	}
	p.prose(bold, "", title)
	known := slices.DeleteFunc(slices.Clone(all), func(row predict.Prediction) bool { return row.Throughput == nil })
	rows := [][]string{{"", "hardware", "throughput", fmt.Sprintf("%.0f%% interval", 100*predict.Confidence), "price", "per cost", "method"}}
	for _, row := range known {
		name := text.Safe(row.Hardware)
		if p.Width > 0 {
			name = text.Truncate(name, max(longestName, p.Width-80))
		}
		rows = append(rows, []string{rankOf(row, all[0]), name, figure(row.Throughput), intervalOf(row), priceOf(row), figure(row.PerCost), row.Method.String()})
	}
	const rank, name, throughput, interval, price, perCost, method = 0, 1, 2, 3, 4, 5, 6
	shown := []int{rank, name, throughput, interval, price, perCost, method}
	drop := func(column int) {
		if place := slices.Index(shown, column); place >= 0 {
			shown = slices.Delete(shown, place, place+1)
			for i := range rows {
				rows[i] = slices.Delete(rows[i], place, place+1)
			}
		}
	}
	room := func() int {
		left := p.Width
		for _, width := range columnWidths(rows) {
			left -= width + len(gap)
		}
		return left
	}
	excess := func() int {
		if p.Width == 0 {
			return 0
		}
		return -room() - len(gap)
	}
	spare := []int{method, interval, throughput} // what is ranked by always stays
	if !hasPrices {
		drop(perCost)
		spare = spare[:2]
	}
	if !hasPrices || p.Width > 0 && room() < leastChart {
		drop(price)
	}
	isWhole := excess() <= 0
	for _, column := range spare {
		if excess() > 0 {
			drop(column)
		}
	}
	if width := columnWidths(rows)[name] - excess(); excess() > 0 {
		for _, row := range rows {
			row[name] = text.Truncate(row[name], max(width, 1))
		}
	}
	var figures []int
	for place, column := range shown {
		if column != name && column != method {
			figures = append(figures, place)
		}
	}
	if width := min(room(), widestChart); isWhole && width >= leastChart {
		for i, bar := range known.chart(p, width) {
			rows[i+1], hasChart = append(rows[i+1], bar), true
		}
	}
	p.paintHeads(rows[0])
	if len(known) > 0 {
		p.grid("", rows, figures...)
	}
	all.writeReasons(p)
	return hasChart
}

// writeReasons gives each reason once, with the hardware that it holds for.
func (all Predictions) writeReasons(p page) {
	var reasons []string
	kinds := map[string][]string{}
	for _, row := range all {
		if row.Reason != "" && kinds[row.Reason] == nil {
			reasons = append(reasons, row.Reason)
		}
		kinds[row.Reason] = append(kinds[row.Reason], row.Hardware)
	}
	for _, reason := range reasons {
		if len(kinds[reason]) == len(all) {
			p.prose(yellow, gap, "Declined: "+reason+".")
		} else {
			p.prose(yellow, gap, "Not ranked: "+strings.Join(kinds[reason], ", ")+": "+reason+".")
		}
	}
}

// chart draws what is ranked by, with its interval.
func (all Predictions) chart(p page, width int) []string {
	bars, marks, most := make([]string, len(all)), make([][3]float64, len(all)), 0.0
	for i, row := range all {
		if row.Rank == nil {
			continue
		}
		for j, value := range []*float64{row.Low, row.Throughput, row.High} {
			if marks[i][j] = *row.Throughput; value != nil {
				marks[i][j] = *value
			}
			if row.Price != nil {
				marks[i][j] /= *row.Price
			}
		}
		most = max(most, min(marks[i][2], 2*marks[i][1])) // a wide interval must not squash the estimates
	}
	for i, row := range all {
		drawn, colour := 0, cyan
		if i == 0 || slices.Contains(all[0].NearTies, row.Hardware) {
			colour = green
		}
		for j := 0; j < len(marks[i]) && row.Rank != nil; j++ {
			cells := max(int(math.Round(min(marks[i][j]/most, 1)*float64(width))), min(j, 1), drawn) - drawn
			bars[i], drawn = bars[i]+p.paint(colour, strings.Repeat([]string{"█", "▒", "·"}[j], cells)), drawn+cells
		}
	}
	return bars
}

func rankOf(row, first predict.Prediction) string {
	switch {
	case row.Rank == nil:
		return "-"
	case slices.Contains(first.NearTies, row.Hardware):
		return "≈" + strconv.Itoa(*row.Rank)
	}
	return strconv.Itoa(*row.Rank)
}

func intervalOf(row predict.Prediction) string {
	switch {
	case row.Low == nil || row.High == nil:
		return "?"
	case *row.Low == *row.High && *row.Method >= predict.Measured:
		return ""
	}
	return figure(row.Low) + " – " + figure(row.High)
}

func priceOf(row predict.Prediction) string {
	if row.Price == nil {
		return ""
	}
	return strconv.FormatFloat(*row.Price, 'g', 6, 64)
}

// figure writes a positive number to three digits or, up to a million, all before the point.
func figure(value *float64) string {
	switch {
	case value == nil:
		return ""
	case *value < 99.95 || *value >= 1e18:
		return fmt.Sprintf("%#.3g", *value)
	case *value < 1e6:
		return text.Integer(int64(math.Round(*value)))
	}
	return text.Quantity(*value, "")
}
