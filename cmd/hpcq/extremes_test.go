package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bounds "github.com/hpcq/hpcq/internal/limits"
)

// nestedEvents is a trace of one call path, with a cost at every level.
func nestedEvents(depth int) []byte {
	events := make([]string, depth)
	for i := range events {
		events[i] = fmt.Sprintf(`{"ph":"X","cat":"cpu_op","name":"f%d","pid":1,"tid":1,"ts":%d,"dur":%d}`, i, i+1, 2*(depth-i))
	}
	return []byte(`{"traceEvents":[` + strings.Join(events, ",") + "]}")
}

func wantDone(t *testing.T, outcomes []outcome) {
	t.Helper()
	for _, o := range outcomes {
		if o.Status != exitDone {
			t.Fatal(o)
		}
	}
}

// The caps of runCapped fail whatever holds all paths at once.
func TestDeepestCallPath(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "trace.json"), nestedEvents(bounds.CallDepth))
	wantDone(t, runCapped(t, dir, on("ingest trace.json -o db", "check db", "report db --threshold 0", "report db --view bottom-up", "report db --view hot-path", "advise db",
		"timeline db --depth 0", "diff db db", "export db -o out.html", "export db --format hatchet -o /dev/null", "export db --format pprof -o /dev/null")...))
	got := runCapped(t, dir, []string{"sql", "db", "--format", "csv", fmt.Sprintf(`SELECT count(*), max(length(path)) < %d + 30, max(path[:6]) FILTER (depth = 2), max(path[:5] || path[-13:]) FILTER (name = 'f9999')
		FROM tree WHERE ctx_id IN (2, 9000, 10000)`, bounds.PathBytes)})[0]
	if !strings.HasSuffix(got.Stdout, "\n3,true,f0 > f,<ctx f9998 > f9999\n") {
		t.Errorf("paths: %q; %v", got.Stdout, got)
	}
}

func TestLongestName(t *testing.T) {
	dir, name := t.TempDir(), strings.Repeat("x<y>", bounds.NameBytes/4)
	writeFile(t, filepath.Join(dir, "a.folded"), []byte("main;f 1\nmain;"+name+" 5\n"))
	outcomes := runCapped(t, dir, append(on("ingest a.folded -o db --format json", "report db", "export db -o out.html"),
		[]string{"sql", "db", "SELECT max(length(name)), max(length(path)) FROM tree", "--format", "csv"})...)
	wantDone(t, outcomes)
	if got, want := outcomes[len(outcomes)-1].Stdout, fmt.Sprintf("\n%d,%d\n", len(name), len("<ctx 1> > "+name)); !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExtremesOnScreen(t *testing.T) {
	s := newTmuxShell(t)
	s.tmux("resize-window", "-x", "100", "-y", "30")
	files{"deep.json": nestedEvents(bounds.CallDepth), "long.folded": []byte("a;b 1\n" + strings.Repeat("f", bounds.NameBytes) + " 5\n")}.write(t, s.home)
	for input, name := range map[string]string{"deep.json": `f\d+`, "long.folded": `fff…`} {
		s.enter("clear; HPCQ_CACHE=cache hpcq tui "+input, `(?s)1 Top-down.*`+name)
		for _, step := range [][2]string{{"2", `functions and callers`}, {"3", `by function`}, {"4", `total 100%`}} {
			s.send("", step[0])
			s.expect(step[1])
			s.expect(name)
		}
		s.send("q")
		s.expect(`sh:$`)
	}
}

// zstdBomb is text followed by a gibibyte of blanks, in blocks that each repeat one byte.
func zstdBomb(text string) []byte {
	block := func(kind, size int) []byte {
		header := size<<3 | kind<<1
		return []byte{byte(header), byte(header >> 8), byte(header >> 16)}
	}
	bomb := append(append([]byte("\x28\xb5\x2f\xfd\x00\x50"), block(0, len(text))...), text...)
	return append(append(bomb, bytes.Repeat(append(block(1, 128<<10), ' '), 8<<10)...), 1, 0, 0)
}

func TestInputsBeyondTheLimits(t *testing.T) {
	repeat := func(start, part string, count int, end string) []byte {
		return []byte(start + strings.Repeat(part, count) + end)
	}
	archive := func(headers ...*tar.Header) []byte {
		var out bytes.Buffer
		w := tar.NewWriter(&out)
		for _, header := range headers {
			must(t, w.WriteHeader(header))
			_, err := w.Write(make([]byte, min(header.Size, 1<<20)))
			must(t, err)
		}
		_ = w.Close() // the last member may be cut
		return out.Bytes()
	}
	links := []*tar.Header{{Name: "first", Size: 1 << 20}}
	for i := range 200 {
		links = append(links, &tar.Header{Name: fmt.Sprint(i), Typeflag: tar.TypeLink, Linkname: "first"})
	}
	events := func(count int, format string) []byte {
		out := []byte(`{"traceEvents":[`)
		for i := range count {
			out = fmt.Appendf(out, format+",", i+1)
		}
		return append(out, "{}]}"...)
	}
	const hatchet = `[{"frame":{"name":"ROOT"},"metrics":{},"children":[`
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"deep.json":     {nestedEvents(bounds.CallDepth + 1), "a call path has more than 10000 frames"},
		"deep.folded":   {repeat("a;b 1\n", "f;", 1_000_000, "g 1\n"), "a call path has more than 10000 frames"},
		"deep.hatchet":  {repeat(hatchet, `{"children":[`, 100_000, ""), "exceeded max depth"},
		"name.folded":   {repeat("a;b 1\n", "f", bounds.NameBytes+1, " 1\n"), "a name is longer than 1 MiB"},
		"name.json":     {repeat(`[{"ph":"X","ts":1,"dur":1,"pid":1,"tid":1,"name":"`, "f", bounds.NameBytes+1, `"}]`), "a name is longer than 1 MiB"},
		"line.folded":   {repeat("a;b 1\n", "f", bounds.LineBytes, ""), "line 2 is longer than 16 MiB"},
		"lanes.json":    {events(bounds.Lanes+1, `{"ph":"X","name":"f","pid":1,"ts":1,"dur":1,"tid":%d}`), "more than 100000 threads"},
		"steps.json":    {events(bounds.Steps+1, `{"ph":"X","cat":"user_annotation","name":"ProfilerStep#1","pid":1,"tid":1,"dur":1,"ts":%d}`), "more than 250000 ranges"},
		"wide.hatchet":  {repeat(hatchet, "0,", bounds.TreeRecords, "0]}]"), "more than 10000000 values"},
		"wide.pb":       {repeat("\x0a\x00", "\x12\x00", bounds.TreeRecords, ""), "more than 10000000 samples"},
		"bomb.json":     {zstdBomb(`{"traceEvents":[{"ph":"X","name":"f","ts":1,"dur":1},`), "more than 2000 times its size"},
		"bomb.hatchet":  {zstdBomb(hatchet), "more than 2000 times its size"},
		"large.hatchet": {append(zstdBomb(hatchet), make([]byte, 200_000)...), "more than 256 MiB"},
		"window.zst":    {[]byte("\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"), "window of more than 512 MiB"},
		"size.tar":      {archive(&tar.Header{Name: "a", Size: 1 << 40}), "more than 2000 times its size"},
		"links.tar.zst": {compressed(t, "zst", archive(links...)), "more than 2000 times its size"},
		"name.tar":      {archive(&tar.Header{Name: strings.Repeat("a/", bounds.MemberNameBytes) + "a"}), "longer than 4096 bytes"},
		"experiment.xml": {
			repeat(`<?xml version="1.0"?><HPCToolkitExperiment version="2.2">`, "<a>", bounds.XMLNesting, ""), "nest more than 40000 deep",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, filepath.Join(dir, name), c.content)
			refusal := runCapped(t, dir, on("ingest "+name+" -o db")...)[0]
			if wantClearRefusal(t, refusal, name); !strings.Contains(refusal.Stderr, c.want) {
				t.Errorf("want %q: %v", c.want, refusal)
			}
		})
	}
}

