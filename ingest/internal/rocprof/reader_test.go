package rocprof_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/rocprof"
	"github.com/hpcq/hpcq/schemas"
)

type costs = map[string]float64

const kernelPath, copyPath = "solve > hipLaunchKernel > saxpy(float*, int)", "solve > hipMemcpyAsync > Memcpy HtoD"

func profileNames(db *ingesttest.DB) (names []string) {
	for _, p := range ingesttest.Rows(db, schemas.Profiles) {
		names = append(names, fmt.Sprint(p.PID.Value, " ", p.Name))
	}
	return names
}

func TestEveryFormatGivesTheSameRun(t *testing.T) {
	for name, files := range map[string][]string{
		"CSV": csvSet("out"), "JSON": {"a", document}, "rocpd": {"a", rocpd(t)},
		"JSON with its records first": {"a", fixture.Gzip(t, "\ufeff"+`{"rocprofiler-sdk-tool":[{`+jsonRecords+","+jsonDescriptions+"}]}")},
		"first generation":            {"results.db", fixture.SQLite(t, resultsTables), "results.json", `{"traceEvents":[]}`, "results.hip_stats.csv", ""},
	} {
		t.Run(name, func(t *testing.T) {
			db := fixture.Ingest(t, files...)
			db.WantCosts("gpu_kernel_time", costs{kernelPath: 69})
			db.WantCosts("gpu_copy_time", costs{copyPath: 40})
			db.WantCosts("wall_time", costs{"solve": 75, "solve > hipMemcpyAsync": 20, "solve > hipLaunchKernel": 5})
			ingesttest.Equal(t, "profiles", profileNames(db), []string{"10 rank 0 thread 11", "10 rank 0 GPU 2 stream 5"})
			ingesttest.Equal(t, "the mark", ingesttest.Rows(db, schemas.Marks)[0].Name, "launched")
			ingesttest.Equal(t, "problems", fmt.Sprint(ingesttest.Rows(db, schemas.Problems)), "[]")
			if name != "CSV" {
				db.WantCosts("gpu_copy_bytes", costs{copyPath: 4096})
			}
			if name == "first generation" {
				return
			}
			k, devices := ingesttest.Rows(db, schemas.GPUOps)[1], ingesttest.Rows(db, schemas.Devices)
			ingesttest.Equal(t, "the kernel", []int64{k.StartNS, k.GridX.Value, k.GridY.Value, k.BlockX.Value, int64(k.Registers.Value), k.SharedMemory.Value},
				[]int64{9000000000000301, 4, 4, 256, 32, 2048})
			ingesttest.Equal(t, "devices", []any{len(devices), devices[0].Device, devices[0].Name, devices[0].Multiprocessors.Value}, []any{1, int32(2), "Generated GPU", int32(304)})
			if all := fmt.Sprint(ingesttest.Rows(db, schemas.Profiles), ingesttest.Rows(db, schemas.Inputs)); strings.Contains(all, "private") {
				t.Error(all)
			}
		})
	}
}

func TestOneRunInSeveralFormatsCountsOnce(t *testing.T) {
	dir := ingesttest.Files(t, append(csvSet("10"), "10_results.db", rocpd(t), "10_results.json", document)...)
	ingesttest.WantSameWhenSharded(t, dir)
	db := ingesttest.Ingest(t, dir)
	db.WantCosts("gpu_kernel_count", costs{kernelPath: 1})
	ingesttest.Equal(t, "the input", ingesttest.Rows(db, schemas.Inputs)[0].Path, "10_results.db")
	ingesttest.Equal(t, "duplicates", len(db.Problems("duplicate_run")), 2)
}

func TestKernelsBelowARangeWithoutAHIPTrace(t *testing.T) {
	db := fixture.Ingest(t, "kernel_trace.csv", strings.Replace(kernelCSV, `",3,`, `",1,`, 1), "marker_api_trace.csv", markerCSV)
	db.WantCosts("gpu_kernel_time", costs{"solve > saxpy(float*, int)": 69})
}

