package report

import (
	"fmt"
	"strings"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Tuning is the result of a search. It has a winner only if the gain held when it was measured afresh.
type Tuning struct {
	Winner       schemas.Null[int32]   `json:"winner"`
	Speedup      schemas.Null[float64] `json:"speedup"`
	Confirmation *schemas.Attempt      `json:"confirmation"`
	Parameters   map[string]string     `json:"parameters,omitempty"`
	Patch        string                `json:"patch"`
	PatchFile    string                `json:"patch_file,omitempty"`
	// Source is the user's folder, and Dir that of the search.
	Source string `json:"source"`
	Dir    string `json:"folder"`
	// Before and After are databases of the original and of the best attempt.
	Before   string            `json:"before"`
	After    string            `json:"after"`
	Attempts []schemas.Attempt `json:"attempts"`
}

// Document lays the search out: its result, the attempts and the patch.
func (t *Tuning) Document() Document {
	var doc Document
	switch c := t.Confirmation; {
	case t.Winner.Valid:
		doc = Document{
			{style: bold + ";" + green, isHeading: true, prose: fmt.Sprintf("Attempt %d is %.2fx faster: %s %s", t.Winner.Value, c.Speedup.Value, diff.BasisWords(c.Basis), totals(c))},
			{style: faint, prose: fmt.Sprintf("Measured afresh against the original, in %d pairs of runs; the %.4g%% interval is %s.", c.Pairs, 100*c.Level.Value, speedups(c))},
			{prose: c.Parameters},
		}
	case c != nil:
		doc = Document{
			{style: bold, isHeading: true, prose: "No faster version was confirmed"},
			{prose: fmt.Sprintf("Attempt %d was accepted, but measured afresh it was %s: %s.", c.Parent.Value, c.Outcome, attemptFigures(c))},
		}
	default:
		doc = Document{{style: bold, isHeading: true, prose: "No faster version was found"}}
	}
	doc = append(doc, t.attemptTable(), block{title: "Patch", code: t.Patch})
	var commands []string
	if t.PatchFile != "" {
		commands = append(commands, "patch -p1 -d "+text.ShellQuote(t.Source)+" -i "+text.ShellQuote(t.PatchFile))
	}
	if t.Winner.Valid {
		commands = append(commands, "hpcq diff "+text.ShellQuote(t.Before)+" "+text.ShellQuote(t.After))
	}
	return append(doc, block{title: "To apply it, and to see where it gains", code: strings.Join(commands, "\n")})
}

func totals(a *schemas.Attempt) string {
	return fromTo(diff.Pair{Before: a.Before.Value, After: a.After.Value}, a.Unit)
}

func speedups(a *schemas.Attempt) string {
	if a.High.Value > 1000*a.Low.Value {
		return "wide open"
	}
	return fmt.Sprintf("%.2fx to %.2fx", a.Low.Value, a.High.Value)
}

func attemptFigures(a *schemas.Attempt) string {
	switch {
	case a.Kind == schemas.Original:
		return diff.BasisWords(a.Basis) + " " + amount(a.After.Value, a.Unit)
	case a.Speedup.Valid:
		return fmt.Sprintf("%.2fx (%s, %s)", a.Speedup.Value, speedups(a), text.Count(a.Pairs, "pair"))
	}
	return a.Detail
}

func attemptName(a *schemas.Attempt) string {
	switch a.Kind {
	case schemas.Repair, schemas.Confirmation:
		return fmt.Sprint(a.Kind, " of ", a.Parent.Value)
	case schemas.Proposal:
		return fmt.Sprint("proposal on ", a.Parent.Value)
	}
	return a.Parameters
}

// AttemptLine tells of an attempt while the search goes on.
func AttemptLine(a *schemas.Attempt) string {
	return strings.TrimSpace(fmt.Sprintf("attempt %d: %s, %s  %s", a.Number, a.Outcome, attemptFigures(a), attemptName(a)))
}

func (t *Tuning) attemptTable() block {
	b := block{title: "Attempts, each timed against the best before it", heads: []string{"", "outcome", "version", "speedup"}, figures: 1}
	styles := map[string]style{schemas.Accepted: green, schemas.Confirmed: green, schemas.Wrong: red, schemas.Broken: red, schemas.Hung: red, schemas.Forbidden: red, schemas.Failed: red}
	for _, a := range t.Attempts {
		b.rows = append(b.rows, []cell{{text: fmt.Sprint(a.Number)}, {text: a.Outcome, style: styles[a.Outcome]}, {text: attemptName(&a)}, {text: attemptFigures(&a)}})
	}
	return b
}
