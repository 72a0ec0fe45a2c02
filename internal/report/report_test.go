package report_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
)

const recorded = "../../testdata/hpctoolkit/"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type page func(io.Writer, report.Screen) error

func (p page) on(t *testing.T, screen report.Screen) string {
	t.Helper()
	var out strings.Builder
	must(t, p(&out, screen))
	return out.String()
}

// pagesOf returns the summary of an input and its views.
func pagesOf(t *testing.T, input string, options ingest.Options) map[report.View]page {
	t.Helper()
	dir := t.TempDir()
	_, err := ingest.Ingest(t.Context(), []string{input}, dir, options)
	must(t, err)
	db, err := rundb.Open(dir)
	must(t, err)
	defer db.Close()
	summary, err := report.Summarise(t.Context(), db, "db")
	must(t, err)
	profile, err := db.Profile(t.Context(), rundb.Selection{})
	must(t, err)
	pages := map[report.View]page{"summary": func(out io.Writer, screen report.Screen) error { return summary.WriteText(out, screen, true) }}
	for _, view := range report.Views {
		pages[view] = report.New(profile, report.Options{View: view, Threshold: 3}).WriteText
	}
	return pages
}

var styles = regexp.MustCompile("\x1b\\[[0-9]*m")

func TestEveryWidthFits(t *testing.T) {
	for _, name := range []string{"mpi-late-rank", "opencl-two-queues", "inlined-cxx", "compiler"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for view, p := range pagesOf(t, recorded+name+"/measurements", ingest.Options{}) {
				for width := 20; width <= 160; width++ {
					for line := range strings.Lines(p.on(t, report.Screen{Width: width, Styled: width%2 == 0})) {
						if isCommand := strings.HasPrefix(line, "  hpcq "); text.Width(line) > width && !isCommand {
							t.Fatalf("%s: wider than %d: %s", view, width, line)
						}
					}
				}
				if styled := p.on(t, report.Screen{Width: 80, Styled: true}); styles.ReplaceAllString(styled, "") != p.on(t, report.Screen{Width: 80}) {
					t.Errorf("%s: styles change the text:\n%s", view, styled)
				}
			}
		})
	}
}

func TestANarrowScreenKeepsAddresses(t *testing.T) {
	flat := pagesOf(t, recorded+"recursion/measurements", ingest.Options{NoBinaries: true})[report.Flat].on(t, report.Screen{Width: 30})
	if !regexp.MustCompile(`(?m)  rec\w*…\+0x[0-9a-f]{4}$`).MatchString(flat) {
		t.Errorf("no address is whole:\n%s", flat)
	}
}

func TestControlBytesNeverReachTheScreen(t *testing.T) {
	profile, err := os.ReadFile(recorded + "recursion/measurements/recursion-000000-000-007f0100-8927-0.hpcrun")
	must(t, err)
	profile = bytes.ReplaceAll(profile, []byte("recursion"), []byte("\x1b[2J\r\xff\u202e"))
	profile = bytes.ReplaceAll(profile, []byte("CPUTIME"), []byte("\x1b]0;\n\a."))
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.hpcrun"), profile, 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "\x1b[H.hpcrun"), nil, 0o666))
	for view, p := range pagesOf(t, dir, ingest.Options{}) {
		shown := p.on(t, report.Screen{})
		if oneLine := strings.ReplaceAll(shown, "\n", " "); text.Safe(oneLine) != oneLine || !strings.Contains(shown, `\x1b[2J\x0d�\u202e+0x`) {
			t.Errorf("%s: %q", view, shown)
		}
	}
}