func TestSeveralProcesses(t *testing.T) {
	other := strings.NewReplacer(",10,11,", ",20,21,", ",11,", ",21,", "90000000", "90000001")
	withGUID := func(table string) string {
		header, rows, _ := strings.Cut(table, "\n")
		rows = strings.TrimSpace(rows)
		return "Guid," + header + strings.ReplaceAll("\n"+rows, "\n", "\na,") + strings.ReplaceAll("\n"+other.Replace(rows), "\n", "\nb,") + "\n"
	}
	want := []string{"10 rank 0 thread 11", "10 rank 0 GPU 2 stream 5", "20 rank 1 thread 21", "20 rank 1 GPU 2 stream 5"}
	for name, files := range map[string][]string{
		"sets of files": {"x_kernel_trace.csv", kernelCSV, "x_hip_api_trace.csv", hipCSV, "y_kernel_trace.csv", other.Replace(kernelCSV), "y_hip_api_trace.csv", other.Replace(hipCSV)},
		"converted":     {"out_kernel_trace.csv", withGUID(kernelCSV), "out_hip_api_trace.csv", withGUID(hipCSV)},
		"merged":        {"a.db", rocpd(t, strings.NewReplacer("@", "_2c", "10 AS pid", "20 AS pid", "11 AS tid", "21 AS tid").Replace(rocpdTables))},
	} {
		t.Run(name, func(t *testing.T) {
			dir := ingesttest.Files(t, files...)
			db := ingesttest.Ingest(t, dir)
			ingesttest.Equal(t, "profiles", profileNames(db), want)
			ingesttest.Equal(t, "warnings", db.Warnings(), nil)
			alone, err := ingesttest.Try(t, ingest.Options{Threads: 1}, dir)
			if err != nil {
				t.Fatal(err)
			}
			fixture.WantSameTables(t, alone, db)
		})
	}
	db := fixture.Ingest(t, "77_kernel_trace.csv", kernelCSV, "rank_kernel_trace.csv", other.Replace(kernelCSV))
	ingesttest.Equal(t, "processes that no row names", profileNames(db), []string{"21 rank 0 GPU 2 stream 5", "77 rank 1 GPU 2 stream 5"})
}

func counterValues(db *ingesttest.DB) (values []string) {
	for _, m := range ingesttest.Rows(db, schemas.ReplayMetrics) {
		values = append(values, fmt.Sprint(m.ReplayID, " ", m.Name, " ", m.Value.Value))
	}
	return values
}

func TestFirstGenerationKernels(t *testing.T) {
	want := costs{"<unlinked> > saxpy(float*, int)": 69, "<unlinked> > fill(float*)": 5}
	kern := fixture.SQLite(t, `CREATE TABLE KERN ("Index", KernelName, "gpu-id", "queue-id", pid, SQ_WAVES, "BeginNs", "EndNs");
		INSERT INTO KERN VALUES (0, '"saxpy(float*, int) [clone .kd]"', 8, 0, 10, 1064, 1000301, 1000370), (1, '_Z4fillPf.kd', 8, 0, 10, 4, 1000400, 1000405)`)
	db := fixture.Ingest(t, "results.db", kern)
	db.WantCosts("gpu_kernel_time", want)
	db.WantProblem("unread_records", "counters")

	db = fixture.Ingest(t, "results.csv", resultsCSV, "results.db", kern, "results.stats.csv", `"Name","Calls","TotalDurationNs"`)
	db.WantCosts("gpu_kernel_time", want)
	ingesttest.Equal(t, "counters", counterValues(db), []string{"0 SQ_WAVES 1064", "0 L2CacheHit 61.25", "1 SQ_WAVES 4"})
	ingesttest.Equal(t, "blocks", ingesttest.Rows(db, schemas.GPUOps)[0].GridX.Value, 16)
	ingesttest.Equal(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), len(db.Problems("no_launch_records")))

	untimed := strings.NewReplacer(`,"BeginNs","EndNs"`, "", ",1000301,1000370", "", ",1000400,1000405", "").Replace(resultsCSV)
	fixture.Ingest(t, "results.csv", untimed).WantCosts("gpu_kernel_count", costs{"saxpy(float*, int)": 1, "fill(float*)": 1})
}

