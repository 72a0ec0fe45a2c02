package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hpcq/hpcq/internal/text"
)

// tmuxShell is a shell of 72 columns in a tmux server of the test's own.
type tmuxShell struct {
	t      *testing.T
	home   string
	socket string
}

func newTmuxServer(t *testing.T) *tmuxShell {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	sockets, err := os.MkdirTemp("", "tmux") // t.TempDir may be too long for a socket's name
	if err != nil {
		t.Fatal(err)
	}
	s := &tmuxShell{t, t.TempDir(), filepath.Join(sockets, "s")}
	t.Cleanup(func() {
		_ = exec.Command("tmux", "-S", s.socket, "kill-server").Run() // a test may have ended it
		_ = os.RemoveAll(sockets)
	})
	return s
}

func newTmuxShell(t *testing.T) *tmuxShell {
	t.Helper()
	t.Parallel()
	s := newTmuxServer(t)
	if out, err := exec.Command(binary(t), "ingest", recorded(t, "mpi-late-rank", "measurements"), "-o", filepath.Join(s.home, "db")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.tmux("new-session", "-d", "-x", "72", "-y", "100", "-c", s.home,
		"env PS1='sh: ' PATH="+text.ShellQuote(os.Getenv("PATH"))+" XDG_STATE_HOME="+text.ShellQuote(s.home)+" TMPDIR=. sh")
	s.expect(`sh:$`)
	return s
}

func (s *tmuxShell) tmux(args ...string) string {
	s.t.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", s.socket}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// send types text and then presses keys.
func (s *tmuxShell) send(typed string, keys ...string) {
	s.t.Helper()
	if typed != "" {
		s.tmux("send-keys", "-l", "--", regexp.MustCompile(`;$`).ReplaceAllString(typed, `\;`)) // to tmux, a last ; ends a command
	}
	for _, key := range keys {
		s.tmux("send-keys", key)
	}
}

// expect waits for the screen, less its trailing blanks, to match.
func (s *tmuxShell) expect(pattern string) {
	s.t.Helper()
	var screen string
	if !eventually(func() bool {
		screen = strings.TrimSpace(s.tmux("capture-pane", "-p"))
		return regexp.MustCompile(pattern).MatchString(screen)
	}) {
		s.t.Fatalf("no match for %s in:\n%s", pattern, screen)
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// enter types a line and waits for what follows it.
func (s *tmuxShell) enter(line, pattern string) {
	s.t.Helper()
	s.send(line, "Enter")
	s.expect(pattern)
}
