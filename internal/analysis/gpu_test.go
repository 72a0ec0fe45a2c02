package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// A step that loads, computes, all-reduces on another stream, reads the result back and logs it.
func oneStep() *trace {
	t := &trace{}
	t.add("user_annotation", "ProfilerStep#1", 1, 0, 1000, "")
	t.kernel("warm", 7, 20, 30, t.launch(0))
	t.call("load", 10, 200)
	t.call("forward", 200, 240)
	t.kernel("gemm", 7, 215, 400, t.launch(200))
	t.kernel("bias", 7, 405, 450, t.launch(210))
	t.kernel("ncclKernel_AllReduce", 9, 455, 700, t.launch(220))
	t.call("overlapped", 240, 300)
	t.api(1, "cudaDeviceSynchronize", 300, 710)
	t.call("log", 710, 900)
	t.kernel("tail", 7, 920, 1100, t.launch(900))
	return t
}

func TestAStepIsExplained(t *testing.T) {
	t.Parallel()
	db := load(t, oneStep())
	wantBalanced(t, db)
	want(t, "critical path", describeParts(t, db, results(t, db, schemas.StepCriticalPaths)),
		"compute cudaLaunchKernel>tail 180", "launch cudaLaunchKernel>tail 10", "cpu ProfilerStep>cudaLaunchKernel 20", "cpu ProfilerStep>log 190",
		"sync ProfilerStep>cudaDeviceSynchronize 10", "communication cudaLaunchKernel>ncclKernel_AllReduce 245", "queue cudaLaunchKernel>ncclKernel_AllReduce 5",
		"compute cudaLaunchKernel>bias 45", "queue cudaLaunchKernel>bias 5", "compute cudaLaunchKernel>gemm 185", "launch cudaLaunchKernel>gemm 5",
		"cpu forward>cudaLaunchKernel 10", "cpu ProfilerStep>load 190")

	var blames []string
	for _, b := range results(t, db, schemas.Blames) {
		blames = append(blames, fmt.Sprint(nameOf(t, db, b.CtxID), " ", b.GPUIdleNS/1000, " ", b.GPUStarvedNS/1000, " ", b.CPUWaitNS/1000))
	}
	want(t, "idle, starved and waiting", blames,
		"ProfilerStep>load 170 170 0", "forward>cudaLaunchKernel 15 10 0", "ProfilerStep>cudaDeviceSynchronize 20 10 20", "ProfilerStep>log 190 190 0",
		"ProfilerStep>cudaLaunchKernel 10 10 0", "ProfilerStep 10 0 0",
		"cudaLaunchKernel>gemm 0 0 100", "cudaLaunchKernel>bias 0 0 45", "cudaLaunchKernel>ncclKernel_AllReduce 0 0 245")

	// A window that ends within a wait is on what is waited for.
	const origin = 1_000_000_000
	parts, err := db.CriticalPathIn(t.Context(), origin+380_000, origin+420_000)
	must(t, err)
	want(t, "a window", describeParts(t, db, parts), "compute cudaLaunchKernel>bias 15", "queue cudaLaunchKernel>bias 5", "compute cudaLaunchKernel>gemm 20")

	profile, err := db.Profile(t.Context(), rundb.Selection{Metrics: []string{schemas.GPUIdleBlame, schemas.CriticalPathTime}})
	must(t, err)
	if idle, path := profile.Sums[0].Inclusive[0], profile.Sums[1].Inclusive[0]; idle != 415e3 || path != 1100e3 {
		t.Errorf("as metrics, idleness is %v and the path %v", idle, path)
	}
}

func TestThePathCrossesThreadsAndGraphs(t *testing.T) {
	t.Parallel()
	tr := &trace{}
	tr.call("backward", 0, 500)
	tr.add("cpu_op", "autograd::engine::evaluate_function: A", 2, 100, 400, "")
	graph := tr.api(2, "cudaGraphLaunch", 300, 390)
	tr.kernel("first", 7, 320, 450, graph)
	tr.kernel("beside", 8, 330, 340, graph)
	tr.kernel("joined", 8, 452, 600, graph)
	db := load(t, tr)
	want(t, "critical path", describeParts(t, db, results(t, db, schemas.CriticalPaths)),
		"compute cudaGraphLaunch>joined 148", "queue cudaGraphLaunch>joined 2", "compute cudaGraphLaunch>first 130",
		"cpu autograd::engine::evaluate_function: A>cudaGraphLaunch 20", "cpu autograd::engine::evaluate_function: A 200", "cpu backward 100")
}

func TestTimeBetweenCaptureWindowsIsNothing(t *testing.T) {
	t.Parallel()
	later := &trace{origin: 50_000}
	later.kernel("k", 7, 20, 30, later.launch(0))
	db := load(t, oneStep(), later)
	var path int64
	for _, p := range results(t, db, schemas.CriticalPaths) {
		path += p.NS
	}
	if b := results(t, db, schemas.Breakdowns); len(b) != 1 || b[0].SpanNS != 1090e3 || b[0].IdleNS != 415e3 || path != 1130e3 {
		t.Errorf("the breakdown is %+v, and the path takes %d", b, path)
	}
}

