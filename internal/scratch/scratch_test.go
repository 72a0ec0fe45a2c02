package scratch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheFoldersOfTheDeadAreSwept(t *testing.T) {
	ended := exec.Command("true")
	must(t, ended.Run())
	const elsewhere = "0123456789ab"
	name := func(host string, pid int, start string) string {
		return fmt.Sprintf("%s%s-%d-%s-ABCDEFGH", stagingPrefix, host, pid, start)
	}
	me := self()
	for _, c := range []struct {
		what, name string
		age        time.Duration
		stays      bool
	}{
		{"running here, however silent", name(me.host, me.pid, me.start), 9 * silence, true},
		{"ended here", name(me.host, ended.Process.Pid, me.start), 0, false},
		{"ended here, with its pid in use again", name(me.host, me.pid, "1"+me.start), 0, false},
		{"running elsewhere with a pid that is free here", name(elsewhere, ended.Process.Pid, "5"), 0, true},
		{"elsewhere with a clock that is hours behind", name(elsewhere, 7, "5"), silence / 2, true},
		{"elsewhere with a clock that is days ahead", name(elsewhere, 7, "5"), -9 * silence, true},
		{"silent elsewhere", name(elsewhere, me.pid, me.start), silence + time.Hour, false},
		{"a user's", ".hpcq-staging-mine", 9 * silence, true},
	} {
		home := t.TempDir()
		dir, then := filepath.Join(home, c.name), time.Now().Add(-c.age)
		must(t, errors.Join(os.MkdirAll(dir+"/table", 0o777), os.Chtimes(dir, then, then)))
		Sweep(home)
		if left, err := os.ReadDir(home); err != nil || (len(left) > 0) != c.stays {
			t.Errorf("%s: %v is left, %v", c.what, left, err)
		}
	}
}

func TestAFolderInUseIsKeptFresh(t *testing.T) {
	dir, err := Stage(t.TempDir())
	must(t, err)
	keepFresh(dir, time.Millisecond)
	for range 2 {
		must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-2*silence)))
		for deadline := time.Now().Add(time.Minute); isSilent(dir); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("it has no heartbeat")
			}
		}
	}
}
