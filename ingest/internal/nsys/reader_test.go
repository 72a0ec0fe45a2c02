package nsys_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/nsys"
	"github.com/hpcq/hpcq/schemas"
)

type costs = map[string]float64

func load(t *testing.T, statements ...string) *ingesttest.DB {
	t.Helper()
	return fixture.Ingest(t, "run.sqlite", export(t, statements...))
}

func TestKernelsHangBelowTheRangesOfTheirLaunch(t *testing.T) {
	const epoch = 1_700_000_000_000_000_000
	db := load(t, capturedAt(epoch),
		main.kernel("gemm", 150, 190, 1), main.launch(20, 1),
		main.push("aten::mm, seq = 4, op_id = 31, sizes = [[8, 2], []], input_op_ids = [(1,0)]", 15, 30),
		main.push("aten::mm, op_id = 32", 40, 50), main.launch(41, 2), main.kernel("gemm", 200, 210, 2),
		withStrings("INSERT INTO NVTX_EVENTS VALUES (10, 100, 59, NULL, %d, NULL, `forward, then loss`)", main),
		main.push("while the kernels run", 120, 300))
	db.WantCosts("gpu_kernel_time", costs{"forward, then loss > aten::mm > cudaLaunchKernel > gemm": 50})
	db.WantCosts("wall_time", costs{
		"forward, then loss": 65, "forward, then loss > aten::mm": 21, "forward, then loss > aten::mm > cudaLaunchKernel": 4, "while the kernels run": 180,
	})
	op := ingesttest.Rows(db, schemas.GPUOps)[0]
	ingesttest.Equal(t, "the first kernel",
		[]int64{op.StartNS - epoch, op.LaunchNS.Value - epoch, op.LaunchSeq.Value, op.GridX.Value, op.GridY.Value, op.BlockX.Value, int64(op.Registers.Value), op.SharedMemory.Value},
		[]int64{150, 20, 2, 8, 2, 128, 40, 1024})
	args := ingesttest.Rows(db, schemas.SpanArgs)[0]
	ingesttest.Equal(t, "the operator's arguments", []any{args.InputShapes, args.SequenceNumber.Value}, []any{"[[8,2],[]]", int64(4)})
	ingesttest.Equal(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), 0)
}

func TestNormalisedTimesAreNotShiftedAgain(t *testing.T) {
	const epoch = 1_700_000_000_000_000_000
	fixture.WantSameTables(t, load(t, capturedAt(epoch), main.push("a", epoch+5, epoch+9)), load(t, capturedAt(epoch), main.push("a", 5, 9)))
}

func TestProcessesKeepTheirCorrelationsAndSteps(t *testing.T) {
	other := threadOf(20, 21)
	dir := ingesttest.Files(t, "run.sqlite", export(t,
		other.push("iteration 1", 50, 150), other.push("iteration 2", 150, 400), other.launch(120, 1), other.kernel("b", 500, 507, 1),
		main.push("iteration 1", 10, 100), main.push("iteration 2", 100, 200), main.launch(120, 1), main.kernel("a", 500, 503, 1)))
	options := ingest.Options{StepPattern: regexp.MustCompile(`^iteration (\d+)`)}
	db, err := ingesttest.Try(t, options, dir)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range ingesttest.Rows(db, schemas.Steps) {
		got = append(got, fmt.Sprint(s.Rank.Value, s.Step, s.StartNS, s.GPUEndNS.Value))
	}
	ingesttest.Equal(t, "steps", got, []string{"0 1 10 0", "0 2 100 503", "1 1 50 507", "1 2 150 0"})

	options.Steps = "1"
	if db, err = ingesttest.Try(t, options, dir); err != nil {
		t.Fatal(err)
	}
	db.WantCosts("gpu_kernel_time", costs{"iteration > cudaLaunchKernel > b": 7})
	db.WantCosts("wall_time", costs{"iteration": 90 + 98, "iteration > cudaLaunchKernel": 2})

	if db, err = ingesttest.Try(t, ingest.Options{StepPattern: regexp.MustCompile("epoch")}, dir); err != nil {
		t.Fatal(err)
	}
	db.WantProblem("no_steps", "no range matches epoch")
}

