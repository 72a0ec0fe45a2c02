package diff

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

var recordedRuns = []string{
	"hpctoolkit/mpi-late-rank/measurements", "hpctoolkit/opencl-two-queues/database", "hpctoolkit/inlined-cxx/database", "hpctoolkit/partial-unwinds/measurements",
	"pytorch/generated-gpu/trace.json", "pytorch/ddp-two-ranks-cpu/traces", "perf/dwarf-inline.txt.gz", "pprof/cpu.pb.gz", "proton/generated.hatchet",
}

func TestARunEqualsItselfAndAnyTwoAddUp(t *testing.T) {
	var runs [][]Input
	for _, path := range recordedRuns {
		run := open(t, path)
		runs = append(runs, run)
		c := compare(t, run, run, Options{})
		come, gone := c.OneSided()
		findings, err := c.Findings(t.Context())
		if err == nil {
			err = c.Inspect(t.Context())
		}
		if n := len(c.Changes()) + len(come) + len(gone) + len(c.Kernels()) + len(findings.New) + len(findings.Gone); err != nil || n > 0 || c.Total.Ratio.Value != 1 {
			t.Errorf("%s: %d differences, total %+v, %v", path, n, c.Total, err)
		}
	}
	compared := 0
	for _, metric := range []string{schemas.CPUTime, schemas.WallTime, schemas.GPUKernelTime} {
		options := by(metric)
		options.Selection.AllThreads = true
		for _, before := range runs {
			for _, after := range runs {
				if want := (Pair{totalOf(t, before, metric), totalOf(t, after, metric)}); want.Before > 0 {
					compared++
					if got := compare(t, before, after, options).MetricTotal(); math.Abs(got.Before-want.Before)+math.Abs(got.After-want.After) > 1e-9*want.Before {
						t.Errorf("%s of %s and %s: %+v, want %+v", metric, before[0].Name, after[0].Name, got, want)
					}
				}
			}
		}
	}
	if compared < 50 {
		t.Errorf("only %d pairs were compared", compared)
	}
}

func totalOf(t *testing.T, run []Input, metric string) float64 {
	metrics, err := rundb.ReadAll(t.Context(), run[0].DB, schemas.Metrics)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range metrics {
		if m.Name == metric {
			return m.Total.Value
		}
	}
	return 0
}

func TestNewAndVanishedPaths(t *testing.T) {
	c := compare(t, stacks(t, "main;solve;dot 50", "main;read;parse 30", "main;read 5", "main 1"), stacks(t, "main;solve;dot 90", "main;load 10", "main 1"), Options{})
	wantChanges(t, c, c.Changes(), "main > solve > dot: 50 90 changed", "main > read > parse: 30 0 vanished", "main > load: 0 10 new", "main > read: 5 0 vanished")
	come, gone := c.OneSided()
	wantChanges(t, c, append(come, gone...), "main > load: 0 10 new", "main > read: 35 0 vanished")
}

func TestASpreadChangeIsChargedToItsCaller(t *testing.T) {
	before, after := []string{"main;hot 1000"}, []string{"main;hot 1100"}
	for i := range 200 {
		before, after = append(before, fmt.Sprintf("main;io;f%d 10", i)), append(after, fmt.Sprintf("main;io;f%d 12", i))
	}
	c := compare(t, stacks(t, before...), stacks(t, after...), Options{})
	leading, _ := c.Leading(10)
	wantChanges(t, c, leading, "main > io: 2000 2400 changed", "main > hot: 1000 1100 changed")
}

func TestCompilersAndUnwindersDoNotBreakPaths(t *testing.T) {
	before := stacks(t, "main;solve(int);dot.isra.0 50", "main;fib;fib;fib 20", "main;helper;leaf 5")
	after := stacks(t, "_start;__libc_start_main;main;solve(int, bool);dot;lane_[i] 60", "_start;__libc_start_main;main;fib 20", "_start;__libc_start_main;main;helper_[i];leaf 5")
	c := compare(t, before, after, Options{})
	wantChanges(t, c, c.Changes(), "main > solve(int, bool) > dot: 50 60 changed")
}

func TestPythonLinesMayMove(t *testing.T) {
	before := launches(t, "/a/net.py(10): forward;k1 100", "/a/net.py(30): forward;k2 200")
	after := launches(t, "/b/net.py(30): forward;k1 100", "/b/net.py(50): forward;k2 250")
	c := compare(t, before, after, by(schemas.GPUKernelTime))
	wantChanges(t, c, c.Changes(), "/b/net.py(50): forward > cudaLaunchKernel > k2: 200000 250000 changed")

	c = compare(t, before, launches(t, "k1 100", "k2 210"), by(schemas.GPUKernelTime)) // recorded without stacks
	wantChanges(t, c, c.Changes(), "cudaLaunchKernel > k2: 200000 210000 changed")
}

