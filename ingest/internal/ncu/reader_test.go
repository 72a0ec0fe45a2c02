package ncu_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/ncu"
	"github.com/hpcq/hpcq/schemas"
)

type costs = map[string]float64

// The generated pages are of one recording: two launches of gemm and one of fill.
const (
	gemm    = "void gemm<128, 1>(const float *, int)"
	columns = `"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size","Device","CC",`
	first   = `"0","4242","app","127.0.0.1","` + gemm + `","1","7","(32, 4, 1)","(1360, 2, 1)","0","9.0",`
	second  = `"1","4242","app","127.0.0.1","fill(float *)","1","7","(256, 1, 1)","(4, 1, 1)","0","9.0",`
	third   = `"2","4242","app","127.0.0.1","` + gemm + `","1","7","(32, 4, 1)","(1360, 2, 1)","0","9.0",`

	raw = columns + `"gpu__time_duration.sum","sm__warps_active.avg.pct_of_peak_sustained_active","launch__shared_mem_per_block_static","launch__func_cache_config",` +
		`"smsp__pcsamp_sample_count","smsp__pcsamp_warps_issue_stalled_long_scoreboard","smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued",` +
		`"warpsampling:smsp__pcsamp_warps_issue_stalled_wait","smsp__pcsamp_warps_issue_stalled_selected"` + "\n" +
		`"","","","","","","","","","","","us","%","Kbyte/block","","","warp","warp","warp","warp"` + "\n" +
		first + `"1005.001","50.25","1.024","CachePreferNone","1100","1000","900","77","90"` + "\n" +
		second + `"2.500","10.5","0","n/a","0","0","0","0","0"` + "\n" +
		third + `"3015.003","70.25","1.024","CachePreferNone","20","0","0","0","20"` + "\n"

	details = columns + `"Section Name","Metric Name","Metric Unit","Metric Value","Rule Name","Rule Type","Rule Description","Estimated Speedup Type","Estimated Speedup"` + "\n" +
		first + `"Speed Of Light","Duration","msecond","1.005",` + "\n" +
		first + `"Speed Of Light","Memory Throughput","%","30.35",` + "\n" +
		first + `"Memory","Memory Throughput","Gbyte/second","47.25",` + "\n" +
		first + `"Command line profiler metrics","gpu__time_duration.sum","nsecond","1005000",` + "\n" +
		first + `"Occupancy","","","","LowOccupancy","OPT","Use fewer ""registers"", please.","local","12.5"` + "\n" +
		second + `"Speed Of Light","Duration","usecond","2.50",` + "\n" +
		third + `"Speed Of Light","Duration","ms","3.02",` + "\n"

	codeColumns = `"Address","Source","Warp Stall Sampling (Not-issued Samples)","# Samples","Instructions Executed","Avg. Threads Executed","Address Space","Access Size",` +
		`"stall_long_sb","stall_selected","stall_long_sb (Not Issued)"` + "\n"
	load   = `"0x7f00a0","      LDG.E R2, [R4.64]","0","90","2048","31.5","Global","32","0","90","0"` + "\n"
	use    = `"0x7f00b0","@!P0  FADD R3, R2, R3","900","1010","2048","32","-","-","1000","0","1001"` + "\n"
	source = `"Kernel Name","` + gemm + `",` + "\n" + codeColumns + load + use + `"0x7f00c0","EXIT","0","0","2048","0","-","-","0","0","0"` + "\n"
)

