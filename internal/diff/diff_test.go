package diff

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/schemas"
)

func TestStepsAndRanksAreDividedOut(t *testing.T) {
	before, after := job{ranks: 2, steps: 3, launches: []string{"k 80"}}.open(t), job{ranks: 4, steps: 5, launches: []string{"k 105"}}.open(t)
	c := compare(t, before, after, Options{})
	if c.Basis != StepTime || c.Total.Pair != (Pair{100e3, 125e3}) || c.Total.Verdict != noise.None || c.MetricTotal() != (Pair{480e3, 2100e3}) {
		t.Errorf("%s %+v, paths %+v", c.Basis, c.Total, c.MetricTotal())
	}
	if err := c.Inspect(t.Context()); err != nil || len(c.Warnings) != 2 {
		t.Errorf("%q, %v", c.Warnings, err)
	}
	options := by(schemas.GPUKernelTime)
	options.PerStep, options.PerRank = true, true
	if c = compare(t, before, after, options); c.Basis != schemas.GPUKernelTime || c.Total.Pair != (Pair{80e3, 105e3}) {
		t.Errorf("%s %+v", c.Basis, c.Total)
	}
	if _, err := Compare(t.Context(), before, launches(t, "k 1"), options); err == nil || !strings.Contains(err.Error(), "has no steps") {
		t.Error(err)
	}
}

func TestStepsThatOverlapCountOnce(t *testing.T) {
	step := func(rank int32, from, to, gpuEnd int64) schemas.Step {
		return schemas.Step{Rank: schemas.Some(rank), StartNS: from, EndNS: to, GPUEndNS: schemas.Some(gpuEnd)}
	}
	if count, ns := stepFigures([]schemas.Step{step(0, 0, 10, 100), step(0, 10, 20, 200), step(1, 0, 50, 50), step(1, 500, 550, 520)}); count != 2 || ns != 100 {
		t.Errorf("%g steps of %g ns", count, ns)
	}
}

func TestScaling(t *testing.T) {
	small := job{ranks: 2, launches: []string{"solve 400", "reduce 10", "setup 50"}}.open(t)
	for _, c := range []struct {
		kind  Scaling
		large []string
		want  []string
		loss  float64
	}{
		{Strong, []string{"solve 200", "reduce 40", "setup 50"}, []string{"cudaLaunchKernel > reduce: 20000 160000 changed", "cudaLaunchKernel > setup: 100000 200000 changed"}, 240. / 1160},
		{Weak, []string{"solve 300", "reduce 40", "setup 50"}, []string{"cudaLaunchKernel > reduce: 10000 40000 changed", "cudaLaunchKernel > solve: 400000 300000 changed"}, -70. / 390},
	} {
		options, large := by(schemas.GPUKernelTime), job{ranks: 4, launches: c.large}.open(t)
		options.Scaling = c.kind
		got := compare(t, small, large, options)
		wantChanges(t, got, got.Changes(), c.want...)
		for _, e := range []*Efficiency{got.Efficiency(), compare(t, large, small, options).Efficiency()} {
			if math.Abs(e.Loss.Value-c.loss) > 1e-9 || math.Abs(e.Efficiency.Value-(1-c.loss)) > 1e-9 {
				t.Errorf("%s: %+v", c.kind, e)
			}
		}
	}
	if _, err := Compare(t.Context(), small, small, Options{Scaling: Weak}); err == nil || !strings.Contains(err.Error(), "both sides have 2 ranks") {
		t.Error(err)
	}
}

