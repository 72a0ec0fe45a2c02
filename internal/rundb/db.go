// Package rundb has the typed queries that reports and screens are made of. It reads
// the Parquet files itself, as DuckDB takes longer to start than they take to answer.
package rundb

import (
	"context"
	"fmt"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// DB is an open database. It holds its files open, so it goes on showing the
// same tables if the database is replaced meanwhile. It is safe for concurrent use.
type DB struct {
	store   *store.DB
	results results
}

// Open opens the database in dir. The error wraps schemas.ErrNotDatabase if
// dir is something else.
func Open(dir string) (*DB, error) {
	opened, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	return &DB{store: opened, results: results{turn: make(chan struct{}, 1)}}, nil
}

// Close releases the database's files.
func (db *DB) Close() error { return db.store.Close() }

// Store returns the files and trees that the queries read.
func (db *DB) Store() *store.DB { return db.store }

// Dir returns the folder that the database was opened from.
func (db *DB) Dir() string { return db.store.Dir() }

// Manifest returns the list of the database's files. The caller must not change it.
func (db *DB) Manifest() *schemas.Manifest { return db.store.Manifest() }

// Tree returns the whole calling-context tree, whose ids are those of table contexts.
func (db *DB) Tree() (*cct.Tree, error) { return db.store.Tree() }

// Outline returns the tree that reports show, with each context's node in it.
func (db *DB) Outline() (cct.Outline, error) { return db.store.OutlineWithNodes() }

// Check reads the whole database and returns what is wrong with it: files that
// do not match their checksums, ids that do not resolve, sums that do not add up.
func (db *DB) Check(ctx context.Context) ([]string, error) { return db.store.Check(ctx) }

// ReadAll returns every row of a table. It suits the tables that do not grow
// with the length of the run.
func ReadAll[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row]) ([]Row, error) {
	return store.ReadAll(ctx, db.store, table)
}

// Each visits the rows of a table in their order, until visit fails. A row lasts until visit returns.
func Each[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], visit func(*Row) error) error {
	return store.Each(ctx, db.store, table, nil, visit)
}

// Run returns the description of the whole database.
func (db *DB) Run(ctx context.Context) (schemas.Run, error) {
	rows, err := ReadAll(ctx, db, schemas.Runs)
	if err != nil {
		return schemas.Run{}, err
	} else if len(rows) != 1 {
		return schemas.Run{}, db.damaged(schemas.Runs.Table)
	}
	return rows[0], nil
}

func (db *DB) damaged(table *schemas.Table) error {
	return fmt.Errorf("%s: table %s is damaged; run hpcq check", db.Dir(), table.Name)
}
