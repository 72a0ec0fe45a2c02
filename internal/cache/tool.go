package cache

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/hpcq/hpcq/internal/scratch"
)

// Tool returns the path of a file that hpcq compiles for itself. Unless there is one for
// state, which stands for all that it is made from, it has build write it into an empty folder.
func (c *Cache) Tool(name, state string, build func(dir string) error) (path string, err error) {
	label := "(" + name + ")"
	dir, err := filepath.Abs(c.dirOf(label, digest([]byte(state))))
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", fmt.Errorf("cannot make the cache (choose another folder with HPCQ_CACHE): %w", err)
		}
		work, err := scratch.Temp(dir, "build")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.RemoveAll(work) }()
		if err := build(work); err != nil {
			return "", err
		} else if err := os.Rename(filepath.Join(work, name), path); err != nil {
			return "", err
		}
		defer c.trim(dir)
	}
	markUsed(dir, label)
	return path, nil
}
