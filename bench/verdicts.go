package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

const (
	trials    = 40
	runsASide = 10
)

// verdicts times a short loop against itself and against four fifths of it, while another core is kept busy.
func (b bench) verdicts() error {
	dir := filepath.Join(b.work, "verdicts")
	if err := os.MkdirAll(filepath.Join(dir, "tree"), 0o777); err != nil {
		return err
	}
	spin := filepath.Join(dir, "spin")
	if _, err := once("cc", "-O1", "-o", spin, "bench/testdata/spin.c"); err != nil {
		return err
	}
	load := exec.Command("sh", "-c", "while :; do :; done")
	load.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := load.Start(); err != nil {
		return err
	}
	defer func() { _, _ = load.Process.Kill(), load.Wait() }() // it never ends otherwise

	header("command", "identical, called different (at most)", "1.25x, found (at least)")
	for _, way := range []struct {
		name  string
		trial func(dir, spin, after string) (string, error)
	}{{fmt.Sprintf("diff, %d runs a side", runsASide), b.diffTrial}, {"tune", b.tuneTrial}} {
		alarms, found := 0, 0
		for range trials {
			// The work before is 100. A leading zero makes another version of the same.
			same, err := way.trial(dir, spin, "0100")
			if err != nil {
				return err
			} else if slices.Contains([]string{"better", "worse", "accepted", "slower", "confirmed"}, same) {
				alarms++
			}
			if gain, err := way.trial(dir, spin, "080"); err != nil {
				return err
			} else if gain == "better" || gain == "confirmed" {
				found++
			}
		}
		missed := map[bool]string{true: ", MISSED"}
		row(way.name, fmt.Sprintf("%d of %d (%d%s)", alarms, trials, trials/20, missed[alarms > trials/20]),
			fmt.Sprintf("%d of %d (%d%s)", found, trials, trials-trials/20, missed[found < trials-trials/20]))
	}
	return nil
}

func (b bench) diffTrial(dir, spin, after string) (string, error) {
	command := []string{"env", "HPCQ_CACHE=" + filepath.Join(dir, "cache"), b.hpcq, "diff", "--format", "json"}
	for run := range 2 * runsASide {
		side, work, trace := "--before", "100", filepath.Join(dir, fmt.Sprint(run, ".json"))
		if run%4 == 1 || run%4 == 2 {
			side, work = "--after", after
		}
		if _, err := once("sh", "-c", `WORK=$1 "$0" >"$2"`, spin, work, trace); err != nil {
			return "", err
		}
		command = append(command, side, trace)
	}
	var result struct{ Verdict string }
	err := resultOf(&result, command...)
	return result.Verdict, err
}

// tuning is what hpcq tune prints.
type tuning struct {
	Parameters map[string]string
	Attempts   []struct {
		Outcome                          string
		Pairs                            int
		Speedup, Low, High, Level, After float64
		Before                           float64
	}
}

func (b bench) tuneTrial(dir, spin, after string) (string, error) {
	config := filepath.Join(dir, "tree", "tune.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, "check: 'true'\nmeasure: $SPIN >$HPCQ_OUT/trace.json\nsweep: {WORK: [100, %s]}\n", after), 0o666); err != nil {
		return "", err
	}
	var result tuning
	if err := resultOf(&result, "env", "SPIN="+spin, b.hpcq, "tune", config, "-o", filepath.Join(dir, "search"), "--restart", "--format", "json"); err != nil {
		return "", err
	} else if last := result.Attempts[len(result.Attempts)-1].Outcome; after != "0100" {
		return last, nil
	}
	return result.Attempts[1].Outcome, nil // a false alarm counts even if the confirmation catches it
}

func resultOf(result any, command ...string) error {
	c, err := once(command...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(c.stdout), result)
}

// tune runs the shipped example.
func (b bench) tune() error {
	var result tuning
	if err := resultOf(&result, b.hpcq, "tune", "examples/tune", "-o", filepath.Join(b.work, "search"), "--restart", "--format", "json"); err != nil {
		return err
	}
	last := result.Attempts[len(result.Attempts)-1]
	header("attempts", "winner", "kernel's CPU time, ms", "speedup", "interval", "pairs")
	row(fmt.Sprint(len(result.Attempts)), fmt.Sprint(last.Outcome, " ", result.Parameters), fmt.Sprintf("%.1f to %.1f", last.Before/1e6, last.After/1e6),
		fmt.Sprintf("%.2f", last.Speedup), fmt.Sprintf("%.2f to %.2f at %.1f%%", last.Low, last.High, 100*last.Level), fmt.Sprint(last.Pairs))
	return nil
}
