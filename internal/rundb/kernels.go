package rundb

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/sass"
	"github.com/hpcq/hpcq/schemas"
)

// Kernels returns what is known of each GPU kernel, the hottest first.
func (db *DB) Kernels(ctx context.Context) ([]*kernel.Brief, error) {
	run, err := activity.Open(ctx, db.store, db.results.options)
	if err != nil {
		return nil, err
	}
	return kernel.Briefs(ctx, run)
}

// UseListings makes analyses take the SASS of sampled kernels from files as nvdisasm or cuobjdump saves them,
// in place of any that were ingested. It must come before any result is asked for.
func (db *DB) UseListings(ctx context.Context, files []string) error {
	code, err := ReadAll(ctx, db, schemas.GPUCode)
	if err != nil {
		return err
	}
	replays, err := ReadAll(ctx, db, schemas.KernelReplays)
	if err != nil {
		return err
	}
	if db.results.options.Listings, err = sass.ReadListings(ctx, files, code, replays); err != nil {
		return err
	}
	digest := sha256.New()
	err = json.NewEncoder(digest).Encode(db.results.options.Listings)
	db.results.listingsDigest = string(digest.Sum(nil))
	return err
}
