package main

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// everyCommand returns the command lines that show something of the database DB, in each of their formats.
func everyCommand(db, other string) (lines [][]string) {
	lines = on("schema")
	for formats, commands := range map[string][]string{
		"table json": {
			"summary DB", "check DB", "advise DB", "timeline DB", "timeline DB --depth 0", "report DB --threshold 0", "report DB --view bottom-up", "report DB --view flat",
			"report DB --view hot-path", "report DB --metric unheard_of", "report DB --step 1", "analyze DB breakdown", "analyze DB idle", "analyze DB critical-path",
			"analyze DB stragglers", "analyze DB clocks", "analyze DB roofline", "analyze DB values",
		},
		"table json markdown":                   {"kernel DB", "kernel DB 1 --code", "kernel DB unheard_of", "diff DB OTHER --fail-over 1%", "diff OTHER DB", "diff DB DB"},
		"folded speedscope hatchet chrome html": {"export DB"},
	} {
		for _, command := range commands {
			for format := range strings.FieldsSeq(formats) {
				lines = append(lines, append(strings.Fields(command), "--format", format))
			}
		}
	}
	lines = append(lines, on("advise DB --brief", "timeline DB -o out.svg", "export DB -o out.pb.gz", "cache")...)
	lines = append(lines, []string{"__complete", "report", "DB", "--metric", ""}, []string{"sql", "DB", "SELECT error(max(name)) FROM frames"})
	statements := `PIVOT (SELECT name FROM frames LIMIT 3) ON name USING count(*); SELECT {'a': name}, [name] FROM frames;`
	for _, table := range schemas.Tables() {
		statements += "FROM " + table.Name + " LIMIT 20;"
	}
	for _, format := range []string{"table", "csv", "json", "markdown"} {
		lines = append(lines, []string{"sql", "DB", statements, "--format", format})
	}
	for _, line := range lines {
		for i, word := range line {
			line[i] = strings.NewReplacer("DB", db, "OTHER", other).Replace(word)
		}
	}
	return lines
}

func TestStrangersTextStaysText(t *testing.T) {
	for name := range strangersInputs {
		for how := range baitEverything + 1 {
			t.Run(fmt.Sprint(name, how), func(t *testing.T) {
				dir := t.TempDir()
				strangersDatabase(t, dir, name, how)
				runCapped(t, dir, []string{"ingest", recorded(t, "../pytorch/generated-gpu"), "-o", "other"})
				shown := 0
				for _, o := range runCapped(t, dir, everyCommand(name, "other")...) {
					if wantText(t, o); strings.Contains(o.Stdout, "bait") {
						shown++
					}
				}
				if shown < 15 && how != baitEverything {
					t.Errorf("only %d commands showed the bait", shown)
				}
				if picture, err := os.ReadFile(filepath.Join(dir, "out.svg")); err == nil {
					must(t, xml.Unmarshal(picture, new(struct{})))
					wantText(t, outcome{Args: []string{"svg"}, Stdout: string(picture)})
				}
			})
		}
	}
}

// What Markdown shows as it is: fenced code, an escaped character, and code within a line.
var literalMarkdown = regexp.MustCompile("(?m)^```(?s:.*?)^```+$|\\\\.|``` .*? ```|`` .*? ``|`[^`\n]*`")

func wantText(t *testing.T, o outcome) {
	t.Helper()
	format := o.Args[len(o.Args)-1]
	switch format {
	case "csv":
		wantNoFormula(t, o.Stdout)
		o.Stdout = strings.NewReplacer("\r", "", "\t", "").Replace(o.Stdout)
	case "markdown":
		if markup := literalMarkdown.ReplaceAllString(o.Stdout, ""); strings.Contains(markup, "<bait") || strings.Contains(markup, "](bait)") {
			t.Errorf("hpcq %.100q lets markup through: %.300q", o.Args, markup[max(strings.Index(markup, "<bait")-100, 0):])
		}
	case "html", "svg":
		if o.Stdout = strings.ReplaceAll(o.Stdout, "\t", ""); strings.Contains(o.Stdout, "<bait") {
			t.Errorf("hpcq %q lets markup through", o.Args)
		}
	case "json", "speedscope", "hatchet", "chrome":
		if o.Status == exitDone && o.Args[0] != "sql" && !json.Valid([]byte(o.Stdout)) {
			t.Errorf("hpcq %q writes no valid JSON", o.Args)
		}
	case "":
		o.Stdout = strings.ReplaceAll(o.Stdout, "\t", " ") // between a completion and its description
	}
	wantHarmless(t, o)
	for line := range strings.Lines(o.Stdout + o.Stderr) {
		if strings.HasPrefix(line, "</script><bait>") && format != "csv" && o.Status == exitDone {
			t.Errorf("hpcq %.100q lets a name begin a line", o.Args)
			break
		}
	}
}

func wantNoFormula(t *testing.T, content string) {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(content))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	must(t, err)
	for _, cell := range slices.Concat(rows...) {
		if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
}