// Operations overlap, lack launches and precede them at random. The oracle looks at each µs.
func TestRandomTracesAddUp(t *testing.T) {
	t.Parallel()
	const length, ranks = 600, 40
	random := rand.New(rand.NewPCG(1, 6))
	var traces []*trace
	var wanted []schemas.Breakdown
	for rank := range ranks {
		tr, first, last := &trace{rank: rank}, length, 0
		var running [length]struct{ compute, comm, copies bool }
		for step := range random.IntN(3) {
			tr.add("user_annotation", fmt.Sprint("ProfilerStep#", step), 1, 200*step, 200*step+190, "")
		}
		for range 1 + random.IntN(25) {
			at, start := random.IntN(length-100), random.IntN(length-100)
			end, kind := start+random.IntN(40), random.IntN(4)
			api := []string{"cudaLaunchKernel", "cudaMemcpyAsync", "cudaStreamSynchronize", "cudaMemcpy"}[random.IntN(4)]
			correlation := tr.api(1+random.IntN(2), api, at, at+random.IntN(90)) * min(random.IntN(5), 1)
			tr.onGPU([]string{"kernel", "kernel", "kernel", "gpu_memcpy"}[kind], []string{"gemm", "RCCL", "own_reduce", "Memcpy"}[kind], 7+random.IntN(3), start, end, correlation)
			for first, last = min(first, start), max(last, end); start < end; start++ {
				r := &running[start]
				r.compute, r.comm, r.copies = r.compute || kind == 0, r.comm || kind == 1 || kind == 2, r.copies || kind == 3
			}
		}
		b := schemas.Breakdown{SpanNS: 1000 * int64(last-first)}
		for _, r := range running[first:last] {
			for sum, applies := range map[*int64]bool{
				&b.ComputeNS: r.compute, &b.CommNS: r.comm, &b.ExposedCommNS: r.comm && !r.compute, &b.CopyNS: r.copies, &b.IdleNS: !r.compute && !r.comm && !r.copies,
			} {
				if applies {
					*sum += 1000
				}
			}
		}
		traces, wanted = append(traces, tr), append(wanted, b)
	}
	db := load(t, traces...)
	db.SetCommunication(regexp.MustCompile("_reduce"))
	wantBalanced(t, db)
	got := results(t, db, schemas.Breakdowns)
	for rank, b := range wanted {
		if g := got[rank]; b != (schemas.Breakdown{SpanNS: g.SpanNS, ComputeNS: g.ComputeNS, CommNS: g.CommNS, ExposedCommNS: g.ExposedCommNS, CopyNS: g.CopyNS, IdleNS: g.IdleNS}) {
			t.Errorf("rank %d has %+v, want %+v", rank, g, b)
		}
	}
	inputs, err := rundb.ReadAll(t.Context(), db, schemas.Inputs)
	must(t, err)
	var left int64
	for _, in := range inputs {
		left += in.EndNS.Value - in.StartNS.Value
	}
	for _, p := range results(t, db, schemas.CriticalPaths) {
		left -= p.NS
	}
	if left != 0 {
		t.Errorf("the critical paths lack %d ns", left)
	}
}

func TestSampledThreadsAreBlamedToo(t *testing.T) {
	t.Parallel()
	db := open(t, "../../testdata/hpctoolkit/opencl-two-queues/measurements")
	wantBalanced(t, db)
	profile, err := db.Profile(t.Context(), rundb.Selection{Metrics: []string{schemas.GPUIdleBlame}})
	must(t, err)
	path := profile.Tree.HotPath(0, profile.Sums[0].Self, profile.Sums[0].Inclusive)
	if cause := profile.Tree.Frame(path[len(path)-1]).Name; cause != "prepare_on_host" {
		t.Errorf("the GPU waits for %s", cause)
	}
}

func TestRoofline(t *testing.T) {
	t.Parallel()
	tr := &trace{}
	for i, kernel := range []string{"sgemm", "sgemm", "xmma_tf32"} {
		tr.add("cpu_op", "aten::mm", 1, 100*i, 100*i+50, `"Input Dims":[[1000,1000],[1000,1000]],"Input type":["float","float"]`)
		tr.add("cpu_op", "aten::copy_", 1, 100*i+1, 100*i+30, `"Input Dims":[[9],[9]],"Input type":["float","float"]`)
		tr.kernel(kernel, 7, 100*i+20, 100*i+60, tr.launch(100*i+5))
	}
	tr.add("cpu_op", "aten::add", 1, 500, 550, `"Input Dims":[[1000000],[1000000],[]],"Input type":["c10::Half","c10::Half","Scalar"]`)
	tr.kernel("add", 7, 520, 524, tr.launch(505))
	var got []string
	for _, r := range results(t, load(t, tr), schemas.Rooflines) {
		got = append(got, fmt.Sprintf("%s %s x%d %g TFLOP/s %g GB/s %s %.1f%%", r.Name, r.Precision, r.Calls, r.TFlopsPerS, r.GBPerS, r.Bound, r.RoofPercent.Value))
	}
	want(t, "roofline", got, "aten::mm fp32 x2 50 TFLOP/s 300 GB/s compute 74.6%", "aten::mm tf32 x1 50 TFLOP/s 300 GB/s compute 10.1%", "aten::add fp16 x1 0 TFLOP/s 1500 GB/s memory 44.8%")
}
