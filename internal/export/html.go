package export

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"path"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

//go:embed page
var pageFiles embed.FS

// scripts are joined in this order.
var scripts = []string{"common.js", "flame.js", "timeline.js", "tables.js", "main.js"}

// A page is for sending, so what it holds is bounded whatever the run.
const (
	maxProblemsOfKind = 3
	maxNameCells      = 1000
)

// page is what the template shows.
type page struct {
	Title, Name string
	Facts       []fact
	Scope       []string
	Problems    []problemKind
	Data        pageData

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// pageData is what the scripts draw. Frames are given by their place in Frames.
type pageData struct {
	Frames      []pageFrame   `json:"frames"`
	Metrics     []pageMetric  `json:"metrics"`
	Tree        flameTree     `json:"tree"`
	Kernels     []kernelRow   `json:"kernels"`
	Timeline    *pageTimeline `json:"timeline"`
	MoreKernels int           `json:"moreKernels"`

	places map[cct.Frame]int
}

type pageFrame struct {
	Name   string   `json:"name"`
	Short  string   `json:"short"`
	Kind   cct.Kind `json:"kind"`
	Where  string   `json:"where"`
	Colour string   `json:"colour"`
}

var lightTheme = palette.New(false, false)

func (d *pageData) frame(f *cct.Frame) int {
	place, ok := d.places[*f]
	if !ok {
		r, g, b, _ := lightTheme.Block(f).Bg.RGBA()
		where := strings.TrimPrefix(path.Base(cmp.Or(f.File, f.Module)), ".")
		if f.File != "" && f.Line > 0 {
			where += fmt.Sprint(":", f.Line)
		}
		shown := func(name string) string { return text.Truncate(text.Safe(name), maxNameCells) }
		place = len(d.Frames)
		d.places[*f] = place
		d.Frames = append(d.Frames, pageFrame{shown(f.Name), shown(f.ShortName()), f.Kind, shown(where), fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)})
	}
	return place
}

func writeHTML(ctx context.Context, out *bufio.Writer, source Source) (Result, error) {
	summary, err := report.Summarise(ctx, source.DB, source.Name)
	if err != nil {
		return Result{}, err
	}
	profile, err := source.profile(ctx, func(metrics []schemas.Metric) (leading []schemas.Metric) {
		for _, m := range summary.LeadingMetrics() {
			leading = append(leading, metricset.FirstNamed(metrics, m.Name)...)
		}
		return leading
	})
	if err != nil {
		return Result{}, err
	}
	p := page{Title: cmp.Or(summary.Program, source.Name), Name: source.Name, Data: pageData{places: map[cct.Frame]int{}}}
	p.Problems = byKind(summary.Problems)
	all := functionPaths(profile)
	if _, err := all.each(ctx, func(cct.ID, []cct.ID) {}); err != nil {
		return Result{}, err
	}
	p.Data.addProfile(all)
	if err := p.Data.addKernels(ctx, source, profile); err != nil {
		return Result{}, err
	}
	if err := p.Data.addTimeline(ctx, source); err != nil {
		return Result{}, err
	}
	p.describe(summary, profile)

	parts := []string{"a flame graph of " + text.Count(len(p.Data.Tree.Parent), "node")}
	if t := p.Data.Timeline; t != nil {
		parts = append(parts, "a timeline of "+text.Count(len(t.Labels), "row"))
	}
	if n := len(p.Data.Kernels); n > 0 {
		parts = append(parts, text.Count(n, "kernel"))
	}
	return Result{Contents: strings.Join(parts, ", ")}, p.write(out)
}

func (p *page) write(out *bufio.Writer) error {
	read := func(name string) string {
		content, _ := pageFiles.ReadFile("page/" + name) // it is part of the program
		return string(content)
	}
	script := `"use strict";` + "\n"
	for _, name := range scripts {
		script += read(name)
	}
	hash := sha256.Sum256([]byte(script))
	p.Style, p.Script, p.ScriptHash = template.CSS(read("page.css")), template.JS(script), base64.StdEncoding.EncodeToString(hash[:])
	layout, err := template.New("page").Funcs(template.FuncMap{"safe": text.Safe, "json": scriptData}).Parse(read("page.html"))
	if err != nil {
		return err
	}
	return layout.Execute(out, p)
}

// scriptData is JSON that cannot end its script element, as Marshal escapes every < in it.
func scriptData(data pageData) (template.JS, error) {
	encoded, err := json.Marshal(data)
	return template.JS(text.SafeJSON(string(encoded))), err
}
