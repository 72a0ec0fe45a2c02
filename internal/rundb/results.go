package rundb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/hpcq/hpcq/internal/activity"
	"github.com/hpcq/hpcq/internal/advise"
	"github.com/hpcq/hpcq/internal/analysis"
	"github.com/hpcq/hpcq/internal/cache"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/kernel"
	"github.com/hpcq/hpcq/internal/values"
	"github.com/hpcq/hpcq/schemas"
)

// analyses fill the tables of schemas.Results.
var analyses = slices.Concat(analysis.All, []analysis.Analysis{values.Analysis, advise.Analysis, kernel.Analysis})

// results holds what analyses have found in a database.
type results struct {
	options     activity.Options
	turn        chan struct{} // one analysis at a time, as each may take much memory
	files       sync.Map      // from table to Parquet
	leavesCache bool

	listingsDigest string
}

// SetCommunication makes analyses count the kernels that match as communication, beside
// those of NCCL and RCCL. It must come before any result is asked for.
func (db *DB) SetCommunication(kernels *regexp.Regexp) { db.results.options.Communication = kernels }

// SetTempDir says where analyses keep what does not fit in memory. It must come before any result is asked for.
func (db *DB) SetTempDir(dir string) { db.results.options.TempDir = dir }

// LeaveCacheAlone keeps further results in memory only, for a caller that has not been asked to analyse.
// It must not be called while a result is being computed.
func (db *DB) LeaveCacheAlone() { db.results.leavesCache = true }

// Results returns the rows of one of schemas.Results. It runs the analysis, unless the cache has them.
func Results[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row]) ([]Row, error) {
	file, err := db.ResultFile(ctx, table.Table)
	if err != nil {
		return nil, err
	}
	return analysis.Rows(file, table)
}

// HasResults reports whether Results would answer without running an analysis.
func (db *DB) HasResults(table *schemas.Table) bool { return db.knownResult(table) != nil }

// shelf returns the place of the database's results in the cache, or nil if there is no cache.
func (db *DB) shelf() *cache.Shelf {
	c, err := cache.Default()
	if err != nil {
		return nil
	}
	return c.Shelf(db.Dir(), db.Manifest().Generation, fmt.Sprint(db.results.options.Communication, db.results.listingsDigest))
}

func (db *DB) knownResult(table *schemas.Table) []byte {
	if file, ok := db.results.files.Load(table); ok {
		return file.([]byte)
	}
	file := db.shelf().Get(table.Name)
	if file != nil {
		db.results.files.Store(table, file)
	}
	return file
}

// ResultFile is Results as the content of a Parquet file.
func (db *DB) ResultFile(ctx context.Context, table *schemas.Table) ([]byte, error) {
	if file := db.knownResult(table); file != nil {
		return file, nil
	}
	select {
	case db.results.turn <- struct{}{}:
		defer func() { <-db.results.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	i := slices.IndexFunc(analyses, func(a analysis.Analysis) bool { return slices.Contains(a.Tables, table) })
	if file := db.knownResult(table); file != nil {
		return file, nil
	} else if i < 0 {
		return nil, fmt.Errorf("no analysis fills table %s", table.Name)
	}
	out := analysis.Output{}
	run, err := activity.Open(ctx, db.store, db.results.options)
	if err == nil {
		err = analyses[i].Run(ctx, run, out)
	}
	if err != nil {
		return nil, err
	}
	for filled, file := range out {
		if db.results.files.Store(filled, file); !db.results.leavesCache {
			db.shelf().Put(filled.Name, file)
		}
	}
	return out[table], nil
}

// CriticalPathIn returns each rank's critical path through the recorded part of from..to, in ns since the Unix epoch.
func (db *DB) CriticalPathIn(ctx context.Context, from, to int64) ([]schemas.CriticalPart, error) {
	run, err := activity.Open(ctx, db.store, db.results.options)
	if err != nil {
		return nil, err
	}
	return analysis.CriticalPathIn(ctx, run, interval.Interval{Start: from, End: to})
}
