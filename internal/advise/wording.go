package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Detail is one line of what reports and screens say about a finding. Its text may hold the trace's.
type Detail struct {
	Label, Text string
	IsCommand   bool
}

// Details spells a finding out.
func Details(f *schemas.Finding, withRank bool) []Detail {
	lost := "no estimate"
	if f.LostNS.Valid {
		if lost = f.Estimate + " " + text.Duration(f.LostNS.Value); f.Share.Valid {
			lost += " (" + text.Percent(f.Share.Value) + ")"
		}
	}
	if lost += ", " + text.Count(f.Count, "time"); f.Places > 1 {
		lost += ", here and on " + text.Count(f.Places-1, "other call path")
	}
	gain := ""
	if f.Speedup.Valid {
		if gain = fmt.Sprintf("the kernel would be %s %.2fx as fast", f.Estimate, f.Speedup.Value); !f.LostNS.Valid {
			lost = ""
		}
	}
	var when []string
	if withRank && f.Rank.Valid && f.Rule != straggler.ID { // whose evidence names the rank
		when = append(when, fmt.Sprint("rank ", f.Rank.Value))
	}
	if f.Step.Valid {
		when = append(when, fmt.Sprint("step ", f.Step.Value))
	}
	evidence, source := f.Evidence, ""
	if len(when) > 0 && f.StartNS.Valid {
		evidence += " (" + strings.Join(when, ", ") + ")"
	}
	if f.Line.Valid {
		source = fmt.Sprint(f.File, ":", f.Line.Value)
	}
	details := []Detail{{"Lost", lost, false}, {"Gain", gain, false}, {"Worst", evidence, false}, {"Path", f.ShortPath, false}, {"Line", source, false}, {"Fix", f.Fix, false}, {"See", f.Command, true}}
	return slices.DeleteFunc(details, func(d Detail) bool { return d.Text == "" })
}

// Figures returns a finding's loss and its share for a table.
func Figures(f *schemas.Finding) (lost, share string) {
	switch {
	case !f.LostNS.Valid && f.Speedup.Valid:
		return fmt.Sprintf("%.2fx", f.Speedup.Value), ""
	case !f.LostNS.Valid:
		return "hint", ""
	case f.Share.Valid:
		share = text.Percent(f.Share.Value)
	}
	return text.Duration(f.LostNS.Value), share
}

// Place returns the end of a finding's path after a lead, or "" if it has no path.
func Place(f *schemas.Finding, lead string) string {
	if f.ShortPath == "" {
		return ""
	}
	steps := strings.Split(f.ShortPath, cct.PathSeparator)
	return lead + strings.Join(steps[max(len(steps)-2, 0):], cct.PathSeparator)
}

// Unchecked returns a sentence for each reason for which rules were not checked.
func Unchecked(rules []schemas.UncheckedRule) (sentences []string) {
	for _, sentence := range kernel.ByReason(rules) {
		sentences = append(sentences, strings.ToUpper(sentence[:1])+sentence[1:])
	}
	return sentences
}

func took(i interval.Interval) string { return text.Duration(i.Len()) }

func wholePercent(part, whole int64) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}