func TestRawPage(t *testing.T) {
	db := fixture.Ingest(t, "a.csv", raw)
	db.WantCosts("gpu_kernel_time", costs{gemm: 4_020_004, "fill(float *)": 2500})
	db.WantCosts("gpu_kernel_count", costs{gemm: 2, "fill(float *)": 1})
	db.WantCosts("gpu_samples", costs{gemm: 1120})
	db.WantCosts("stall_long_scoreboard", costs{gemm: 1000})
	db.WantCosts("stall_other", costs{gemm: 10})
	ingesttest.Equal(t, "the first launch", ingesttest.Rows(db, schemas.KernelReplays)[0], schemas.KernelReplay{
		Launch: schemas.Some[int64](0), Kernel: gemm, RecordedName: gemm, PID: schemas.Some[int64](4242), Device: schemas.Some[int32](0), ComputeCapability: "9.0",
		Stream: schemas.Some[int64](7), Blocks: schemas.Some[int64](2720), BlockThreads: schemas.Some[int64](128), Grid: "(1360, 2, 1)", Block: "(32, 4, 1)",
		SharedMemory: schemas.Some[int64](1024), DurationNS: schemas.Some[int64](1_005_001), Occupancy: schemas.Some(50.25), Samples: schemas.Some[int64](1100),
	})
	ingesttest.Equal(t, "two of its metrics", ingesttest.Rows(db, schemas.ReplayMetrics)[2:4], []schemas.ReplayMetric{
		{Name: "launch__shared_mem_per_block_static", Unit: "byte/block", Value: schemas.Some(1024.0)}, {Name: "launch__func_cache_config", Text: "CachePreferNone"},
	})
	inBaseUnits := strings.NewReplacer(`"us"`, `"ns"`, "Kbyte", "byte", "1005.001", "1005001", "2.500", "2500", "3015.003", "3015003", "1.024", "1024").Replace(raw)
	fixture.WantSameTables(t, fixture.Ingest(t, "a.csv", inBaseUnits), db)
}

func TestDetailsPage(t *testing.T) {
	db := fixture.Ingest(t, "a.csv", details+"the program's last words, which are: 1,2,3\n==PROF== Report\n")
	db.WantCosts("gpu_kernel_time", costs{gemm: 4_025_000, "fill(float *)": 2500})
	ingesttest.Equal(t, "memory", ingesttest.Rows(db, schemas.KernelReplays)[0].MemoryPercent.Value, 30.35)
	ingesttest.Equal(t, "its namesake", ingesttest.Rows(db, schemas.ReplayMetrics)[2],
		schemas.ReplayMetric{Section: "Memory", Name: "Memory Throughput", Unit: "byte/s", Value: schemas.Some(47.25e9)})
	ingesttest.Equal(t, "rules", ingesttest.Rows(db, schemas.ReplayRules), []schemas.ReplayRule{
		{Section: "Occupancy", Name: "LowOccupancy", Type: "OPT", Description: `Use fewer "registers", please.`, SpeedupType: "local", SpeedupPercent: schemas.Some(12.5)},
	})
	fixture.Ingest(t, "a.csv", details+details).WantCosts("gpu_kernel_count", costs{gemm: 4, "fill(float *)": 2})
}

func TestSourcePage(t *testing.T) {
	db := fixture.Ingest(t, "a.csv", source+`"Kernel Name","fill",`+"\n"+codeColumns+load)
	db.WantCosts("gpu_samples", costs{gemm + " > gemm+0x0": 90, gemm + " > gemm+0x10": 1010, "fill > fill+0x0": 90})
	db.WantCosts("stall_long_sb", costs{gemm + " > gemm+0x10": 1000})
	code := ingesttest.Rows(db, schemas.Instructions)
	ingesttest.Equal(t, "instructions", len(code), 4)
	ingesttest.Equal(t, "the load", code[0], schemas.Instruction{
		Address: 0x7f00a0, SASS: "LDG.E R2, [R4.64]", Samples: schemas.Some[int64](90), NotIssued: schemas.Some[int64](0), Executed: schemas.Some[int64](2048),
		AddressSpace: "Global", AccessBits: schemas.Some[int64](32),
	})
	ingesttest.Equal(t, "the stalls of its use", ingesttest.Rows(db, schemas.InstructionStalls)[1:3], []schemas.InstructionStall{
		{Offset: 16, Reason: "long_scoreboard", Samples: 1000, NotIssued: schemas.Some[int64](1000)}, {Offset: 16, Reason: "other", Samples: 10},
	})
	ingesttest.Equal(t, "another column", ingesttest.Rows(db, schemas.InstructionMetrics)[0], schemas.InstructionMetric{Name: "Avg. Threads Executed", Value: schemas.Some(31.5)})
}

func tableOf(file string, rows ...string) string {
	return fmt.Sprintf("\"File Path\",%q\n\"Function Name\",\"gemm\"\n\"Line No\",\"Source\",", file) + codeColumns + strings.Join(rows, "")
}

func line(number int, instruction string) string {
	return fmt.Sprintf(`"%d","printf(""a,b"");","-","-","0","5","1","1","-","-","5","0","0"`+"\n", number) + `"","",` + instruction + `"","","...","...","-","-","-","-","-","-","-","-","-"` + "\n"
}

