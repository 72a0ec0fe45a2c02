package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type predictScore struct {
	Method   string
	Prior    bool
	Top1     float64 `json:"top1_percent"`
	Pairwise float64 `json:"pairwise_percent"`
	MAPE     float64 `json:"mape_percent"`
	Coverage float64 `json:"coverage_percent"`
}

// predict scores the corpus's histories beside the lookup table, and times a call on each.
func (b bench) predict() error {
	header("history", "method", "top-1", "pairwise", "MAPE (target)", "inside the 80% interval", "cold top-1", "cold MAPE")
	var timings [][]string
	for _, data := range []struct {
		name     string
		mostMAPE float64
	}{{"timm", 6.3}, {"neusight-kernels", 26}, {"gavel", 100}, {"neusight-models", 100}} {
		history := filepath.Join(b.shared, "corpus", "throughput", data.name+".csv")
		evaluated, err := once(b.hpcq, "predict", "--history", history, "--evaluate", "--format", "json")
		var all []predictScore
		if err := cmp.Or(err, json.Unmarshal([]byte(evaluated.stdout), &all)); err != nil {
			return err
		}
		withPrior, cold := map[string]predictScore{}, map[string]predictScore{}
		for _, s := range all {
			if s.Prior {
				withPrior[s.Method] = s
			} else {
				cold[s.Method] = s
			}
		}
		percent := func(value float64) string { return fmt.Sprintf("%.1f", value) }
		for i, method := range []string{"lookup", "chosen"} {
			s, target := withPrior[method], float64(i)*min(data.mostMAPE, float64(int(11*withPrior["lookup"].MAPE))/10)
			row(data.name, method, percent(s.Top1), percent(s.Pairwise), against("%.1f", s.MAPE, target), percent(s.Coverage), percent(cold[method].Top1), percent(cold[method].MAPE))
		}
		timing, err := b.timePrediction(history)
		if err != nil {
			return err
		}
		timings = append(timings, append(append([]string{data.name}, timing...), fmt.Sprintf("%.1f", evaluated.cpu)))
	}
	fmt.Println()
	header("history", "rows", "one job: CPU, s", "cores", "peak MiB", "--evaluate: CPU, s")
	for _, timing := range timings {
		row(timing...)
	}
	return nil
}

// timePrediction takes a history's first run, under a new name, for the job.
func (b bench) timePrediction(history string) ([]string, error) {
	content, err := os.ReadFile(history)
	lines, jobs := strings.SplitN(string(content), "\n", 3), filepath.Join(b.work, "job.csv")
	if err != nil || len(lines) < 3 {
		return nil, cmp.Or(err, fmt.Errorf("%s has no runs", history))
	}
	if err := os.WriteFile(jobs, []byte(lines[0]+"\nnew-"+lines[1]+"\n"), 0o666); err != nil {
		return nil, err
	}
	costs, err := bestOf(3, []string{b.hpcq, "predict", "--history", history, "--jobs", jobs})
	if err != nil {
		return nil, err
	}
	c := costs[0]
	return []string{fmt.Sprint(strings.Count(lines[2], "\n") + 1), fmt.Sprintf("%.2f", c.cpu), fmt.Sprintf("%.1f", c.cpu/c.wall), fmt.Sprintf("%.0f", c.peakMiB)}, nil
}
