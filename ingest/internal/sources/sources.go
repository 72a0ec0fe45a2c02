// Package sources finds the text of the source files that frames refer to.
package sources

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

// Move says that what was recorded below Old now lies below New.
type Move struct{ Old, New string }

// Search says where to look, in this order, beside the recorded path itself.
type Search struct {
	// Recorded has the files whose text came with the inputs.
	Recorded map[string]schemas.Source
	Moves    []Move
	// Roots hold copies, made near the time of the run, under their recorded paths.
	Roots []string
	// Beside are searched by base name, but only for the files of a binary that lies there too.
	Beside  []string
	RunTime time.Time
}

// Paths come from inputs, which may be a stranger's. Only what looks like
// source code is copied, lest a database carry off a private file.
var sourceName = regexp.MustCompile(`(?i)\.(c|cc|cp|cpp|cxx|c\+\+|h|hh|hp|hpp|hxx|h\+\+|tcc|tpp|txx|ipp|inl|inc|icc|def|cu|cuh|hip|cl|ptx|` +
	`f|for|ftn|fpp|f77|f90|f95|f03|f08|cuf|py|pyx|pxd|rs|go|jl|chpl|upc|ispc|s|asm|m|mm|d|zig|y|l|yy|ll)$|/include/c\+\+/.*/[a-z_]+$`)

// Find calls keep with each file of frames that it finds, in the order of their names.
func (s Search) Find(ctx context.Context, frames []cct.Frame, keep func(schemas.Source)) error {
	modules := map[string]map[string]bool{}
	namesakes := map[string]int{}
	for _, f := range frames {
		if modules[f.File] == nil {
			modules[f.File] = map[string]bool{}
			if path.IsAbs(f.File) {
				namesakes[path.Base(f.File)]++
			}
		}
		modules[f.File][f.Module] = true
	}
	room := int64(limits.SourcesBytes)
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if source, ok := s.Recorded[file]; ok {
			keep(source)
			continue
		} else if !sourceName.MatchString(file) {
			continue
		}
		copies, originals := s.candidates(file)
		if namesakes[path.Base(file)] <= 1 {
			originals = append(originals, s.besideBinaries(file, modules[file])...)
		}
		for i, candidate := range slices.Concat(copies, originals) {
			if text, modified, ok := readText(candidate, min(room, limits.SourceBytes)); ok {
				isNewer := !s.RunTime.IsZero() && modified.After(s.RunTime) && (i >= len(copies) || s.moved(file) != "")
				keep(schemas.Source{File: file, FoundAt: candidate, NewerThanRun: isNewer, Text: text})
				room -= int64(len(text))
				break
			}
		}
	}
	return nil
}

func (s Search) moved(file string) string {
	for _, move := range s.Moves {
		if rest, ok := strings.CutPrefix(file, strings.TrimSuffix(move.Old, "/")); ok && (rest == "" || rest[0] == '/') {
			return filepath.Join(move.New, rest)
		}
	}
	return ""
}

func (s Search) candidates(file string) (copies, originals []string) {
	if moved := s.moved(file); moved != "" {
		copies = append(copies, moved)
	}
	for _, root := range s.Roots {
		copies = append(copies, filepath.Join(root, path.Clean("/"+file)))
	}
	if path.IsAbs(file) {
		originals = append(originals, file)
	}
	return copies, originals
}

func (s Search) besideBinaries(file string, modules map[string]bool) (found []string) {
	for _, dir := range s.Beside {
		for module := range modules {
			if info, err := os.Stat(filepath.Join(dir, path.Base(module))); err == nil && info.Mode().IsRegular() {
				found = append(found, filepath.Join(dir, path.Base(file)))
				break
			}
		}
	}
	return found
}

// readText goes by where a path leads, since ".." and links can make any file's path look like a header's.
func readText(file string, limit int64) (text string, modified time.Time, ok bool) {
	if target, err := filepath.EvalSymlinks(file); err != nil || !sourceName.MatchString(target) {
		return "", modified, false
	}
	in, info, err := sink.OpenRegular(file)
	if err != nil {
		return "", modified, false
	}
	defer in.Close()
	if info.Size() > limit {
		return "", modified, false
	}
	data, err := io.ReadAll(io.LimitReader(in, limit))
	return string(data), info.ModTime(), err == nil && !bytes.Contains(data, []byte{0})
}
