// Package cache keeps the databases that are made when a command is given a
// raw input, and the results of analyses. All of it can be thrown away at any time.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

const (
	defaultLimit = 10 << 30
	// inputName is a file in each entry: it names the input, and its time is the entry's last use.
	inputName = "input"
)

// Entries are named for their input and its state. Nothing else in the folder is ever touched.
var entryName = regexp.MustCompile(`^([0-9a-f]{16})-[0-9a-f]{16}\.hpcq$`)

// Cache is a folder of databases.
type Cache struct {
	Dir   string
	Limit int64 // bytes
}

// Entry is one cached database.
type Entry struct {
	Input  string    `json:"input"`
	Dir    string    `json:"database"`
	Bytes  int64     `json:"bytes"`
	Used   time.Time `json:"-"`
	UsedNS int64     `json:"used_ns"`
}

// Default returns the cache that HPCQ_CACHE and HPCQ_CACHE_LIMIT ask for, else the user's.
func Default() (*Cache, error) {
	c := &Cache{Dir: os.Getenv("HPCQ_CACHE"), Limit: defaultLimit}
	if c.Dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for the cache (set HPCQ_CACHE): %w", err)
		}
		c.Dir = filepath.Join(home, "hpcq")
	}
	if limit := os.Getenv("HPCQ_CACHE_LIMIT"); limit != "" {
		var err error
		if c.Limit, err = text.ParseBytes(limit); err != nil {
			return nil, fmt.Errorf("HPCQ_CACHE_LIMIT: %w", err)
		}
	}
	return c, nil
}

// Database returns the folder of input's database. It calls build to make it,
// unless one was made of the input as it is now by this very hpcq.
func (c *Cache) Database(input string, build func(dest string) error) (dir string, err error) {
	if input, err = filepath.Abs(input); err != nil {
		return "", err
	}
	state, err := stateOf(input, c.Dir)
	if err != nil {
		return "", err
	}
	return c.entry(input, state, build)
}

// entry returns the folder of the database of an input in a state, and builds it if it is missing.
func (c *Cache) entry(input, state string, build func(dest string) error) (dir string, err error) {
	dir = c.dirOf(input, state)
	if !isWhole(dir) {
		if err := os.MkdirAll(c.Dir, 0o700); err != nil {
			return "", fmt.Errorf("cannot make the cache (choose another folder with HPCQ_CACHE): %w", err)
		}
		if isRubble(dir) {
			_ = scratch.Remove(dir) // else build says what is in its way
		}
		if err := build(dir); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(failure.Path, filepath.Clean(c.Dir)) {
				err = fmt.Errorf("%w (choose another folder for the cache with HPCQ_CACHE)", err)
			}
			return "", err
		}
		defer c.trim(dir)
	}
	markUsed(dir, input)
	return dir, nil
}

func (c *Cache) dirOf(input, state string) string {
	return filepath.Join(c.Dir, digest([]byte(input))+"-"+state+".hpcq")
}

// isRubble reports whether an entry is there, but damaged beyond recognition. It must not take a rival's fresh one for that.
func isRubble(dir string) bool {
	if _, err := os.Lstat(dir); err != nil {
		return false
	}
	_, err := schemas.ReadManifest(dir)
	return errors.Is(err, schemas.ErrNotDatabase) || errors.Is(err, schemas.ErrNewerFormat)
}

func markUsed(dir, input string) {
	_ = os.WriteFile(filepath.Join(dir, inputName), []byte(input), 0o666) // a read-only cache still serves
}

func isWhole(dir string) bool {
	db, err := store.Open(dir)
	return err == nil && db.Close() == nil
}

// Entries lists the cache, the most recently used first.
func (c *Cache) Entries() ([]Entry, error) {
	names, err := os.ReadDir(c.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := []Entry{}
	for _, name := range names {
		if !entryName.MatchString(name.Name()) {
			continue
		}
		entry := Entry{Dir: filepath.Join(c.Dir, name.Name())}
		input, _ := os.ReadFile(filepath.Join(entry.Dir, inputName))
		entry.Input = string(input)
		_ = filepath.WalkDir(entry.Dir, func(_ string, file fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if info, err := file.Info(); err == nil && !file.IsDir() {
				if entry.Bytes += info.Size(); info.ModTime().After(entry.Used) {
					entry.Used, entry.UsedNS = info.ModTime(), info.ModTime().UnixNano()
				}
			}
			return nil
		})
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Used.Compare(a.Used), cmp.Compare(a.Dir, b.Dir)) })
	return entries, nil
}

// Clear removes every entry and returns what they were.
func (c *Cache) Clear() ([]Entry, error) {
	scratch.Sweep(c.Dir)
	entries, err := c.Entries()
	for _, entry := range entries {
		err = errors.Join(err, remove(entry.Dir))
	}
	return entries, err
}

// remove takes an entry away in one step, unless the disk is too full for even that.
func remove(dir string) error {
	if scratch.Remove(dir) == nil {
		return nil
	}
	return os.RemoveAll(dir)
}

// trim removes the outdated entries of fresh's input, and the least recently used beyond the limit.
func (c *Cache) trim(fresh string) {
	inputOf := func(dir string) string { return entryName.FindStringSubmatch(filepath.Base(dir))[1] }
	entries, _ := c.Entries()
	var kept int64
	for _, entry := range entries {
		if entry.Dir == fresh || inputOf(entry.Dir) != inputOf(fresh) && kept+entry.Bytes <= c.Limit {
			kept += entry.Bytes
		} else {
			_ = remove(entry.Dir) // the next trim will try again
		}
	}
}
