package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/hpcq/hpcq/schemas"
)

// Find returns path if it is a database, or else those a few levels below it. Damaged ones count, and hidden ones do not.
func Find(path string) []string {
	const mostLevels = 4
	return find(path, mostLevels)
}

func find(dir string, levels int) (found []string) {
	if _, err := schemas.ReadManifest(dir); !errors.Is(err, schemas.ErrNotDatabase) {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed is left to the ingest, which says why
	for _, entry := range entries {
		if levels > 0 && !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			found = append(found, find(filepath.Join(dir, entry.Name()), levels-1)...)
		}
	}
	return found
}