func TestAlignLines(t *testing.T) {
	type lines = map[uint64]float64
	for name, c := range map[string]struct {
		before, after lines
		want          map[uint64]uint64
	}{
		"cost moved, lines did not": {lines{10: 0.9, 20: 0.1}, lines{10: 0.1, 20: 0.9, 30: 0.1}, map[uint64]uint64{10: 10, 20: 20}},
		"each moved on its own":     {lines{10: 0.5, 20: 0.5}, lines{15: 0.1, 27: 0.9}, map[uint64]uint64{10: 15, 20: 27}},
		"one onto the other":        {lines{10: 0.2, 20: 0.8}, lines{20: 0.2, 30: 0.8}, map[uint64]uint64{10: 20, 20: 30}},
		"stray samples":             {lines{10: 0.001, 20: 0.9}, lines{20: 0.9, 30: 0.001}, map[uint64]uint64{20: 20}},
		"a new one above":           {lines{10: 0.8}, lines{11: 0.1, 16: 0.8}, map[uint64]uint64{10: 16}},
	} {
		if got := alignLines(c.before, c.after, false); !maps.Equal(got, c.want) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// perfScript writes samples of 1 ms in unnamed code, leaf first.
func perfScript(t *testing.T, samples map[[2]int]int) []Input {
	var text strings.Builder
	now := 0
	for addresses, count := range samples {
		for range count {
			now++
			fmt.Fprintf(&text, "app 7 1.%06d: 1000000 cpu-clock:\n\t%x [unknown] (/lib/libz.so.1)\n\t%x [unknown] (/lib/libz.so.1)\n\t10 main (/bin/app)\n\n", now, addresses[0], addresses[1])
		}
	}
	return ofFiles(t, text.String())
}

func TestUnnamedCodeKeepsItsAddressesOnlyIfTheyStayed(t *testing.T) {
	before := perfScript(t, map[[2]int]int{{0x100, 0x900}: 5, {0x200, 0x900}: 3})
	c := compare(t, before, perfScript(t, map[[2]int]int{{0x100, 0x900}: 5, {0x200, 0x900}: 4}), Options{})
	wantChanges(t, c, c.Changes(), "main > libz.so.1+0x900 > libz.so.1+0x200: 3e+06 4e+06 changed")
	c = compare(t, before, perfScript(t, map[[2]int]int{{0x140, 0x980}: 5, {0x240, 0x980}: 4}), Options{})
	wantChanges(t, c, c.Changes(), "main > libz.so.1+0x…: 8e+06 9e+06 changed")
}

func TestKernelsAreMatchedThroughTheirRange(t *testing.T) {
	before := job{steps: 1, launches: []string{"attn;aten::mm;sgemm 300", "mlp;aten::mm;sgemm 100", "mlp;aten::add;add 40", "mlp;aten::gelu;gelu 60", "logger 5", "fused_relu_7 9"}}.open(t)
	after := job{steps: 1, launches: []string{"attn;aten::mm;cutlass 200", "mlp;aten::mm;sgemm 100", "mlp;my::bias_gelu;bias_gelu 70", "probe 4", "fused_relu_12 8"}}.open(t)
	c := compare(t, before, after, by(schemas.GPUKernelTime))
	wantChanges(t, c, c.Changes(),
		"ProfilerStep > attn > aten::mm > cudaLaunchKernel > cutlass: 300000 200000 renamed",
		"ProfilerStep > mlp > add + gelu → bias_gelu: 100000 70000 replaced",
		"ProfilerStep > cudaLaunchKernel > logger: 5000 0 vanished",
		"ProfilerStep > cudaLaunchKernel > probe: 0 4000 new",
		"ProfilerStep > cudaLaunchKernel > fused_relu_12: 9000 8000 renamed")
	var kernels []string
	for _, k := range c.Kernels() {
		kernels = append(kernels, fmt.Sprint(k.Name, " ", k.Status, " ", k.Count))
	}
	if got := strings.Join(kernels, ", "); got != "cutlass renamed {1 1}, bias_gelu new {0 1}, gelu vanished {1 0}, add vanished {1 0}, logger vanished {1 0}, probe new {0 1}, fused_relu_12 renamed {1 1}" {
		t.Error(got)
	}
	for pattern, want := range map[string]Pair{"cutlass": {300e3, 200e3}, "bias_gelu": {100e3, 70e3}, "aten::add": {100e3, 70e3}, "mlp > aten::mm": {100e3, 100e3}} {
		if got, err := c.Check(Gate{Pattern: pattern}); err != nil || got.Pair != want || got.Failed {
			t.Errorf("gate on %s: %+v, %v", pattern, got, err)
		}
		if got := compare(t, before, after, Options{Selection: rundb.Selection{Filter: pattern}}).Total.Pair; got != want {
			t.Errorf("filter %s: %+v", pattern, got)
		}
	}
}

func TestPublishedPairs(t *testing.T) {
	corpus, _ := filepath.Abs("../../../shared/corpus/ncu")
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("the corpus is not here")
	}
	for pair, speedups := range map[string][]float64{"mmvq": {1.159, 1.216}, "staging": {1.138}} {
		c := compare(t, open(t, filepath.Join(corpus, pair+"-before")), open(t, filepath.Join(corpus, pair+"-after")), Options{})
		kernels := c.Kernels()
		for i, want := range speedups {
			if len(kernels) != len(speedups) || math.Abs(1/kernels[i].Ratio.Value-want) > 1e-3 {
				t.Fatalf("%s: %+v", pair, kernels)
			}
		}
		if findings, err := c.Findings(t.Context()); err != nil || pair == "mmvq" && !strings.Contains(fmt.Sprint(findings.Gone), "coalesc") {
			t.Errorf("%s: %+v, %v", pair, findings, err)
		}
	}
}

func TestSwappingTheSidesMirrorsTheChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	generate := func() []Input {
		lines := make([]string, 1+random.IntN(12))
		for i := range lines {
			for range random.IntN(3) {
				lines[i] += []string{"a;", "b;", "x::c;"}[random.IntN(3)]
			}
			lines[i] += fmt.Sprintf("%s %d", []string{"kernel_1", "kernel_2", "dot", "sum"}[random.IntN(4)], 1+random.IntN(50))
		}
		return launches(t, lines...)
	}
	for range 8 {
		one, other := generate(), generate()
		moved := func(c *Comparison) float64 { return movement(c.Changes()) }
		if forth, back := moved(compare(t, one, other, by(schemas.GPUKernelTime))), moved(compare(t, other, one, by(schemas.GPUKernelTime))); forth != back {
			t.Errorf("%g one way, %g the other", forth, back)
		}
	}
}

