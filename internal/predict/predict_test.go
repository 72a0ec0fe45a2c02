package predict_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/gpus"
	"github.com/hpcq/hpcq/internal/predict"
)

const header = "workload,hardware,throughput\n"

// digest has a line for each prediction, without its interval.
func digest(all []predict.Prediction) string {
	var lines []string
	for _, p := range all {
		if line := strings.TrimSpace(p.Workload+" "+p.Variant) + " " + p.Hardware; p.Throughput == nil {
			lines = append(lines, line+": "+p.Reason)
		} else {
			lines = append(lines, fmt.Sprintf("%s %.4g %s", line, *p.Throughput, p.Method))
		}
	}
	return strings.Join(lines, "\n")
}

func spec(name string, tflops, gbPerS, memoryGB float64) predict.Spec {
	return predict.Spec{Name: name, Peaks: gpus.Peaks{TFlops: map[string]float64{"fp32": tflops}, GBPerS: gbPerS}, MemoryGB: memoryGB}
}

func TestAnswers(t *testing.T) {
	specs := []predict.Spec{spec("a", 10, 1000, 16), spec("b", 20, 1000, 80), spec("new", 40, 1500, 80)}
	for name, c := range map[string]struct {
		history, jobs string
		specs         []predict.Spec
		want          string
	}{
		"through a chain of holes": {
			header + "x,a,1\nx,b,2\ny,b,10\ny,c,30\n", header + "j,a,5\n", nil,
			"j c 30 lookup\nj b 10 lookup\nj a 5 measured",
		},
		"the median of repeats, whatever the spelling": {
			header + "x,GPU 1,1\nX,gpu-1,1\nx,gpu_1,99\nx,b,2\n", header + "j,NVIDIA gpu1,5\n", nil,
			"j b 10 lookup\nj GPU 1 5 measured",
		},
		"two measurements": {
			header + "x,a,1\nx,b,2\nx,c,5\n", header + "j,a,1\nj,b,8\n", nil,
			"j c 10 lookup\nj b 8 measured\nj a 1 measured",
		},
		"what nothing links": {
			header + "x,a,1\ny,b,2\n", header + "j,a,5\n", nil,
			"j a 5 measured\nj b: no workload of the history links it to a, and its peaks are not known (--hardware)",
		},
		"a job of which nothing is known": {
			header + "x,a,1\n", "workload\nj\n", nil,
			"j a: the job has no measurement, and none of the history's features",
		},
		"a workload of the history": {
			header + "x,a,1\nx,b,2\ny,a,1\ny,b,9\n", header + "y\nx,a,3\n", nil,
			"y b 9 history\ny a 1 history\nx b 6 history\nx a 3 measured",
		},
		"settings under one name": {
			"workload,batch,hardware,throughput\nx,1,a,1\nx,1,b,2\nx,8,a,5\nx,8,b,20\n", "workload,batch\nx,8\nx,1\n", nil,
			"x batch=1 b 2 history\nx batch=1 a 1 history\nx batch=8 b 20 history\nx batch=8 a 5 history",
		},
		"dates are no settings": {
			"workload,date,hardware,throughput\nx,May 1,a,1\nx,May 2,a,3\nx,May 3,b,4\n", header + "j,a,5\n", nil,
			"j b 10 lookup\nj a 5 measured",
		},
		"new hardware, from the nearest": {
			header + "x,a,1\nx,b,3\n", "workload,flops,bytes,hardware,throughput\ndense,1e12,1e6,a,1\nsparse,1,1e9,a,1\n", specs,
			"dense new 6 roofline\ndense b 3 lookup\ndense a 1 measured\nsparse new 4.5 roofline\nsparse b 3 lookup\nsparse a 1 measured",
		},
		"shares of time": { // 0.4/4 + 0.3/1.5 + 0.3
			header + "x,a,1\n", "workload,matmul_share,other_kernel_share,hardware,throughput\nj,0.4,0.3,a,6\n", []predict.Spec{specs[0], specs[2]},
			"j new 10 roofline\nj a 6 measured",
		},
		"GPUs known by name": {
			header + "x,H100,1\n", header + "j,Tesla T4,8.1\n", nil,
			"j H100 67 roofline\nj Tesla T4 8.1 measured",
		},
		"none is a setting": {
			"workload,quant,hardware,throughput\nx,none,a,1\nx,none,b,2\nx,int8,a,5\nx,int8,b,20\n", "workload,quant\nx,None\n", nil,
			"x b 2 history\nx a 1 history",
		},
		"two settings that the history lacks": {
			"workload,quant,hardware,throughput\nx,int8,a,1\n", "workload,quant,hardware,throughput\nj,fp4,a,9\nj,fp8,a,3\n", nil,
			"j quant=fp4 a 9 measured\nj quant=fp8 a 3 measured",
		},
		"cold, where only another workload has run": {
			"workload,batch,hardware,throughput\nx,1,b,1\nx,1,c,2\nz,1,b,1\nz,1,c,2\ny,1,a,900\n", "workload,batch\nj,1\n", nil,
			"j c 2 lookup\nj b 1 lookup\nj a: no workload of the history links it to the history's main hardware, and its peaks are not known (--hardware)",
		},
		"memory that differs from run to run": {
			"workload,memory_gb,hardware,throughput\nx,7,a,1\nx,8,b,3\n", "workload,memory_gb,hardware,throughput\nj,40,b,3\n", specs[:2],
			"j b 3 measured\nj a: the job needs 40 GB of memory, and this has 16",
		},
		"cold, from one run of something else": {
			"workload,batch,hardware,throughput\nx,1,a,1\n", "workload,batch\nj,1\n", nil,
			"j a: the job has no measurement, and the history has too few runs to judge it by its features",
		},
		"too little memory": {
			header + "x,a,1\nx,b,3\n", "workload,memory_gb,hardware,throughput\nj,40,b,3\n", specs[:2],
			"j b 3 measured\nj a: the job needs 40 GB of memory, and this has 16",
		},
	} {
		if got := digest(predictions(t, predict.Input{History: table(t, c.history), Jobs: table(t, c.jobs), Specs: c.specs})); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestPricesRankAndNearTiesFollowTheMisses(t *testing.T) {
	for noise, wantTies := range map[float64][]string{0.005: {}, 0.2: {"b"}} {
		history, random := predict.Table{}, rand.New(rand.NewPCG(1, 0))
		for w := range 200 {
			for i, kind := range []string{"a", "b", "c", "d"} {
				history.Rows = append(history.Rows, predict.Row{Workload: fmt.Sprint(w), Hardware: kind, Throughput: float64(1+i) * math.Exp(float64(w-100)/10) * (1 + noise*(2*random.Float64()-1))})
			}
		}
		all := predictions(t, predict.Input{History: history, Jobs: table(t, header+"j,a,100\n"), Prices: []predict.Price{{Name: "a", Price: 1}, {Name: "b", Price: 2.2}, {Name: "c", Price: 9}}})
		if all[0].Hardware != "a" || *all[0].PerCost != 100 || *all[2].Rank != 3 || all[3].Rank != nil || all[3].Reason != "no price is given" || !slices.Equal(all[0].NearTies, wantTies) {
			t.Errorf("at a noise of %g: %+v", noise, all)
		}
		wantWithin(t, "the interval's width", new(*all[1].High / *all[1].Low - 1), noise, 4*noise)
	}
}

func TestAPriceListsShortNameMatchesOnlyIfItIsClear(t *testing.T) {
	fleet := fleetOf(t, predict.Input{
		History: table(t, header+"x,NVIDIA A100-SXM4-40GB,1\nx,V100 PCIe,1\nx,V100 SXM2,1\nx,H100 PCIe,1\nx,L40S,1\n"), Jobs: table(t, header+"j,A100,1\n"),
		Prices: []predict.Price{{Name: "a100", Price: 2}, {Name: "V100", Price: 3}, {Name: "H100", Price: 4}, {Name: "H100 PCIe", Price: 5}, {Name: "L4", Price: 6}},
	})
	all, err := fleet.Predict(t.Context())
	got := map[string]float64{}
	for _, p := range all {
		if p.Price != nil {
			got[p.Hardware] = *p.Price
		}
	}
	want := map[string]float64{"NVIDIA A100-SXM4-40GB": 2, "V100": 3, "H100": 4, "H100 PCIe": 5, "L4": 6}
	if err != nil || len(all) != 8 || !reflect.DeepEqual(got, want) || !slices.Equal(fleet.Notes, []string{"a100, as the prices call it, is taken to be NVIDIA A100-SXM4-40GB"}) {
		t.Errorf("got %v, %q, %v", got, fleet.Notes, err)
	}
}

// jobsFrom takes the last workloads out of a history, and keeps one run of each.
func jobsFrom(t predict.Table, rows int) predict.Input {
	cut := len(t.Rows) - rows
	jobs := slices.CompactFunc(slices.Clone(t.Rows[cut:]), func(a, b predict.Row) bool { return a.Workload == b.Workload })
	return predict.Input{History: predict.Table{Features: t.Features, Rows: t.Rows[:cut]}, Jobs: predict.Table{Features: t.Features, Rows: jobs}}
}

func TestNeitherOrderNorFoldsMatter(t *testing.T) {
	in := jobsFrom(shape{workloads: 80, kinds: 4, families: 6, gaps: 0.1, noise: 0.05}.generate(2), 12)
	in.Jobs.Rows[0].Throughput = 0
	want := predictions(t, in)
	if !strings.Contains(digest(want), "trees") {
		t.Fatalf("the trees were not chosen:\n%s", digest(want))
	}
	random, rows := rand.New(rand.NewPCG(3, 0)), in.History.Rows
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for i := range rows {
		rows[i].Fold, rows[i].Features = fmt.Sprint(i%3), slices.Clone(rows[i].Features)
		slices.Reverse(rows[i].Features)
	}
	in.History.Features = []string{"Precision", "size", "intensity"}
	if got := predictions(t, in); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%s\nwant\n%s", digest(got), digest(want))
	}
}

func TestOtherJobsDoNotChangeAnAnswer(t *testing.T) {
	for _, gaps := range []float64{0, 0.2} {
		in := jobsFrom(shape{workloads: 60, kinds: 4, families: 6, gaps: gaps, noise: 0.05}.generate(2), 16)
		jobs := in.Jobs.Rows
		jobs[1].Features = jobs[1].Features[:1]
		jobs[2].Features, jobs[2].Hardware, jobs[2].Throughput = jobs[2].Features[:2], "aardvark", 0
		jobs[3].Hardware = "T4"
		together := predictions(t, in)
		var alone []predict.Prediction
		for i := range jobs {
			in.Jobs.Rows = jobs[i : i+1]
			alone = append(alone, predictions(t, in)...)
		}
		if !reflect.DeepEqual(together, alone) || !strings.Contains(digest(alone), "trees") {
			t.Errorf("with gaps of %g, together:\n%s\nalone:\n%s", gaps, digest(together), digest(alone))
		}
	}
}

func TestTooManyPatternsOfBlanksAreRefused(t *testing.T) {
	const titles = "workload,hardware,throughput,p,q,r,s,t,u\n"
	jobs := titles
	for pattern := range 33 {
		jobs += fmt.Sprintf("j%d,a,1%s\n", pattern, strings.NewReplacer("0", ",", "1", ",1").Replace(fmt.Sprintf("%06b", pattern)))
	}
	_, err := fleetOf(t, predict.Input{History: table(t, titles+"x,a,1,1,1,1,1,1,1\n"), Jobs: table(t, jobs)}).Predict(t.Context())
	if err == nil || !strings.Contains(err.Error(), "more than 32 patterns") {
		t.Errorf("got %v", err)
	}
}

func TestMisspeltColumnsAreNoted(t *testing.T) {
	fleet := fleetOf(t, predict.Input{
		History: table(t, "workload,batch,hardware,throughput\nx,1,a,1\nx,1,b,2\ny,None,a,1\n"),
		Jobs:    table(t, "workload,memory_gb,hardware,thruput\nj,4,a,5\n"),
	})
	want := []string{"not learnt from, as no job gives it: batch", "not used, as the history lacks it: thruput"}
	if _, err := fleet.Predict(t.Context()); err != nil || !slices.Equal(fleet.Notes, want) {
		t.Errorf("got %q, %v", fleet.Notes, err)
	}
}

func TestLearningCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fleetOf(t, jobsFrom(shape{workloads: 20, kinds: 2}.generate(1), 2)).Predict(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAHardwareTableMayUseThePriceListsShortName(t *testing.T) {
	all := predictions(t, predict.Input{
		History: table(t, header+"x,NVIDIA A100-SXM4-40GB,2\nx,L4,1\n"), Jobs: table(t, "workload,hardware,throughput,memory_gb\nj,L4,1,20\n"),
		Prices: []predict.Price{{Name: "A100", Price: 2}, {Name: "L4", Price: 1}}, Specs: []predict.Spec{spec("A100", 19.5, 1555, 10)},
	})
	if last := all[len(all)-1]; len(all) != 2 || last.Hardware != "NVIDIA A100-SXM4-40GB" || !strings.Contains(last.Reason, "and this has 10") {
		t.Errorf("got %s", digest(all))
	}
}
