package kernel

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/stalls"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// settleAdvice lists advice by what it alone saves, so that a cause comes before its symptoms.
func (d *draft) settleAdvice() {
	found, unchecked := stalls.Advise(&d.model)
	for _, a := range found {
		advice := Advice{
			Rule: a.ID, Title: a.Title, Speedup: a.Speedup, Estimate: a.Estimate, Matched: a.Matched, Own: a.Own,
			Evidence: evidenceOf(a), Caveats: a.Caveats, Fix: a.Fix,
		}
		for _, r := range a.Regions {
			place := placeOf(r.Function, r.Worst.Source)
			name := map[string]string{stalls.LineScope: place.brief(), stalls.LoopScope: place.Loop, stalls.FunctionScope: place.Function}[r.Scope]
			advice.Regions = append(advice.Regions, Region{r.Scope, name, place, r.Speedup, r.Matched})
		}
		d.Advice = append(d.Advice, advice)
	}
	slices.SortStableFunc(d.Advice, func(a, b Advice) int { return cmp.Compare(b.Own, a.Own) })
	for _, u := range unchecked {
		d.NotChecked = append(d.NotChecked, schemas.UncheckedRule{Rule: u.ID, Reason: u.Reason})
	}
}

func evidenceOf(a stalls.Advice) string {
	if a.Detail != "" {
		return strings.ToUpper(a.Detail[:1]) + a.Detail[1:] + "."
	}
	evidence := "It concerns " + text.Percent(a.Matched) + " of the samples"
	if len(a.Regions) == 0 || a.Regions[0].Scope != stalls.LineScope {
		return evidence + "."
	}
	r := a.Regions[0]
	source := r.Worst.Source
	evidence += ", " + text.Percent(r.Matched) + " at " + placeOf(r.Function, source).String()
	if efficiency := min(source.Global.Efficiency(), source.Shared.Efficiency()); efficiency < 1 {
		evidence += fmt.Sprintf(", whose efficiency is %.0f%%", 100*efficiency)
	}
	if r.Worst.Distance > 0 {
		evidence += fmt.Sprintf("; %s waits for it, at a distance of %.0f", placeOf(r.Function, r.Worst.Stalled), r.Worst.Distance)
	}
	return evidence + "."
}

// brief names a place by its line, else by its offset.
func (p Place) brief() string {
	if p.Line > 0 {
		return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
	} else if p.Offset.Valid {
		return fmt.Sprintf("%#x", p.Offset.Value)
	}
	return p.Function
}

// String adds the opcode, if it is known.
func (p Place) String() string { return p.brief() + when(p.SASS != "", " (%s)", p.opcode()) }

func (p Place) opcode() string {
	for word := range strings.FieldsSeq(p.SASS) {
		if !strings.HasPrefix(word, "@") {
			return word
		}
	}
	return ""
}

// Gain spells an estimate, such as "at most 1.25x".
func (a *Advice) Gain() string { return a.Estimate + " " + times(a.Speedup) }

// Where lists the best regions with their speedups, a few of each kind.
func (a *Advice) Where() string {
	const mostOfKind = 3
	var parts []string
	count := map[string]int{}
	for _, r := range a.Regions {
		isAll := r.Scope == stalls.FunctionScope && r.Speedup >= a.Speedup-1e-9 && len(parts) > 0
		if count[r.Scope]++; count[r.Scope] <= mostOfKind && !isAll && (r.Speedup >= 1.005 || len(parts) == 0) {
			parts = append(parts, r.Name+" "+times(r.Speedup))
		}
	}
	return strings.Join(parts, ", ")
}

// Caveat returns the caveats as a sentence, or "".
func (a *Advice) Caveat() string {
	if len(a.Caveats) == 0 {
		return ""
	}
	return "On the estimate: " + strings.Join(a.Caveats, "; ") + "."
}

func times(speedup float64) string { return fmt.Sprintf("%.2fx", speedup) }
