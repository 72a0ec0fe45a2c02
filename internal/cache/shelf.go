package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"os"
	"path/filepath"
)

// Shelf is an entry that holds the results of analyses. They can always be computed
// again, so what cannot be written or read back whole is just missing, as is all on a nil shelf.
type Shelf struct {
	cache               *Cache
	input, dir, variant string
}

// Shelf returns the one for a generation of a database and this very hpcq. variant stands for the analyses' options.
func (c *Cache) Shelf(database, generation, variant string) *Shelf {
	input, state, err := derivedState(database, "(analyses)", generation)
	if err != nil {
		return nil
	}
	return &Shelf{c, input, c.dirOf(input, state), digest([]byte(variant))}
}

func (s *Shelf) pathOf(name string) string { return filepath.Join(s.dir, name+"-"+s.variant) }

// Get returns what was put under a name, or nil.
func (s *Shelf) Get(name string) []byte {
	if s == nil {
		return nil
	}
	stored, _ := os.ReadFile(s.pathOf(name))
	content := stored[min(sha256.Size, len(stored)):]
	if sum := sha256.Sum256(content); !bytes.HasPrefix(stored, sum[:]) {
		return nil
	}
	markUsed(s.dir, s.input)
	return content
}

// Put stores content behind its checksum.
func (s *Shelf) Put(name string, content []byte) {
	if s == nil {
		return
	}
	sum := sha256.Sum256(content)
	if cmp.Or(os.MkdirAll(s.dir, 0o700), os.WriteFile(s.pathOf(name), append(sum[:], content...), 0o666)) == nil {
		markUsed(s.dir, s.input)
		s.cache.trim(s.dir)
	} else {
		_ = os.Remove(s.pathOf(name)) // half of it would only take room
	}
}