var withLines = tableOf("/src/math.h", line(3, use)) + tableOf("/src/gemm.cu", line(20, load), line(21, use))

func TestSourceLines(t *testing.T) {
	db := fixture.Ingest(t, "a.csv", withLines+withLines)
	db.WantCosts("gpu_samples", costs{"gemm > gemm.cu:20 > gemm+0x0": 2 * 90, "gemm > math.h:3 > gemm+0x10": 2 * 1010})
	db.WantCosts("gpu_kernel_count", costs{"gemm": 2})
	first := ingesttest.Rows(db, schemas.Instructions)[0]
	ingesttest.Equal(t, "the load", []any{first.SASS, first.File, first.Line.Value}, []any{"LDG.E R2, [R4.64]", "/src/gemm.cu", int32(20)})
}

func TestPagesOfOneRecordingCountOnce(t *testing.T) {
	db := fixture.Ingest(t, "a-source.csv", source, "b-details.csv", details, "elsewhere/raw.csv", raw, "elsewhere/raw-copy.csv", raw)
	db.WantCosts("gpu_kernel_time", costs{gemm: 4_020_004, "fill(float *)": 2500})
	db.WantCosts("gpu_samples", costs{gemm + " > gemm+0x0": 90, gemm + " > gemm+0x10": 1010, gemm: 20})
	db.WantProblem("duplicate_run", "elsewhere/raw.csv")
	launches := ingesttest.Rows(db, schemas.KernelReplays)
	ingesttest.Equal(t, "launches, and what the first has from two pages",
		[]float64{float64(len(launches)), launches[0].Occupancy.Value, launches[0].MemoryPercent.Value}, []float64{3, 50.25, 30.35})

	faster := strings.NewReplacer("1005.001", "800.001", `"1100"`, `"1500"`).Replace(raw)
	db = fixture.Ingest(t, "after.csv", faster, "before.csv", raw, "source.csv", source)
	db.WantCosts("gpu_kernel_count", costs{gemm: 4, "fill(float *)": 2})
	ingesttest.Equal(t, "the launch that the source page is of", ingesttest.Rows(db, schemas.Instructions)[0].ReplayID, 3)
}

// trace launches a kernel for 30 µs below forward and for 10 µs below backward.
func trace(kernel string) string {
	var events []string
	for i, caller := range []string{"forward", "backward"} {
		events = append(events, fmt.Sprintf(`{"ph":"X","cat":"cpu_op","name":%q,"pid":1,"tid":1,"ts":%d,"dur":9},
			{"ph":"X","cat":"cuda_runtime","name":"launch","pid":1,"tid":1,"ts":%[2]d,"dur":1,"args":{"correlation":%[2]d}},
			{"ph":"X","cat":"kernel","name":%q,"pid":0,"tid":7,"ts":%[2]d00,"dur":%[4]d,"args":{"correlation":%[2]d,"device":0,"stream":7}}`, caller, 10+10*i, kernel, 30-20*i))
	}
	return `{"traceEvents":[` + strings.Join(events, ",") + `]}`
}

func TestMeasurementsAttachToATrace(t *testing.T) {
	const traced = "void blas::(anonymous namespace)::gemm<128u, true>(float const*, int)"
	const forward, backward = "forward > launch > " + traced, "backward > launch > " + traced
	dir := ingesttest.Files(t, "trace.json", trace(traced), "raw.csv", raw, "source.csv", source)
	db := ingesttest.Ingest(t, dir)
	db.WantCosts("gpu_kernel_time", costs{forward: 30_000, backward: 10_000})
	db.WantCosts("stall_long_scoreboard", costs{forward + " > blas::gemm+0x10": 750, backward + " > blas::gemm+0x10": 250})
	ingesttest.Equal(t, "samples", db.Metric("gpu_samples").Total.Value, 1120)
	db.WantProblem("unmatched_kernels", "1 of 2 kernels, such as fill(float *)")
	ingesttest.Equal(t, "processes", ingesttest.Rows(db, schemas.Runs)[0].Processes, 1)
	launches := ingesttest.Rows(db, schemas.KernelReplays)
	ingesttest.Equal(t, "launches", []any{launches[0].Kernel, launches[0].IsTraced, launches[1].IsTraced}, []any{traced, true, false})
	got := map[string]float64{}
	for _, a := range ingesttest.Rows(db, schemas.Attributes) {
		if db.Path(a.CtxID) == backward {
			got[ingesttest.Rows(db, schemas.Metrics)[a.MetricID].Name] = a.Value
		}
	}
	ingesttest.Equal(t, "attributes", got, map[string]float64{"replayed_time": 2_010_002, "occupancy": 65.25})
	for _, threads := range []int{1, 5} {
		other, err := ingesttest.Try(t, ingest.Options{Threads: threads}, dir)
		if err != nil {
			t.Fatal(err)
		}
		fixture.WantSameTables(t, other, db)
	}

	db = fixture.Ingest(t, "trace.json", trace("void gemm<64, true>(float const*, int)"), "raw.csv", raw)
	db.WantProblem("unmatched_kernels", "2 of 2 kernels")
	db.WantCosts("gpu_samples", costs{gemm: 1120})
}

