package perf_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/schemas"
)

const program = `int getpid(void); static inline __attribute__((always_inline)) double step(double x) {
  return x * 1.0000001 + 0.5;
}
__attribute__((noinline)) double spin(void) {
  volatile double x = getpid() > 0; // a function that calls none gets no frame pointer
  for (long i = 0; i < 20000000; i++) x = step(x);
  return x;
}
int main(void) {
  return spin() < 0;
}
`

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// record returns a folder with a program and its perf.data.
func record(t *testing.T) string {
	t.Helper()
	dir := ingesttest.Files(t, "app.c", program)
	if err := exec.Command("perf", "record", "-N", "-e", "cpu-clock:u", "-o", filepath.Join(t.TempDir(), "probe"), "true").Run(); err != nil {
		t.Skip("perf cannot record here:", err)
	}
	shell(t, dir, "gcc -O1 -g -fno-omit-frame-pointer -no-pie app.c -o app; perf record -N -q -e cpu-clock:u -F 999 -g -o perf.data ./app")
	return dir
}

func TestDataAgreesWithPerfReport(t *testing.T) {
	dir := record(t)
	count := regexp.MustCompile(`Event count \(approx.\): (\d+)`).FindStringSubmatch(shell(t, dir, "perf report -i perf.data --stdio -g none"))
	want, _ := strconv.ParseFloat(count[1], 64)
	shell(t, dir, "gzip -c perf.data > packed; perf script -i perf.data > perf.txt; cp perf.data perf.data.old")
	for _, name := range []string{"perf.data", "packed"} {
		db := ingesttest.Ingest(t, filepath.Join(dir, name))
		ingesttest.Equal(t, name, db.Metric("cpu_time").Total.Value, want)
		if spin := db.Inclusive("cpu_time", "spin"); spin < want/2 {
			t.Errorf("%s: spin has %v of %v", name, spin, want)
		}
	}
	db := ingesttest.Ingest(t, dir)
	ingesttest.Equal(t, "the run with its text and its copy", db.Metric("cpu_time").Total.Value, want)
	ingesttest.Equal(t, "what is kept", ingesttest.Rows(db, schemas.Inputs)[0].Path, "perf.txt")

	if err := os.Truncate(filepath.Join(dir, "perf.data"), 150); err != nil {
		t.Fatal(err)
	}
	if _, err := ingesttest.Try(t, ingest.Options{}, filepath.Join(dir, "perf.data")); err == nil || !strings.Contains(err.Error(), "perf.data: perf script cannot read it") {
		t.Errorf("a cut file: %v", err)
	}
}

func TestLinesComeFromTheBuildThatRan(t *testing.T) {
	const deepest = "main > app.c:10 > spin > app.c:6 > step > app.c:2"
	dir := record(t)
	hasLines := func(options ingest.Options) bool {
		db, err := ingesttest.Try(t, options, filepath.Join(dir, "perf.data"))
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(slices.Collect(maps.Keys(db.Costs("cpu_time"))), func(path string) bool { return strings.HasSuffix(path, deepest) })
	}
	ingesttest.Equal(t, "as built", hasLines(ingest.Options{}), true)
	ingesttest.WantSameWhenSharded(t, filepath.Join(dir, "perf.data"))
	ingesttest.Equal(t, "with --no-binaries", hasLines(ingest.Options{NoBinaries: true}), false)
	shell(t, dir, "gcc -O1 -g -fno-omit-frame-pointer -no-pie app.c -o app -Wl,--build-id=md5")
	ingesttest.Equal(t, "rebuilt", hasLines(ingest.Options{}), false)
}

func TestDataWithoutPerf(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := ingesttest.Files(t, "perf.data", "PERFILE2", "perf.txt", twoSamples)
	ingesttest.Ingest(t, dir).WantProblem("needs_perf", "not on PATH")
	if _, err := ingesttest.Try(t, ingest.Options{}, filepath.Join(dir, "perf.data")); err == nil || !strings.Contains(err.Error(), "not on PATH") {
		t.Errorf("alone: %v", err)
	}
}

func TestDataRunsNothingButPerf(t *testing.T) {
	dir := record(t)
	shell(t, dir, "perf record -N -q -e cpu-clock:u -F 199 --call-graph dwarf -o perf.data ./app") // for whose frames perf asks addr2line
	shell(t, dir, `mkdir bin; for tool in sh addr2line objdump less; do printf '#!/bin/sh\necho $0 >> %s/ran\n' "$PWD" > bin/$tool; chmod +x bin/$tool; done`)
	t.Setenv("PERF_EXEC_PATH", filepath.Join(dir, "bin")) // perf looks there, then beside itself, and only then on PATH
	t.Setenv("PAGER", "less")
	ingesttest.Ingest(t, filepath.Join(dir, "perf.data"))
	if ran, err := os.ReadFile(filepath.Join(dir, "ran")); err == nil {
		t.Errorf("it ran %s", ran)
	}

	shell(t, dir, "rm app; mkfifo app")
	ingesttest.Ingest(t, filepath.Join(dir, "perf.data")).WantProblem("unnamed_samples", "without a name")
}
