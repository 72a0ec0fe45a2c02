package advise_test

import (
	"math/rand/v2"
	"testing"

	"github.com/hpcq/hpcq/schemas"
)

func either[T any](bad bool, ifBad, ifFixed T) T {
	if bad {
		return ifBad
	}
	return ifFixed
}

// gpuCases fill 1,000 to 2,000 µs of a step whose GPU is busy before and after. lost is what the bad side loses.
var gpuCases = []struct {
	rule  string
	lost  int64
	build func(b *built, bad bool)
}{
	{"host-sync", 200, func(b *built, bad bool) {
		b.kernel("work", 10, 1000, 1800)
		b.api(either(bad, "cudaStreamSynchronize", "cudaStreamQuery"), 1100, 1810)
	}},
	{"host-sync", 100, func(b *built, bad bool) { // a short wait cannot be the cause of a long gap
		b.api("cudaEventSynchronize", either(bad, 910, 1005), 1010)
	}},
	{"pageable-copy", 600, func(b *built, bad bool) {
		b.kernel("work", 10, 1600, 2000)
		b.copy("HtoD ("+either(bad, "Pageable", "Pinned")+" -> Device)", 20, 1000, 1700, 1<<20)
	}},
	{"blocking-copy", 300, func(b *built, bad bool) { b.api(either(bad, "cudaMemcpy", "cudaMemcpyAsync"), 900, 1300) }},
	{"many-small-copies", 20 * 11, func(b *built, bad bool) {
		for i := range either(bad, 20, 19) {
			b.copy("HtoD (Pinned -> Device)", 1000+40*i, 1010+40*i, 1020+40*i, 512)
		}
	}},
	{"built-on-host", 300 + 1 + 200, func(b *built, bad bool) {
		b.operator("aten::randn", 1000, 1300)
		b.operator(either(bad, "aten::normal_", "aten::empty"), 1010, 1290)
		b.operator("aten::to", 1310, 1700)
		b.copy("HtoD (Pinned -> Device)", 1320, 1400, 1600, 1<<20)
	}},
	{"allocator-churn", 400, func(b *built, bad bool) { b.api(either(bad, "hipMalloc", "cudaMallocAsync"), 1100, 1500) }},
	{"launch-bound", 10 + 49*15, func(b *built, bad bool) {
		for i := range 50 {
			b.kernel("tiny", either(bad, 1002+20*i, 100+2*i), 1010+20*i, 1015+20*i)
		}
		b.kernel("queued", 300, 1996, 1999)
	}},
	{"exposed-communication", 700, func(b *built, bad bool) {
		b.kernel("ncclDevKernel_AllReduce", 10, 1000, 2000)
		b.kernel("work", 20, 1000, either(bad, 1300, 1900))
	}},
	{"no-tensor-cores", 900, func(b *built, bad bool) {
		b.kernel(either(bad, "ampere_sgemm_128x64_nn", "ampere_fp16_s16816gemm_fp16_128x64"), 10, 1000, 1900)
	}},
	{"unaligned-matmul", 900, func(b *built, bad bool) {
		b.kernel("cutlass_f16_s16816gemm_align"+either(bad, "1", "16"), 10, 1000, 1900)
	}},
	{"unaligned-matmul", 800, func(b *built, bad bool) {
		b.add("cpu_op", "aten::mm", 9, 20, object{"Input Dims": [][]int{{63, 64}, {64, either(bad, 50257, 50304)}}, "Input type": []string{"c10::Half", "c10::Half"}})
		b.kernel("gemm", 10, 1000, 1800)
	}},
	{"layout-conversion", 500, func(b *built, bad bool) {
		b.kernel(either(bad, "cudnn::ops::nchwToNhwcKernel", "conv"), 10, 1000, 1500)
	}},
	{"small-grids", 750, func(b *built, bad bool) { b.kernel("work", 10, 1000, 2000)["grid"] = []int{5, either(bad, 5, 20), 1} }},
	{"data-parallel", 0, func(b *built, bad bool) {
		b.annotate(either(bad, "", "Distributed")+"DataParallel.forward", 9, 30)
		b.device = 1
		b.kernel("work", 10, 1000, 2000)
	}},
	{"gloo-on-gpus", 600, func(b *built, bad bool) { b.annotate(either(bad, "gloo", "nccl")+":all_reduce", 800, 1600) }},
	{"memory-near-full", 0, func(b *built, bad bool) {
		b.events = append(b.events, object{"ph": "i", "s": "t", "cat": "cpu_instant_event", "name": "[memory]", "pid": 100, "tid": 100, "ts": epoch + 500,
			"args": object{"Device Type": 1, "Device Id": 0, "Bytes": 10, "Addr": 64, "Total Allocated": either(bad, 901, 900), "Total Reserved": 950}})
	}},
	{"collector-pause", 500, func(b *built, bad bool) { b.annotate("Python GC", 500, either(bad, 1500, 1000)) }},
	{"bias-before-batch-norm", 250, func(b *built, bad bool) {
		b.add("cpu_op", "aten::conv2d", 9, 30, object{"Input Dims": [][]int{{8, 3, 9, 9}, {4, 3, 3, 3}, {4}}})
		b.operator("aten::add_", 19, 25)
		b.kernel("add", 20, 1000, 1250)
		b.operator(either(bad, "aten::batch_norm", "aten::relu"), 40, 50)
	}},
}