func TestStepsKeepTheMeasurements(t *testing.T) {
	steps, err := os.ReadFile("../../../testdata/pytorch/generated-gpu/trace.json")
	if err != nil {
		t.Fatal(err)
	}
	db, err := ingesttest.Try(t, ingest.Options{Steps: "1"}, ingesttest.Files(t, "trace.json", string(steps), "a.csv", source))
	if err != nil {
		t.Fatal(err)
	}
	ingesttest.Equal(t, "instructions", len(ingesttest.Rows(db, schemas.Instructions)), 3)
}

func TestHoweverSaved(t *testing.T) {
	for name, page := range map[string]string{"raw": raw, "details": details, "source": source} {
		t.Run(name, func(t *testing.T) { fixture.WantSameHoweverSaved(t, page) })
	}
}

func TestCutPages(t *testing.T) {
	for _, cut := range []string{raw[:len(raw)-3], raw[:len(raw)-len(`,"20"`+"\n")]} {
		db := fixture.Ingest(t, "a.csv", cut)
		db.WantProblem("cut_records", "a.csv: it ends within line 5")
		db.WantCosts("gpu_kernel_count", costs{gemm: 1, "fill(float *)": 1})
	}
	packed := fixture.Gzip(t, raw)
	fixture.Ingest(t, "a.csv.gz", packed[:len(packed)-8]).WantProblem("cut_records", "it ends within line 6")
}

func TestRefusals(t *testing.T) {
	head, rows, _ := strings.Cut(raw, "\n")
	_, launches, _ := strings.Cut(rows, "\n")
	for want, content := range map[string]string{
		`line 3: gpu__time_duration.sum has the unit "cycle"`:    strings.Replace(raw, `"us"`, `"cycle"`, 1),
		`line 3: gpu__time_duration.sum is "fast"`:               strings.Replace(raw, "1005.001", "fast", 1),
		"line 2: the row of units is missing":                    head + "\n" + launches,
		"line 3: it has 21 cells, but the header has 20":         strings.Replace(raw, `"1100"`, `1,100`, 1),
		"line 3: it has 19 cells, but the header has 20":         strings.Replace(raw, `"1100",`, "", 1),
		"line 2: the file's other numbers do not show":           "ID;Process ID;Kernel Name;Metric Name;Metric Unit;Metric Value\n0;1;k;Duration;us;1.234\n",
		"it holds no launch":                                     head + "\n",
		`line 4: "7f00b0" is not an address`:                     strings.Replace(source, "0x7f00b0", "7f00b0", 1),
		"line 3: -90 in column 4 is not a count":                 strings.Replace(source, `"90"`, `"-90"`, 1),
		"line 2: this page has no instructions; export it with ": "\"File Path\",\"a.cu\"\n\"Line No\",\"Source\",\"# Samples\"\n",
		"after line 2: a row is longer than 8 MiB":               raw[:len(raw)-len(launches)] + `"` + strings.Repeat("a\n", 5<<20),
	} {
		fixture.WantRefusal(t, "a.csv: "+want, "a.csv", content)
	}
	fixture.WantRefusal(t, "nothing here is in a format", "a.csv", "Address,Source,Kernel Name\nMain Street,web,none\n")
}

func FuzzPage(f *testing.F) {
	ingesttest.Fuzz(f, ncu.Reader{}, "a.csv", raw, details, source, withLines)
}
