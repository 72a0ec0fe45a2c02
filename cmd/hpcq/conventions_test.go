package main

import (
	"errors"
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

// callIn runs hpcq in dir on a screen of 80 columns.
func callIn(t *testing.T, dir string, args ...string) (stdout, stderr string, status int) {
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
		help, _, _ := callIn(t, dir, name, "--help")
		if command.Example == "" || !strings.Contains(help, command.Example) {
			t.Errorf("%s has no examples", name)
		}
		for line := range strings.Lines(strings.Replace(help, command.Example, "", 1)) { // which stay whole, for copying
			if text.Width(strings.TrimSuffix(line, "\n")) > 80 {
				t.Errorf("the help of %s is too wide: %s", name, line)
			}
		}
		stdout, stderr, status := callIn(t, dir, name, "--memroy", "1GiB")
		if want := "hpcq: unknown flag: --memroy\nDid you mean --memory?\nRun 'hpcq " + name + " --help' for usage.\n"; status != exitUsage || stdout != "" || stderr != want {
			t.Errorf("%s with a mistyped flag: status %d, %q, %q", name, status, stdout, stderr)
		}
		if strings.HasPrefix(command.Use, name+" DB") && name != "tui" {
			if _, stderr, status := callIn(t, dir, name); status != exitUsage || !strings.Contains(stderr, "name a database") {
				t.Errorf("%s without a database: status %d, %q", name, status, stderr)
			}
			args := append([]string{name, "absent"}, map[string][]string{"analyze": {"idle"}, "export": {"-o", "a.html"}}[name]...)
			if stdout, stderr, status := callIn(t, dir, args...); status != exitFailed || stdout != "" || !strings.Contains(stderr, "absent") {
				t.Errorf("%s of no such file: status %d, %q, %q", name, status, stdout, stderr)
			}
		}
	}
}
