package ingest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hpcq/hpcq/ingest"
	gen "github.com/hpcq/hpcq/ingest/internal/hpcrun/hpcruntest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/values/valuestest"
	"github.com/hpcq/hpcq/schemas"
)

// Generated inputs for the tables that no recorded run fills. The pages measure a kernel of the trace.
const (
	eventsTrace = `{"traceEvents":[
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":7,"tid":7,"ts":10,"dur":5,"args":{"correlation":1}},
{"ph":"X","cat":"kernel","name":"scale","pid":0,"tid":3,"ts":20,"dur":9,"args":{"correlation":1,"stream":3,"device":0}},
{"ph":"C","name":"power","pid":7,"ts":11,"args":{"watts":250}},
{"ph":"i","name":"checkpoint","pid":7,"tid":7,"ts":12,"s":"g"}]}`
	launchColumns = `"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size","Device","CC",`
	launchRow     = `"0","7","app","node","scale","1","3","(32, 1, 1)","(4, 1, 1)","0","9.0",`
	detailsPage   = launchColumns + `"Section Name","Metric Name","Metric Unit","Metric Value","Rule Name","Rule Type","Rule Description"` + "\n" +
		launchRow + `"Speed Of Light","Duration","usecond","9",` + "\n" + launchRow + `"Occupancy","","","","Low","OPT","Use more blocks."` + "\n"
	sourcePage = `"Kernel Name","scale",` + "\n" + `"Address","Source","# Samples","Avg. Threads Executed","stall_long_sb"` + "\n" + `"0x100","EXIT","5","32","5"` + "\n"
	listing    = "Function : scale\n/*0000*/ EXIT ; /* 0x000000000000794d */\n/* 0x000fea0003800000 */\n"
)

func generatedInputs(t *testing.T) string {
	dir := ingesttest.Files(t, "events.json", eventsTrace, "details.csv", detailsPage, "source.csv", sourcePage,
		"notes.txt", "unread", "damaged.hpcrun", strings.Repeat("no profile ", 20))
	copied := valuestest.New().Buffer("", 8).Record('C', "clEnqueueWriteBuffer", 0).Record('X', 1, 0).Record('E', 0, 1, "", 8, 0, "\xab").Record('Z')
	gen.WriteFile(t, dir, "copy.values", copied.Data)
	p := gen.NewProfile(gen.Metric{Name: "GINS", Integer: true})
	p.Main().Placeholder("GPUKernl").Call("gpubins/k.gpubin", 0x100).Set("GINS", 3)
	p.Write(t, dir)
	gen.WriteStruct(t, dir, "gpubins/k.gpubin", `<F n="k.cu">`+gen.Function("sampled", 0x100, 1)+`</F>`)
	return dir
}

// everyTable returns inputs and options that give every stored table a row.
func everyTable(t *testing.T) ([]string, ingest.Options) {
	inputs := []string{generatedInputs(t)}
	for _, name := range []string{
		"hpctoolkit/mpi-late-rank", "hpctoolkit/opencl-two-queues", "hpctoolkit/compiler", "hpctoolkit/partial-unwinds/database", "hpctoolkit/inlined-cxx",
		"pytorch/ddp-two-ranks-cpu", "pytorch/generated-gpu", "damaged/two-files-one-rank", "perf", "pprof", "proton", "triton-viz",
	} {
		inputs = append(inputs, ingesttest.Testdata(name))
	}
	return inputs, ingest.Options{Threads: 2, KeepGoing: true, Listings: []string{filepath.Join(ingesttest.Files(t, "k.sass", listing), "k.sass")}}
}

