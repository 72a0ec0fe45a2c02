// Package discover finds the runs in the files, folders and archives that the user names.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// Search says how to look.
type Search struct {
	Readers []sink.Reader
	Options sink.Options
	TempDir string    // for archives and streams
	Stdin   io.Reader // what the input "-" reads
}

// Found is the result of a search. It must be closed.
type Found struct {
	Runs     []*sink.Run // in the order of their folders
	Unread   []string    // relative paths of the files that no reader took, sorted
	Problems []schemas.Problem

	search   Search
	visited  map[string]bool // real paths of the folders that were searched whole
	unpacked []string
	reached  map[string]string // where Reach has unpacked each archive
}

// place is a folder to search.
type place struct {
	path, shown, relative string
	only                  map[string]bool // the files wanted; nil for all, and subfolders too
	unpacked, archive     string
}

// Find searches inputs. The result does not depend on their order.
func (s Search) Find(ctx context.Context, inputs []string) (*Found, error) {
	f := &Found{search: s, visited: map[string]bool{}}
	places, err := f.places(ctx, inputs)
	for i := 0; err == nil && i < len(places); i++ {
		err = f.walk(ctx, places[i])
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	slices.SortStableFunc(f.Runs, func(a, b *sink.Run) int { return cmp.Compare(a.Name(), b.Name()) })
	slices.Sort(f.Unread)
	return f, nil
}

// Close removes what was unpacked.
func (f *Found) Close() error {
	var errs []error
	for _, dir := range f.unpacked {
		errs = append(errs, os.RemoveAll(dir))
	}
	return errors.Join(errs...)
}

func (f *Found) places(ctx context.Context, inputs []string) ([]place, error) {
	byPath := map[string]*place{}
	var homes []string
	var places []place
	for _, input := range slices.Compact(slices.Sorted(slices.Values(inputs))) {
		if IsStream(input) {
			p, err := f.saveStream(ctx, input)
			if err != nil {
				return nil, err
			}
			places = append(places, p)
			continue
		}
		p, home, err := locate(input)
		if err != nil {
			return nil, err
		}
		homes = append(homes, home)
		switch known := byPath[p.path]; {
		case known == nil || p.only == nil:
			byPath[p.path] = &p
		case known.only != nil:
			maps.Copy(known.only, p.only)
		}
	}
	base := commonFolder(homes)
	for _, key := range slices.Sorted(maps.Keys(byPath)) {
		p := *byPath[key]
		relative, err := filepath.Rel(base, p.path)
		if err != nil {
			return nil, err
		}
		p.relative = filepath.ToSlash(relative)
		if p.archive != "" {
			if err := f.unpack(ctx, &p); err != nil {
				return nil, err
			}
		}
		places = append(places, p)
	}
	return places, nil
}

// locate returns the place that an argument means, and the real folder that holds its content.
func locate(input string) (p place, home string, err error) {
	info, err := os.Stat(input)
	if err != nil {
		return p, "", fmt.Errorf("%s: %w", input, errors.Unwrap(err))
	}
	absolute, err := filepath.Abs(input)
	switch home = filepath.Dir(absolute); {
	case err != nil:
		return p, "", err
	case info.IsDir() && isDatabase(absolute):
		if _, err := schemas.ReadManifest(input); errors.Is(err, schemas.ErrNewerFormat) {
			return p, "", err
		}
		return p, "", fmt.Errorf("%s is an hpcq database already", input)
	case info.IsDir():
		return place{path: absolute, shown: filepath.Clean(input)}, absolute, nil
	case !info.Mode().IsRegular():
		return p, "", fmt.Errorf("%s is not a plain file or a folder", input)
	case isArchive(absolute):
		return place{path: absolute, shown: input, archive: absolute}, home, nil
	default:
		return place{path: home, shown: filepath.Dir(input), only: map[string]bool{filepath.Base(absolute): true}}, home, nil
	}
}

func commonFolder(folders []string) string {
	if len(folders) == 0 {
		return ""
	}
	base := folders[0]
	for _, folder := range folders {
		for base != filepath.Dir(base) && folder != base && !strings.HasPrefix(folder, base+string(filepath.Separator)) {
			base = filepath.Dir(base)
		}
	}
	return base
}

func isDatabase(dir string) bool {
	_, err := schemas.ReadManifest(dir)
	return !errors.Is(err, schemas.ErrNotDatabase) && !errors.Is(err, fs.ErrPermission)
}

func (f *Found) walk(ctx context.Context, p place) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(p.path)
	if err != nil || f.visited[resolved] {
		return err
	}
	f.visited[resolved] = p.only == nil
	files, folders, err := list(p.path)
	if err != nil {
		return fmt.Errorf("cannot list %s: %w", p.shown, errors.Unwrap(err))
	}
	owned := f.claim(p, files, resolved)
	if p.only != nil {
		return nil
	}
	for _, name := range folders {
		sub := p
		sub.path, sub.shown, sub.relative = filepath.Join(p.path, name), filepath.Join(p.shown, name), path.Join(p.relative, name)
		if strings.HasPrefix(name, ".") || slices.Contains(owned, name) || isDatabase(sub.path) {
			continue
		}
		if err := f.walk(ctx, sub); errors.Is(err, fs.ErrPermission) {
			f.Problems = append(f.Problems, sink.CorruptFile.Row(sub.relative, 1, "the folder cannot be listed: permission denied"))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// claim offers a folder to each reader, and returns the subfolders that their runs own.
func (f *Found) claim(p place, files []string, resolved string) (owned []string) {
	folder := sink.NewFolder(p.path, files, func(name string) bool { return p.only == nil || p.only[name] })
	folder.Options, folder.Shown, folder.Relative = f.search.Options, p.shown, p.relative
	folder.Unpacked, folder.Archive = p.unpacked, p.archive
	folder.Beside = []string{p.path}
	if p.path != p.unpacked {
		folder.Beside = slices.Compact(append(folder.Beside, filepath.Dir(p.path), filepath.Dir(resolved)))
	}
	if filepath.IsAbs(p.archive) {
		folder.Beside = append(folder.Beside, filepath.Dir(p.archive))
	}
	for _, reader := range f.search.Readers {
		if run := reader.Claim(folder); run != nil {
			f.add(run)
			owned = append(owned, run.Subfolders...)
		}
	}
	for _, name := range folder.Unclaimed() {
		if !strings.HasPrefix(name, ".") {
			f.Unread = append(f.Unread, path.Join(p.relative, name))
		}
	}
	return owned
}

func (f *Found) add(run *sink.Run) {
	if !run.Apart {
		f.Runs = append(f.Runs, run)
		return
	}
	for i := range run.Jobs {
		single := *run
		single.Jobs = run.Jobs[i : i+1]
		f.Runs = append(f.Runs, &single)
	}
}

// list returns the plain files and, sorted, the folders in dir. It follows links.
func list(dir string) (files, folders []string, err error) {
	handle, err := os.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	defer handle.Close()
	entries, err := handle.ReadDir(-1)
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsRegular() {
			files = append(files, entry.Name())
		} else if mode.IsDir() {
			folders = append(folders, entry.Name())
		}
	}
	slices.Sort(folders)
	return files, folders, err
}
