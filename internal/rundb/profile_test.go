package rundb

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/schemas"
)

func costMetric(name, unit string, total float64) schemas.Metric {
	return schemas.Metric{Name: name, Unit: unit, Kind: schemas.CostMetric, Total: schemas.Null[float64]{Value: total, Valid: total != 0}}
}

func TestDefaultMetrics(t *testing.T) {
	traced, untraced := schemas.Run{Ranks: 2, ElapsedNS: schemas.Some[int64](100)}, schemas.Run{Processes: 1, Threads: 4}
	wall := costMetric(schemas.WallTime, schemas.Nanoseconds, 400)
	wall.SourceName = "REALTIME (sec)"
	calls := costMetric(schemas.WallTime, schemas.Nanoseconds, 400)
	kernels := func(total float64) schemas.Metric {
		return costMetric(schemas.GPUKernelTime, schemas.Nanoseconds, total)
	}
	for _, c := range []struct {
		run     schemas.Run
		metrics []schemas.Metric
		want    []string
	}{
		{traced, []schemas.Metric{kernels(150), wall}, []string{"gpu_kernel_time", "wall_time"}},
		{traced, []schemas.Metric{kernels(60), wall}, []string{"wall_time", "gpu_kernel_time"}},
		{traced, []schemas.Metric{kernels(60), calls}, []string{"gpu_kernel_time", "wall_time"}},
		{traced, []schemas.Metric{kernels(6), calls}, []string{"wall_time", "gpu_kernel_time"}},
		{untraced, []schemas.Metric{kernels(60), wall}, []string{"gpu_kernel_time", "wall_time"}},
		{traced, []schemas.Metric{kernels(60), costMetric(schemas.GPUSamples, schemas.Samples, 9), wall}, []string{"wall_time", "gpu_kernel_time", "gpu_samples"}},
		{traced, []schemas.Metric{kernels(0), wall}, []string{"wall_time"}},
		{traced, []schemas.Metric{costMetric("misses", schemas.Count, 1), costMetric("papi_tot_cyc", schemas.Cycles, 1)}, []string{"papi_tot_cyc"}},
		{traced, []schemas.Metric{kernels(0)}, nil},
	} {
		var got []string
		for _, m := range metricset.Default(c.run, c.metrics) {
			got = append(got, m.Name)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}

func TestFormulasAreComputedFromSums(t *testing.T) {
	metrics := []schemas.Metric{
		costMetric("blocks", schemas.Count, 12), costMetric("launches", schemas.Count, 3), costMetric("empty", schemas.Count, 0),
		{Name: "mean", Kind: schemas.FormulaMetric, Formula: "($blocks + $empty) / $launches"}, {Name: "period", Kind: schemas.AttributeMetric},
	}
	metrics[1].ID = 1
	var p Profile
	if err := p.chooseColumns(metrics, []string{"launches", "mean"}); err != nil || len(p.Sums) != 2 {
		t.Fatalf("%d sums are needed: %v", len(p.Sums), err)
	}
	if value, ok := p.Columns[1].Value([]float64{3, 12}); !ok || value != 4 {
		t.Errorf("12/3 is %v", value)
	}
	if value, ok := p.Columns[1].Value([]float64{0, 0}); ok {
		t.Errorf("0/0 is %v", value)
	}
	for name, want := range map[string]string{"empty": "has no values", "period": "cannot be summed", "other": "this run has: blocks, launches, mean"} {
		if err := p.chooseColumns(metrics, []string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestDerivedMetrics(t *testing.T) {
	metrics := []schemas.Metric{costMetric("time", schemas.Nanoseconds, 12), costMetric("calls", schemas.Count, 3), costMetric("moved", schemas.Bytes, 24)}
	for id := range metrics {
		metrics[id].ID = int32(id)
	}
	for spec, want := range map[string]string{
		"mean = time / $calls": "4 ns", "x=max (TIME, 1e2) + 2*time": "124 count", "size=moved/calls": "8 bytes", "rate=moved/time": "2 count",
		"x=time +": "formula", "x=tim": `no metric "tim"`, "=time": "NAME = FORMULA", "x=1": "with a metric",
	} {
		var p Profile
		got := fmt.Sprint(p.chooseColumns(metrics, []string{"time", "calls", "moved", spec}))
		if len(p.Columns) > 0 {
			value, _ := p.Columns[3].Value([]float64{12, 3, 24})
			got = fmt.Sprint(value, " ", p.Columns[3].Metric.Unit)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", spec, got, want)
		}
	}
}

func TestStoredSumsAreThoseOfTheCosts(t *testing.T) {
	for _, name := range []string{"mpi-late-rank", "opencl-two-queues", "fork-thread-waves", "openmp-imbalance"} {
		db := openRecorded(t, "hpctoolkit/"+name+"/measurements")
		for _, allThreads := range []bool{false, true} {
			stored, err := db.Profile(t.Context(), Selection{AllThreads: allThreads})
			if err != nil {
				t.Fatal(err)
			}
			summed, err := db.Profile(t.Context(), Selection{AllThreads: allThreads, Filter: "*"})
			if err != nil {
				t.Fatal(err)
			}
			stored.computed, summed.computed = nil, nil // functions are never equal
			if summed.Selection.Filter = ""; !reflect.DeepEqual(stored, summed) {
				t.Errorf("%s, all threads %t: the two profiles differ", name, allThreads)
			}
		}
	}
}
