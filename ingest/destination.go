package ingest

import (
	"path/filepath"

	"github.com/hpcq/hpcq/ingest/internal/publish"
)

// CheckDestination says why Ingest could not write a database to dest, if there is a reason. It leaves nothing behind.
func CheckDestination(dest string, force bool) error {
	staging, err := publish.Begin(filepath.Clean(dest), force)
	if err != nil {
		return err
	}
	staging.Discard()
	return nil
}