func TestFilesOfOneJobTakeTheirRanks(t *testing.T) {
	db := fixture.Ingest(t,
		"a.sqlite", export(t, main.nvtx(39, "MPI Rank 3", 1, "NULL"), main.push("ProfilerStep#7", 10, 20)),
		"b.sqlite", export(t, fmt.Sprintf("CREATE TABLE MPI_RANKS AS SELECT %d AS globalTid, 1 AS rank", main),
			"CREATE TABLE MPI_START_WAIT_EVENTS (start, end, globalTid, textId)",
			withStrings("INSERT INTO MPI_START_WAIT_EVENTS VALUES (5, 9, %[1]d, `MPI_Waitall`), (5, 9, %[1]d, `MPI_Waitall`)", main)))
	profiles := ingesttest.Rows(db, schemas.Profiles)
	ingesttest.Equal(t, "profiles", []string{profiles[0].Name, profiles[1].Name}, []string{"rank 1 thread 10", "rank 3 thread 10"})
	db.WantCosts("wall_time", costs{"MPI_Waitall": 4, "ProfilerStep": 10})
	ingesttest.Equal(t, "step", ingesttest.Rows(db, schemas.Steps)[0].Step, 7)
}

func TestCopiesGraphsAndWaits(t *testing.T) {
	table := func(name, columns string, rows ...string) string {
		return fmt.Sprintf("CREATE TABLE CUPTI_ACTIVITY_KIND_%s (start, end, streamId, correlationId, %s, deviceId DEFAULT 0, globalPid DEFAULT %d);", name, columns, main.process()) +
			fmt.Sprintf("INSERT INTO CUPTI_ACTIVITY_KIND_%s (start, end, streamId, correlationId, %s) VALUES (%s)", name, columns, strings.Join(rows, "), ("))
	}
	db := load(t,
		main.call("cudaMemcpy_v3020", 1, 2, 1), table("MEMCPY", "bytes, copyKind, srcKind, dstKind", "10, 15, 7, 1, 4096, 1, 0, 2"),
		main.call("cuMemsetD8_v2", 2, 3, 2), table("MEMSET", "bytes, memKind", "20, 23, 7, 2, 64, 2"),
		main.call("cudaGraphLaunch_v10000", 3, 4, 3), table("GRAPH_TRACE", "graphId", "30, 90, 7, 3, 1"),
		main.call("cudaGraphLaunch_v10000", 4, 5, 4), main.kernel("node", 100, 101, 4), main.kernel("node", 101, 103, 4),
		main.call("cudaStreamSynchronize_v3020", 5, 200, 5), table("SYNCHRONIZATION", "syncType, eventId", "6, 199, 7, 5, 2, 4294967295", "7, 8, 9, 6, 2, 1"))
	db.WantCosts("gpu_copy_bytes", costs{"cudaMemcpy > Memcpy HtoD (Pageable -> Device)": 4096})
	db.WantCosts("gpu_memset_time", costs{"cuMemsetD8_v2 > Memset (Device)": 3})
	db.WantCosts("gpu_graph_time", costs{"cudaGraphLaunch > <gpu graph>": 60})
	db.WantCosts("gpu_kernel_count", costs{"cudaGraphLaunch > node": 2})
	db.WantProblem("whole_graphs", "1 graph replay")
	var waits []string
	for _, op := range ingesttest.Rows(db, schemas.GPUOps) {
		if op.Kind == schemas.OpSync {
			waits = append(waits, op.Name)
		}
	}
	ingesttest.Equal(t, "waits", waits, []string{"Stream Sync", "Stream Wait Event"})
	ingesttest.Equal(t, "streams", ingesttest.Rows(db, schemas.Runs)[0].Streams, 1)
	ingesttest.Equal(t, "warnings", db.Warnings(), nil)
}

