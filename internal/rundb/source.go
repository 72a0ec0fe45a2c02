package rundb

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Source is a source file as ingest kept it.
type Source struct {
	schemas.Source
	// EditedSince says that the file at FoundAt now reads otherwise.
	EditedSince bool
}

// Source returns the text of a file, given as frames spell it, or nil if it was not kept.
func (db *DB) Source(ctx context.Context, file string) (found *Source, _ error) {
	err := store.Each(ctx, db.store, schemas.Sources, nil, func(row *schemas.Source) error {
		if row.File != file {
			return nil
		}
		found = &Source{*row, differs(row.FoundAt, row.Text)}
		return store.ErrEnough
	})
	return found, err
}

// differs reports whether a file can be read and has another text.
func differs(path, kept string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	now, err := io.ReadAll(io.LimitReader(file, 2*int64(len(kept))+1))
	return err == nil && strings.ToValidUTF8(string(now), "\uFFFD") != kept
}
