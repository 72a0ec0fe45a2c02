package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Advice says what to change in a run, and where to look.
type Advice struct {
	Findings   []schemas.Finding       `json:"findings"`
	NotChecked []schemas.UncheckedRule `json:"not_checked"`
	Windows    []schemas.RankedWindow  `json:"windows"`
	// Top is the most findings in text; 0 for all.
	Top int `json:"-"`

	run        schemas.Run
	database   string // as commands name it
	allWindows int
}

// Advise finds the faults of db, which the user has opened by name and flags, and keeps so many of its worst windows.
func Advise(ctx context.Context, db *rundb.DB, name string, windows int, flags ...string) (*Advice, error) {
	runs, err := rundb.ReadAll(ctx, db, schemas.Runs)
	if err != nil {
		return nil, err
	} else if len(runs) != 1 {
		return nil, store.ErrDangling
	}
	a := &Advice{run: runs[0], database: databaseWords(name, flags)}
	if a.Findings, err = rundb.Results(ctx, db, schemas.Findings); err != nil {
		return nil, err
	}
	for i := range a.Findings {
		a.Findings[i].Command = a.runnable(a.Findings[i].Command)
	}
	if a.NotChecked, err = rundb.Results(ctx, db, schemas.NotChecked); err != nil {
		return nil, err
	}
	all, err := rundb.Results(ctx, db, schemas.RankedWindows)
	a.Windows, a.allWindows = all[:min(len(all), windows)], len(all)
	return a, err
}

// databaseWords names a database in a command, with the flags that it was opened by.
func databaseWords(name string, flags []string) string {
	words := text.ShellQuote(name)
	for _, flag := range flags {
		words += " " + text.ShellQuote(flag)
	}
	return words
}

func (a *Advice) runnable(command string) string {
	return strings.Replace(command, " DB ", " "+a.database+" ", 1)
}

// AddListings puts the files that the user gave with --sass into the commands that need them.
func AddListings(findings []schemas.Finding, files []string) {
	for i, f := range findings {
		if f.Speedup.Valid {
			findings[i].Command += listingWords(files)
		}
	}
}

// WriteText writes the findings, the worst windows and what was not checked.
func (a *Advice) WriteText(out io.Writer, screen Screen) error {
	p := newPage(out, screen)
	p.prose(bold, "", a.headline())
	shown := firstOf(a.Findings, a.Top)
	for i, f := range shown {
		p.line("")
		p.prose(bold, "", fmt.Sprintf("%d. %s [%s]", i+1, f.Title, f.Rule))
		for _, d := range advise.Details(&f, a.run.Ranks > 1) {
			writeDetail(p, d)
		}
	}
	p.more("", len(a.Findings)-len(shown))
	if a.allWindows > 1 && len(a.Windows) > 0 {
		p.line("")
		p.line(p.paint(bold, fmt.Sprintf("Where to look: %d of %s", len(a.Windows), text.Count(a.allWindows, "window"))))
		p.prose(faint, "  ", "Lost is what the findings claim of a window. Unlike is how much of it differs from the usual one.")
		a.writeWindows(p)
	}
	if len(a.NotChecked) > 0 {
		p.line("")
		p.line(p.paint(bold, "Not checked"))
		for _, sentence := range a.unchecked() {
			p.prose(faint, "  ", sentence)
		}
	}
	return p.out.Flush()
}

// unchecked gives each reason, with its rules if they are few. JSON and SQL name them all.
func (a *Advice) unchecked() []string {
	const mostNamed = 3
	counts := map[string]int{}
	for _, rule := range a.NotChecked {
		counts[rule.Reason]++
	}
	var rules []schemas.UncheckedRule
	for _, rule := range a.NotChecked {
		if n := counts[rule.Reason]; n > mostNamed {
			rule.Rule, counts[rule.Reason] = text.Count(n, "rule"), 0
		} else if n == 0 {
			continue
		}
		rules = append(rules, rule)
	}
	return advise.Unchecked(rules)
}

func (a *Advice) headline() string {
	found := text.Count(len(a.Findings), "finding")
	if len(a.Findings) == 0 {
		found = "No findings"
	}
	rules := advise.CountRules(a.NotChecked)
	line := fmt.Sprintf("%s; %d of %d rules checked.", found, rules-len(a.NotChecked), rules)
	var lost int64
	var share float64
	for _, f := range a.Findings {
		lost, share = lost+f.LostNS.Value, share+f.Share.Value
	}
	if lost > 0 {
		line += " Lost in all: " + text.Duration(float64(lost))
		if a.run.Processes > 1 {
			line += " a process"
		}
		if share > 0 {
			line += ", " + text.Percent(share) + " of the time"
		}
		line += "."
	}
	return line
}

// writeDetail hangs a text from its label. A command stays on one line, for copying.
func writeDetail(p page, d advise.Detail) {
	const labelWidth = 10
	lines := []string{text.Safe(d.Text)}
	if !d.IsCommand {
		lines = p.wrap(lines[0], max(min(cmp.Or(p.Width, proseWidth), proseWidth)-labelWidth, 1))
	}
	for _, line := range lines {
		if d.IsCommand {
			line = p.paint(cyan, line)
		}
		p.whole(p.paint(faint, text.PadRight("   "+d.Label, labelWidth)) + line)
		d.Label = ""
	}
}

func (a *Advice) writeWindows(p page) {
	rows := [][]string{{"window", "length", "lost", "unlike", "why"}}
	p.paintHeads(rows[0])
	for _, w := range a.Windows {
		unlike, why := "", cmp.Or(w.Losses, w.Unusual)
		if w.Unlikeness.Valid {
			unlike, why = text.Percent(w.Unlikeness.Value), cmp.Or(why, "nothing takes much longer than usual")
		}
		length := float64(w.EndNS - w.StartNS)
		rows = append(rows, []string{a.windowName(w), text.Duration(length), text.Percent(float64(w.LostNS) / length), unlike, text.Safe(why)})
	}
	p.proseGrid("  ", rows, 1, 2, 3)
}

func (a *Advice) windowName(w schemas.RankedWindow) string {
	name := "from " + text.Duration(float64(w.StartNS-a.run.StartNS.Value))
	if w.Step.Valid {
		name = fmt.Sprint("step ", w.Step.Value)
	}
	if w.Rank.Valid && a.run.Ranks > 1 {
		name = fmt.Sprint("rank ", w.Rank.Value, " ", name)
	}
	return name
}
