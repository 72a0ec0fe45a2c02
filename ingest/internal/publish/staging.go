// Package publish makes a database appear, or change, whole or not at all.
// It relies on nothing but plain renames, as cluster file systems may lack locks.
package publish

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// Staging is a database in the making, in a hidden folder on its destination's file system.
type Staging struct {
	dest    string
	replace bool
	scratch string
	dir     string // the only folder in scratch, with the same name

	mu    sync.Mutex
	files []*File
	part  *schemas.Part
}

// File is one part of a table, being written.
type File struct {
	Content
	staging *Staging
	file    *os.File // nil if it was adopted
	sum     hash.Hash
	out     *bufio.Writer
}

// Content describes a finished File.
type Content struct {
	Table       string
	Part        int
	Rows, Bytes int64
	SHA256      []byte
}

// Begin checks that a database may be written to dest, and starts it.
func Begin(dest string, replace bool) (*Staging, error) {
	exists, err := inspect(dest, replace)
	if err != nil {
		return nil, err
	}
	home := filepath.Dir(dest)
	if exists {
		scratch.Sweep(home)
		home = dest // which may be a mount point, or the only folder that the user can write to
	}
	return begin(dest, home, replace)
}

func begin(dest, home string, replace bool) (*Staging, error) {
	folder, err := scratch.Stage(home)
	if err != nil {
		return nil, &fs.PathError{Op: "cannot write to", Path: home, Err: errors.Unwrap(err)}
	}
	s := &Staging{dest: dest, replace: replace, scratch: folder, dir: filepath.Join(folder, filepath.Base(folder))}
	if err := os.Mkdir(s.dir, 0o777); err != nil {
		s.Discard()
		return nil, s.failure(err)
	}
	return s, nil
}

var errTakenAway = errors.New("its unfinished files were removed, perhaps by another hpcq that took this one for dead")

// failure names the destination in place of the hidden file that a call has failed on.
func (s *Staging) failure(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		if _, gone := os.Stat(s.dir); gone != nil {
			err = errTakenAway
		}
	}
	return scratch.CannotWrite(s.dest, err)
}

// Create starts a part of a table. Parts are listed in the order of their numbers.
func (s *Staging) Create(table string, part int) (*File, error) {
	if err := os.Mkdir(filepath.Join(s.dir, table), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, s.failure(err)
	}
	file, err := os.OpenFile(filepath.Join(s.dir, table, strconv.Itoa(part)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, s.failure(err)
	}
	f := &File{Content: Content{Table: table, Part: part}, staging: s, file: file, sum: sha256.New()}
	f.out = bufio.NewWriterSize(io.MultiWriter(file, f.sum), 64<<10)
	s.add(f)
	return f, nil
}

func (s *Staging) add(f *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, f)
}

// snapshotFolder stands in for a table.
const snapshotFolder = "part"

// CreatePart makes the database a part, and starts its snapshot.
func (s *Staging) CreatePart(part schemas.Part) (*File, error) {
	s.part = &part
	return s.Create(snapshotFolder, 0)
}

// Open returns a table's first file, which must be finished, and its size.
func (s *Staging) Open(table string) (*os.File, int64, error) {
	i := slices.IndexFunc(s.files, func(f *File) bool { return f.Table == table && f.Part == 0 })
	if i < 0 {
		return nil, 0, fmt.Errorf("table %s has not been written", table)
	}
	file, err := os.Open(s.files[i].pathIn(s.dir))
	return file, s.files[i].Bytes, err
}

// Path returns where the file lies until the commit.
func (f *File) Path() string { return f.file.Name() }

func (f *File) Write(data []byte) (int, error) {
	f.Bytes += int64(len(data))
	n, err := f.out.Write(data)
	return n, f.staging.failure(err)
}

// Finish closes a file that holds the given number of rows.
func (f *File) Finish(rows int64) error {
	err := cmp.Or(f.out.Flush(), f.file.Sync(), f.file.Close())
	f.Rows, f.SHA256, f.out = rows, f.sum.Sum(nil), nil
	return f.staging.failure(err)
}

// Discard removes all that has not been committed, and ends the staging's turn. What stays is left to a later ingest.
func (s *Staging) Discard() {
	for _, f := range s.files {
		_ = f.file.Close() // most are closed already, or were never open
	}
	_ = os.RemoveAll(s.dir)
	removeIfEmpty(filepath.Dir(s.dir))
}

func (s *Staging) sortedFiles() []*File {
	return slices.SortedFunc(slices.Values(s.files), func(a, b *File) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Part, b.Part))
	})
}
