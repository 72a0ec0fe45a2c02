package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/text"
)

// Evaluation says how well predictions would have done.
type Evaluation struct{ *predict.Evaluation }

// WriteText writes one table with a prior, and one without.
func (e Evaluation) WriteText(out io.Writer, screen Screen) error {
	p := newPage(out, screen)
	if e.Families > 0 {
		p.prose(plain, "", fmt.Sprintf("%s in %s families, held out in %d folds. All figures are percentages.", text.Count(e.Workloads, "workload"), text.Integer(e.Families), e.Folds))
	} else {
		p.prose(plain, "", fmt.Sprintf("%s, held out in %d folds. All figures are percentages.", text.Count(e.Workloads, "workload"), e.Folds))
		p.prose(yellow, "", "No column family parts them, so a workload may be learnt from its near twin, and new ones may fare worse.")
	}
	e.writeScores(p, "With one measurement of the job", true, e.Picks)
	e.writeScores(p, "With none", false, e.ColdPicks)
	p.line("")
	p.prose(faint, "", fmt.Sprintf("Top-1: the fastest was named. Pairs: put in the right order. MAPE and median: the error of a throughput. "+
		"At par: top-1 if each kind costs as much as it usually achieves. Inside: throughputs within their %.0f%% interval. "+
		"Each method is scored on what it answered.", 100*predict.Confidence))
	return p.out.Flush()
}

func (e Evaluation) writeScores(p page, title string, hasPrior bool, picks map[predict.Method]int) {
	p.line("")
	p.prose(bold, "", title)
	rows := [][]string{{"method", "top-1", "pairs", "MAPE", "median", "at par", "inside", "answered"}}
	p.paintHeads(rows[0])
	for _, s := range e.Scores {
		if s.HasPrior != hasPrior {
			continue
		}
		row, emphasis := []string{s.Method.String()}, plain
		if s.Method == predict.Chosen {
			emphasis = bold
		}
		for _, value := range []*float64{s.Top1, s.Pairwise, s.MAPE, s.MedianAPE, s.Top1AtPar, s.Coverage, s.Answered} {
			if row = append(row, "-"); value != nil {
				row[len(row)-1] = p.paint(emphasis, fmt.Sprintf("%.1f", *value))
			}
		}
		rows = append(rows, row)
	}
	writeInParts(p, rows)
	var picked []string
	for _, method := range slices.Sorted(maps.Keys(picks)) {
		picked = append(picked, fmt.Sprintf("%s in %s", method, text.Count(picks[method], "fold")))
	}
	p.prose(faint, "", "Chosen, without seeing the fold: "+strings.Join(picked, ", ")+".")
}

// writeInParts writes the columns that do not fit as a further table below, repeating the first.
func writeInParts(p page, rows [][]string) {
	widths := columnWidths(rows)
	for from, to := 1, 1; from < len(widths); from = to {
		var figures []int
		for used := widths[0]; to < len(widths); to++ {
			if used += len(gap) + widths[to]; to > from && p.Width > 0 && used > p.Width {
				break
			}
			figures = append(figures, len(figures)+1)
		}
		var part [][]string
		for _, row := range rows {
			part = append(part, slices.Concat(row[:1], row[from:to]))
		}
		p.grid("", part, figures...)
	}
}