func TestARecompileRenamesRangesAndRenumbersKernels(t *testing.T) {
	before := launches(t, "Region 0/0;triton_poi_fused_add_0 10", "Region 0/0;triton_red_fused_sum_1 50", "Region 0/0;gemm 900")
	after := launches(t, "Region 0/1;triton_poi_fused_add_0 90", "Region 0/1;triton_poi_fused_add_1 10", "Region 0/1;triton_red_fused_sum_2 100", "Region 0/1;gemm 900")
	c := compare(t, before, after, by(schemas.GPUKernelTime))
	wantChanges(t, c, c.Changes(),
		"Region 0/1 > cudaLaunchKernel > triton_poi_fused_add_0: 0 90000 new", "Region 0/1 > cudaLaunchKernel > triton_red_fused_sum_2: 50000 100000 changed")
	if gate, err := c.Check(Gate{"*sum*", 0.2}); err != nil || !gate.Failed {
		t.Errorf("%+v, %v", gate, err)
	}
}

func TestAGateFollowsAKernelThroughAReplacement(t *testing.T) {
	c := compare(t, launches(t, "net;a;gemm 100", "net;a;x 900", "net;b;y 5"), launches(t, "net;c;gemm 200", "net;c;z 700"), by(schemas.GPUKernelTime))
	if gate, err := c.Check(Gate{"gemm", 0.2}); err != nil || gate.Pair != (Pair{100e3, 200e3}) || c.Changes()[0].Status != Replaced {
		t.Errorf("%+v, %v", gate, err)
	}
}

func TestManyEqualChangesAtTheTopStillLead(t *testing.T) {
	for _, count := range []int{12, 300} {
		var before, after []string
		for i := range count {
			before, after = append(before, fmt.Sprintf("f%d;g 10", i)), append(after, fmt.Sprintf("f%d;g 20", i))
		}
		if leading, _ := compare(t, stacks(t, before...), stacks(t, after...), Options{}).Leading(10); len(leading) != 10 {
			t.Errorf("%d rows of %d", len(leading), count)
		}
	}
}

func TestAnAnnotationThatOneSideHasIsLookedThrough(t *testing.T) {
	c := compare(t, launches(t, "aten::mm;gemm 100", "aten::relu;relu 10"), launches(t, "forward;layer;aten::mm;gemm 120", "forward;aten::relu;relu 10"), by(schemas.GPUKernelTime))
	wantChanges(t, c, c.Changes(), "aten::mm > cudaLaunchKernel > gemm: 100000 120000 changed")
}
