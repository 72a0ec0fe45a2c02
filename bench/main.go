// Command bench measures hpcq on large generated inputs, beside a yardstick and
// the peers in the same run. docs/performance.md has the method and the current figures.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/heappace"
)

type bench struct{ hpcq, shared, work string }

// section is one table of results.
type section struct {
	name string
	run  func(bench) error
}

var sections = []section{
	{"hpctoolkit", bench.hpctoolkit},
	{"profiles", bench.profiles},
	{"billion", bench.billion},
	{"shards", bench.shards},
	{"kineto", bench.kineto},
	{"windows", bench.windows},
	{"diff", bench.diff},
	{"verdicts", bench.verdicts},
	{"tune", bench.tune},
	{"nsys", bench.nsys},
	{"sizes", bench.sizes},
	{"tui", bench.tui},
	{"analyses", bench.analyses},
	{"timeline", bench.timeline},
	{"predict", bench.predict},
	{"values", bench.values},
}

func main() {
	var b bench
	flag.StringVar(&b.hpcq, "hpcq", "", "the binary to measure (default: build ./cmd/hpcq)")
	flag.StringVar(&b.shared, "shared", "../shared", "the folder that holds the scaling tools and the corpus")
	flag.StringVar(&b.work, "work", filepath.Join(os.TempDir(), "hpcq-bench"), "where inputs are generated and kept")
	peerInput := flag.String(readJSONFlag, "", "only run DuckDB's read_json on this file")
	firstFrame := flag.String(firstFrameFlag, "", "only draw the first frame of this database")
	profileKeys := flag.String(profileKeyFlag, "", "only time keys in the profile views of this database")
	timelineKeys := flag.String(timelineKeyFlag, "", "only time keys in the timeline of this database")
	export := flag.String(scanFlag, "", "only scan this Nsight Systems export")
	flag.Parse()
	log.SetFlags(0)
	heappace.Start() // as in hpcq, whose views run in this process
	var err error
	switch {
	case *peerInput != "":
		err = readJSON(*peerInput)
	case *firstFrame+*profileKeys != "":
		err = driveViews(*firstFrame+*profileKeys, *firstFrame != "")
	case *timelineKeys != "":
		err = driveTimeline(*timelineKeys)
	case *export != "":
		err = scanExport(*export)
	default:
		err = b.run(flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(names []string) error {
	var known []string
	for _, s := range sections {
		known = append(known, s.name)
	}
	if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
		return fmt.Errorf("the sections are %s", strings.Join(known, ", "))
	}
	if err := os.MkdirAll(b.work, 0o777); err != nil {
		return err
	}
	if b.hpcq == "" {
		b.hpcq = filepath.Join(b.work, "hpcq")
		if _, err := once("go", "build", "-o", b.hpcq, "./cmd/hpcq"); err != nil {
			return err
		}
	}
	for _, s := range sections {
		if len(names) == 0 || slices.Contains(names, s.name) {
			if err := s.run(b); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			fmt.Println()
		}
	}
	return nil
}

// generate scales a recorded run up, unless that was done before, and returns the folder.
func (b bench) generate(name, tool, recorded string, scaling ...string) (string, error) {
	scaled := filepath.Join(b.work, name)
	if _, err := os.Stat(scaled); err == nil {
		return scaled, nil
	}
	partial := scaled + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if _, err := once(append([]string{"python3", filepath.Join(b.shared, "tools", tool), recorded, partial}, scaling...)...); err != nil {
		return "", err
	}
	return scaled, os.Rename(partial, scaled)
}

func (b bench) ingest(input, db string, flags ...string) []string {
	return append([]string{b.hpcq, "ingest", input, "-o", db, "--force", "--no-binaries"}, flags...)
}

func yardstick(dir string) []string { return []string{"sh", "-c", `cd "$0" && cat -- * | md5sum`, dir} }

func header(titles ...string) {
	row(titles...)
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// against prints a figure with the most that it may be, if that is not 0.
func against(format string, value, target float64) string {
	switch {
	case target == 0:
		return fmt.Sprintf(format, value)
	case value > target:
		return fmt.Sprintf(format+" (%g, MISSED)", value, target)
	default:
		return fmt.Sprintf(format+" (%g)", value, target)
	}
}

// targets are the most that an ingest may take; 0 for no limit.
type targets struct{ yardsticks, peakMiB, outputMB float64 }

var ingestTitles = []string{"input", "tool", "CPU, s", "yardsticks (target)", "cores", "peak MiB (target)", "output MB (target)"}

func ingestCells(input, tool string, c cost, yardstick float64, output string, most targets) []string {
	size := ""
	if output != "" {
		size = against("%.1f", megabytes(output), most.outputMB)
	}
	return []string{
		input, tool, fmt.Sprintf("%.2f", c.cpu), against("%.2f", c.cpu/yardstick, most.yardsticks),
		fmt.Sprintf("%.1f", c.cpu/c.wall), against("%.0f", c.peakMiB, most.peakMiB), size,
	}
}

func megabytes(path string) (size float64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error { // the tool has just written it
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += float64(info.Size()) / 1e6
			}
		}
		return err
	})
	return size
}
