// Package tune searches for a faster version of a program. Versions come from a sweep or from a
// command of the user's; each is built, checked and timed in a copy, and recorded as a row.
package tune

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/internal/text"
)

// Options say where and how a search runs.
type Options struct {
	// Dir keeps the attempts; "" for a folder below the user's state folder.
	Dir     string
	Restart bool
	Ingest  ingest.Options
	// Say, which must be set, is told how the search goes.
	Say func(line string)
}

// findSearch returns the folder that a search is kept in, and the original version.
func findSearch(c *Config, dir string) (_ string, original version, err error) {
	if original, err = readVersion(c.Dir, c.Files); err != nil {
		return "", original, fmt.Errorf("files: %w in %s", err, c.Dir)
	}
	if original, err = original.withDefaults(c.Sweep); err == nil && dir == "" {
		dir, err = defaultDir(c, fingerprint(c, original))
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	return dir, original, err
}

// Recorded returns what a search has found so far, without going on with it.
func Recorded(c *Config, dir string) (*report.Tuning, error) {
	dir, _, err := findSearch(c, dir)
	if err != nil {
		return nil, err
	}
	j := &journal{dir: dir}
	if j.attempts, err = readAttempts(dir); err != nil {
		return nil, err
	} else if len(j.attempts) == 0 {
		return nil, errors.New("no search of these files and commands was begun")
	}
	return j.result(c)
}

// Run goes on with a search, or begins it, and measures the winner afresh against the original.
func Run(ctx context.Context, c *Config, options Options) (*report.Tuning, error) {
	dir, original, err := findSearch(c, options.Dir)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(options.Ingest.TempDir, scratchPrefix)
	if err == nil {
		defer discard(scratch)
		scratch, err = filepath.Abs(scratch)
	}
	if err != nil {
		return nil, err
	} else if err := os.WriteFile(filepath.Join(scratch, ownerFile), []byte(dir), 0o666); err != nil {
		return nil, err
	}
	s := &search{workshop: &workshop{config: c, ingest: options.Ingest, scratch: scratch}, options: options, original: original}
	if s.journal, err = openJournal(dir, header{Fingerprint: fingerprint(c, original), Source: c.Dir, Scratch: scratch}, options.Restart); err != nil {
		return nil, err
	}
	defer s.close()
	if s.snapshot, err = snapshot(ctx, c, s.newPath(), realPath(dir), realPath(scratch)); err != nil {
		return nil, err
	}
	if len(s.attempts) > 0 {
		options.Say(fmt.Sprintf("Going on after the %s in %s; --restart forgets them.", text.Count(len(s.attempts), "attempt"), dir))
	} else {
		options.Say(strings.Join(append(original.places(c.Sweep), "Attempts are kept in "+dir+"."), " "))
	}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	return s.result(c)
}

func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // it was just made
	return resolved
}