func TestRepeatsAndGates(t *testing.T) {
	side := func(costs ...[2]int) (runs []Input) {
		for _, c := range costs {
			runs = append(runs, stacks(t, fmt.Sprint("main;steady ", c[0]), fmt.Sprint("main;jumpy ", c[1]))...)
		}
		return runs
	}
	before := side([2]int{1000, 10}, [2]int{1002, 40}, [2]int{998, 20}, [2]int{1001, 5}, [2]int{5000, 25})
	after := side([2]int{1200, 50}, [2]int{1204, 10}, [2]int{1199, 45})
	c := compare(t, before, after, Options{})
	if c.Total.Verdict != noise.Worse || math.Abs(c.Total.Before-c.MetricTotal().Before) > 1e-9 || c.Total.Before > 1100 {
		t.Errorf("%+v, paths %+v", c.Total, c.MetricTotal())
	}
	if leading, _ := c.Leading(5); len(leading) != 2 || !*leading[0].BeyondNoise || *leading[1].BeyondNoise {
		t.Errorf("%+v", leading)
	}
	for text, fails := range map[string]bool{"5%": true, "25%": false, "steady=19%": true, "steady = 21 %": false, "jumpy=5%": false} {
		gate, err := ParseGate(text)
		if got, _ := c.Check(gate); err != nil || got.Failed != fails {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	single := compare(t, before[:1], after[:1], Options{})
	for gate, fails := range map[Gate]bool{{"jumpy", 0.05}: true, {"steady", 0.2}: false} {
		if got, err := single.Check(gate); err != nil || got.Failed != fails {
			t.Errorf("one run a side: %+v, %v", got, err)
		}
	}
	if _, err := c.Check(Gate{Pattern: "stedy"}); err == nil {
		t.Error("a gate on nothing passed")
	}
	for _, text := range []string{"", "5", "0.05", "-1%", "NaN%", "Inf%", "=5%", "a=b"} {
		if _, err := ParseGate(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestWarnings(t *testing.T) {
	work := []string{"aten::mm;k 10"}
	c := compare(t, job{device: "A100", launches: work}.open(t), job{device: "H100", shape: 7, launches: work}.open(t), Options{})
	err := c.Inspect(t.Context())
	if got := strings.Join(c.Warnings, "\n"); err != nil || len(c.Warnings) != 2 || !strings.Contains(got, "device differs: A100 in") || !strings.Contains(got, "aten::mm with [[1]] before and [[8]] after") {
		t.Errorf("%s, %v", got, err)
	}
}

func TestAcrossProfilers(t *testing.T) {
	proton := ofFiles(t, `[{"frame":{"name":"ROOT","type":"function"},"metrics":{},"children":[{"frame":{"name":"mlp","type":"function"},"metrics":{},"children":[
		{"frame":{"name":"gemm","type":"function"},"metrics":{"count":1,"time (ns)":90000,"device_id":"0","device_type":"CUDA"},"children":[]}]}]},{}]`)
	c := compare(t, launches(t, "mlp;aten::mm;void gemm<float>(int) 100"), proton, Options{})
	wantChanges(t, c, c.Changes(), "mlp > gemm: 100000 90000 changed")
	if _, err := Compare(t.Context(), proton, stacks(t, "main;f 1"), Options{}); err == nil || !strings.Contains(err.Error(), "no metric is in all runs") {
		t.Error(err)
	}
}

func TestFindingsComeAndGo(t *testing.T) {
	bad, fixed := open(t, "advice/loader-stall/bad.json.gz"), open(t, "advice/loader-stall/fixed.json.gz")
	mended, err := compare(t, bad, fixed, Options{}).Findings(t.Context())
	if err != nil || len(mended.New) != 0 || len(mended.Gone) != 1 || mended.Gone[0].Rule != "loader-stall" {
		t.Errorf("%+v, %v", mended, err)
	}
	if broken, err := compare(t, fixed, bad, Options{}).Findings(t.Context()); err != nil || len(broken.New) != 1 || len(broken.Gone) != 0 {
		t.Errorf("%+v, %v", broken, err)
	}
	late := open(t, "hpctoolkit/mpi-late-rank/database")
	if same, err := compare(t, late, late, Options{}).Findings(t.Context()); err != nil || same.Remaining == 0 {
		t.Errorf("sampled MPI code was taken for plain code: %+v, %v", same, err)
	}
}

func TestTimeThatIsNoKernels(t *testing.T) {
	work := []string{"k 1000"}
	before := job{steps: 3, stall: 10, launches: work}.open(t)
	c := compare(t, before, job{steps: 3, stall: 2010, launches: work}.open(t), Options{})
	wantChanges(t, c, c.Changes(), "ProfilerStep > load: 27000 6.027e+06 changed")

	c = compare(t, before, job{steps: 3, stall: 20, gap: 500, launches: work}.open(t), Options{})
	if err := c.Inspect(t.Context()); err != nil || c.Metric.Name != schemas.GPUKernelTime || !strings.Contains(fmt.Sprint(c.Warnings), "went from 0 ns to 500 µs") {
		t.Errorf("%s, %q, %v", c.Metric.Name, c.Warnings, err)
	}
	if gate, err := c.Check(Gate{"load", 0.5}); err != nil || !gate.Failed || gate.Basis != schemas.WallTime {
		t.Errorf("%+v, %v", gate, err)
	}
}

func TestASeriesReadsEachRunOnce(t *testing.T) {
	before := slices.Concat(stacks(t, "main;f 100"), stacks(t, "main;f 102"))
	after := slices.Concat(stacks(t, "main;f 50"), stacks(t, "main;g 52"))
	want := compare(t, before, after, Options{})
	var series Series
	if _, err := series.Compare(t.Context(), before[:1], after[:1]); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(before[0].DB.Close(), after[0].DB.Close()); err != nil {
		t.Fatal(err)
	}
	got, err := series.Compare(t.Context(), before, after)
	if err != nil {
		t.Fatal(err)
	} else if got.Total.Pair != want.Total.Pair || !reflect.DeepEqual(got.Changes(), want.Changes()) {
		t.Errorf("got %+v and %+v, want %+v and %+v", got.Total, got.Changes(), want.Total, want.Changes())
	}
}
