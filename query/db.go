// Package query reads an hpcq database: as rows of the tables in package schemas, or through SQL.
package query

import (
	"context"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// DB is an open database. It holds its files open, so it goes on showing the
// same tables if the database is replaced meanwhile. It is safe for concurrent use.
type DB rundb.DB // without its methods, which follow the needs of hpcq's screens

func (db *DB) whole() *rundb.DB { return (*rundb.DB)(db) }

// Open opens the database in dir. The error wraps schemas.ErrNotDatabase if
// dir is something else.
func Open(dir string) (*DB, error) {
	db, err := rundb.Open(dir)
	return (*DB)(db), err
}

// Close releases the database's files.
func (db *DB) Close() error { return db.whole().Close() }

// Dir returns the folder that the database was opened from.
func (db *DB) Dir() string { return db.whole().Dir() }

// Manifest returns the list of the database's files. The caller must not change it.
func (db *DB) Manifest() *schemas.Manifest { return db.whole().Manifest() }

// Tree returns the whole calling-context tree, whose ids are those of table contexts.
func (db *DB) Tree() (*cct.Tree, error) { return db.whole().Tree() }

// Check reads the whole database and returns what is wrong with it: files that
// do not match their checksums, ids that do not resolve, sums that do not add up.
func (db *DB) Check(ctx context.Context) ([]string, error) { return db.whole().Check(ctx) }

// ReadAll returns every row of a stored table. It suits those that do not grow
// with the length of the run.
func ReadAll[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row]) ([]Row, error) {
	return rundb.ReadAll(ctx, db.whole(), table)
}

// Each visits the rows of a stored table in their order, until visit fails. A row lasts until visit returns.
func Each[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], visit func(*Row) error) error {
	return rundb.Each(ctx, db.whole(), table, visit)
}

// Results returns the rows of one of schemas.Results. It runs the analysis, unless the cache has them.
func Results[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row]) ([]Row, error) {
	return rundb.Results(ctx, db.whole(), table)
}
