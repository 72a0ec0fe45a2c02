package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	_ "modernc.org/sqlite"

	"github.com/hpcq/hpcq/internal/text"
)

// plainTools are all that a desk has beside hpcq and the stand-ins, so the manual can start nothing else.
var plainTools = []string{"bash", "sh", "cat", "cp", "env", "grep", "gzip", "head", "ln", "mkdir", "rm", "sed"}

// desk is a folder in which the names that the manual uses stand for the project's test data.
type desk struct{ dir, shared string }

var prepared struct {
	sync.Once
	dir string
	err error
}

// newDesk leaves out the names that a script is to write.
func newDesk(t *testing.T, script string) *desk {
	t.Helper()
	prepared.Do(func() {
		// The folder above the binary's is testscript's, which removes it after the last test.
		prepared.dir = filepath.Join(filepath.Dir(filepath.Dir(binary(t))), "manual")
		prepared.err = prepare(prepared.dir, binary(t), filepath.Dir(recorded(t)))
	})
	d := &desk{t.TempDir(), prepared.dir}
	names, err := os.ReadDir(filepath.Join(d.shared, "names"))
	if err = errors.Join(prepared.err, err); err != nil {
		t.Fatal(err)
	}
	for _, entry := range names {
		if regexp.MustCompile(`(-o|>) "?(\$SCRATCH/)?` + regexp.QuoteMeta(entry.Name()) + `("|\s|$)`).MatchString(script) {
			continue
		}
		if err := os.Symlink(filepath.Join(d.shared, "names", entry.Name()), filepath.Join(d.dir, entry.Name())); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func prepare(dir, hpcq, data string) error {
	archive, err := txtar.ParseFile("testdata/manual.txtar")
	if err != nil {
		return err
	}
	for _, file := range archive.Files {
		path := filepath.Join(dir, file.Name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Data, 0o777))
	}
	for _, tool := range plainTools {
		path, missing := exec.LookPath(tool)
		err = errors.Join(err, missing, os.Symlink(path, filepath.Join(dir, "bin", tool)))
	}
	err = errors.Join(err, os.Symlink(hpcq, filepath.Join(dir, "bin", "hpcq")), os.Symlink(data, filepath.Join(dir, "names", "testdata")), writeSQLite(dir))
	if err == nil {
		_, err = (&desk{filepath.Join(dir, "names"), dir}).run(string(archive.Comment))
	}
	return err
}

func writeSQLite(dir string) error {
	statements, err := os.ReadFile(filepath.Join(dir, "nsys.sql"))
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, "names", "run.sqlite"))
	if err != nil {
		return err
	}
	_, err = db.Exec(string(statements))
	return errors.Join(err, db.Close())
}

func (d *desk) environment() []string {
	return []string{
		"PATH=" + filepath.Join(d.shared, "bin"), "SHARED=" + d.shared, "HOME=" + d.dir, "SCRATCH=" + d.dir, "TMPDIR=" + d.dir,
		"HPCQ_CACHE=" + filepath.Join(d.dir, ".cache"),
		"SLURM_CPUS_PER_TASK=1", "GITHUB_STEP_SUMMARY=summary.md", "LANG=C.UTF-8",
	}
}

// run returns the standard output of a script, every command of which must succeed. A pipe's reader may leave early.
func (d *desk) run(script string) (string, error) {
	const prelude = `head() { command head "$@"; cat >/dev/null; }` + "\n"
	var stderr strings.Builder
	command := exec.Command(filepath.Join(d.shared, "bin", "bash"), "-e", "-o", "pipefail", "-c", prelude+script)
	command.Dir, command.Env, command.Stderr = d.dir, append(d.environment(), "COLUMNS=80"), &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(stdout), err
}

// openUI waits for the first screen of a command, and quits it.
func (d *desk) openUI(t *testing.T, line string) {
	t.Helper()
	s := newTmuxServer(t)
	words := []string{"env"}
	for _, variable := range d.environment() {
		words = append(words, text.ShellQuote(variable))
	}
	s.tmux("new-session", "-d", "-x", "100", "-y", "30", "-c", d.dir, strings.Join(words, " ")+" "+line+`; echo "status $?"; cat`)
	s.expect(`(?s)total.*q quit`)
	s.send("q")
	s.expect(`status 0$`)
}
