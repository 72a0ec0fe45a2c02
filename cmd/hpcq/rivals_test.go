package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// meanwhile runs a command, and does something while its call with a number waits. It counts the calls that are wanted.
func (s site) meanwhile(t *testing.T, line string, isWanted func(call) bool, at int, do func()) ending {
	t.Helper()
	count := 0
	end := s.watch(t, line, func(c call) syscall.Errno {
		if isWanted(c) {
			if count++; count == at+1 {
				do()
			}
		}
		return 0
	})
	if count <= at {
		t.Fatalf("hpcq %s has only %d such calls: %+v", line, count, end)
	}
	return end
}

func changesNames(c call) bool { return c.name == "rename" || c.name == "remove" }

// A rival comes while an ingest stands still, for so long that its turn is ended. The rival's files have the names of the old ones.
func TestRivalIngests(t *testing.T) {
	const slow, rival = "ingest " + newRun + " -o db", "ingest " + oldRun + " -o db"
	for _, start := range []string{"database", "empty", "nothing"} {
		if start == "nothing" && *faultDepth == "few" {
			continue
		}
		prepared, force := newSite(t), ""
		switch start {
		case "database":
			prepared.mustRun(t, rival)
			force = " --force"
		case "empty":
			mustDo(t, os.Mkdir(prepared.path("db"), 0o777))
		}
		alone, other := prepared.clone(t), prepared.clone(t)
		var calls []call
		alone.watch(t, slow+force, func(c call) syscall.Errno {
			if changesNames(c) {
				calls = append(calls, c)
			}
			return 0
		})
		other.mustRun(t, rival+force)
		for at, c := range calls {
			isFirst := slices.IndexFunc(calls, func(d call) bool { return d.kind() == c.kind() }) == at
			isCritical := c.to == "db" || c.to == "db/manifest.json" || start == "database" && c.name == "remove" && strings.HasSuffix(c.path, ".parquet")
			if *faultDepth != "all" && (!isFirst || *faultDepth == "few" && !isCritical) {
				continue
			}
			t.Run(fmt.Sprint(start, "-", at), func(t *testing.T) {
				s := prepared.clone(t)
				var second ending
				first := s.meanwhile(t, slow+force, changesNames, at, func() {
					_ = os.Chtimes(s.path("db/.hpcq-commit"), time.Time{}, time.Now().Add(-time.Hour)) // if it has the turn
					second = s.run(t, rival+force)
				})
				content := contentOf(s.path("db"))
				isWinner := first.status == 0 && content == contentOf(alone.path("db")) || second.status == 0 && content == contentOf(other.path("db"))
				if !isWinner || force == "" && first.status == 0 && second.status == 0 || !slices.Equal(s.names(t), alone.names(t)) {
					t.Errorf("at %s: %s, with %d names; %q, %q", c, content, len(s.names(t)), first.stderr, second.stderr)
				}
			})
		}
	}
}

func TestAnIngestWaitsForItsTurn(t *testing.T) {
	s := newSite(t)
	s.mustRun(t, withOld...)
	first := s.meanwhile(t, "ingest "+newRun+" -o db --force", func(c call) bool { return c.to == "db/manifest.json" }, 0, func() {
		looks := 0
		second := s.watch(t, "ingest "+oldRun+" -o db --force", func(c call) syscall.Errno {
			if c.name == "open" && c.path == "db/.hpcq-commit" {
				if looks++; looks == 3 {
					mustDo(t, c.process.Signal(os.Interrupt))
				}
			}
			return 0
		})
		if !strings.HasSuffix(second.stderr, "hpcq: interrupted\n") {
			t.Errorf("it did not wait: %+v", second)
		}
	})
	if s.mustRun(t, "check db"); first.status != 0 {
		t.Errorf("%+v", first)
	}
}

func TestAFolderIsReplacedWhereNamesCannotBeExchanged(t *testing.T) {
	s, table := newSite(t), "out.arrow/run.arrow"
	s.mustRun(t, withOld...)
	mustDo(t, errors.Join(os.Mkdir(s.path("out.arrow"), 0o777), os.WriteFile(s.path(table), []byte("old"), 0o666)))
	var between []string
	end := s.watch(t, "export db -o out.arrow", func(c call) syscall.Errno {
		if c.name == "exchange" {
			return syscall.EINVAL
		} else if c.to == "out.arrow" {
			between, _ = filepath.Glob(s.path("out.arrow.old-*/run.arrow"))
		}
		return 0
	})
	left, _ := filepath.Glob(s.path("*out.arrow*"))
	if content, _ := os.ReadFile(s.path(table)); end.status != 0 || len(between) != 1 || len(left) != 1 || !strings.HasPrefix(string(content), "ARROW") {
		t.Errorf("%+v; between the steps %v, and then %v", end, between, left)
	}
}

// When a file that is open is removed, NFS renames it.
func TestSQLOutlastsARemovalOnNFS(t *testing.T) {
	s, manifest := withVersion1(t)
	end := s.meanwhile(t, "sql db SELECT(count(*))FROM/**/spans -o out.csv", func(c call) bool { return c.name == "create" }, 0, func() {
		mustDo(t, os.Rename(s.path("db/"+manifest.Tables["spans"][0].Path), s.path("db/spans/.nfs0001")))
	})
	if content, _ := os.ReadFile(s.path("out.csv")); !strings.HasSuffix(string(content), "\n8602\n") {
		t.Errorf("got %q: %+v", content, end)
	}
}

func TestReadersDuringAReplacement(t *testing.T) {
	prepared, replaced := newSite(t), newSite(t)
	prepared.mustRun(t, withOld...)
	replaced.mustRun(t, withNew...)
	isRead := func(c call) bool { return c.name == "open" || c.name == "mkdir" || c.name == "create" }
	for _, line := range []string{"report db --format json", "sql db FROM/**/tree/**/ORDER/**/BY/**/ALL -o out.csv"} {
		answer := func(s site, end ending) string { return fmt.Sprint(end, contentOf(s.path("out.csv"))) }
		var calls []call
		old := prepared.clone(t)
		answers := []string{answer(replaced, replaced.run(t, line)), answer(old, old.watch(t, line, func(c call) syscall.Errno {
			if isRead(c) {
				calls = append(calls, c)
			}
			return 0
		}))}
		for at, c := range calls {
			if *faultDepth == "few" && c.name != "create" && !strings.HasPrefix(c.path, "db/spans/") {
				continue
			}
			t.Run(fmt.Sprint(strings.Fields(line)[0], "-", at), func(t *testing.T) {
				s := prepared.clone(t)
				end := s.meanwhile(t, line, isRead, at, func() { s.mustRun(t, withNew[0]+" --force") })
				if end.status != 0 || !slices.Contains(answers, answer(s, end)) {
					t.Errorf("at %s: %+v", c, end)
				}
			})
		}
	}
}
