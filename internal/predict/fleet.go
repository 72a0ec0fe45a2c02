package predict

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/sheet"
	"github.com/hpcq/hpcq/internal/stats"
	"github.com/hpcq/hpcq/internal/text"
)

// workload is one of the history, or a job.
type workload struct {
	number             int // in the order of names
	name, key, variant string
	family, fold       string
	features           values  // less those that belong to a run
	runs               []run   // by hardware
	memoryGB           float64 // the most that any of its rows gives
	named              []int   // the hardware in its rows, with or without a throughput
	isRecalled         bool    // the runs of a job are those that the history has of it
}

// run is the median of what a workload has done on one kind of hardware.
type run struct {
	hardware          int
	throughput, speed float64
	features          values
}

// Fleet is a history and its jobs, ready to be learnt from.
type Fleet struct {
	// Notes say where the input was not taken at its word.
	Notes []string

	catalogue
	features      []feature
	history, jobs []*workload
	// The places of the features that have a meaning, or -1.
	flops, bytes, matmulShare, kernelShare, memory int
}

// NewFleet groups rows into workloads.
func NewFleet(in Input) (*Fleet, error) {
	all := len(in.History.Rows)
	in.History.Rows = slices.DeleteFunc(slices.Clone(in.History.Rows), func(row Row) bool { return row.Throughput == 0 })
	if len(in.History.Rows) == 0 {
		return nil, errors.New("the history has no runs with a throughput")
	}
	kinds, err := newCatalogue(in)
	if err != nil {
		return nil, err
	}
	f := &Fleet{catalogue: kinds, features: featuresOf(&in.History, &in.Jobs)}
	for _, kind := range f.kinds {
		if kind.pricedAs != "" {
			f.note("%s, as the prices call it, is taken to be %s", kind.pricedAs, kind.Name)
		}
	}
	if failed := all - len(in.History.Rows); failed > 0 {
		f.note("left out: %s of the history without a throughput", text.Count(failed, "row"))
	}
	f.flops, f.bytes, f.memory = f.quantity(flopsFeature), f.quantity(bytesFeature), f.quantity(memoryFeature)
	f.matmulShare, f.kernelShare = f.quantity(MatmulShare), f.quantity(KernelShare)

	f.history = f.workloads(&in.History, splitVariants(byName(f.records(&in.History, "the history")), f.features))
	jobs := byName(f.records(&in.Jobs, "the jobs"))
	for place, feature := range f.features {
		if !feature.isOfRun && in.History.column(feature.name) >= 0 && !f.isShare(place) {
			jobs = splitBy(jobs, place)
		}
	}
	f.jobs = f.workloads(&in.Jobs, jobs)
	firstRow := map[string]int{}
	for i, row := range slices.Backward(in.Jobs.Rows) {
		firstRow[folded(row.Workload)] = i
	}
	slices.SortStableFunc(f.jobs, func(a, b *workload) int { return cmp.Compare(firstRow[a.key], firstRow[b.key]) })
	return f, nil
}

func (f *Fleet) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func (f *Fleet) quantity(name string) int {
	return slices.IndexFunc(f.features, func(other feature) bool { return other.categories == nil && sheet.Key(other.name) == sheet.Key(name) })
}

// isShare reports whether a feature is a share of time, which no two runs have alike.
func (f *Fleet) isShare(place int) bool {
	return strings.HasSuffix(sheet.Key(f.features[place].name), "share")
}

func (f *Fleet) records(t *Table, title string) []record {
	records, width := make([]record, len(t.Rows)), len(f.features)
	cells := make(values, len(records)*width)
	for i := range records {
		row := &t.Rows[i]
		records[i] = record{row, folded(row.Workload), -1, cells[i*width:][:width]}
		if row.Throughput > 0 {
			records[i].hardware = f.place[row.Hardware]
		}
	}
	for place := range f.features {
		column, strays, example := t.column(f.features[place].name), 0, ""
		for _, r := range records {
			value := r.feature(column)
			if r.features[place] = f.features[place].encode(value); math.IsNaN(r.features[place]) && !value.isMissing() && !value.isNone() {
				strays, example = strays+1, cmp.Or(example, value.Word)
			}
		}
		if strays > 0 {
			f.note("%s holds numbers, so in %s of %s a value such as %.40q counts as missing", f.features[place].name, text.Count(strays, "row"), title, example)
		}
	}
	return records
}

func (f *Fleet) workloads(t *Table, groups [][]record) (all []*workload) {
	for _, namesakes := range runsOf(groups, func(a, b []record) bool { return a[0].key == b[0].key }) {
		var settings []int
		for place, records := 0, slices.Concat(namesakes...); place < len(f.features) && len(namesakes) > 1; place++ {
			if !f.features[place].isOfRun && varies(records, place) {
				settings = append(settings, place)
			}
		}
		for _, group := range namesakes {
			w := f.workload(group)
			for _, place := range settings {
				name := f.features[place].name
				w.variant = strings.TrimPrefix(w.variant+", "+name+"="+group[0].feature(t.column(name)).String(), ", ")
			}
			w.number, all = len(all), append(all, w)
		}
	}
	return all
}

func (f *Fleet) workload(records []record) *workload {
	w := &workload{name: records[0].Workload, key: records[0].key, features: slices.Clone(records[0].features)}
	for _, r := range records {
		w.family, w.fold = cmp.Or(w.family, folded(r.Family)), cmp.Or(w.fold, r.Fold)
		w.features.fill(r.features)
		if w.memoryGB = max(w.memoryGB, r.features.amount(f.memory)); r.Hardware != "" {
			w.named = append(w.named, f.place[r.Hardware])
		}
	}
	for place, feature := range f.features {
		if feature.isOfRun {
			w.features[place] = math.NaN()
		}
	}
	for _, repeats := range runsOf(records, sameHardware) {
		if middle := repeats[len(repeats)/2]; middle.hardware >= 0 {
			throughputs := make([]float64, len(repeats))
			for i, r := range repeats {
				throughputs[i] = r.Throughput
			}
			throughput := stats.Median(throughputs)
			middle.features.fill(w.features)
			w.runs = append(w.runs, run{middle.hardware, throughput, math.Log(throughput), middle.features})
		}
	}
	return w
}

func (w *workload) isCompared() bool { return len(w.runs) > 1 }

// runOn returns nil if the workload has not run there.
func (w *workload) runOn(hardware int) *run {
	if i, ok := slices.BinarySearchFunc(w.runs, hardware, func(r run, hardware int) int { return r.hardware - hardware }); ok {
		return &w.runs[i]
	}
	return nil
}
