package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// What the commands of one call of runCapped may use together. The inputs of these tests need a small part of it.
const (
	cappedBytes   = 1500 << 20
	cappedSeconds = 30
	// blockedFor ends a process that waits for ever, and so uses no CPU time.
	blockedFor = 4 * time.Minute
)

// outcome is what came of one command line.
type outcome struct {
	Args           []string
	Status         int
	Stdout, Stderr string
}

func (o outcome) String() string {
	return fmt.Sprintf("hpcq %.200q: status %d: %.600q", o.Args, o.Status, o.Stderr)
}

// cappedMain runs the command lines that it is sent, and stops if the first fails. One process for all saves most of the time.
func cappedMain() {
	var lines [][]string
	err := gob.NewDecoder(os.Stdin).Decode(&lines)
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		err = errors.Join(err,
			syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: cappedBytes, Max: cappedBytes}),
			syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: cappedBytes, Max: cappedBytes}),
			syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: cappedSeconds, Max: cappedSeconds}))
	}
	outcomes := gob.NewEncoder(os.Stdout)
	for i := 0; err == nil && i < len(lines); i++ {
		var stdout, stderr strings.Builder
		status := run(lines[i], strings.NewReader(""), &stdout, &stderr)
		if err = outcomes.Encode(outcome{lines[i], status, stdout.String(), stderr.String()}); i == 0 && status != exitDone {
			break
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

// runCapped runs command lines in dir, under a cap on memory and CPU time; only the first, if that fails.
// A crash or a temporary file that is left fails the test.
func runCapped(t *testing.T, dir string, lines ...[]string) (outcomes []outcome) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), blockedFor)
	defer cancel()
	var stdin, stdout, stderr bytes.Buffer
	must(t, gob.NewEncoder(&stdin).Encode(lines))
	temporary := t.TempDir()
	child := exec.CommandContext(ctx, "hpcq-capped")
	child.Dir, child.Stdin, child.Stdout, child.Stderr = dir, &stdin, &stdout, &stderr
	child.Env = append(os.Environ(), "TMPDIR="+temporary, "HPCQ_CACHE="+filepath.Join(t.TempDir(), "cache"), "GOMAXPROCS=2")
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGQUIT) }
	crash := child.Run()
	for decoder := gob.NewDecoder(&stdout); ; {
		var next outcome
		if decoder.Decode(&next) != nil {
			break
		}
		outcomes = append(outcomes, next)
	}
	if crash != nil {
		t.Fatalf("crash of hpcq %.200q: %v\n%.2500s", lines[min(len(outcomes), len(lines)-1)], crash, &stderr)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%s was left in the temporary folder", left[0].Name())
	}
	return outcomes
}

// on returns the command lines of texts, whose words are parted by blanks.
func on(texts ...string) (lines [][]string) {
	for _, line := range texts {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path string, content []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, content, 0o666))
}

func readAll(t testing.TB, in io.Reader, err error) []byte {
	t.Helper()
	must(t, err)
	content, err := io.ReadAll(in)
	must(t, err)
	return content
}
