package sink

import "github.com/hpcq/hpcq/schemas"

// ProblemKind declares one way in which an input falls short.
type ProblemKind struct {
	Name     string
	Severity string
	// Effect tells the user what it means for the figures, and what to do.
	Effect string
}

// The kinds of problem. docs/inputs.md lists them.
var (
	CutProfile = warning("cut_profile",
		"The file is empty or cut short, as a killed job leaves it. Its costs and its trace are missing from all figures.")
	CutTrace = warning("cut_trace",
		"The trace ends early. Costs are whole; the timeline lacks what came after.")
	UnusableTrace = warning("unusable_trace",
		"The trace cannot be tied to call paths and was left out. Costs are not affected.")
	BadRecords = warning("bad_trace_records",
		"Some trace records have an impossible time and were dropped, or an unknown context and stand under <unknown>. Costs are not affected.")
	DisorderedTrace = warning("disordered_trace",
		"Some trace records were too far out of order to be sorted, and were moved to the time of the one before. Costs are not affected.")
	ClippedOperations = warning("clipped_gpu_ops",
		"Some GPU operations start after they end or overlap on one stream, and were shortened. Costs keep their true time, so gpu_ops sums to less.")
	BadValues = warning("bad_values",
		"Values that are not finite numbers were dropped, so totals are too low.")
	CorruptFile = warning("corrupt_file",
		"The file could not be read and was skipped. What it held is missing from all figures.")
	CutArchive = warning("cut_archive",
		"The archive ends early. The files before the cut were loaded; the others are missing from all figures.")
	BadNames = warning("bad_names_file",
		"A file of names could not be read, so its module is named from the binary or not at all. No cost is lost.")
	UnplacedCosts = warning("unplaced_costs",
		"The call path of some costs could not be worked out. They count in totals, under <unknown> or <unlinked>.")
	TrimmedPaths = warning("trimmed_paths",
		"Their samples were shared among the likeliest call paths only. Costs by function, loop and line are whole.")
	CutFile = warning("cut_file",
		"Every whole event before the cut was loaded. PyTorch writes GPU events last, so the GPU may look idle where it was not, and without its base time the file's times do not line up with those of others.")
	BadBaseTime = warning("bad_base_time",
		"The file's times count from 0 instead. Durations are right, but its times do not line up with those of other files.")
	RepairedText = warning("repaired_text",
		"The file is not valid JSON, but every event was loaded. Names stay as written, bytes that are not UTF-8 become U+FFFD, and bare words in arguments become null. No figure is affected.")
	SkippedEvents = warning("skipped_events",
		"What could not be read as an event with a time was skipped, and is missing from all figures.")
	TimelessEvents = warning("timeless_events",
		"The profiler lost the time of these events. They make no span and add no time; kernels among them still count as launches.")
	NegativeDurations = warning("negative_durations",
		"These events were given no length, so they add no time and take none away.")
	UnpairedEvents = warning("unpaired_events",
		"A range that never ends lasts until the last event of the file; an end without a beginning is dropped.")
	LostReturns = warning("lost_returns",
		"The profiler missed the return of these Python frames. They were ended with their callers, so their own time may be too long.")
	OverlappingOperations = warning("overlapping_gpu_ops",
		"Operations keep their recorded durations, so sums of GPU time exceed the time that the stream was busy. Such durations are often the profiler's mistake.")
	UnlinkedOperations = warning("unlinked_gpu_ops",
		"They count in all totals, under <unlinked>, and in no step. Mostly they were launched before the profiler started.")
	SharedCorrelations = warning("shared_correlations",
		"Each was given to the last such call before it, which may be another process's. Totals are right. If the file was merged from several, ingest those instead.")
	NoSteps = note("no_steps",
		"The file has no steps, as --step-pattern replaces the usual ones.")
	IdleLaunches = note("launches_without_ops",
		"Their work ran after the profiler stopped, was captured into a graph, or was lost by the profiler; it is in no figure.")
	UnknownCategories = note("unknown_categories",
		"On a CPU thread they are frames like annotations; elsewhere they are in table marks and carry no cost.")
	MissingRanks = note("missing_ranks",
		"Sums cover the loaded ranks only, and the rank that the others wait for may be among the missing.")
	GraphCaptures = note("graph_captures",
		"They record the capture of GPU graphs, not the run, and were left out. Ingest them alone, or pass --graph-captures.")
	NoPerThreadCosts = note("summary_only",
		"The database holds only sums over all threads, so costs stand on one profile and imbalance is unknown.")
	UnnamedCode = note("unnamed_code",
		"Such code is shown as module+0xADDRESS; no cost is lost. To name it, pass --search-path with a folder that holds the very builds that ran, or run hpcstruct on the measurements.")
	DuplicateRun = note("duplicate_run",
		"The same run was found twice and loaded once.")
	PartOfRun = note("part_of_run",
		"Its figures cover those shards only, and its ids are its own. 'hpcq merge' makes the whole database of all parts.")
	UnreadFiles = note("unread_files",
		"They hold no measurements in a format that hpcq reads.")
)

// problemKinds has every kind in the order of declaration. The table in docs/inputs.md is made from it.
var problemKinds []*ProblemKind

func warning(name, effect string) *ProblemKind { return declare(name, schemas.Warning, effect) }
func note(name, effect string) *ProblemKind    { return declare(name, schemas.Note, effect) }

func declare(name, severity, effect string) *ProblemKind {
	kind := &ProblemKind{name, severity, effect}
	problemKinds = append(problemKinds, kind)
	return kind
}

// Row returns a problem of this kind as the table holds it.
func (k *ProblemKind) Row(file string, count int64, detail string) schemas.Problem {
	return schemas.Problem{Kind: k.Name, File: file, Count: count, Detail: detail, Severity: k.Severity, Effect: k.Effect}
}
