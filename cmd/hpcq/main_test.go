package main

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite expected output")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hpcq": main, "hpcq-capped": cappedMain, "watched-hpcq": watchedMain})
}

// binary returns the path of a program that behaves as hpcq does.
func binary(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("hpcq")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// recorded returns the absolute path of a part of the project's recorded runs.
func recorded(t *testing.T, parts ...string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../testdata/hpctoolkit", filepath.Join(parts...)))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestScripts(t *testing.T) {
	data := recorded(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Condition:     perfRecords,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("HPCQ_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, ".state"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}
