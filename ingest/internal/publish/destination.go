package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// Check says why Begin would refuse what lies at dest, if there is a reason.
func Check(dest string, replace bool) error {
	_, err := inspect(dest, replace)
	return err
}

// inspect says whether there is a folder at dest, or why no database may be written there.
func inspect(dest string, replace bool) (exists bool, _ error) {
	if _, err := os.Lstat(dest); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, scratch.CannotWrite(dest, err)
	}
	// In this order, a rival's commit in between leaves either only its remains or a manifest to be seen.
	entries, unlisted := os.ReadDir(dest)
	_, err := schemas.ReadManifest(dest)
	isOurs := err != nil && unlisted == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !isUnfinished(e) && !holdsOnlyOwnFiles(dest, e) })
	switch {
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, schemas.ErrNewerFormat):
		return true, err
	case isOurs && (len(entries) == 0 || slices.ContainsFunc(entries, isUnfinished)): // no database has been here yet
	case errors.Is(err, schemas.ErrNotDatabase) && !isOurs:
		return true, fmt.Errorf("%s exists and is not an hpcq database, so it is never replaced: choose another name with -o", dest)
	case !replace:
		return true, fmt.Errorf("%s exists: pass --force to replace it, or choose another name with -o", dest)
	}
	for _, entry := range entries {
		if isOwnFolder(entry.Name()) && !entry.IsDir() { // a link may lead into another database
			return true, fmt.Errorf("%s is not a folder, so the database is not replaced: move it away, or choose another name with -o", filepath.Join(dest, entry.Name()))
		}
	}
	return true, nil
}

func isUnfinished(entry fs.DirEntry) bool {
	return entry.Name() == turnName || scratch.IsName(entry.Name())
}

func isOwnFolder(name string) bool { return name == snapshotFolder || isTable(name) }

func isTable(name string) bool {
	return slices.ContainsFunc(schemas.Tables(), func(table *schemas.Table) bool { return table.Name == name })
}

// ownFile matches the names that seal gives. No other file is ever removed, whatever a manifest lists.
var ownFile = regexp.MustCompile(`^[0-9a-f]{16}(-\d{4,}\.parquet|\.snapshot)$`)

func holdsOnlyOwnFiles(dest string, folder fs.DirEntry) bool {
	if !folder.IsDir() || !isOwnFolder(folder.Name()) {
		return false
	}
	entries, err := os.ReadDir(filepath.Join(dest, folder.Name()))
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !ownFile.MatchString(e.Name()) })
}

// ownFiles lists the files of all generations in a database. Its manifest, which may be nil, adds the tables of later releases.
func ownFiles(dest string, manifest *schemas.Manifest) (names []string) {
	folders, _ := os.ReadDir(dest) // what cannot be listed stays
	for _, folder := range folders {
		if folder.IsDir() && (isOwnFolder(folder.Name()) || manifest != nil && len(manifest.Tables[folder.Name()]) > 0) {
			entries, _ := os.ReadDir(filepath.Join(dest, folder.Name()))
			for _, entry := range entries {
				if ownFile.MatchString(entry.Name()) {
					names = append(names, filepath.Join(folder.Name(), entry.Name()))
				}
			}
		}
	}
	return names
}

// Remove takes away a database, but not what a user has put in it. If that is cut short, a later ingest can replace the rest.
func Remove(dir string) {
	scratch.Sweep(dir)
	for _, name := range ownFiles(dir, nil) {
		_ = os.Remove(filepath.Join(dir, name))
	}
	removeEmptyFolders(dir)
	_ = os.Remove(filepath.Join(dir, schemas.ManifestName))
	removeIfEmpty(dir)
}

func removeEmptyFolders(dir string) {
	for _, table := range schemas.Tables() {
		removeIfEmpty(filepath.Join(dir, table.Name))
	}
	removeIfEmpty(filepath.Join(dir, snapshotFolder))
}

func removeIfEmpty(dir string) { _ = syscall.Rmdir(dir) }
