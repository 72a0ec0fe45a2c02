// Package sink is what a reader talks to. A reader claims the files of its
// format and reports contexts, metrics, costs, spans and problems; the sink
// keeps them, under provisional ids, until the tables can be written.
package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Reader knows one input format.
type Reader interface {
	// Describe names the format for a person.
	Describe() string
	// Claim takes from folder the files that it reads, which it recognises by
	// content, and returns the run that they make, or nil. It should be quick.
	Claim(folder *Folder) *Run
}

// Run is one recording of a program in one format.
type Run struct {
	Format string
	Folder *Folder
	// Processed marks what another tool made of measurements. If both are
	// found, the measurements are kept.
	Processed bool
	// SourceRoot is a folder with copies of source files under their recorded paths.
	SourceRoot string
	// Subfolders belong to the run and are not searched for more inputs.
	Subfolders []string
	Jobs       []Job
	// Apart says that each job's file is a recording of its own, which may be
	// left out by itself. The search makes a run of each.
	Apart bool
	// Details makes sense of the Args of the run's events. It may be called from several goroutines.
	Details func(args string) Details

	// Revival is needed by a run with Details or modules, as a snapshot holds no functions.
	Revival Revival
	// Companions are files of the folder that naming needs.
	Companions []string
	// Module, which a revival sets, makes a module of its recipe.
	Module func(recipe []byte) (Module, error)
}

// Name returns the run's path below the folder that holds all inputs.
func (r *Run) Name() string {
	if r.Apart {
		return path.Join(r.Folder.Relative, r.Jobs[0].File)
	}
	return r.Folder.Relative
}

// Job is a piece of reading. Jobs run in parallel and in any order.
type Job struct {
	// File, a name in the run's folder, is the input that its profiles belong to.
	File string
	// Bytes returns how much it will report to Sink.Advance.
	Bytes func() int64
	// Read fails only if the input is corrupt; all that it reported is then void.
	Read func(ctx context.Context, out *Sink) error
}

// Options are the user's choices that readers need.
type Options struct {
	SearchPath []string
	NoBinaries bool
	// StepPattern, if not nil, matches the names of the ranges that are steps.
	StepPattern *regexp.Regexp
}

// Folder is a folder in which readers look for their files.
type Folder struct {
	Path    string
	Options Options
	// Shown is the folder's path as the user knows it, for messages.
	Shown string
	// Relative is its path below the folder that holds all inputs.
	Relative string
	// Beside lists the folders in which files that go with the run may lie.
	Beside []string
	// Unpacked, if not empty, is the temporary folder that stands for Archive.
	Unpacked, Archive string

	names []string // sorted
	free  []bool

	mu       sync.Mutex
	modified time.Time
}

// NewFolder returns a folder that holds the files names, of which those in
// wanted are to be read. The others may still serve as their companions.
func NewFolder(path string, names []string, wanted func(name string) bool) *Folder {
	f := &Folder{Path: path, Shown: path, Relative: ".", names: slices.Sorted(slices.Values(names))}
	for _, name := range f.names {
		f.free = append(f.free, wanted(name))
	}
	return f
}

// Unclaimed returns, sorted, the wanted files that no reader has taken.
func (f *Folder) Unclaimed() []string {
	var names []string
	for i, name := range f.names {
		if f.free[i] {
			names = append(names, name)
		}
	}
	return names
}

// Names returns, sorted, all its files, wanted or not. The caller must not change them.
func (f *Folder) Names() []string { return f.names }

// Take marks a file as dealt with, and reports whether the folder has it.
func (f *Folder) Take(name string) bool {
	i, found := slices.BinarySearch(f.names, name)
	if found {
		f.free[i] = false
	}
	return found
}

// Lasting rewrites the paths in text so that they mean something after the ingest.
func (f *Folder) Lasting(text string) string {
	if f.Unpacked == "" {
		return text
	}
	return strings.ReplaceAll(text, f.Unpacked, f.Archive)
}

// Join returns the path of a file in the folder.
func (f *Folder) Join(name string) string { return filepath.Join(f.Path, name) }

// Size returns the size of a file, or 0 if it cannot be had.
func (f *Folder) Size(name string) int64 {
	info, err := os.Stat(f.Join(name))
	if err != nil {
		return 0
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if info.ModTime().After(f.modified) {
		f.modified = info.ModTime()
	}
	return info.Size()
}

// Head returns up to n bytes from the start of a file; none if it cannot be read.
func (f *Folder) Head(name string, n int) string {
	file, _, err := OpenRegular(f.Join(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, n)
	n, _ = io.ReadFull(file, head)
	return string(head[:n])
}

// Starts reports whether a file begins with magic.
func (f *Folder) Starts(name, magic string) bool {
	return strings.HasPrefix(f.Head(name, len(magic)), magic)
}

// OpenRegular opens a plain file for reading. Paths come from inputs, and a
// FIFO or a device among them must not hang the ingest.
func OpenRegular(path string) (*os.File, os.FileInfo, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, &os.PathError{Op: "open", Path: path, Err: errors.New("not a plain file")}
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// FileError blames a job's failure on another file than Job.File.
type FileError struct {
	File string // relative to the run's folder
	Err  error
}

func (e *FileError) Error() string { return fmt.Sprintf("%s: %v", e.File, e.Err) }
func (e *FileError) Unwrap() error { return e.Err }

// JobsApart takes the files that are of a format in which each is a recording of its own, and returns a job for each.
func (f *Folder) JobsApart(isOfFormat func(name string) bool, read func(ctx context.Context, name string, out *Sink) error) (jobs []Job) {
	for _, name := range f.Unclaimed() {
		if name[0] != '.' && isOfFormat(name) && f.Take(name) {
			jobs = append(jobs, Job{
				File: name, Bytes: func() int64 { return f.Size(name) },
				Read: func(ctx context.Context, out *Sink) error { return read(ctx, name, out) },
			})
		}
	}
	return jobs
}
