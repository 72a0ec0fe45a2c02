package closed_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/schemas"
)

const systemsReport = "NVIDIA Tegra Profiler Report 2025"

func TestReportsAreAnsweredWithTheirCommand(t *testing.T) {
	t.Chdir(ingesttest.Files(t, "-my $run.nsys-rep", systemsReport, "renamed", "NVR\x00", "new.ncu-repz", "unknown"))
	for name, want := range map[string]string{
		"-my $run.nsys-rep": "this is a report of Nsight Systems; run: nsys export --type sqlite --output './-my $run'.sqlite './-my $run.nsys-rep'",
		"renamed":           "ncu --import renamed --csv --page raw --print-units base > renamed.raw.csv",
		"new.ncu-repz":      "ncu --import new.ncu-repz --csv --page source --print-source sass > new.source.csv",
	} {
		if _, err := ingesttest.Try(t, ingest.Options{}, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestReportsBesideExports(t *testing.T) {
	export := fixture.SQLite(t, "CREATE TABLE StringIds (id, value)",
		"CREATE TABLE NVTX_EVENTS AS SELECT 1 AS start, 2 AS end, 59 AS eventType, 1 AS globalTid, 'a' AS text")
	dir := ingesttest.Files(t, "rank1.nsys-rep", systemsReport, "rank1.sqlite", export, "rank10.nsys-rep", systemsReport)
	db := ingesttest.Ingest(t, dir)
	db.WantProblem("closed_format", filepath.Join(dir, "rank10.nsys-rep"))
	ingesttest.Equal(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), 1)

	fixture.WantRefusal(t, "a.sqlite.gz: this is a compressed SQLite file", "a.sqlite.gz", fixture.Gzip(t, export))
}
