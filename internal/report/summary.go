package report

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

const (
	summaryFunctions = 5
	summaryMetrics   = 10
	// The tree of a summary takes the lowest of these thresholds at which it fits in summaryRows.
	summaryRows = 24
)

var summaryThresholds = []float64{2, 5, 10, 20, 40}

// Summary says what a database holds, where the time went and what was wrong.
type Summary struct {
	Database      string              `json:"database"`
	Bytes         int64               `json:"bytes"`
	Program       string              `json:"program"`
	Inputs        int64               `json:"inputs"`
	Ranks         int32               `json:"ranks"`
	Processes     int32               `json:"processes"`
	Threads       int32               `json:"threads"`
	ActiveThreads int32               `json:"active_threads"`
	Streams       int32               `json:"streams"`
	Contexts      int64               `json:"contexts"`
	Spans         int64               `json:"spans"`
	GPUOps        int64               `json:"gpu_ops"`
	Replays       int64               `json:"kernel_replays"`
	Instructions  int64               `json:"instructions"`
	ElapsedNS     schemas.Null[int64] `json:"elapsed_ns"`
	IsAdvised     bool                `json:"advised"` // false if the run is large and has not been advised on
	Findings      []schemas.Finding   `json:"findings"`
	Metrics       []MetricTotal       `json:"metrics"`
	Paths         *Report             `json:"paths"` // nil, like Functions, if nothing has a cost
	Functions     *Report             `json:"functions"`
	Problems      []schemas.Problem   `json:"problems"`
	Job

	flags []string
}

// MetricTotal is a metric's sum over all threads.
type MetricTotal struct {
	Name       string  `json:"name"`
	Unit       string  `json:"unit"`
	Total      float64 `json:"total"`
	SourceName string  `json:"source_name,omitempty"`
	PartOf     string  `json:"part_of,omitempty"`
}

// Summarise describes db, which the user has opened by name and flags.
func Summarise(ctx context.Context, db *rundb.DB, name string, flags ...string) (*Summary, error) {
	profile, err := db.Profile(ctx, rundb.Selection{})
	if err != nil {
		return nil, err
	}
	run, manifest := profile.Run, db.Manifest()
	s := &Summary{
		Database: name, Bytes: manifest.Bytes(), Program: run.Program, Inputs: manifest.Rows(schemas.Inputs.Name),
		Ranks: run.Ranks, Processes: run.Processes, Threads: run.Threads, ActiveThreads: run.ActiveThreads, Streams: run.Streams,
		Contexts: manifest.Rows(schemas.Contexts.Name), Spans: manifest.Rows(schemas.Spans.Name), GPUOps: manifest.Rows(schemas.GPUOps.Name),
		Replays: manifest.Rows(schemas.KernelReplays.Name), Instructions: manifest.Rows(schemas.Instructions.Name),
		ElapsedNS: run.ElapsedNS, flags: flags,
	}
	if s.Job, err = describeJob(ctx, db, run); err != nil {
		return nil, err
	}
	metrics, err := rundb.ReadAll(ctx, db, schemas.Metrics)
	if err != nil {
		return nil, err
	}
	for _, m := range metrics {
		if rundb.HasCosts(m) {
			s.Metrics = append(s.Metrics, MetricTotal{m.Name, m.Unit, m.Total.Value, m.SourceName, m.PartOf})
		}
	}
	if len(profile.Columns) > 0 {
		s.Paths, s.Functions = briefTree(profile), topFunctions(profile)
	}
	if s.Findings, s.IsAdvised, err = quickFindings(ctx, db, name, flags); err != nil {
		return nil, err
	}
	s.Problems, err = rundb.ReadAll(ctx, db, schemas.Problems)
	return s, err
}

// briefTree returns as much of the top-down view as a glance takes in.
func briefTree(profile *rundb.Profile) (r *Report) {
	for _, threshold := range summaryThresholds {
		if r = New(profile, Options{View: TopDown, Threshold: threshold}); len(r.lines(false)) <= summaryRows {
			return r
		}
	}
	return New(profile, Options{View: TopDown, Threshold: r.Threshold, Depth: summaryRows / 2})
}

