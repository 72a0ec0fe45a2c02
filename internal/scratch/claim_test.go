package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyALiveClaimOnTheSamePathIsWaitedFor(t *testing.T) {
	const elsewhere = "0123456789ab"
	me := self()
	for _, c := range []struct {
		what, host, start, name string
		age                     time.Duration
		waits                   bool
	}{
		{"running here, however silent", me.host, me.start, "db", 9 * claimLapse, true},
		{"running here, for another path", me.host, me.start, "other", 0, false},
		{"ended here", me.host, "1" + me.start, "db", 0, false},
		{"running elsewhere", elsewhere, "5", "db", heartbeat, true},
		{"silent elsewhere", elsewhere, "5", "db", 2 * claimLapse, false},
	} {
		home := t.TempDir()
		rival, then := filepath.Join(home, fmt.Sprintf("%s%s-%d-%s-ABCDEFGH", claimPrefix, c.host, me.pid, c.start)), time.Now().Add(-c.age)
		must(t, errors.Join(os.MkdirAll(filepath.Join(rival, c.name), 0o777), os.Chtimes(rival, then, then)))
		ctx, giveUp := context.WithCancel(t.Context())
		if _, err := Claim(ctx, filepath.Join(home, "db"), giveUp); errors.Is(err, context.Canceled) != c.waits {
			t.Errorf("%s: %v", c.what, err)
		}
	}
}

func TestRivalsHoldAClaimOneAtATime(t *testing.T) {
	home := t.TempDir()
	var holders atomic.Int32
	var rivals sync.WaitGroup
	for range 6 {
		rivals.Go(func() {
			release, err := Claim(t.Context(), filepath.Join(home, "db"), func() {})
			if err != nil {
				t.Error(err)
				return
			}
			defer release()
			if holders.Add(1) > 1 {
				t.Error("two hold the claim")
			}
			time.Sleep(20 * time.Millisecond)
			holders.Add(-1)
		})
	}
	rivals.Wait()
	if left, err := os.ReadDir(home); err != nil || len(left) > 0 {
		t.Errorf("%v is left, %v", left, err)
	}
}