func TestCounterCollection(t *testing.T) {
	db := fixture.Ingest(t, "10_counter_collection.csv", counterCSV, "10_agent_info.csv", agentCSV)
	db.WantCosts("gpu_kernel_time", costs{"saxpy(float*, int)": 69})
	ingesttest.Equal(t, "counters", counterValues(db), []string{"0 SQ_WAVES 128", "0 L2CacheHit 61.25"})
	ingesttest.Equal(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), 0)

	db = fixture.Ingest(t, append(csvSet("10"), "10_counter_collection.csv", counterCSV)...)
	db.WantCosts("gpu_kernel_time", costs{kernelPath: 69})
	launch := ingesttest.Rows(db, schemas.KernelReplays)[0]
	ingesttest.Equal(t, "the launch", []any{launch.IsTraced, launch.Blocks.Value}, []any{true, int64(16)})
}

func TestHoweverSaved(t *testing.T) {
	for name, table := range map[string]string{"kernels": kernelCSV, "markers": markerCSV, "first generation": resultsCSV} {
		t.Run(name, func(t *testing.T) { fixture.WantSameHoweverSaved(t, table) })
	}
}

func TestDamage(t *testing.T) {
	db := fixture.Ingest(t, "a.csv", hipCSV+"Total,,,,5,18000000000000250,18000000000000275\ndone\n"+hipCSV+`"HIP_RUNTIME_API_EXT","hipFree",10`)
	db.WantCosts("wall_time", costs{"hipLaunchKernel > hipLaunchKernel": 5, "hipMemcpyAsync > hipMemcpyAsync": 20})
	db.WantProblem("skipped_events", "2 lines")
	db.WantProblem("cut_records", "line 9")

	fixture.Ingest(t, "a.csv", strings.Replace(kernelCSV, "9000000000000301", "0", 1)).WantProblem("timeless_events", "1 GPU operation")

	db = fixture.Ingest(t, "a.json", strings.Replace(document[:len(document)-30], `"scratch_memory":[]`, `"scratch_memory":[{},{}]`, 1))
	db.WantCosts("gpu_kernel_time", costs{kernelPath: 69})
	db.WantProblem("cut_records", "it ends early")
	db.WantProblem("unread_records", "scratch_memory")
	fixture.Ingest(t, "a.db", rocpd(t, "CREATE TABLE rocpd_pmc_event_0a_1b AS SELECT 1")).WantProblem("unread_records", "rocpd_pmc_event")
}

func TestRefusals(t *testing.T) {
	for want, files := range map[string][]string{
		"x_hip_api_trace.csv: line 2: 9.00000E+15 in column 6 has lost digits": slices.Replace(csvSet("x"), 3, 4, strings.Replace(hipCSV, "9000000000000140", "9.00000E+15", 1)),
		"a.csv: line 1: there is no column Start_Timestamp":                    {"a.csv", strings.Replace(kernelCSV, "Start_Timestamp", "Start (us)", 1)},
		"a.csv: line 2: it has 21 cells, but the header has 20":                {"a.csv", strings.Replace(kernelCSV, `"saxpy(float*, int)"`, "saxpy(float*, int)", 1)},
		"/rocprofiler-sdk-tool/0/metadata/pid":                                 {"a.json", strings.Replace(document, `"pid":10`, `"pid":"ten"`, 1)},
		"a.json: a second document begins":                                     {"a.json", document + document},
		"a.db: table rocpd_region_0a_1b has no column start":                   {"a.db", rocpd(t, "ALTER TABLE rocpd_region_0a_1b RENAME start TO start_id")},
		"nothing here is in a format":                                          {"a.rpd", fixture.SQLite(t, "CREATE TABLE rocpd_op (start, end)")},
	} {
		fixture.WantRefusal(t, want, files...)
	}
}

func FuzzCSV(f *testing.F) {
	ingesttest.Fuzz(f, rocprof.CSVReader{}, "a.csv", kernelCSV, hipCSV, markerCSV, copyCSV, resultsCSV, counterCSV)
}

func FuzzJSON(f *testing.F) { ingesttest.Fuzz(f, rocprof.JSONReader{}, "a.json", document) }

func FuzzDatabase(f *testing.F) {
	ingesttest.Fuzz(f, rocprof.DatabaseReader{}, "a.db", rocpd(f), fixture.SQLite(f, resultsTables))
}