func TestCallChains(t *testing.T) {
	chains := chain("CUDA", 1, "0x1@libcupti.so", "0x2@libcuda.so.1", "cudaMalloc@libcudart.so", "setup@app", "main@app") + ";" +
		chain("CUDA", 2, "0x1@libcupti.so", "cudaLaunchKernel@libcudart.so", "0x3@libblas.so", "0x4@libblas.so", "_Z5solvei@app", "main@app")
	want := costs{"main > setup > cudaMalloc": 4, "phase": 98, "phase > main > solve(int) > [libblas.so] > cudaLaunchKernel": 2}
	for name, calls := range map[string][]string{
		"on the call's row": {main.row(0, "cudaMalloc_v3020", 1, 5, 1, 1), main.row(0, "cudaLaunchKernel_v7000", 20, 22, 2, 2)},
		"on second rows, one too low": {
			main.row(67, "cudaMalloc", 1, 5, 1, 0), // without a first row
			main.launch(20, 2), main.row(67, "cudaLaunchKernel", 19, 23, 2, 1),
		},
	} {
		t.Run(name, func(t *testing.T) {
			db := load(t, append(calls, chains, main.push("phase", 10, 110), main.kernel("k", 30, 40, 2))...)
			db.WantCosts("wall_time", want)
			db.WantCosts("gpu_kernel_count", costs{"phase > main > solve(int) > [libblas.so] > cudaLaunchKernel > k": 1})
			ingesttest.Equal(t, "warnings", db.Warnings(), nil)
		})
	}
	db := load(t, chains, main.row(0, "cudaFree_v3020", 1, 5, 1, 1))
	db.WantProblem("unmatched_call_chains", "1 API call")
	db.WantCosts("wall_time", costs{"cudaFree": 4})
}

func TestSamples(t *testing.T) {
	db := load(t, main.push("phase", 10, 20), main.call("cudaMemcpy_v3020", 12, 18, 1),
		main.sample(2, 15, 1, "copy@app", "main@app"), main.sample(1, 5, 1, "copy@app", "main@app"),
		main.sample(3, 25, 1, "leaf@app"), main.sample(4, 26, 1, "0x7@libc.so", "deep@app", "[Broken backtraces]@[Broken backtraces]"),
		main.sample(5, 27, 0, "asleep@app", "main@app"), threadOf(10, 11).sample(6, 15, 1, "work@app", "start@app"))
	db.WantCosts("samples", costs{
		"main > copy": 1, "phase > main > copy": 1, "<partial call paths> > leaf": 1, "<partial call paths> > deep > [libc.so]": 1, "start > work": 1,
	})
}

func TestRangesThatDoNotNestAreMarks(t *testing.T) {
	db := load(t, main.push("serve", 10, 100), main.nvtx(60, "inside", 20, 30), main.nvtx(60, "request", 40, 500), main.nvtx(34, "now", 45, "NULL"),
		fmt.Sprintf("INSERT INTO NVTX_EVENTS VALUES (50, 60, 60, 'handed over', %d, %d, NULL)", main, main+1), main.launch(55, 1), main.kernel("k", 70, 71, 1))
	db.WantCosts("wall_time", costs{"serve": 78, "serve > inside": 10, "serve > cudaLaunchKernel": 2})
	var got []string
	for _, m := range ingesttest.Rows(db, schemas.Marks) {
		got = append(got, fmt.Sprintf("%s %s %d %d", m.Phase, m.Name, m.StartNS, m.EndNS.Value))
	}
	ingesttest.Equal(t, "marks", got, []string{"X request 40 500", "i now 45 0", "X handed over 50 60"})
}

func TestDriverCallWithinItsRuntimeCall(t *testing.T) {
	db := load(t, main.call("cudaLaunchKernel_v7000", 10, 20, 1), main.row(1, "cuLaunchKernel", 12, 18, 1, "NULL"), main.kernel("k", 30, 31, 1))
	db.WantCosts("gpu_kernel_count", costs{"cudaLaunchKernel > k": 1})
	ingesttest.Equal(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), 0)
}

