package output

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// FormatOf returns the format that a file's name suggests, or else Table.
func FormatOf(path string) Format {
	switch extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); extension {
	case "md":
		return Markdown
	case "feather":
		return Arrow
	default:
		if format, err := ParseFormat(extension); err == nil {
			return format
		}
		return Table
	}
}

// WriteFile gives a file what write produces, whole or not at all. It refuses a
// place inside a database. A pipe or a device is written to as it is.
func WriteFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return cannotWrite(path, err)
		}
		return errors.Join(write(file), file.Close())
	}
	target, err := realPath(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if db := enclosingDatabase(target); db != "" {
		return fmt.Errorf("cannot write %s: it lies inside the database %s", path, db)
	}
	if old != nil && errors.Is(unix.Access(target, unix.W_OK), fs.ErrPermission) { // a rename would not ask
		return cannotWrite(path, syscall.EACCES)
	}
	dir, err := scratch.Stage(filepath.Dir(target))
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _ = os.RemoveAll(dir) }() // else a later run will
	file, err := os.Create(filepath.Join(dir, "file"))
	if err != nil {
		return cannotWrite(path, err)
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	out := &watchedWriter{out: file}
	err = write(out)
	if err = cmp.Or(cannotWrite(path, out.err), err); err != nil {
		_ = file.Close() // it is of no use
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return cannotWrite(path, err)
	} else if err := os.Rename(file.Name(), target); err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, scratch.Sync(filepath.Dir(target)))
}

// watchedWriter keeps its first failure, which an encoder may reword or overlook.
type watchedWriter struct {
	out io.Writer
	err error
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.out.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// realPath resolves the links in the path of a file that need not exist.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + string(filepath.Separator) + path // Join would drop a ".." that follows a link
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, nil
	}
	dir, name := filepath.Split(path)
	dir, err := filepath.EvalSymlinks(dir)
	return filepath.Join(dir, name), err
}

func enclosingDatabase(path string) string {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		_, err := schemas.ReadManifest(dir)
		if !errors.Is(err, schemas.ErrNotDatabase) && !errors.Is(err, fs.ErrPermission) {
			return dir
		}
	}
	return ""
}

func cannotWrite(path string, err error) error { return scratch.CannotWrite(path, err) }
