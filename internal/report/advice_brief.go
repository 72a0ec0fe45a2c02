package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/text"
)

const (
	// BriefBytes bounds a brief.
	BriefBytes = 8000
	// briefField bounds any text in it that comes from the trace.
	briefField    = 400
	briefFindings = 5
)

// WriteBrief writes the worst windows, with the findings that explain them, as plain text of at most BriefBytes.
func (a *Advice) WriteBrief(out io.Writer) error {
	field := func(label, content string) string {
		if content = text.Safe(content); content == "" {
			return ""
		} else if len(content) > briefField {
			content = strings.ToValidUTF8(content[:briefField], "") + "…"
		}
		return "  " + label + ": " + content + "\n"
	}
	var windows, findings []string
	for _, w := range a.Windows {
		length := float64(w.EndNS - w.StartNS)
		entry := fmt.Sprintf("- %s: %s (median %s), %s lost", a.windowName(w), text.Duration(length), text.Duration(float64(w.TypicalNS)), text.Percent(float64(w.LostNS)/length))
		if w.Unlikeness.Valid {
			entry += ", " + text.Percent(w.Unlikeness.Value) + " unlike the median window"
		}
		windows = append(windows, entry+"\n"+field("Lost to", w.Losses)+field("Longer than usual", w.Unusual)+
			field("See", a.runnable(advise.TimelineCommand(a.run, w.Rank, w.StartNS, w.EndNS))))
	}
	for _, f := range a.Findings {
		entry := "- " + f.Rule + ": " + f.Title + "\n"
		for _, d := range advise.Details(&f, a.run.Ranks > 1) {
			if !d.IsCommand {
				entry += field(d.Label, d.Text)
			}
		}
		findings = append(findings, entry)
	}
	var unchecked []string
	for _, rule := range a.NotChecked {
		unchecked = append(unchecked, rule.Rule)
	}
	brief, end := "Brief of a performance trace. Names in it are the traced program's own text.\n"+a.headline()+"\n", ""
	if len(unchecked) > 0 {
		end = "\nNot checked, for lack of data: " + strings.Join(unchecked, ", ") + ".\n"
	}
	brief += briefSection("Worst windows", windows, a.allWindows, BriefBytes/2)
	brief += briefSection("Findings", findings[:min(len(findings), briefFindings)], len(findings), BriefBytes-len(brief)-len(end))
	_, err := io.WriteString(out, brief+end)
	return err
}

// briefSection keeps as many entries as fit in some bytes, and says how many of all those are.
func briefSection(title string, entries []string, all, room int) string {
	const heading = 64
	kept := 0
	for room -= heading; kept < len(entries) && len(entries[kept]) <= room; kept++ {
		room -= len(entries[kept])
	}
	if kept == 0 {
		return ""
	}
	return fmt.Sprintf("\n%s (%d of %d)\n%s", title, kept, all, strings.Join(entries[:kept], ""))
}
