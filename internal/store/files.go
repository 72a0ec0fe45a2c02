package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hpcq/hpcq/schemas"
)

// openListed opens a file of a manifest if it has the listed size. Root keeps links from leading out of the database.
func openListed(root *os.Root, file schemas.File) (*os.File, error) {
	path := filepath.Join(root.Name(), file.Path)
	// Without O_NONBLOCK, a FIFO in the file's place would hang the call.
	f, err := root.OpenFile(file.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.Unwrap(err)}
	}
	info, err := f.Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Size() != file.Bytes) {
		err = fmt.Errorf("%s has %d bytes, but the manifest says %d", path, info.Size(), file.Bytes)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func checkSum(in io.ReaderAt, file schemas.File) error {
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(in, 0, file.Bytes)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != file.SHA256 {
		return fmt.Errorf("%s does not match its checksum", file.Path)
	}
	return nil
}

func checkUnopened(dir string, file schemas.File) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	opened, err := openListed(root, file)
	if err != nil {
		return err
	}
	defer opened.Close()
	return checkSum(opened, file)
}

// CheckSnapshot compares the file that a merge reads of the part in dir with its checksum.
func CheckSnapshot(dir string, part *schemas.Part) error { return checkUnopened(dir, part.Snapshot) }

// smallTableBytes are summed in a few milliseconds. Of a larger table, a command may need only a page.
const smallTableBytes = 1 << 20

// Verify compares the files of a small stored table with their checksums, the first time that it is called.
func (db *DB) Verify(table *schemas.Table) error {
	if verified := db.verified[table.Name]; verified != nil {
		return verified()
	}
	return nil
}

func (db *DB) verifyIfSmall(table *schemas.Table) error {
	files, size := db.manifest.Tables[table.Name], int64(0)
	for _, file := range files {
		size += file.Bytes
	}
	if size > smallTableBytes {
		return nil
	}
	for _, file := range files {
		if err := checkSum(db.File(file), file); err != nil {
			return fmt.Errorf("%s is damaged: %w", db.dir, err)
		}
	}
	return nil
}
