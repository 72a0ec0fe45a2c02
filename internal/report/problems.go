package report

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// These keep a job that lost 10,000 files from flooding the screen.
const (
	linesPerKind = 10
	bytesPerList = 400
)

// WriteProblems lists problems, which must be sorted by kind, and says once what each kind means.
// It comes before a result, so on a screen a note with many different details takes one line.
func WriteProblems(out io.Writer, screen Screen, problems []schemas.Problem) error {
	p := newPage(out, screen)
	if screen.Width > 0 {
		problems = abridgeNotes(problems)
	}
	writeProblems(p, "", problems)
	return p.out.Flush()
}

func abridgeNotes(problems []schemas.Problem) []schemas.Problem {
	const mostDetails = 3
	details := map[string]map[string]bool{}
	for _, problem := range problems {
		if details[problem.Kind] == nil {
			details[problem.Kind] = map[string]bool{}
		}
		details[problem.Kind][problem.Detail] = true
	}
	var abridged []schemas.Problem
	for i, problem := range problems {
		if problem.Severity == schemas.Warning || len(details[problem.Kind]) <= mostDetails {
			abridged = append(abridged, problem)
		} else if i == 0 || problems[i-1].Kind != problem.Kind {
			cases := len(slices.DeleteFunc(slices.Clone(problems), func(other schemas.Problem) bool { return other.Kind != problem.Kind }))
			problem.File, problem.Detail = "", text.Count(cases, "case")+", which hpcq summary lists"
			abridged = append(abridged, problem)
		}
	}
	return abridged
}

func writeProblems(p page, indent string, problems []schemas.Problem) {
	for len(problems) > 0 {
		n := 1
		for n < len(problems) && problems[n].Kind == problems[0].Kind {
			n++
		}
		writeKind(p, indent, problems[:n])
		problems = problems[n:]
	}
}

// writeKind gives one line to all the files that have the same problem.
func writeKind(p page, indent string, problems []schemas.Problem) {
	first, colour := problems[0], faint
	if first.Severity == schemas.Warning {
		colour = yellow
	}
	label := p.paint(colour, text.Safe(first.Severity+": "+strings.ReplaceAll(first.Kind, "_", " ")+":"))
	var details []string
	files := map[string][]string{}
	for _, problem := range problems {
		if files[problem.Detail] == nil {
			details = append(details, problem.Detail)
		}
		files[problem.Detail] = append(files[problem.Detail], problem.File)
	}
	left := len(problems)
	for _, detail := range details[:min(len(details), linesPerKind)] {
		p.item(indent, label+" "+text.Safe(listFiles(files[detail])+detail))
		left -= len(files[detail])
	}
	if left > 0 {
		p.prose(faint, indent+"  ", "… and "+text.Integer(left)+" more in table problems.")
	}
	p.prose(faint, indent+"  ", first.Effect)
}

// item writes one problem: on one line for a log, and with a hanging indent on a screen.
func (p page) item(indent, content string) {
	const hanging = "    "
	if p.Width == 0 || text.Width(indent+content) <= p.Width {
		p.whole(indent + content)
		return
	}
	p.whole(indent + strings.Join(p.wrap(content, p.Width-len(indent+hanging)), "\n"+indent+hanging))
}

// listFiles returns "a, b and 3 more: ". Modules lose their folders, which table problems keeps.
func listFiles(files []string) (list string) {
	for i, file := range files {
		if len(list) > bytesPerList {
			return strings.TrimSuffix(list, ", ") + " and " + text.Integer(len(files)-i) + " more: "
		}
		if path.IsAbs(file) {
			file = path.Base(file)
		}
		list += file + ", "
	}
	if list = strings.TrimSuffix(list, ", "); list == "" {
		return ""
	}
	return list + ": "
}