func TestMergeCarriesEveryTable(t *testing.T) {
	inputs, options := everyTable(t)
	whole := ingestWith(t, options, inputs...)
	for _, table := range schemas.Tables() {
		if whole.Manifest().Rows(table.Name) == 0 {
			t.Errorf("table %s is empty, so nothing shows that a merge carries it: give everyTable an input for it", table.Name)
		}
	}
	options.Memory, options.TempDir = 1<<20, t.TempDir()
	parts, dir := ingesttest.Parts(t, 7, options, inputs...), t.TempDir()
	for _, part := range parts {
		db, err := store.Open(part)
		must(t, err)
		faults, err := db.Check(t.Context())
		must(t, err)
		ingesttest.Equal(t, "the faults of a part", faults, nil)
		must(t, db.Close())
	}
	whole.WantMerged(dir+"/at-once", filepath.Dir(parts[0]))

	_, err := ingest.MergeStage(t.Context(), []string{parts[6], parts[1], parts[3]}, dir+"/first", ingest.Options{})
	must(t, err)
	_, err = ingest.MergeStage(t.Context(), []string{parts[4], dir + "/first", parts[0]}, dir+"/second", ingest.Options{})
	must(t, err)
	staged := []string{parts[5], dir + "/second", parts[2]}
	for i := range 2 {
		must(t, ingest.MergeShare(t.Context(), staged, dir+"/spread", ingest.Shard{Index: i, Count: 2}, ingest.Options{}))
	}
	whole.WantMerged(dir+"/spread", staged...)
}

// No input names a rank here, so ranks follow from all processes; and there are more shards than files.
func TestRanksAreGivenByTheMerge(t *testing.T) {
	dir := ingesttest.Files(t, "a.json", strings.ReplaceAll(eventsTrace, ":7,", ":9,"), "b.json", eventsTrace, "copy.json", eventsTrace)
	whole := ingesttest.Ingest(t, dir)
	whole.WantProblem("duplicate_run", "b.json")
	ingesttest.Equal(t, "ranks", ingesttest.Rows(whole, schemas.Runs)[0].Ranks, 2)
	parts := ingesttest.Parts(t, 4, ingest.Options{}, dir)
	must(t, os.RemoveAll(dir)) // these need no naming
	whole.WantMerged(t.TempDir()+"/db", parts...)
}

func TestArchivesAreUnpackedAgainForTheirNames(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "run.tar")
	must(t, os.WriteFile(archive, tarOf(t, members(t, ingesttest.Recorded("opencl-two-queues"))...), 0o666))
	ingesttest.WantSameWhenSharded(t, archive)
}

func TestMergeTakesOptionsFromTheParts(t *testing.T) {
	options := ingest.Options{NoBinaries: true, NoSources: true, StepPattern: regexp.MustCompile("forward")}
	inputs := []string{ingesttest.Recorded("mpi-late-rank", "measurements"), ingesttest.Testdata("pytorch/generated-gpu")}
	ingestWith(t, options, inputs...).WantMerged(t.TempDir()+"/db", ingesttest.Parts(t, 2, options, inputs...)...)
}

// An option that changes the tables must keep parts apart, or a merge would mix them.
func TestEveryOptionIsAccountedFor(t *testing.T) {
	input := ingesttest.Files(t, "a.json", eventsTrace)
	identity := func(options ingest.Options) string {
		manifest, err := schemas.ReadManifest(ingesttest.Parts(t, 1, options, input)[0])
		must(t, err)
		return manifest.Part.Ingest
	}
	plain := identity(ingest.Options{})
	ofOneProcess := []string{"Force", "Strict", "KeepGoing", "ReplaceStale", "Steps", "Stdin", "Threads", "Memory", "TempDir", "Progress"}
	for field := range reflect.TypeFor[ingest.Options]().Fields() {
		if !field.IsExported() || slices.Contains(ofOneProcess, field.Name) {
			continue
		}
		var options ingest.Options
		switch value := reflect.ValueOf(&options).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Bool:
			value.SetBool(true)
		case reflect.Slice:
			if value.Set(reflect.MakeSlice(field.Type, 1, 1)); field.Name == "Listings" {
				value.Index(0).SetString(filepath.Join(input, "a.json")) // it must exist, though a part does not read it
			}
		default:
			value.Set(reflect.ValueOf(regexp.MustCompile("step")))
		}
		if identity(options) == plain {
			t.Errorf("option %s is missing from settings", field.Name)
		}
	}
}