func TestGPURules(t *testing.T) {
	t.Parallel()
	for _, c := range gpuCases {
		for _, bad := range []bool{true, false} {
			b := &built{}
			b.step(3, 0, 3000)
			b.operator("aten::relu", 0, 5)
			b.kernel("before", 1, 2, 1000)
			b.kernel("after", 1998, 2000, 3000)
			c.build(b, bad)
			if a, want := adviseOn(t, write(t, b)), either(bad, c.lost, -1); a.lost(c.rule) != want || a.notChecked[c.rule] != "" && c.rule != "unaligned-matmul" {
				t.Errorf("%s, bad %v: lost %d, want %d; not checked: %q\n%+v", c.rule, bad, a.lost(c.rule), want, a.notChecked[c.rule], a.findings)
			}
		}
	}
}

func TestIdlenessGoesToOneRule(t *testing.T) {
	b := &built{}
	b.step(1, 0, 2_000_000)
	b.operator("aten::relu", 0, 5)
	b.kernel("work", 1, 10, 100_000)
	b.annotate("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 50_000, 400_000)
	b.api("cudaMalloc", 300_000, 390_000)
	b.annotate("checkpoint", 400_000, 1_500_000)
	b.kernel("work", 1_500_001, 1_600_000, 1_700_000)
	b.api("cudaDeviceSynchronize", 1_500_010, 1_700_010) // as a profiler closes
	a := adviseOn(t, write(t, b))
	for rule, want := range map[string]int64{"loader-stall": 300_000, "allocator-churn": -1, "long-gap": 1_200_000, "low-use": 300_010, "host-sync": -1} {
		if a.lost(rule) != want {
			t.Errorf("%s loses %d µs, want %d", rule, a.lost(rule), want)
		}
	}
	if f := a.findings[0]; f.Path != "ProfilerStep > checkpoint" || f.Step != schemas.Some[int64](1) || !f.ProfileID.Valid {
		t.Errorf("the long gap is %+v", f)
	}
}

func TestStragglerTakesItsShareOfExposedCommunication(t *testing.T) {
	ranks := []*built{{rank: 0}, {rank: 1}}
	for _, b := range ranks {
		arrival := either(b.rank == 1, 800, 200)
		b.step(1, 0, 1000)
		b.kernel("work", 1, 2, arrival)
		b.kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 5, arrival, 1000)
	}
	a := adviseOn(t, write(t, ranks...))
	if a.lost("straggler") != 300 || a.lost("exposed-communication") != 200 || a.findings[0].Rank != schemas.Some[int32](1) {
		t.Errorf("findings: %+v", a.findings)
	}
	// Its place is the late rank's kernel.
	if f := a.findings[0]; f.StartNS.Value != (epoch+2)*1000 || f.EndNS.Value != (epoch+800)*1000 || f.Step != schemas.Some[int64](1) || !f.ProfileID.Valid {
		t.Errorf("the straggler is at %+v", f)
	}
}

func TestLossesNeverExceedTheSteps(t *testing.T) {
	t.Parallel()
	for seed := range uint64(15) {
		chance, b := rand.New(rand.NewPCG(seed, 0)), &built{}
		b.step(3, 0, 1500)
		b.step(4, 1500, 3000)
		b.kernel("before", 1, 2, 1+chance.IntN(1000)+1)
		b.kernel("after", 1998, 2000, 3000)
		for _, c := range gpuCases {
			if chance.IntN(3) > 0 {
				c.build(b, true)
			}
		}
		a := adviseOn(t, write(t, b))
		var found, inWindows int64
		for _, f := range a.findings {
			found += f.LostNS.Value
		}
		for _, w := range a.windows {
			if inWindows += w.LostNS; w.LostNS > w.EndNS-w.StartNS {
				t.Errorf("seed %d: window %+v loses more than its length", seed, w)
			}
		}
		// Whatever overlaps, the first and last kernels are never at fault.
		if found == 0 || found > inWindows || inWindows > 2000_000 {
			t.Errorf("seed %d: findings lose %d ns and windows %d", seed, found, inWindows)
		}
	}
}

func TestWindowsRankAFaultAboveALargerStep(t *testing.T) {
	b := &built{}
	for step, at := 1, 0; step <= 9; step++ {
		start, scale := at, either(step == 2, 5, 1)
		b.operator("aten::linear", at, at+600*scale)
		b.operator("aten::relu", at+600*scale, at+800*scale)
		if at += 800 * scale; step == 6 {
			b.operator("aten::sort", at, at+200)
			at += 200
		}
		b.step(step, start, at)
	}
	w := adviseOn(t, write(t, b)).windows
	if w[0].Step.Value != 6 || w[0].Unusual != "aten::sort +200 µs (1 call, usually 0)" || w[1].Score > 1e-9 {
		t.Errorf("windows: %+v", w)
	}
}
