package scratch

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A claim is a scratch folder beside the claimed path, which holds that path's name.
	claimPrefix = ".hpcq-claim-"
	// claimLapse is how long a silent claim of another host holds. It is short, as a requeued job waits for its own.
	claimLapse = 3 * heartbeat
)

// Claim waits until no other process has a claim on path, and has one until release. It calls waiting once if it must wait.
func Claim(ctx context.Context, path string, waiting func()) (release func(), _ error) {
	home, name := filepath.Dir(path), filepath.Base(path)
	waiting = sync.OnceFunc(waiting)
	for {
		claim, err := create(home, claimPrefix, 0o777)
		if err != nil {
			return nil, CannotWrite(path, err)
		}
		release = func() { _ = os.RemoveAll(claim) }
		isContested, err := stake(claim, name)
		if err == nil && !isContested {
			return release, nil
		}
		if release(); err != nil {
			return nil, CannotWrite(path, err)
		}
		waiting()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(rand.N(time.Second)): // two that saw each other come back at different times
		}
	}
}

// stake puts the name into a claim before it looks at the others, so that of two rivals at least one sees the other.
func stake(claim, name string) (isContested bool, _ error) {
	if err := os.Mkdir(filepath.Join(claim, name), 0o777); err != nil {
		return false, err
	}
	now, err := Touch(claim)
	if err != nil {
		return false, err
	}
	home := filepath.Dir(claim)
	entries, err := os.ReadDir(home)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() != filepath.Base(claim) && holds(filepath.Join(home, entry.Name()), name, now)
	}), err
}

func holds(claim, name string, now time.Time) bool {
	owner, isOurs := ownerOf(filepath.Base(claim))
	if !isOurs || !strings.HasPrefix(filepath.Base(claim), claimPrefix) || owner.hasEnded() {
		return false
	} else if _, err := os.Lstat(filepath.Join(claim, name)); err != nil {
		return false
	}
	info, err := os.Lstat(claim)
	return err == nil && (owner.host == self().host || now.Sub(info.ModTime()) < claimLapse)
}
