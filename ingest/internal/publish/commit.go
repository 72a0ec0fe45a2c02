package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// Commit makes the staged files the database at the destination.
func (s *Staging) Commit(ctx context.Context) error {
	manifest, err := s.seal()
	if err != nil {
		return s.failure(err)
	}
	exists, err := inspect(s.dest, s.replace)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if !exists {
		if err := s.becomeFolder(); !errors.Is(err, fs.ErrExist) { // else another ingest got there first
			return s.failure(err)
		}
	}
	if err := s.takeTurn(ctx); err != nil {
		return cmp.Or(ctx.Err(), s.failure(err))
	}
	if _, err := inspect(s.dest, s.replace); err != nil {
		return err
	}
	return s.failure(s.moveIn(manifest))
}

// becomeFolder renames the staging to its destination.
func (s *Staging) becomeFolder() error {
	var folders []string
	for _, f := range s.files {
		folders = append(folders, f.Table)
	}
	if err := syncFolders(s.dir, folders); err != nil {
		return err
	} else if err := os.Rename(s.dir, s.dest); err != nil {
		return err
	}
	return scratch.Sync(filepath.Dir(s.dest))
}

// syncFolders syncs some folders in dir, and then dir.
func syncFolders(dir string, folders []string) error {
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if err := scratch.Sync(filepath.Join(dir, folder)); err != nil {
			return err
		}
	}
	return scratch.Sync(dir)
}

// seal gives the files their final names and writes the manifest beside them.
func (s *Staging) seal() (*schemas.Manifest, error) {
	files := s.sortedFiles()
	content := sha256.New()
	for _, f := range files {
		content.Write(f.SHA256)
	}
	manifest := &schemas.Manifest{
		Format: schemas.FormatName, Version: schemas.FormatVersion, WrittenBy: release(),
		Generation: hex.EncodeToString(content.Sum(nil)[:8]), Tables: map[string][]schemas.File{},
	}
	for _, f := range files {
		listed := manifest.Tables[f.Table]
		entry := schemas.File{
			Path: path.Join(f.Table, fmt.Sprintf("%s-%04d.parquet", manifest.Generation, len(listed))),
			Rows: f.Rows, Bytes: f.Bytes, SHA256: hex.EncodeToString(f.SHA256),
		}
		switch {
		case f.Table == snapshotFolder:
			entry.Path = path.Join(f.Table, manifest.Generation+".snapshot")
			manifest.Part, s.part.Snapshot = s.part, entry
		case f.Rows == 0 && len(listed) > 0:
			if err := os.Remove(f.pathIn(s.dir)); err != nil {
				return nil, err
			}
			continue
		default:
			manifest.Tables[f.Table] = append(listed, entry)
		}
		if err := os.Rename(f.pathIn(s.dir), filepath.Join(s.dir, entry.Path)); err != nil {
			return nil, err
		}
	}
	text, err := manifest.Encode()
	if err != nil {
		return nil, err
	}
	return manifest, writeSynced(filepath.Join(s.dir, schemas.ManifestName), text)
}

func release() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return strings.TrimSpace("hpcq " + info.Main.Version)
	}
	return "hpcq"
}

func writeSynced(path string, content []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Sync(), file.Close())
}

// moveIn puts the new files beside the old ones, switches the manifest, and only then
// removes the others: in its turn, they can only be old or those of a killed ingest.
func (s *Staging) moveIn(manifest *schemas.Manifest) error {
	old, _ := schemas.ReadManifest(s.dest) // nil if there is none, or a damaged one
	before, fresh := ownFiles(s.dest, old), filesOf(manifest)
	if err := s.switchTo(slices.Sorted(maps.Keys(fresh))); err != nil {
		// NFS may report the failure of a rename that it has done.
		if now, _ := schemas.ReadManifest(s.dest); now == nil || now.Generation != manifest.Generation {
			s.undo(fresh, before)
		}
		return err
	}
	if err := scratch.Sync(s.dest); err != nil {
		return err
	}
	for _, name := range before {
		if !fresh[name] {
			_ = os.Remove(s.inTurn(name)) // the database is whole even if it stays
			if folder := path.Dir(name); !isTable(folder) {
				removeIfEmpty(s.inTurn(folder))
			}
		}
	}
	return nil
}

func (s *Staging) switchTo(files []string) error {
	var folders []string
	for _, name := range files {
		folders = append(folders, path.Dir(name))
		if err := os.Mkdir(s.inTurn(path.Dir(name)), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		} else if err := os.Rename(filepath.Join(s.dir, name), filepath.Join(s.dest, name)); err != nil {
			return err
		}
	}
	if err := syncFolders(s.dest, folders); err != nil {
		return err
	}
	return os.Rename(filepath.Join(s.dir, schemas.ManifestName), filepath.Join(s.dest, schemas.ManifestName))
}

// undo removes the fresh files, but for those that were there before.
func (s *Staging) undo(fresh map[string]bool, before []string) {
	for name := range fresh {
		if !slices.Contains(before, name) {
			_ = os.Remove(s.inTurn(name)) // the next commit will try again
			removeIfEmpty(s.inTurn(path.Dir(name)))
		}
	}
}

func filesOf(manifest *schemas.Manifest) map[string]bool {
	names := map[string]bool{}
	if manifest.Part != nil {
		names[manifest.Part.Snapshot.Path] = true
	}
	for _, files := range manifest.Tables {
		for _, file := range files {
			names[file.Path] = true
		}
	}
	return names
}
