package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hpcq/hpcq/internal/text"
)

// notRun are the manual's commands of which TestManual checks only hpcq's flags, by a part of their text.
var notRun = []string{
	// These build, test or measure hpcq itself, or install what it needs.
	"go run ./bench", "go test ", "go install ", ".ci/run", "scripts/release", "scripts/fuzz", "apt install ",
	// scripts/release checks and unpacks the archive that it makes.
	"sha256sum --check", "tar xzf hpcq-",
	// The tests that set up Spark, Oclgrind, perf and DuckDB's own program run these, through tryListed.
	"--engine ", "scripts/local-spark", "record --values", "hpcq tune examples/tune", "duckdb -c",
	// The diagram of docs/architecture.md.
	" -> ",
}

// foreignFlags are the flags of other programs that running text names by themselves.
var foreignFlags = []string{"--cuda-graph-trace", "--cudabacktrace", "--foreign", "--header", "--hip-trace", "--pmc", "--print-source", "--profile", "--ts-normalize"}

var (
	fencedBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```\n")
	indentedBlock = regexp.MustCompile(`(?m)(?:\A|\n\n)((?:    .*\n|\n+    .*\n)+)`)
	codeSpan      = regexp.MustCompile("`([^`]+)`")
	yamlScript    = regexp.MustCompile(`(?m)^ +run: \|\n((?:    .*\n)+)`)
	prompt        = regexp.MustCompile(`(?m)^\$ (.*)\n((?:[^$\n].*\n|\n)*)`)
	shellWord     = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	// placeholder finds what makes a command a synopsis, outside its quotes.
	placeholder = regexp.MustCompile(`(^|[\s=\[])[A-Z]+($|[\s\].,=/])|\s\[|…`)
	quoted      = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

func isSynopsis(line string) bool { return placeholder.MatchString(quoted.ReplaceAllString(line, "")) }

func isListed(line string) bool {
	return slices.ContainsFunc(notRun, func(part string) bool { return strings.Contains(line+" ", part) })
}

// TestManual runs the commands of README.md and docs/. An indented block is a shell's, as is one fenced as sh, console or a CI job's yaml.
func TestManual(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages", err)
	}
	for _, path := range append(pages, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := &manualPage{t: t}
			rewritten := p.try(string(content))
			t.Logf("%d commands run, %d only parsed", p.ran, p.parsed)
			if *update && rewritten != string(content) {
				if err := os.WriteFile(path, []byte(rewritten), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// tryListed runs those commands of a page that hold a part of notRun, each after a prelude, with all of the machine's programs.
func tryListed(t *testing.T, page, part, prelude string, replacements ...string) (stdout string) {
	t.Helper()
	content, err := os.ReadFile("../../docs/" + page)
	lines := regexp.MustCompile(`(?m)^    .*`+regexp.QuoteMeta(part)+`.*$`).FindAllString(string(content), -1)
	if err != nil || len(lines) == 0 {
		t.Fatalf("%s has no command with %s: %v", page, part, err)
	}
	for _, line := range lines {
		line = strings.NewReplacer(replacements...).Replace(line)
		out, err := newDesk(t, line).run("PATH=" + text.ShellQuote(filepath.Dir(binary(t))+":"+os.Getenv("PATH")) + "\n" + prelude + "\n" + line)
		if stdout += out; err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	return stdout
}

func TestDuckDBAloneReadsADatabase(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	if out := tryListed(t, "database.md", "duckdb -c", ""); !strings.Contains(out, "start_ns") {
		t.Errorf("got %s", out)
	}
}

func TestTheExampleOfTuning(t *testing.T) {
	t.Parallel()
	if err := exec.Command("perf", "record", "-N", "-e", "cpu-clock", "-o", filepath.Join(t.TempDir(), "probe"), "true").Run(); err != nil {
		t.Skip("perf cannot record here:", err)
	}
	// The whole sweep takes a minute, and the benchmark runs it.
	shorten := "mkdir examples; cp -r " + text.ShellQuote(recorded(t, "../../examples/tune")) + ` examples
		sed -i 's/pairs: .*/pairs: 5/; s/PARTS: .*/PARTS: [4]/' examples/tune/tune.yaml`
	if out := tryListed(t, "tune.md", "hpcq tune examples/tune", shorten); !strings.Contains(out, "PARTS=4") {
		t.Errorf("got %s", out)
	}
}

func TestTheExamplesOfHelpParse(t *testing.T) {
	t.Parallel()
	p := &manualPage{t: t}
	for _, command := range append(ownCommands(), new(app).rootCommand()) {
		for line := range strings.Lines(command.Example) {
			if len(p.parse(line)) == 0 {
				t.Errorf("%s: no command in %q", command.Name(), line)
			}
		}
	}
}

type manualPage struct {
	t           *testing.T
	ran, parsed int
	// session is where the page's console blocks run, one after the other, and variables what they have set.
	session   *desk
	variables string
}

// try returns the page with the outputs that its console blocks really have.
func (p *manualPage) try(page string) string {
	rewritten := fencedBlock.ReplaceAllStringFunc(page, func(block string) string {
		switch match := fencedBlock.FindStringSubmatch(block); match[1] {
		case "console":
			return "```console\n" + prompt.ReplaceAllStringFunc(match[2], p.tryPrompt) + "```\n"
		case "sh", "bash", "":
			p.tryScript(match[2])
		case "yaml":
			for line := range strings.Lines(yamlScript.ReplaceAllString(match[2], "")) {
				p.parsed += len(p.parse(line))
			}
			for _, script := range yamlScript.FindAllStringSubmatch(match[2], -1) {
				p.tryScript(script[1])
			}
		}
		return block
	})
	prose := fencedBlock.ReplaceAllString(page, "")
	for _, block := range indentedBlock.FindAllStringSubmatch(prose, -1) {
		p.tryScript(block[1])
	}
	for _, span := range codeSpan.FindAllStringSubmatch(indentedBlock.ReplaceAllString(prose, ""), -1) {
		p.trySpan(strings.NewReplacer("\n", " ", `\|`, "|").Replace(span[1]))
	}
	return rewritten
}

func (p *manualPage) tryPrompt(exchange string) string {
	match := prompt.FindStringSubmatch(exchange)
	line, want := match[1], match[2]
	if p.session == nil {
		p.session = newDesk(p.t, "")
	}
	if regexp.MustCompile(`^\w+=\S+$`).MatchString(line) {
		p.variables += line + "\n"
	}
	p.ran += len(p.parse(line))
	got, err := p.session.run(p.variables + line)
	if got = strings.TrimRight(got, "\n"); got != "" {
		got += "\n"
	}
	if err != nil || got != want && !*update {
		p.t.Errorf("$ %s\ngot (%v):\n%swant:\n%s", line, err, got, want)
	}
	return "$ " + line + "\n" + got
}

func (p *manualPage) tryScript(block string) {
	var script string
	var screens []string
	for line := range strings.Lines(block) {
		commands := len(p.parse(line))
		switch line = strings.TrimSpace(line); {
		case isListed(line), commands > 0 && isSynopsis(line):
			p.parsed += commands
			continue
		case strings.HasPrefix(line, "hpcq tui "):
			screens = append(screens, line)
		default:
			script += line + "\n"
		}
		p.ran += commands
	}
	for _, recipe := range apart(script) {
		if _, err := p.deskFor(recipe).run(recipe); err != nil {
			p.t.Errorf("%s%v", recipe, err)
		}
	}
	for _, line := range screens {
		p.t.Run("tui", func(t *testing.T) { p.deskFor(line).openUI(t, line) })
	}
}

func (p *manualPage) deskFor(script string) *desk {
	if p.session != nil {
		return p.session
	}
	return newDesk(p.t, script)
}

// apart splits a block whose lines are other ways to write the same database.
func apart(script string) []string {
	if strings.TrimSpace(script) == "" {
		return nil
	}
	lines := slices.Collect(strings.Lines(script))
	if len(lines) > 1 && !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(line, "-o run.hpcq ") }) {
		return lines
	}
	return []string{script}
}

// trySpan runs a command in running text if it is whole, and else checks its flags.
func (p *manualPage) trySpan(span string) {
	words := shellWord.FindAllString(span, -1)
	if len(words) == 0 {
		return
	}
	if name, _, _ := strings.Cut(words[0], "="); strings.HasPrefix(name, "--") && name != "--" && !slices.Contains(foreignFlags, name) {
		fits := func(command *cobra.Command) bool {
			_, err := parseFlags(command, words)
			return err == nil
		}
		if !slices.ContainsFunc(ownCommands(), fits) {
			p.t.Errorf("no command takes %s", span)
		}
		return
	}
	if found := p.parse(span); words[0] == "hpcq" && len(found) == 1 && found[0].isWhole {
		p.tryScript(span)
	} else {
		p.parsed += len(found)
	}
}

type invocation struct{ isWhole bool }

// parse checks the calls of hpcq in a line of shell.
func (p *manualPage) parse(line string) (found []invocation) {
	words := shellWord.FindAllString(line, -1)
	for i, word := range words {
		if strings.HasPrefix(word, "#") {
			break
		} else if inner, ok := strings.CutPrefix(word, `"hpcq `); ok {
			inner, _, _ = strings.Cut(inner, `"`)
			found = append(found, p.parse("hpcq "+inner)...)
		}
		if word != "hpcq" && word != "./cmd/hpcq" || i+1 == len(words) || word != "hpcq" && (i == 0 || words[i-1] != "run") {
			continue
		}
		args := words[i+1:]
		if end := slices.IndexFunc(args, regexp.MustCompile(`^([|&;<>#]|--$)`).MatchString); end >= 0 {
			args = args[:end]
		}
		root := new(app).rootCommand()
		root.InitDefaultCompletionCmd()
		if len(args) == 0 || isSynopsis(args[0]) || strings.HasPrefix(args[0], "-") {
			continue
		}
		command, _, err := root.Find(args[:1])
		var plain []string
		if err == nil {
			plain, err = parseFlags(command, args[1:])
		}
		if err != nil {
			p.t.Errorf("%s: %v", strings.TrimSpace(line), err)
		}
		found = append(found, invocation{isWhole: len(plain) > 0})
	}
	return found
}

// parseFlags is more lenient than the command itself: a flag may lack its value, or have a placeholder. It returns the other words.
func parseFlags(command *cobra.Command, words []string) (plain []string, _ error) {
	command.InitDefaultHelpFlag()
	for i := 0; i < len(words); i++ {
		name, value, hasValue := strings.Cut(strings.Trim(words[i], "[]."), "=")
		var flag *pflag.Flag
		switch {
		case strings.HasPrefix(name, "--"):
			flag = command.Flags().Lookup(name[2:])
		case len(name) == 2 && name[0] == '-':
			flag = command.Flags().ShorthandLookup(name[1:])
		default:
			plain = append(plain, words[i])
			continue
		}
		if flag == nil {
			return nil, fmt.Errorf("there is no flag %s", name)
		}
		if !hasValue && flag.NoOptDefVal == "" && i+1 < len(words) {
			value, hasValue, i = words[i+1], true, i+1
		}
		// What --shard auto means depends on the job around it.
		if value = strings.Trim(value, `'"]`); hasValue && !regexp.MustCompile(`^[A-Z/=,.]+$|HOST|\$|^auto$`).MatchString(value) {
			if err := flag.Value.Set(value); err != nil {
				return nil, fmt.Errorf("%s %s: %w", name, value, err)
			}
		}
	}
	return plain, nil
}