func TestProblems(t *testing.T) {
	for kind, c := range map[string]struct{ statement, detail string }{
		"unlinked_gpu_ops":     {main.kernel("k", 50, 60, 9), "1 GPU operation"},
		"launches_without_ops": {main.launch(5, 2), "1 launch call"},
		"shared_correlations":  {main.call("cudaFree_v3020", 0, 1, 1), "1 GPU operation"},
		"overlapping_gpu_ops":  {main.kernel("long", 5, 1_000_000, 1), "1 GPU operation"},
		"unpaired_events":      {main.push("open", 5, "NULL"), "1 range"},
		"negative_durations":   {main.push("backwards", 9, 5), "1 event"},
		"skipped_events":       {main.kernel("k", "NULL", 5, 1) + ";" + main.push("late", 1, int64(1)<<62), "2 events"},
		"timeless_events":      {main.kernel("k", 0, 0, 1), "1 GPU operation"},
		"unread_records":       {"CREATE TABLE OSRT_API AS SELECT 1; CREATE TABLE GPU_METRICS (x)", "run.sqlite: OSRT_API"},
	} {
		t.Run(kind, func(t *testing.T) {
			db := load(t, main.launch(1, 1), main.kernel("k", 10, 20, 1), c.statement)
			db.WantProblem(kind, c.detail)
			ingesttest.Equal(t, "problems", len(ingesttest.Rows(db, schemas.Problems)), 1)
		})
	}
	db := load(t, main.kernel("k", 0, 10, 1)) // a capture may begin with it
	db.WantProblem("no_launch_records", "1 GPU operation")
	db.WantCosts("gpu_kernel_time", costs{"<unlinked> > k": 10})
	load(t, main.push("open", 5, "NULL"), main.push("inner", 6, 9)).WantCosts("wall_time", costs{"open": 1, "open > inner": 3})
	fixture.Ingest(t, "a.sqlite", export(t, main.launch(1, 1)), "a.sqlite-wal", "7\x7f\x06\x82").WantProblem("open_journal", "a.sqlite-wal")
}

