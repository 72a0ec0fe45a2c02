package main

import (
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/cache"
	"github.com/hpcq/hpcq/internal/record"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// TestRecordValues runs real OpenCL programs in Oclgrind. Its parts share one build of the plugin.
func TestRecordValues(t *testing.T) {
	if _, err := exec.LookPath("oclgrind"); err != nil {
		t.Skip("oclgrind is not installed")
	}
	t.Parallel()
	programs, sources := t.TempDir(), recorded(t, "..", "values")
	shared := &cache.Cache{Dir: filepath.Join(t.TempDir(), "a cache"), Limit: 1 << 30}
	if _, err := record.Plugin(t.Context(), shared, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"backprop", "features", "patterns"} {
		compile := exec.Command("cc", "-g", "-o", filepath.Join(programs, name), filepath.Join(sources, name+".c"), "-lOpenCL")
		if complaint, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, complaint)
		}
	}
	t.Run("scripts", func(t *testing.T) {
		testscript.Run(t, testscript.Params{
			Dir: "testdata/values", UpdateScripts: *update, Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
			Setup: func(env *testscript.Env) error {
				env.Vars = append(env.Vars, "BIN="+programs, "SRC="+sources, "HPCQ_CACHE="+shared.Dir)
				return nil
			},
		})
	})

	t.Run("manual", func(t *testing.T) {
		program := text.ShellQuote(filepath.Join(programs, "backprop")) + " " + text.ShellQuote(filepath.Join(sources, "backprop.cl")) + " 16"
		tryListed(t, "values.md", "record --values", "HPCQ_CACHE="+text.ShellQuote(shared.Dir), "./opencl-program", program)
	})

	rulesFound := func(t *testing.T, args ...string) (rules []string) {
		run := exec.Command(binary(t), append([]string{"record", "--values", "--format", "json", "-o", filepath.Join(t.TempDir(), "db"), "--",
			filepath.Join(programs, "patterns"), filepath.Join(sources, "patterns.cl")}, args...)...)
		run.Env = append(run.Environ(), "HPCQ_CACHE="+shared.Dir)
		var summary struct {
			Findings []struct{ Rule, Evidence, Estimate, Path string }
		}
		if text, err := run.Output(); err != nil || json.Unmarshal(text, &summary) != nil || summary.Findings == nil {
			t.Fatalf("%v: %s", err, text)
		}
		for _, f := range summary.Findings {
			if rules = append(rules, f.Rule); !strings.HasPrefix(f.Evidence, "Simulated: ") || f.Estimate != schemas.NoEstimate || !strings.HasPrefix(f.Path, "main > ") {
				t.Errorf("got %+v", f)
			}
		}
		return rules
	}
	for _, rule := range advise.Rules {
		if !strings.Contains(rule.Loses, "simulated") {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			if found := rulesFound(t, rule.ID); !slices.Contains(found, rule.ID) {
				t.Errorf("the program shows only %q", found)
			}
			if found := rulesFound(t, rule.ID, "twin"); len(found) > 0 {
				t.Errorf("its twin shows %q", found)
			}
		})
	}
}
