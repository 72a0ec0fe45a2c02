// Package checkout tells tests where the project's own files are.
package checkout

import (
	"os"
	"path/filepath"
)

// A test starts in its package's folder, and may leave it. The paths of sources are gone after -trimpath.
var start, _ = os.Getwd()

// Testdata returns the absolute path of a file or folder below testdata.
func Testdata(parts ...string) string {
	dir := start
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "testdata", filepath.Join(parts...))
}
