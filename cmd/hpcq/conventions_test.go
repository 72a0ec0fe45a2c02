package main

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hpcq/hpcq/internal/text"
)

// ownCommands returns the commands that do not come with cobra.
func ownCommands() []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(new(app).rootCommand().Commands()), func(c *cobra.Command) bool {
		return c.Hidden || c.Name() == "help" || c.Name() == "completion"
	})
}

func TestAFlagIsAlikeInEveryCommand(t *testing.T) {
	t.Parallel()
	// These mean the same everywhere, but their help says what that is in the command at hand.
	ownWording := []string{"output", "metric", "depth", "shard", "engine", "strict"}
	shorthands := map[string]string{"output": "o"}
	type spelling struct{ command, kind, value, wording string }
	first := map[string]spelling{}
	for _, command := range ownCommands() {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(flag)
			where := command.Name() + " --" + flag.Name
			if !regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`).MatchString(flag.Name) || flag.Shorthand != shorthands[flag.Name] {
				t.Errorf("%s, -%s: a name is lower-case words with hyphens, and its short form is listed here", where, flag.Shorthand)
			}
			if value != "" && strings.ToLower(value) == value || !regexp.MustCompile(`^[a-z].*([^.]|\.\.\.)$`).MatchString(usage) {
				t.Errorf("%s %s: %q must be a phrase that names its value in capitals", where, value, usage)
			}
			this := spelling{command.Name(), flag.Value.Type(), value, regexp.MustCompile(`[:,] .*`).ReplaceAllString(usage, "")}
			if slices.Contains(ownWording, flag.Name) {
				this.wording = ""
			}
			if flag.Name == "output" && slices.Contains([]string{"DB", "FILE", "DIR"}, value) {
				this.value = ""
			}
			other, ok := first[flag.Name]
			if !ok {
				first[flag.Name] = this
			} else if this.kind != other.kind || this.value != other.value || this.wording != other.wording {
				t.Errorf("--%s differs: %q and %q", flag.Name, this, other)
			}
		})
		has := func(name string) bool { return command.Flags().Lookup(name) != nil }
		if output := command.Flags().Lookup("output"); has("force") != (output != nil && strings.Contains(output.Usage, "`DB`")) {
			t.Errorf("%s: --force goes with -o DB", command.Name())
		}
		for _, group := range [][]string{{"from", "to"}, {"before", "after", "per"}, {"filter", "drop", "hide", "metric"}} {
			if slices.ContainsFunc(group, has) && slices.ContainsFunc(group, func(name string) bool { return !has(name) }) {
				t.Errorf("%s has only some of %q", command.Name(), group)
			}
		}
	}
}

// call runs hpcq in dir on a screen of 80 columns.
func call(t *testing.T, dir string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs strings.Builder
	command := exec.Command(binary(t), args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, append(os.Environ(), "COLUMNS=80", "HPCQ_CACHE="+dir+"/cache"), &out, &errs
	if err := command.Run(); err != nil {
		if _, ok := errors.AsType[*exec.ExitError](err); !ok {
			t.Fatal(err)
		}
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

func TestHelpAndMistakesAreAlikeInEveryCommand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, command := range ownCommands() {
		name := command.Name()
		help, _, _ := call(t, dir, name, "--help")
		if command.Example == "" || !strings.Contains(help, command.Example) {
			t.Errorf("%s has no examples", name)
		}
		for line := range strings.Lines(strings.Replace(help, command.Example, "", 1)) { // which stay whole, for copying
			if text.Width(strings.TrimSuffix(line, "\n")) > 80 {
				t.Errorf("the help of %s is too wide: %s", name, line)
			}
		}
		stdout, stderr, status := call(t, dir, name, "--memroy", "1GiB")
		if want := "hpcq: unknown flag: --memroy\nDid you mean --memory?\nRun 'hpcq " + name + " --help' for usage.\n"; status != exitUsage || stdout != "" || stderr != want {
			t.Errorf("%s with a mistyped flag: status %d, %q, %q", name, status, stdout, stderr)
		}
		if strings.HasPrefix(command.Use, name+" DB") && name != "tui" {
			if _, stderr, status := call(t, dir, name); status != exitUsage || !strings.Contains(stderr, "name a database") {
				t.Errorf("%s without a database: status %d, %q", name, status, stderr)
			}
			args := append([]string{name, "absent"}, map[string][]string{"analyze": {"idle"}, "export": {"-o", "a.html"}}[name]...)
			if stdout, stderr, status := call(t, dir, args...); status != exitFailed || stdout != "" || !strings.Contains(stderr, "absent") {
				t.Errorf("%s of no such file: status %d, %q, %q", name, status, stdout, stderr)
			}
		}
	}
}

// jsonSamples reach the objects that each command prints, on the files of testdata/manual.txtar.
var jsonSamples = []string{
	"ingest traces -o a.hpcq", "ingest traces --shard 0/1 -o parts/0.hpcq", "merge parts -o b.hpcq", "record -- ./solver",
	"summary run.hpcq", "advise run.hpcq", "advise a.hpcq", "advise sampled", "report run.hpcq", "report a.hpcq --metric gpu_kernel_time,wall_time",
	"kernel a.hpcq", "kernel run.hpcq", "kernel sampled 1", "kernel trace.tvz 1", "timeline a.hpcq",
	"analyze a.hpcq breakdown", "analyze run.hpcq breakdown", "analyze a.hpcq idle", "analyze a.hpcq critical-path", "analyze run.hpcq stragglers",
	"analyze ddp.hpcq clocks", "analyze run.hatchet roofline", "analyze trace.tvz values", "analyze run.hpcq values",
	"diff --before old-1.hpcq old-2.hpcq --after new-1.hpcq new-2.hpcq --fail-over 500%", "diff sampled testdata/kernel-coalesced", "diff 2-ranks.hpcq 4-ranks.hpcq --scaling weak",
	"predict --history runs.csv --jobs queue.csv --prices prices.csv", "predict --history runs.csv --evaluate", "tune my-kernel",
	"check run.hpcq", "cache", "schema", "schema callers", "sql run.hpcq 'FROM metrics'",
}

func TestJSONIsAlikeInEveryCommand(t *testing.T) {
	t.Parallel()
	for _, command := range ownCommands() {
		isSampled := slices.ContainsFunc(jsonSamples, func(line string) bool { return strings.Fields(line)[0] == command.Name() })
		if printsNoResult := slices.Contains([]string{"tui", "export"}, command.Name()); !isSampled && !printsNoResult {
			t.Errorf("%s needs --format json, and a line in jsonSamples", command.Name())
		}
	}
	desk := newDesk(t, "")
	for _, sample := range jsonSamples {
		name, rest, _ := strings.Cut(sample, " ")
		stdout, err := desk.run("hpcq " + name + " --format json " + rest)
		var result any
		if err == nil {
			err = json.Unmarshal([]byte(stdout), &result)
		}
		if err != nil {
			t.Errorf("%s: %v", sample, err)
		}
		shapes := jsonShapes{}
		if shapes.add("", result); name != "sql" {
			for _, fault := range shapes.faults() {
				t.Errorf("%s: %s", sample, fault)
			}
		}
	}
}

// jsonShapes has all the values that stand at each path of keys.
type jsonShapes map[string][]any

func (s jsonShapes) add(path string, value any) {
	s[path] = append(s[path], value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.add(path+"[]", item)
		}
	case map[string]any:
		for key, item := range value {
			if keyedByData.MatchString(path) {
				key = "*"
			}
			s.add(path+"."+key, item)
		}
	}
}

var (
	keyedByData = regexp.MustCompile(`\.(other_metrics|by_kind_ns|operations|parameters)$`)
	goodKey     = regexp.MustCompile(`(^|\.([a-z][a-z0-9]*(_[a-z0-9]+)*|\*))(\[\])*$`)
	otherUnit   = regexp.MustCompile(`[._](ms|us|sec|seconds|pct|kb|mb|time|duration|elapsed)$|\.ns$|percent_`)
)

func (s jsonShapes) faults() (faults []string) {
	for path, values := range s {
		fail := func(isWrong bool, why string) {
			if fault := path + " " + why; isWrong && !slices.Contains(faults, fault) {
				faults = append(faults, fault)
			}
		}
		fail(!goodKey.MatchString(path), "is not in snake case")
		fail(otherUnit.MatchString(path), "does not end in _ns, _bytes or _percent")
		var keys []string
		for _, value := range values {
			number, isNumber := value.(float64)
			_, isList := value.([]any)
			object, isObject := value.(map[string]any)
			fail(value == "" && !strings.HasSuffix(path, "[]"), "is an empty text, not null")
			fail(isList && slices.Contains(values, nil), "is a list, and also null")
			fail(strings.HasSuffix(path, "_ns") && value != nil && !isNumber && !isObject, "is not a number")
			fail(strings.HasSuffix(path, "share") && (number < 0 || number > 1), "is not from 0 to 1")
			if isObject && !keyedByData.MatchString(path) {
				these := slices.Sorted(maps.Keys(object))
				fail(keys != nil && !slices.Equal(keys, these), "does not always have the same keys")
				keys = these
			}
		}
	}
	return faults
}