// topFunctions returns the functions with the most exclusive cost of each metric.
func topFunctions(profile *rundb.Profile) *Report {
	r := New(profile, Options{View: BottomUp, Depth: 1, Threshold: 1})
	shown := make([]int, len(profile.Columns))
	r.Total.Children = slices.DeleteFunc(r.Total.Children, func(row *Row) bool {
		for i, column := range profile.Columns {
			if r.percent(column, row.Exclusive) >= r.Threshold && shown[i] < summaryFunctions {
				shown[i]++
				return false
			}
		}
		return true
	})
	r.View, r.Total.Omitted = Flat, 0
	return r
}

// WriteText writes the summary. Without listProblems, it only counts the warnings.
func (s *Summary) WriteText(out io.Writer, screen Screen, listProblems bool) error {
	p := newPage(out, screen)
	heading := func(title string) {
		p.line("")
		p.line(p.paint(bold, title))
	}
	s.writeContents(p)
	s.writeFindings(p)
	if s.Paths == nil {
		heading("No metric has a value.")
	} else {
		if s.Paths.Profile.Hidden > 0 {
			heading("Totals over all threads, idle ones too")
		} else {
			heading("Totals over all threads")
		}
		s.writeMetrics(p)
		heading("Costliest call paths")
		p.prose(faint, "", s.Paths.scope())
		s.Paths.writeTable(p)
		heading("Costliest functions")
		s.Functions.writeTable(p)
	}
	warnings := len(slices.DeleteFunc(slices.Clone(s.Problems), func(p schemas.Problem) bool { return p.Severity != schemas.Warning }))
	if listProblems && len(s.Problems) > 0 {
		heading("Problems")
		writeProblems(p, "  ", s.Problems)
	} else if warnings > 0 {
		p.line("")
		p.prose(yellow, "", text.Count(warnings, "warning")+" about these figures: see table problems.")
	}
	heading("Next")
	for _, command := range s.nextCommands() {
		p.whole("  " + command)
	}
	return p.out.Flush()
}

func (s *Summary) writeContents(p page) {
	title := s.Database + " (" + text.Bytes(float64(s.Bytes)) + ")"
	if s.OnlySteps != "" {
		title = stepsLabel(s.OnlySteps) + " of " + title
	}
	if s.Program != "" {
		title = s.Program + " in " + title
	}
	p.prose(bold, "", title)
	what := []string{text.Count(s.Contexts, "context"), "no trace"}
	if s.Spans > 0 {
		what[1] = text.Count(s.Spans, "span")
	}
	if s.has(schemas.GPUAccesses) {
		what = append(what, "simulated accesses")
	}
	if s.GPUOps > 0 {
		what = append(what, text.Count(s.GPUOps, "GPU operation"))
	}
	p.prose(plain, "", s.Members()+" from "+text.Count(s.Inputs, "input")+"; "+strings.Join(what, ", ")+".")
	s.writeJob(p)
	s.writeReplays(p)
}

// Members counts who was recorded, as in "1 of 8 ranks, 4 threads, 2 GPU streams".
func (s *Summary) Members() string {
	who := text.Count(s.Processes, "process")
	if s.WorldSize.Value > max(s.Ranks, 1) {
		who = text.Integer(s.Ranks) + " of " + text.Count(s.WorldSize.Value, "rank")
	} else if s.Ranks > 1 {
		who = text.Count(s.Ranks, "rank")
	}
	if s.Threads > 0 { // else only the GPU was recorded
		who += ", " + text.Count(s.Threads, "thread")
	}
	if s.Streams > 0 {
		who += ", " + text.Count(s.Streams, "GPU stream")
	}
	return who
}