func TestRefusals(t *testing.T) {
	whole := export(t, main.push("a", 1, 2))
	fixture.WantRefusal(t, "a.sqlite: the file is cut short", "a.sqlite", whole[:len(whole)-600])
	fixture.WantRefusal(t, "a.sqlite: it holds no event", "a.sqlite", export(t))
	fixture.WantRefusal(t, "table NVTX_EVENTS has no column globalTid", "a.sqlite", export(t, "ALTER TABLE NVTX_EVENTS DROP globalTid"))
	fixture.WantRefusal(t, "table NVTX_EVENTS, row 100001: there are more than 100000 threads", "a.sqlite", export(t,
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100100) INSERT INTO NVTX_EVENTS SELECT 1, 2, 59, 'a', i, NULL, NULL FROM n"))
	fixture.WantRefusal(t, "nothing here is in a format that hpcq reads", "a.sqlite", fixture.SQLite(t, "CREATE TABLE other (x)"))
}

func TestOnlyWhatDescribesTheRunIsCopied(t *testing.T) {
	dir := ingesttest.Files(t, "a run?#%.sqlite", export(t, "PRAGMA journal_mode = WAL", main.launch(1, 1), main.kernel("k", 5, 6, 1),
		"CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value); INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'node1'), ('DeviceEnvironment', 'private')",
		"CREATE TABLE META_DATA_EXPORT (name, value); INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_SCHEMA_VERSION', '3.24.0'), ('EXPORT_PARAM_INPUT_FILE', 'private')",
		fmt.Sprintf("CREATE TABLE PROCESSES (globalPid, name); INSERT INTO PROCESSES VALUES (%d, './solver'), (%d, 'private')", main.process(), threadOf(99, 0)),
		withStrings("CREATE TABLE ThreadNames (nameId, globalTid); INSERT INTO ThreadNames VALUES (`driver`, %d), (`private`, %d)", main, threadOf(99, 99)),
		"CREATE TABLE TARGET_INFO_CUDA_GPU (deviceId, name, numMultiprocessors); INSERT INTO TARGET_INFO_CUDA_GPU VALUES (0, 'Generated', 68), (0, 'Generated', 68)"))
	db := ingesttest.Ingest(t, dir)
	profiles, inputs, devices := ingesttest.Rows(db, schemas.Profiles), ingesttest.Rows(db, schemas.Inputs), ingesttest.Rows(db, schemas.Devices)
	ingesttest.Equal(t, "descriptions", []any{profiles[0].Host, profiles[0].Program, profiles[0].RecordedName, inputs[0].Metadata, len(devices), devices[0].Multiprocessors.Value},
		[]any{"node1", "solver", "driver", `{"schema_version":"3.24.0"}`, 1, int32(68)})
	if all := fmt.Sprint(profiles, inputs, devices, ingesttest.Rows(db, schemas.Frames)); strings.Contains(all, "private") {
		t.Error(all)
	}
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	ingesttest.Equal(t, "files beside the input", len(left), 1)
}

// randomRun returns the statements of nested ranges with launches, and each path's kernel time.
func randomRun(random *rand.Rand, pid int64) (statements []string, want costs) {
	want = costs{}
	now, correlation := 0, 0
	var nest func(who thread, path string, depth int)
	nest = func(who thread, path string, depth int) {
		for range 1 + random.IntN(4) {
			if now += 3; depth == 4 || random.IntN(3) == 0 {
				correlation++
				length := 1 + random.IntN(9)
				statements = append(statements, who.launch(now, correlation), who.kernel("k", 10*now, 10*now+length, correlation))
				want[path+"cudaLaunchKernel > k"] += float64(length)
				continue
			}
			name, start := fmt.Sprint("r", random.IntN(3)), now
			nest(who, path+name+" > ", depth+1)
			now += 3
			statements = append(statements, who.push(name, start, now))
		}
	}
	for tid := range int64(3) {
		nest(threadOf(pid, pid+tid), "", 0)
	}
	return statements, want
}

func TestAnyOrderThreadsAndMemoryGiveTheSameTables(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ordered, shuffled []string
	want := costs{}
	for file := range int64(3) {
		var statements []string
		for process := range int64(2) {
			more, paths := randomRun(random, 100*file+10*process+1)
			statements = append(statements, more...)
			for path, time := range paths {
				want[path] += time
			}
		}
		ordered = append(ordered, fmt.Sprint(file), export(t, statements...))
		random.Shuffle(len(statements), func(i, j int) { statements[i], statements[j] = statements[j], statements[i] })
		shuffled = append(shuffled, fmt.Sprint(file), export(t, statements...))
	}
	db := fixture.Ingest(t, ordered...)
	db.WantCosts("gpu_kernel_time", want)
	for _, options := range []ingest.Options{{Threads: 5}, {Memory: 16 << 10}} {
		other, err := ingesttest.Try(t, options, ingesttest.Files(t, shuffled...))
		if err != nil {
			t.Fatal(err)
		}
		fixture.WantSameTables(t, other, db)
	}
}

func TestBesideAnotherProfiler(t *testing.T) {
	trace, err := os.ReadFile("../../../testdata/pytorch/generated-gpu/trace.json")
	if err != nil {
		t.Fatal(err)
	}
	db := fixture.Ingest(t, "trace.json", string(trace), "run.sqlite", export(t, main.launch(1, 1), main.kernel("k", 5, 6, 1)))
	ingesttest.Near(t, "kernel time", db.Metric("gpu_kernel_time").Total.Value, 1_560_000+1)
	if !slices.ContainsFunc(ingesttest.Rows(db, schemas.GPUOps), func(op schemas.GPUOp) bool { return op.Name == "k" && op.GridX.Value == 8 }) {
		t.Error("the export's kernel has lost its shape")
	}
}

func FuzzExport(f *testing.F) {
	ingesttest.Fuzz(f, nsys.Reader{}, "a.sqlite", export(f, capturedAt(1e18), main.push("ProfilerStep#1", 1, 90), main.row(67, "cudaLaunchKernel", 4, 8, 1, 1), main.launch(5, 1),
		main.kernel("k", 10, 20, 1), chain("CUDA", 1, "cudaLaunchKernel@rt", "main@app"), main.sample(1, 6, 1, "f@app", "main@app")))
}
