package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type rankedStep struct {
	Step    int64 `json:"step"`
	StartNS int64 `json:"start_ns"`
	EndNS   int64 `json:"end_ns"`
}

// windows scores the ranking of steps, and that by length, on runs whose faulty steps are known.
func (b bench) windows() error {
	dir := filepath.Join(b.work, "faulty-steps")
	keys, err := filepath.Glob(filepath.Join(dir, "*.steps"))
	if err != nil || len(keys) == 0 {
		fmt.Println("windows: not run. With PyTorch, record its inputs: python3 testdata/advice/record_long.py", dir)
		return err
	}
	header("run", "precision: advise", "longest steps")
	var advised, longest float64
	for _, key := range keys {
		name := strings.TrimSuffix(key, ".steps")
		faulty, err := os.ReadFile(key)
		if err != nil {
			return err
		}
		c, err := once("env", "HPCQ_CACHE="+filepath.Join(b.work, "cache"), b.hpcq, "advise", name+".json.gz", "--windows", "0", "--format", "json")
		var advice struct{ Windows []rankedStep }
		if err := cmp.Or(err, json.Unmarshal([]byte(c.stdout), &advice)); err != nil {
			return err
		}
		ours := precision(advice.Windows, strings.Fields(string(faulty)))
		slices.SortFunc(advice.Windows, func(a, b rankedStep) int { return cmp.Compare(b.EndNS-b.StartNS, a.EndNS-a.StartNS) })
		theirs := precision(advice.Windows, strings.Fields(string(faulty)))
		row(filepath.Base(name), fmt.Sprintf("%.1f", ours), fmt.Sprintf("%.1f", theirs))
		advised, longest = advised+ours/float64(len(keys)), longest+theirs/float64(len(keys))
	}
	row("mean", fmt.Sprintf("%.2f", advised), fmt.Sprintf("%.2f", longest))
	return nil
}

// precision returns the share of faulty steps among the first so many of a ranking.
func precision(ranking []rankedStep, faulty []string) (share float64) {
	for _, w := range ranking[:min(len(faulty), len(ranking))] {
		if slices.Contains(faulty, fmt.Sprint(w.Step)) {
			share += 1 / float64(len(faulty))
		}
	}
	return share
}