func TestLoopsOfLinksAndNestedArchivesAreNotFollowed(t *testing.T) {
	dir, stacks := t.TempDir(), files{"a.folded": []byte("a;b 1\n")}
	files{"in/a.folded": stacks["a.folded"], "in/inner.tar": files{"b.bin": {0}}.tar(t)}.write(t, dir)
	for link, target := range map[string]string{"here": ".", "self": "self", "ping": "pong", "pong": "ping"} {
		must(t, os.Symlink(target, filepath.Join(dir, "in", link)))
	}
	outcomes := runCapped(t, dir, append(on("ingest in -o db"), []string{"sql", "db", "SELECT path FROM inputs UNION ALL SELECT detail FROM problems", "--format", "csv"})...)
	if got := outcomes[len(outcomes)-1]; got.Stdout != "path\na.folded\ninner.tar\n" {
		t.Errorf("got %q; %v", got.Stdout, got)
	}
}

func TestLargeSourcesAreNotKept(t *testing.T) {
	dir, input, stacks := t.TempDir(), files{"a.py": bytes.Repeat([]byte("x"), bounds.SourceBytes+1)}, ""
	for i := range bounds.SourcesBytes/bounds.SourceBytes + 1 {
		input[fmt.Sprint("b", i, ".py")] = input["a.py"][1:]
	}
	for name := range input {
		stacks += fmt.Sprintf("main;f (%s/%s:1) 1\n", dir, name)
	}
	input["in.folded"] = []byte(stacks)
	input.write(t, dir)
	outcomes := runCapped(t, dir, append(on("ingest in.folded -o db"), []string{"sql", "db", "SELECT max(length(text)), sum(length(text)) FROM sources", "--format", "csv"})...)
	if got := outcomes[len(outcomes)-1]; !strings.HasSuffix(got.Stdout, fmt.Sprintf("\n%d,%d\n", bounds.SourceBytes, bounds.SourcesBytes)) {
		t.Errorf("got %q; %v", got.Stdout, got)
	}
}

func TestLargeProfileIsRefusedUnread(t *testing.T) {
	const footerBytes = 112
	whole, err := os.ReadFile(recorded(t, "inlined-cxx/measurements/inlined-000000-000-007f0100-9027-0.hpcrun"))
	must(t, err)
	dir := t.TempDir()
	sparse, err := os.Create(filepath.Join(dir, "a.hpcrun"))
	must(t, err)
	footer := whole[len(whole)-footerBytes:]
	_, err = sparse.Write(whole[:len(whole)-footerBytes])
	must(t, err)
	_, err = sparse.WriteAt(footer, bounds.HPCRunBytes)
	must(t, errors.Join(err, sparse.Close()))
	if got := runCapped(t, dir, on("ingest a.hpcrun -o db")...)[0]; !strings.Contains(got.Stderr, "the limit for one profile") {
		t.Error(got)
	}
}