var leadingMetrics = []string{
	schemas.WallTime, schemas.CPUTime, schemas.GPUKernelTime, schemas.GPUKernelCount, schemas.GPUCopyTime,
	schemas.GPUCopyBytes, schemas.GPUMemsetTime, schemas.GPUGraphTime, schemas.GPUSamples,
}

// LeadingMetrics returns the few metrics that say most about the run, the common ones first.
func (s *Summary) LeadingMetrics() []MetricTotal {
	place := func(m MetricTotal) int {
		if i := slices.Index(leadingMetrics, m.Name); i >= 0 {
			return i
		}
		return len(leadingMetrics)
	}
	// Parts, and the sums that only feed formulas, would crowd out what was measured.
	shown := slices.DeleteFunc(slices.Clone(s.Metrics), func(m MetricTotal) bool {
		return place(m) == len(leadingMetrics) && (m.PartOf != "" || strings.Contains(m.Name, "_acumu") ||
			slices.ContainsFunc(s.Metrics, func(part MetricTotal) bool { return part.PartOf == m.Name }))
	})
	slices.SortStableFunc(shown, func(a, b MetricTotal) int { return place(a) - place(b) })
	return shown[:min(len(shown), summaryMetrics)]
}

func (s *Summary) writeMetrics(p page) {
	shown := s.LeadingMetrics()
	var rows [][]string
	for _, m := range shown {
		if m.SourceName == m.Name {
			m.SourceName = ""
		}
		rows = append(rows, []string{text.Safe(m.Name), text.Quantity(m.Total, m.Unit), p.paint(faint, text.Safe(m.SourceName))})
	}
	p.grid("  ", rows, 1)
	if more := len(s.Metrics) - len(shown); more > 0 {
		p.prose(faint, "  ", "… and "+text.Integer(more)+" more in table metrics.")
	}
}

func (s *Summary) nextCommands() []string {
	db := databaseWords(s.Database, s.flags)
	question := `"FROM functions ORDER BY exclusive DESC LIMIT 10"`
	if s.has(schemas.GPUKernelTime) {
		question = `"FROM kernels ORDER BY total_ns DESC"`
	} else if s.has(schemas.GPUAccesses) {
		question = `"FROM redundancy"`
	}
	commands := []string{"hpcq tui " + db}
	if s.Ranks > 1 {
		commands = append(commands, "hpcq analyze "+db+" stragglers")
	}
	if s.GPUOps > 0 {
		commands = append(commands, "hpcq analyze "+db+" breakdown")
	}
	commands = append(commands, "hpcq report "+db+" --view hot-path", "hpcq report "+db+" --view bottom-up")
	if s.has(schemas.GPUSamples) {
		commands = append(commands, "hpcq report "+db+" --metric "+schemas.GPUSamples) // the leading metric stops at the kernel
	}
	if s.has(schemas.GPUSamples) || s.Replays > 0 {
		commands = append(commands, "hpcq kernel "+db+" 1")
	} else if s.has(schemas.GPUKernelTime) {
		commands = append(commands, "hpcq kernel "+db)
	}
	if slices.ContainsFunc(s.Metrics, func(m MetricTotal) bool { return strings.HasPrefix(m.Name, "ideal_") }) {
		commands = append(commands, "hpcq report "+db+" --metric "+schemas.GPUKernelTime+",util")
	}
	if s.mayHaveFindings() {
		commands = slices.Insert(commands, 0, "hpcq advise "+db)
	}
	if s.has(schemas.GPUAccesses) {
		commands = append(commands, "hpcq analyze "+db+" values")
	}
	if s.has("samples") && s.has(schemas.WallTime) {
		commands = append(commands, "hpcq report "+db+" --metric samples") // the default metric knows only the traced calls
	}
	for _, sql := range append([]string{question}, s.replayQuestions()...) {
		commands = append(commands, "hpcq sql "+db+" "+sql)
	}
	return commands
}

func (s *Summary) has(metric string) bool {
	return slices.ContainsFunc(s.Metrics, func(m MetricTotal) bool { return m.Name == metric })
}
