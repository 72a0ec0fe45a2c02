package report

import (
	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

type jsonReport struct {
	View          View                `json:"view"`
	Metric        string              `json:"metric"`
	Unit          string              `json:"unit"`
	Total         *float64            `json:"total"`
	ElapsedNS     schemas.Null[int64] `json:"elapsed_ns"`
	Peer          string              `json:"peer"`
	Peers         int32               `json:"peers"`
	HiddenThreads int32               `json:"hidden_threads"`
	OnlySteps     string              `json:"only_steps,omitempty"`
	Folded        []string            `json:"folded,omitempty"`
	Charge        string              `json:"charge,omitempty"`
	Rows          []jsonRow           `json:"rows"`
}

type jsonRow struct {
	Depth     int      `json:"depth"`
	Kind      cct.Kind `json:"kind"`
	Name      string   `json:"name"`
	Module    string   `json:"module,omitempty"`
	File      string   `json:"file,omitempty"`
	Line      int32    `json:"line,omitempty"`
	Instances int32    `json:"instances"`
	jsonCosts
	Mean    *float64             `json:"mean,omitempty"`
	Max     *float64             `json:"max,omitempty"`
	MaxAt   string               `json:"max_at,omitempty"`
	Metrics map[string]jsonCosts `json:"other_metrics,omitempty"`
}

type jsonCosts struct {
	Inclusive        *float64 `json:"inclusive"`
	Exclusive        *float64 `json:"exclusive"`
	InclusivePercent *float64 `json:"inclusive_percent,omitempty"`
	ExclusivePercent *float64 `json:"exclusive_percent,omitempty"`
}

// MarshalJSON gives the rows in the order of the table; each is below the last one before it with a lesser depth.
func (r *Report) MarshalJSON() ([]byte, error) {
	first := r.Profile.Columns[0]
	doc := jsonReport{
		View: r.View, Metric: first.Metric.Name, Unit: first.Metric.Unit, Total: valueOf(first, r.Total.Inclusive),
		ElapsedNS: r.Profile.Run.ElapsedNS, Peer: r.Profile.Peer, Peers: r.Profile.Peers, HiddenThreads: r.Profile.Hidden,
		OnlySteps: r.Profile.Run.OnlySteps, Folded: folded(r.Profile.Folded), Charge: chargedTo(r.Profile),
	}
	var add func(rows []*Row, depth int)
	add = func(rows []*Row, depth int) {
		for _, row := range rows {
			doc.Rows = append(doc.Rows, r.jsonRow(row, depth))
			if add(row.Children, depth+1); r.View == HotPath {
				depth++
			}
		}
	}
	add(r.Total.Children, 1)
	return marshal(doc)
}

func (r *Report) jsonRow(row *Row, depth int) jsonRow {
	f := row.Frame
	out := jsonRow{Depth: depth, Kind: f.Kind, Name: f.Name, Module: f.Module, File: f.File, Line: f.Line, Instances: max(row.Instances, 1), Metrics: map[string]jsonCosts{}}
	for i, column := range r.Profile.Columns {
		costs := jsonCosts{Inclusive: valueOf(column, row.Inclusive), Exclusive: valueOf(column, row.Exclusive)}
		if column.Metric.Kind == schemas.CostMetric {
			costs.InclusivePercent, costs.ExclusivePercent = new(r.percent(column, row.Inclusive)), new(r.percent(column, row.Exclusive))
		}
		if i == 0 {
			out.jsonCosts = costs
		} else {
			out.Metrics[column.Metric.Name] = costs
		}
	}
	if r.hasPeaks() && row.Peak.Value != 0 {
		out.Mean, out.Max, out.MaxAt = new(r.mean(row)), new(row.Peak.Value), r.Profile.PeerName(row.Peak.Peer)
	}
	return out
}

func valueOf(column rundb.Column, sums []float64) *float64 {
	if value, ok := column.Value(sums); ok {
		return &value
	}
	return nil
}
