// Package pprof reads the profiles of Go's runtime, of gperftools and of whatever else writes pprof's format.
package pprof

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// Reader reads pprof profiles.
type Reader struct{}

// Describe names the format.
func (Reader) Describe() string { return "pprof profiles (Go, gperftools and others)" }

// Claim takes each profile as a process of its own.
func (Reader) Claim(folder *sink.Folder) *sink.Run {
	return single.Format{Name: "pprof", Recognise: recognise, Read: read}.Claim(folder)
}

func read(ctx context.Context, file *single.File) error {
	content, err := file.ReadAll(limits.TreeBytes)
	if err != nil {
		return err
	}
	if countRecords(content) > limits.TreeRecords {
		return limits.Exceeded("it holds more than %d samples, labels, locations and names", limits.TreeRecords)
	}
	p, err := profile.ParseData(content)
	if err != nil {
		return fmt.Errorf("the pprof profile is damaged or cut short: %w", err)
	}
	if err := p.RemoveUninteresting(); err != nil {
		return err
	}
	if len(p.Sample) == 0 {
		file.Problem(sink.CutProfile, 1, "it holds no sample")
		return nil
	}
	out, metrics := file.Out, declareMetrics(file.Out, p)
	out.Input().Metadata = metadata(p)
	frames := frameCache{out: out, byLocation: map[*profile.Location][]sink.FrameRef{}}
	var costs single.Costs
	var unnamed int64
	for _, g := range groups(p, file.Identity()) {
		out.BeginProfile(g.Identity)
		for _, sample := range g.samples {
			at := cct.Root
			for _, location := range slices.Backward(sample.Location) {
				if err := ctx.Err(); err != nil { // each may stand for a million frames
					return err
				}
				for _, frame := range frames.of(location) {
					at = out.Child(at, frame)
				}
			}
			if len(sample.Location) > 0 && len(sample.Location[0].Line) == 0 {
				unnamed++
			}
			for i, value := range sample.Value {
				costs.Add(at, metrics[i].id, float64(value)*metrics[i].factor)
			}
		}
		costs.Flush(out)
	}
	file.Problem(sink.UnnamedSamples, unnamed, "%s in code without a name; 'pprof -proto BINARY FILE' writes a profile with names", text.Count(unnamed, "stack"))
	return nil
}

// group is the samples with the same labels, which make one profile.
type group struct {
	sink.Identity
	samples []*profile.Sample
}

var sharedLibrary = regexp.MustCompile(`\.so\b[^/]*$`)

func groups(p *profile.Profile, process sink.Identity) []*group {
	if len(p.Mapping) > 0 && p.Mapping[0].File != "" && !sharedLibrary.MatchString(p.Mapping[0].File) {
		process.Program = path.Base(p.Mapping[0].File)
	}
	var all []*group
	byIdentity := map[sink.Identity]*group{}
	for _, sample := range p.Sample {
		who := identity(sample, process)
		g := byIdentity[who]
		if g == nil {
			g = &group{Identity: who}
			byIdentity[who], all = g, append(all, g)
		}
		g.samples = append(g.samples, sample)
	}
	return all
}

// identity reads a sample's labels. Other numbers than these, such as the size of an allocation, are no part of it.
func identity(sample *profile.Sample, who sink.Identity) sink.Identity {
	number := func(key string) schemas.Null[int64] {
		if values := sample.NumLabel[key]; len(values) > 0 {
			return schemas.Some(values[0])
		}
		return schemas.Null[int64]{}
	}
	if who.PID, who.Thread = number("pid"), cmp.Or(number("tid"), number("thread")); who.PID.Valid {
		who.Process = ""
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(sample.Label)) {
		pairs = append(pairs, key+"="+strings.Join(sample.Label[key], ","))
	}
	who.Name = strings.ToValidUTF8(strings.Join(pairs, " "), "\uFFFD")
	return who
}

type metric struct {
	id     sink.MetricID
	factor float64 // from the file's unit to hpcq's
}

var commonTimes = map[string]string{"cpu": schemas.CPUTime, "cpu_time": schemas.CPUTime, "wall": schemas.WallTime, "wall_time": schemas.WallTime}

func declareMetrics(out *sink.Sink, p *profile.Profile) []metric {
	metrics, names := make([]metric, len(p.SampleType)), sink.MetricNames{}
	for i, t := range p.SampleType {
		unit, factor, _ := single.Unit(t.Unit)
		own := sink.SnakeCase(t.Type)
		m := sink.Metric{Unit: unit, Kind: schemas.CostMetric, SourceName: strings.ToValidUTF8(t.Type, "\uFFFD"), SourceScale: 1 / factor}
		if common := commonTimes[own]; common != "" && unit == schemas.Nanoseconds {
			m.Name = names.Take(common, own)
		} else if m.Name = names.Take(own); own == "samples" && unit == schemas.Count {
			m.Unit = schemas.Samples
		}
		if of := p.PeriodType; of != nil && of.Type == t.Type && of.Unit == t.Unit {
			m.Period = p.Period
		}
		metrics[i] = metric{out.Metric(m), factor}
	}
	return metrics
}

func metadata(p *profile.Profile) string {
	object, _ := json.Marshal(struct { // numbers and strings always can be
		Time     int64    `json:"time_nanos,omitempty"`
		Duration int64    `json:"duration_nanos,omitempty"`
		Comments []string `json:"comments,omitempty"`
	}{p.TimeNanos, p.DurationNanos, p.Comments})
	return string(object)
}
