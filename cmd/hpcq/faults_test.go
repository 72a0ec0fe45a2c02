package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hpcq/hpcq/schemas"
)

var faultDepth = flag.String("faults", "few", "strike at a few calls, at one of all kinds, or at all: `few|kinds|all`")

const (
	oldRun  = "$DATA/hpctoolkit/recursion/measurements --no-binaries -j1"
	newRun  = "$DATA/pytorch/generated-gpu -j1"
	twoRuns = "$DATA/hpctoolkit/fork-thread-waves/measurements --no-binaries -j1"
)

// writing is a command that writes output, after others have prepared the site.
type writing struct {
	prepare         []string
	command, output string
	// finish follows the command's next run, if that alone does not clear up.
	finish string
	// isQuick puts it among the few.
	isQuick bool
}

var (
	withOld   = []string{"ingest " + oldRun + " -o db"}
	withNew   = []string{"ingest " + newRun + " -o db"}
	withParts = []string{"ingest " + twoRuns + " --shard 0/2 -o parts/0", "ingest " + twoRuns + " --shard 1/2 -o parts/1"}
)

func writings() map[string]writing {
	all := map[string]writing{
		"ingest":        {command: "ingest " + newRun + " -o db", output: "db", isQuick: true},
		"ingest-force":  {prepare: withOld, command: "ingest " + newRun + " -o db --force", output: "db", isQuick: true},
		"ingest-empty":  {command: "ingest " + newRun + " -o tmp", output: "tmp"},
		"ingest-step":   {prepare: withOld, command: "ingest " + newRun + " --step 2 -o db --force", output: "db"},
		"shard":         {command: withParts[0], output: "parts/0"},
		"merge-stage":   {prepare: withParts, command: "merge parts -j1 --partial -o stage", output: "stage"},
		"merge-worker":  {prepare: withParts, command: "merge parts -j1 --shard 0/2 -o db", output: "db", finish: "merge parts -j1 -o db"},
		"merge-pieces":  {prepare: slices.Concat(withOld, withParts, []string{"merge parts --shard 0/2 -o db --force"}), command: "merge parts -j1 -o db --force", output: "db"},
		"cache":         {command: "report " + newRun, output: "cache/*.hpcq"},
		"cache-step":    {prepare: withNew, command: "report db -j1 --step 2", output: "cache/*.hpcq"},
		"sql":           {prepare: append(withNew, "sql db FROM/**/run -o out.csv"), command: "sql db -j1 FROM/**/spans -o out.csv", output: "out.csv", isQuick: true},
		"sql-parquet":   {prepare: withNew, command: "sql db -j1 FROM/**/spans -o out.parquet", output: "out.parquet"},
		"timeline":      {prepare: append(withNew, "timeline db --depth 1 -o out.svg"), command: "timeline db -j1 -o out.svg", output: "out.svg", isQuick: true},
		"timeline-png":  {prepare: withNew, command: "timeline db -j1 --width 40 -o out.png", output: "out.png"},
		"export-folder": {prepare: append(withNew, "export db --to 1ms -o out.arrow"), command: "export db -j1 -o out.arrow", output: "out.arrow"},
	}
	for _, suffix := range []string{"html", "json", "json.gz", "pb.gz", "speedscope.json", "folded", "hatchet"} {
		all["export-"+suffix] = writing{prepare: append(withNew, "sql db FROM/**/run --format csv -o out."+suffix), command: "export db -j1 -o out." + suffix, output: "out." + suffix}
	}
	return all
}

// contentOf digests a file, a folder, or the database that a manifest lists; "" if there is none.
func contentOf(pattern string) string {
	digest := sha256.New()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		return ""
	}
	path := paths[0]
	if manifest, err := schemas.ReadManifest(path); err == nil {
		files := slices.Concat(slices.Collect(maps.Values(manifest.Tables))...)
		if manifest.Part != nil {
			files = append(files, manifest.Part.Snapshot)
		}
		for _, file := range files {
			if content, err := os.ReadFile(filepath.Join(path, file.Path)); err != nil || fmt.Sprintf("%x", sha256.Sum256(content)) != file.SHA256 {
				return "a database without " + file.Path
			}
		}
		if manifest.Part != nil {
			return "part " + manifest.Part.Shards // a snapshot's bytes vary
		}
		return "database " + manifest.Generation
	} else if filepath.Base(path) == "tmp" {
		return "" // a folder that was there: it is no database until it has a manifest
	}
	files, _ := filepath.Glob(path + "/*")
	for _, file := range append(files, path) {
		content, _ := os.ReadFile(file)
		if strings.HasSuffix(file, ".arrow") { // the bytes behind its NULLs vary
			content = fmt.Append(nil, filepath.Base(file), len(content))
		}
		digest.Write(content)
	}
	return fmt.Sprintf("bytes %x", digest.Sum(nil)[:8])
}

