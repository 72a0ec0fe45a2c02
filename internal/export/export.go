// Package export writes a database, or a part of it, in the formats of other tools.
package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// Format names a way to export.
type Format string

// The formats. Arrow makes a folder; each of the others, one file.
const (
	Pprof      Format = "pprof"
	Folded     Format = "folded"
	Speedscope Format = "speedscope"
	Hatchet    Format = "hatchet"
	Chrome     Format = "chrome"
	Arrow      Format = "arrow"
	HTML       Format = "html"
)

// Formats lists them.
var Formats = []Format{Pprof, Folded, Speedscope, Hatchet, Chrome, Arrow, HTML}

// suffixes are tried in order.
var suffixes = []struct {
	suffix string
	format Format
}{
	{".pb", Pprof}, {".pprof", Pprof}, {".folded", Folded}, {".collapsed", Folded}, {".speedscope.json", Speedscope},
	{".hatchet", Hatchet}, {".json", Chrome}, {".arrow", Arrow}, {".html", HTML},
}

// FormatOf returns the format that a file's name suggests, or "".
func FormatOf(path string) Format {
	name := strings.TrimSuffix(strings.TrimRight(strings.ToLower(path), "/"), ".gz")
	for _, s := range suffixes {
		if strings.HasSuffix(name, s.suffix) {
			return s.format
		}
	}
	return ""
}

// Source is what is to be exported.
type Source struct {
	DB        *rundb.DB
	Name      string // of the run, for titles
	Selection rundb.Selection
}

// Result says what was written.
type Result struct {
	// Contents is a phrase such as "120 call paths of cpu_time".
	Contents string
	// Notes tell the user what was left out, and what to do about it.
	Notes []string
}

var writers = map[Format]func(context.Context, *bufio.Writer, Source) (Result, error){
	Pprof: writePprof, Folded: writeFolded, Speedscope: writeSpeedscope, Hatchet: writeHatchet, Chrome: writeChrome, HTML: writeHTML,
}

// Write exports in any format but Arrow, with gzip if packed is set. pprof's format is always packed.
func Write(ctx context.Context, out io.Writer, format Format, packed bool, source Source) (Result, error) {
	finish := func() error { return nil }
	if packed || format == Pprof {
		packer := gzip.NewWriter(out)
		out, finish = packer, packer.Close
	}
	// The writers leave a failure to write for Flush to report.
	buffered := bufio.NewWriterSize(out, 256<<10)
	result, err := writers[format](ctx, buffered, source)
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return result, err
	}
	return result, finish()
}

// profile sums the metrics that were asked for, or else the default ones and then those that more picks from the others.
func (s Source) profile(ctx context.Context, more func([]schemas.Metric) []schemas.Metric) (*rundb.Profile, error) {
	p, err := s.DB.Profile(ctx, s.Selection)
	if err != nil {
		return nil, err
	} else if len(p.Columns) == 0 {
		return nil, errors.New("no metric has a value, so there is nothing to export")
	}
	for _, column := range p.Columns {
		if column.Metric.Kind != schemas.CostMetric {
			return nil, fmt.Errorf("metric %q is a formula, and an export holds only what can be summed", column.Metric.Name)
		}
	}
	if more == nil || len(s.Selection.Metrics) > 0 {
		return p, nil
	}
	selection := s.Selection
	selection.Metrics = metricNames(p)
	for _, m := range more(p.Metrics) {
		if m.Kind == schemas.CostMetric && !slices.Contains(selection.Metrics, m.Name) {
			selection.Metrics = append(selection.Metrics, m.Name)
		}
	}
	if len(selection.Metrics) == len(p.Sums) {
		return p, nil
	}
	return s.DB.Profile(ctx, selection)
}

func everyMetric(metrics []schemas.Metric) []schemas.Metric { return metrics }

func metricNames(p *rundb.Profile) (names []string) {
	for _, sums := range p.Sums {
		names = append(names, sums.Metric.Name)
	}
	return names
}