// The names of files and folders reach the terminal in problems, errors, hints and the cache's list.
func TestStrangersFileNamesStayText(t *testing.T) {
	dir, name := t.TempDir(), strings.ReplaceAll(bait, "/", "")+"\x9d"
	trace, _ := json.Marshal([]map[string]any{ // maps of strings and numbers always can be
		{"ph": "X", "cat": "cpu_op", "name": bait, "pid": bait, "tid": bait, "ts": 1, "dur": 9, "args": map[string]any{bait: bait}},
		{"ph": "X", "cat": bait, "name": bait, "pid": 1, "tid": 1, "ts": 2, "dur": -1},
	})
	input := files{name + ".json": trace, name + ".unknown": {0}, name + ".trace.json": {}, name + ".folded": []byte("a;b 1\na;c 1\n" + obeyedText + "\n")}
	input.write(t, filepath.Join(dir, name))
	input[name+".hatchet"] = []byte(`[{"frame":{"name":` + obeyedText)
	writeFile(t, filepath.Join(dir, name+".tar"), input.tar(t))
	lines := append(everyCommand(name, name+".hpcq"), []string{"ingest", name, "--strict", "-o", "strict"}, []string{"ingest", name + ".tar", "-o", "corrupt"},
		[]string{"ingest", name + ".tar", "-o", "kept", "--keep-going", "--format", "json"}, []string{"export", name, "-o", name + ".html"},
		[]string{"ingest", name, "--shard", "0/1", "-o", name + ".part"}, []string{"merge", name + ".part", "-o", name + ".merged"}, []string{"cache", "--format", "json"})
	lines[0] = []string{"ingest", name}
	outcomes := runCapped(t, dir, lines...)
	if len(outcomes) != len(lines) {
		t.Fatal(outcomes[0])
	}
	for _, o := range outcomes {
		wantText(t, o)
	}
}

// The terminal's own record shows what it was sent; a screen would hide what it has obeyed.
func TestStrangersTextStaysTextOnScreens(t *testing.T) {
	s := newTmuxShell(t)
	s.tmux("resize-window", "-x", "200", "-y", "50")
	record := filepath.Join(s.home, "sent")
	s.tmux("pipe-pane", "cat > "+text.ShellQuote(record))
	for name, how := range map[string]baiting{"gpu": baitUnknownNames, "mpi": baitNames, "kernel": baitNames, "values": baitUnknownNames} {
		strangersDatabase(t, s.home, name, how)
		s.enter("clear; hpcq tui "+name, `1 Top-down`)
		for key := range strings.FieldsSeq("G p Escape m Escape 2 Right 3 b b 4 Down 5 Down Right Enter Escape 7 Enter 8 Enter Enter a 6") {
			s.send("", key)
			s.settle()
		}
		s.enter("SELECT name AS shown FROM frames ORDER BY name LIKE '%bait%' DESC;", `(?s)shown.*\n.*shown`)
		s.send("", "C-c")
		s.settle()
		s.send("", "C-c")
		s.expect(`sh:$`)
	}
	s.enter("clear; hpcq sql mpi", `>$`)
	s.enter("CREATE TABLE t AS PIVOT (SELECT name FROM metrics) ON name USING count(*); FROM sources; FROM t;", `bait`)
	s.enter(".schema t", `BIGINT`)
	s.send("SELECT * FROM t WHERE ", "Tab", "Tab")
	s.settle()
	sent, err := os.ReadFile(record)
	must(t, err)
	if at := regexp.MustCompile("\x1b]8;[^\a]*bait|\x1b\\[(\\d+;)*5m=?\u009b|[\u009b\u202e\u2066\x7f]").FindIndex(sent); at != nil {
		t.Errorf("the terminal was sent %q", sent[max(at[0]-200, 0):at[1]])
	}
	if count := strings.Count(string(sent), `\x1b]8;;bait`); count < 40 {
		t.Errorf("the bait was shown only %d times", count)
	}
}

// settle waits for the screen to stand still.
func (s *tmuxShell) settle() {
	before := ""
	eventually(func() bool {
		time.Sleep(60 * time.Millisecond)
		now := s.tmux("capture-pane", "-p")
		isStill := now == before
		before = now
		return isStill
	})
}

func TestStrangersPathsBringNoPrivateFile(t *testing.T) {
	dir := t.TempDir()
	files{"private/key": []byte("secret"), "include/c++/1/vector": []byte("a header"), "work.py": []byte("a program")}.write(t, dir)
	must(t, syscall.Mkfifo(filepath.Join(dir, "fifo.py"), 0o666))
	for link, target := range map[string]string{"key.py": "private/key", "zero.py": "/dev/zero", "loop.py": "loop.py", "include/c++/1/key": "../../../private/key", "include/c++/2": "../../private"} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	var script strings.Builder
	for i, file := range []string{
		"work.py", "include/c++/1/vector", "private/key", "key.py", "zero.py", "loop.py", "fifo.py", "include/c++/1/../../../private/key", "include/c++/1/key", "include/c++/2/key",
	} {
		fmt.Fprintf(&script, "app 1 %d.000000: 1000 cpu-clock:\n\t%x f%d (%s/%s)\n  %[4]s/%[5]s:1\n\n", i+1, 0x1000+i, i, dir, file)
	}
	writeFile(t, filepath.Join(dir, "perf.txt"), []byte(script.String()))
	outcomes := runCapped(t, dir, append(on("ingest perf.txt -o db"), []string{"sql", "db", "SELECT text FROM sources ORDER BY 1", "--format", "csv"})...)
	if got := outcomes[len(outcomes)-1]; got.Stdout != "text\na header\na program\n" {
		t.Errorf("kept as sources: %q; %v", got.Stdout, got)
	}
}