var (
	varyingName  = regexp.MustCompile(`[0-9a-f]{16}`)
	scratchName  = regexp.MustCompile(`hpcq-[a-z]+-[-\w]+|hpcq-[A-Z0-9]{26}`)
	numberInName = regexp.MustCompile(`\d+`)
	tableName    = func() *regexp.Regexp {
		var names []string
		for _, table := range schemas.Tables() {
			names = append(names, table.Name)
		}
		return regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\b`)
	}()
)

// names lists all that lies in the site.
func (s site) names(t *testing.T) (names []string) {
	t.Helper()
	mustDo(t, fs.WalkDir(os.DirFS(string(s)), ".", func(path string, _ fs.DirEntry, err error) error {
		names = append(names, varyingName.ReplaceAllString(path, "HASH"))
		return err
	}))
	slices.Sort(names)
	return names
}

func (s site) clone(t *testing.T) site {
	t.Helper()
	clone := newSite(t)
	mustDo(t, os.CopyFS(string(clone), os.DirFS(string(s))))
	return clone
}

// kind is the same for calls that differ only in their table or number.
func (c call) kind() string {
	kind := tableName.ReplaceAllString(scratchName.ReplaceAllString(c.String(), "SCRATCH"), "TABLE")
	return numberInName.ReplaceAllString(varyingName.ReplaceAllString(kind, "HASH"), "N")
}

func (c call) takesRoom() bool { return c.name != "open" && c.name != "remove" }

// faultTest strikes one writing, whose undisturbed run it knows.
type faultTest struct {
	writing
	prepared      site
	before, after string
	calls         []call
	namesAfter    []string
}

// TestFaults kills, interrupts and starves commands at their calls to the file system.
func TestFaults(t *testing.T) {
	for name, w := range writings() {
		if !w.isQuick && *faultDepth == "few" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			f := faultTest{writing: w, prepared: newSite(t)}
			f.prepared.mustRun(t, w.prepare...)
			f.observe(t)
			for i, at := range f.targets() {
				faults := []string{"kill", "signal", "full"}
				if !f.calls[at].takesRoom() {
					faults = faults[:2]
				}
				if *faultDepth == "few" && len(f.calls) > 20 { // the longer ones get the faults in turn
					faults = faults[i%len(faults):][:1]
				}
				for _, fault := range faults {
					t.Run(fmt.Sprint(fault, "-", at), func(t *testing.T) { f.strike(t, fault, at) })
				}
			}
		})
	}
}

// observe runs the command undisturbed. What lies there as a call waits is what a kill would leave, so this tries every call.
func (f *faultTest) observe(t *testing.T) {
	s, seen := f.prepared.clone(t), map[string][]string{}
	f.before = contentOf(s.path(f.output))
	end := s.watch(t, f.command, func(c call) syscall.Errno {
		if c.name != "open" {
			content := contentOf(s.path(f.output))
			f.calls, seen[content] = append(f.calls, c), append(seen[content], c.String())
		}
		return 0
	})
	if f.after = contentOf(s.path(f.output)); end.status != 0 || len(f.calls) == 0 || f.after == f.before && f.finish == "" {
		t.Fatalf("it has written nothing: %+v", end)
	}
	for content, calls := range seen {
		if content != f.before && content != f.after {
			t.Errorf("at %d calls, from %s, the output is %q", len(calls), calls[0], content)
		}
	}
	t.Logf("observed %d calls", len(f.calls))
	f.wantSynced(t)
	if f.finish != "" {
		s.mustRun(t, f.finish)
	}
	f.namesAfter = s.names(t)
}

// wantSynced follows what a crash of the machine could lose. None of that may be made visible, and nothing old be removed meanwhile.
func (f *faultTest) wantSynced(t *testing.T) {
	isHidden := func(path string) bool { return strings.Contains(path, "hpcq-") }
	unsynced := map[string]bool{} // the contents of files, and the names in folders
	within := func(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
	for _, c := range f.calls {
		switch c.name {
		case "sync":
			delete(unsynced, c.path)
		case "write":
			unsynced[c.path] = true
		case "create":
			unsynced[filepath.Dir(c.path)] = true
		case "link":
			unsynced[filepath.Dir(c.to)] = true
		case "rename", "exchange":
			for _, path := range slices.Collect(maps.Keys(unsynced)) {
				isListed := filepath.Base(c.to) == schemas.ManifestName && filepath.Dir(path) == filepath.Dir(c.to) && !isHidden(path)
				if within(path, c.path) && !isHidden(c.to) || isListed {
					t.Errorf("%s comes before the sync of %s", c, path)
					return
				} else if within(path, c.path) {
					delete(unsynced, path)
					unsynced[c.to+strings.TrimPrefix(path, c.path)] = true
				}
			}
			unsynced[filepath.Dir(c.to)] = true
		case "remove":
			delete(unsynced, c.path)
			if strings.HasSuffix(c.path, ".parquet") && !isHidden(c.path) && unsynced[f.output] {
				t.Errorf("%s comes before the sync of the manifest's name", c)
				return
			}
		}
	}
}

// targets returns the numbers of the calls to strike at.
func (f *faultTest) targets() (targets []int) {
	last := map[string]int{}
	for at, c := range f.calls {
		last[c.kind()] = at
	}
	for at, c := range f.calls {
		isVisible := c.name == "rename" && !strings.Contains(c.to, "staging") || c.name == "remove" && !strings.Contains(c.path, "hpcq-")
		if *faultDepth == "all" || at == last[c.kind()] && (*faultDepth == "kinds" || isVisible || c.name == "write") {
			targets = append(targets, at)
		}
	}
	return targets
}

func (f *faultTest) strike(t *testing.T, fault string, at int) {
	s, count := f.prepared.clone(t), 0
	cause := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}[at%3]
	end := s.watch(t, f.command, func(c call) syscall.Errno {
		if c.name == "open" {
			return 0
		}
		switch count++; {
		case fault == "full" && count > at && c.takesRoom() && (c.name != "close" || count == at+1):
			return cause
		case fault == "kill" && count == at+1:
			mustDo(t, c.process.Kill())
		case fault == "signal" && count == at+1:
			mustDo(t, c.process.Signal([]os.Signal{syscall.SIGTERM, syscall.SIGINT}[at%2]))
		}
		return 0
	})
	content := contentOf(s.path(f.output))
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("at %s: %s; status %d, stderr %q", f.calls[at], fmt.Sprintf(format, args...), end.status, end.stderr)
	}
	if content != f.after && (content != f.before || end.status == 0) {
		fail("the output is %q", content)
	}
	if fault != "kill" {
		lines := strings.Split(strings.TrimSpace(end.stderr), "\n")
		message := lines[len(lines)-1]
		named, _, _ := strings.Cut(f.output, "/")
		isClear := strings.Contains(message, cause.Error()) && regexp.MustCompile(`\b(`+named+`|tmp|cache)\b|to \.:`).MatchString(message) && !strings.Contains(message, "staging")
		if end.status != 0 && (end.status != 1 || !strings.HasPrefix(message, "hpcq: ") || fault == "full" && !isClear || fault == "signal" && message != "hpcq: interrupted") {
			fail("the error is not clear")
		}
		if left := slices.DeleteFunc(s.names(t), func(name string) bool {
			return !scratchName.MatchString(name) && !strings.Contains(name, "hpcq-commit")
		}); len(left) > 0 {
			fail("it leaves %s", left[0])
		}
	}
	again := f.command
	if content == f.after && f.finish == "" && (strings.HasPrefix(again, "ingest") || strings.HasPrefix(again, "merge")) && !strings.HasPrefix(content, "part") {
		again += " --force"
	}
	for _, line := range []string{again, f.finish} {
		if line != "" {
			if next := s.run(t, line); next.status != 0 {
				fail("the next run says %q", next.stderr)
			}
		}
	}
	if names := s.names(t); !slices.Equal(names, f.namesAfter) {
		fail("the next run leaves %d names, not %d, such as %q", len(names), len(f.namesAfter), slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(f.namesAfter, name) }))
	}
	if content := contentOf(s.path(f.output)); f.finish == "" && content != f.after {
		fail("the next run gives %q", content)
	}
}