func TestOnlyWhatIsMissingIsRedone(t *testing.T) {
	input := ingesttest.Copy(t, ingesttest.Recorded("fork-thread-waves", "measurements"))
	whole, parts, dest := ingesttest.Ingest(t, input), ingesttest.Parts(t, 3, ingest.Options{}, input), t.TempDir()+"/db"
	rerun := func(ctx context.Context, options ingest.Options) (wrote []bool) {
		for i, part := range parts {
			did, _, _ := ingest.Part(ctx, []string{input}, part, ingest.Shard{Index: i, Count: 3}, options)
			wrote = append(wrote, did)
		}
		return wrote
	}
	must(t, os.RemoveAll(parts[1]))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rerun(ctx, ingest.Options{Progress: func(p ingest.Phase) {
		if p.Name == "writing" {
			cancel()
		}
	}})
	wantError(t, ingest.CheckParts([]string{parts[0], parts[2]}), parts[1]+": shard 1 of 3 failed: it was interrupted")

	snapshots, err := filepath.Glob(parts[2] + "/part/*")
	must(t, err)
	content := read(t, snapshots[0])
	content[0]++
	must(t, os.WriteFile(snapshots[0], content, 0o666))
	_, err = ingest.MergeStage(t.Context(), parts[2:], dest, ingest.Options{})
	wantError(t, err, snapshots[0]+": the file is damaged")
	ingesttest.Equal(t, "shards that wrote", rerun(t.Context(), ingest.Options{}), []bool{false, true, true})

	// Of two workers of the merge, one does its share twice and the other never.
	share := func() (files []os.FileInfo) {
		must(t, ingest.MergeShare(t.Context(), parts, dest, ingest.Shard{Index: 0, Count: 2}, ingest.Options{}))
		paths, _ := filepath.Glob(dest + ".pieces/*/*/*/0")
		for _, path := range paths {
			info, err := os.Stat(path)
			must(t, err)
			files = append(files, info)
		}
		return files
	}
	first := share()
	ingesttest.Equal(t, "pieces are kept", len(first) > 0 && slices.EqualFunc(first, share(), os.SameFile), true)
	whole.WantMerged(dest, parts...)
	adopted := 0
	for _, name := range contents(t, dest) {
		if info, err := os.Stat(filepath.Join(dest, name)); err == nil && slices.ContainsFunc(first, func(f os.FileInfo) bool { return os.SameFile(f, info) && f.ModTime().Equal(info.ModTime()) }) {
			adopted++
		}
	}
	ingesttest.Equal(t, "files taken from the worker", adopted, len(first))
	ingesttest.Equal(t, "pieces that are left", slices.Contains(contents(t, filepath.Dir(dest)), "db.pieces"), false)

	profiles, _ := filepath.Glob(input + "/*.hpcrun")
	must(t, os.Chtimes(profiles[0], time.Time{}, time.Now().Add(time.Hour)))
	_, _, err = ingest.Part(t.Context(), []string{input}, parts[0], ingest.Shard{Index: 0, Count: 3}, ingest.Options{})
	wantError(t, err, "an ingest with other files")
	must(t, os.RemoveAll(input))
	_, err = ingest.Merge(t.Context(), parts, dest, ingest.Options{Force: true})
	wantError(t, err, "merging needs the inputs")
}

func TestPiecesWithOtherNamesAreWrittenAnew(t *testing.T) {
	input, dest := t.TempDir(), t.TempDir()+"/db"
	p := gen.NewProfile(gen.Metric{Name: "CPUTIME (sec)"})
	p.Main().Call("/bin/app", 0x100).Set("CPUTIME (sec)", 1)
	p.Write(t, input)
	parts := ingesttest.Parts(t, 1, ingest.Options{}, input)
	for i := range 2 {
		gen.WriteStruct(t, input, "/bin/app", `<F n="a.c">`+gen.Function(fmt.Sprint("build", i), 0x100, 1)+`</F>`)
		must(t, ingest.MergeShare(t.Context(), parts, dest, ingest.Shard{Index: i, Count: 2}, ingest.Options{}))
	}
	ingesttest.Ingest(t, input).WantMerged(dest, parts...)
}
