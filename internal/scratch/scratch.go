// Package scratch makes folders for unfinished work, and removes those that killed processes have left.
// It needs no locks, as cluster file systems may lack them: a folder's name says whose it is, and its
// owner keeps its time of change fresh.
package scratch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	heartbeat = time.Minute
	// silence is how long after its last heartbeat a process of another host is taken for dead.
	// It allows for suspended jobs, and for file systems that take their clients' word for the time.
	silence = 24 * time.Hour

	stagingPrefix = ".hpcq-staging-"
)

// Temp makes a private folder in home, or in the system's if that is "". Its name starts with "hpcq-" and a word.
func Temp(home, word string) (string, error) {
	return create(cmp.Or(home, os.TempDir()), "hpcq-"+word+"-", 0o700)
}

// Stage makes a hidden folder for what is to be renamed into home. It leaves the permissions to the umask.
func Stage(home string) (string, error) { return create(home, stagingPrefix, 0o777) }

func create(home, prefix string, permissions fs.FileMode) (string, error) {
	Sweep(home)
	dir := filepath.Join(home, newName(prefix))
	if err := os.Mkdir(dir, permissions); err != nil {
		return "", err
	}
	keepFresh(dir, heartbeat)
	return dir, nil
}

// keepFresh goes on until dir is gone.
func keepFresh(dir string, interval time.Duration) {
	time.AfterFunc(interval, func() {
		if _, err := Touch(dir); !errors.Is(err, fs.ErrNotExist) {
			keepFresh(dir, interval)
		}
	})
}

// Touch has the file system give dir its present time, which may not be this host's, and returns that.
func Touch(dir string) (time.Time, error) {
	if err := unix.UtimesNanoAt(unix.AT_FDCWD, dir, nil, 0); err != nil {
		return time.Time{}, &fs.PathError{Op: "touch", Path: dir, Err: err}
	}
	info, err := os.Stat(dir)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// Sweep removes the folders in home whose owners have died. What it cannot remove is left to the next sweep.
func Sweep(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		dir := filepath.Join(home, entry.Name())
		switch owner, isOurs := ownerOf(entry.Name()); {
		case !isOurs || !entry.IsDir():
		case owner.hasEnded():
			_ = os.RemoveAll(dir)
		case owner.host != self().host && isSilent(dir):
			_ = Remove(dir)
		}
	}
}

func isSilent(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || time.Since(info.ModTime()) < silence {
		return false
	}
	now, err := Touch(filepath.Dir(dir)) // this host's clock may be ahead
	return err == nil && now.Sub(info.ModTime()) >= silence
}

// Remove takes a folder away in one step, so that nobody sees, or publishes, the half that is not yet removed.
func Remove(dir string) error {
	doomed := filepath.Join(filepath.Dir(dir), newName(stagingPrefix))
	if err := os.Rename(dir, doomed); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return &fs.PathError{Op: "cannot remove", Path: dir, Err: errors.Unwrap(err)}
	}
	return os.RemoveAll(doomed)
}

// Sync makes the names in a folder outlast a crash of the machine, where the file system and the permissions allow it.
func Sync(dir string) error {
	folder, err := os.Open(dir)
	if err == nil {
		defer folder.Close()
		err = folder.Sync()
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// CannotWrite rewords the failure of a call on a scratch file, to name the path that the user knows.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	} else if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}
