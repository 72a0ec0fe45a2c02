package tune

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

// The files of a search's folder. Each attempt has a folder with its version and, if it was accepted, a run.
const (
	searchFile   = "search.json"
	attemptsFile = "attempts.parquet"
	patchFile    = "best.patch"
	attemptsDir  = "attempts"
	versionFile  = "version.json"
	runDir       = "run.hpcq"
)

// journal is what outlasts an interruption. An attempt counts once its row is written.
type journal struct {
	dir      string
	attempts []schemas.Attempt
	header   header
	lock     *os.File
}

// header says which search a folder holds.
type header struct {
	Fingerprint string `json:"fingerprint"`
	Source      string `json:"source"`
	// Scratch is the folder of the copies, for whoever resumes a search that was killed.
	Scratch string `json:"scratch"`
	// Confirmed is the digest of the tree in which the winner was last measured afresh.
	Confirmed string `json:"confirmed"`
}

// fingerprint covers what would make earlier attempts mean something else. Limits may change.
func fingerprint(c *Config, original version) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []any{original.hash(), c.Build, c.Check, c.Measure, c.Propose, c.Sweep, c.Metric, c.Filter}))
	return fmt.Sprintf("%.8x", sum)
}

// defaultDir is outside the user's tree, and new whenever the search is.
func defaultDir(c *Config, fingerprint string) (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w: name a folder for the attempts with -o", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "hpcq", "tune", fmt.Sprintf("%s-%.4x", filepath.Base(c.Dir), sha256.Sum256([]byte(c.Dir+fingerprint)))), nil
}

func openJournal(dir string, now header, restart bool) (_ *journal, err error) {
	j := &journal{dir: dir}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	} else if j.lock, err = os.Open(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			j.close()
		}
	}()
	// Some cluster file systems have no locks, and fail in other ways.
	if errors.Is(syscall.Flock(int(j.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("another search is running in %s", dir)
	}
	var old header
	err = readJSON(j.path(searchFile), &old)
	if others, _ := os.ReadDir(dir); errors.Is(err, fs.ErrNotExist) && len(others) == 0 {
		old = header{Fingerprint: now.Fingerprint}
	} else if err != nil || old.Fingerprint == "" {
		return nil, fmt.Errorf("%s holds something else than a search: name another folder with -o", dir)
	}
	if old.Fingerprint != now.Fingerprint && !restart {
		return nil, fmt.Errorf("%s holds a search of other files or commands: pass --restart to forget it, or another folder with -o", dir)
	}
	removeScratch(old.Scratch, dir)
	if restart {
		if err := errors.Join(os.RemoveAll(j.path(attemptsFile)), os.RemoveAll(j.path(patchFile)), os.RemoveAll(j.path(attemptsDir))); err != nil {
			return nil, err
		}
	}
	j.header, j.header.Confirmed = now, old.Confirmed
	if err := writeJSON(j.path(searchFile), j.header); err != nil {
		return nil, err
	}
	j.attempts, err = readAttempts(dir)
	return j, err
}

// ownerFile, in a scratch folder, names the search that made it.
const ownerFile = "search"

func removeScratch(scratch, dir string) {
	if owner, err := os.ReadFile(filepath.Join(scratch, ownerFile)); err == nil && string(owner) == dir && strings.HasPrefix(filepath.Base(scratch), scratchPrefix) {
		_ = os.RemoveAll(scratch) // only room is at stake
	}
}

func readAttempts(dir string) (attempts []schemas.Attempt, _ error) {
	file, err := os.Open(filepath.Join(dir, attemptsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		err = parquetio.Scan(file, size, schemas.Attempts, nil, func(rows []schemas.Attempt) error {
			attempts = append(attempts, rows...)
			return nil
		})
	}
	for i, a := range attempts {
		if int(a.Number) != i || a.Parent.Value < 0 || a.Parent.Valid && a.Parent.Value >= a.Number {
			err = errors.New("its rows are out of order")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): pass --restart", file.Name(), err)
	}
	return attempts, nil
}

func (j *journal) close() { _ = j.lock.Close() } // it was only read

func (j *journal) path(names ...string) string {
	return filepath.Join(append([]string{j.dir}, names...)...)
}

func attemptDir(dir string, number int32) string {
	return filepath.Join(dir, attemptsDir, fmt.Sprint(number))
}

func (j *journal) version(number int32) (v version, err error) {
	err = readJSON(filepath.Join(attemptDir(j.dir, number), versionFile), &v)
	return v, err
}

// add records an attempt, with the database in the folder run, if there is one.
func (j *journal) add(a schemas.Attempt, v version, run string) error {
	dir := attemptDir(j.dir, a.Number)
	err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o777), writeJSON(filepath.Join(dir, versionFile), v))
	if err == nil && run != "" {
		err = os.CopyFS(filepath.Join(dir, runDir), os.DirFS(run))
	}
	if err != nil {
		return err
	}
	j.attempts = append(j.attempts, a)
	return output.WriteFile(j.path(attemptsFile), func(out io.Writer) error { return parquetio.WriteAll(out, schemas.Attempts, j.attempts) })
}

// best returns the last attempt that was accepted, or 0 for the original.
func best(attempts []schemas.Attempt) int32 {
	for _, a := range slices.Backward(attempts) {
		if a.Outcome == schemas.Accepted {
			return a.Number
		}
	}
	return 0
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	} else if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	return output.WriteFile(path, func(out io.Writer) error { return json.NewEncoder(out).Encode(value) })
}
