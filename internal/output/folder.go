package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// WriteFolder gives path the files that fill writes to dir, all or none. A folder
// that exists is replaced only if each of its files has a table's name and then suffix.
func WriteFolder(path, suffix string, fill func(dir string) error) error {
	target, err := realPath(filepath.Clean(path))
	if err != nil {
		return cannotWrite(path, err)
	}
	if db := enclosingDatabase(target); db != "" {
		return fmt.Errorf("cannot write %s: it lies inside the database %s", path, db)
	} else if here, _ := realPath("."); here == target {
		return fmt.Errorf("cannot replace the folder %s, as it is the current one: name a new one", path)
	} else if _, err := mayReplace(path, target, suffix); err != nil {
		return err
	}
	home, err := scratch.Stage(filepath.Dir(target))
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _ = os.RemoveAll(home) }() // else a later run will
	dir := filepath.Join(home, "folder")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return cannotWrite(path, err)
	}
	if err := fill(dir); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(failure.Path, dir) {
			return cannotWrite(path, err)
		}
		return err
	}
	exists, err := mayReplace(path, target, suffix)
	if err != nil {
		return err
	}
	publish := os.Rename
	if exists {
		publish = exchange
	}
	if err := publish(dir, target); err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, scratch.Sync(filepath.Dir(target)))
}

func mayReplace(path, target, suffix string) (exists bool, _ error) {
	entries, err := os.ReadDir(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, cannotWrite(path, err)
	}
	for _, entry := range entries {
		if entry.IsDir() || !slices.ContainsFunc(schemas.Tables(), func(table *schemas.Table) bool { return entry.Name() == table.Name+suffix }) {
			return true, fmt.Errorf("cannot replace the folder %s, as it holds %s: name a new one", path, entry.Name())
		}
	}
	return err == nil, nil
}

// exchange puts dir in target's place. Lustre and NFS need two steps, between which the old folder has a name that nothing clears away.
func exchange(dir, target string) error {
	err := unix.Renameat2(unix.AT_FDCWD, dir, unix.AT_FDCWD, target, unix.RENAME_EXCHANGE)
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	old := target + ".old-" + rand.Text()[:8]
	if err := os.Rename(target, old); err != nil {
		return err
	} else if err := os.Rename(dir, target); err != nil {
		return errors.Join(err, os.Rename(old, target))
	}
	_ = scratch.Remove(old) // the new folder is whole even if it stays
	return nil
}
