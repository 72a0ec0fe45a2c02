package picture

import (
	"math"

	"github.com/hpcq/hpcq/cct"
)

// Data is a sheet as --format json prints it. Times are in ns since the Unix epoch.
type Data struct {
	RunStartNS    int64          `json:"run_start_ns"`
	StartNS       int64          `json:"start_ns"`
	CellNS        int64          `json:"cell_ns"`
	Cells         int            `json:"cells"`
	Depth         int            `json:"depth"`
	Approximate   bool           `json:"approximate"`
	HiddenThreads int            `json:"hidden_threads"`
	RecordedNS    float64        `json:"recorded_ns"`
	Functions     []functionData `json:"functions"`
	Rows          []rowData      `json:"rows"`
	Counters      []counterData  `json:"counters"`
}

type functionData struct {
	Name      string  `json:"name"`
	ShortName string  `json:"short_name"`
	Module    string  `json:"module,omitempty"`
	NS        float64 `json:"time_ns"`
}

type rowData struct {
	Label string   `json:"label"`
	Lanes []string `json:"lanes"`
	// Function is a place in Data.Functions, or null. Busy is null where nothing was recorded.
	Function []*int     `json:"function"`
	Busy     []*float32 `json:"busy"`
}

type counterData struct {
	Name   string     `json:"name"`
	Unit   string     `json:"unit,omitempty"`
	Values []*float64 `json:"values"`
}

// Data returns the sheet's figures.
func (s *Sheet) Data() Data {
	d := Data{
		RunStartNS: s.timeline.Start, StartNS: s.window.Start, CellNS: s.window.CellNS, Cells: s.window.Cells, Depth: s.depth,
		Approximate: s.picture.Approximate, HiddenThreads: s.hidden, RecordedNS: s.picture.RecordedNS, Functions: []functionData{}, Counters: []counterData{},
	}
	key := func(f *cct.Frame) [2]string { return [2]string{f.Name, f.Module} }
	places := map[[2]string]*int{}
	for i, share := range s.picture.Shares {
		f := share.Function
		places[key(f)], d.Functions = &i, append(d.Functions, functionData{f.Name, f.ShortName(), f.Module, math.Round(share.NS)})
	}
	for i, strip := range s.picture.Rows {
		row := rowData{Label: s.labels[i], Function: make([]*int, d.Cells), Busy: make([]*float32, d.Cells)}
		for _, lane := range s.groups[i] {
			row.Lanes = append(row.Lanes, s.timeline.Lanes[lane].Label)
		}
		for x, cell := range strip.Cells {
			if cell.Function != nil {
				row.Function[x] = places[key(cell.Function)]
			}
			if !cell.Unrecorded {
				row.Busy[x] = &cell.Busy
			}
		}
		d.Rows = append(d.Rows, row)
	}
	for _, series := range s.series {
		counter := counterData{series.Name, series.Unit, make([]*float64, d.Cells)}
		for x, value := range series.Values {
			if !math.IsNaN(value) {
				counter.Values[x] = &value
			}
		}
		d.Counters = append(d.Counters, counter)
	}
	return d
}
