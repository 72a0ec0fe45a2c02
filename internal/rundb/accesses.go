package rundb

import (
	"context"

	"github.com/hpcq/hpcq/internal/accessmap"
	"github.com/hpcq/hpcq/internal/values"
)

// Accesses returns the simulated launches of the kernel with a whole name, or nil if there are none.
func (db *DB) Accesses(ctx context.Context, kernel string) (*accessmap.Kernel, error) {
	recordings, err := values.Load(ctx, db.store)
	return accessmap.Find(recordings, kernel), err
}
