// Package store opens a database and reads its Parquet files directly. It does
// not link DuckDB, so that ingest and its tests can use it too.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

// DB is an open database. It holds its files open, so it goes on showing the
// same tables if the database is replaced meanwhile. It is safe for concurrent use.
type DB struct {
	dir      string
	manifest *schemas.Manifest
	files    map[string]*os.File     // by their path in the manifest
	verified map[string]func() error // by table

	frames   func() ([]cct.Frame, error)
	contexts func() (contextTree, error)
	outline  func() (cct.Outline, error)
}

// openAttempts is how often an ingest may replace a database between the reading of its manifest and of its files.
const openAttempts = 8

// Open opens the database in dir. The error wraps schemas.ErrNotDatabase if
// dir is something else.
func Open(dir string) (db *DB, err error) {
	for range openAttempts {
		if db, err = open(dir); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESTALE) {
			break
		}
	}
	return db, err
}

func open(dir string) (*DB, error) {
	manifest, err := schemas.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	db := &DB{dir: dir, manifest: manifest, files: map[string]*os.File{}, verified: map[string]func() error{}}
	db.frames = sync.OnceValues(db.loadFrames)
	db.contexts = sync.OnceValues(db.loadContexts)
	db.outline = sync.OnceValues(db.loadOutline)
	for _, table := range schemas.Tables() {
		db.verified[table.Name] = sync.OnceValue(func() error { return db.verifyIfSmall(table) })
		for _, file := range manifest.Tables[table.Name] {
			if err = db.openFile(root, file); err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EMFILE) {
				err = fmt.Errorf("the database is damaged: %w", err)
			}
			if err != nil {
				return nil, errors.Join(err, db.Close())
			}
		}
	}
	return db, nil
}

func (db *DB) openFile(root *os.Root, file schemas.File) error {
	if db.files[file.Path] != nil {
		return fmt.Errorf("%s is listed twice", db.pathOf(file))
	}
	f, err := openListed(root, file)
	if err == nil {
		db.files[file.Path] = f
	}
	return err
}

func (db *DB) pathOf(file schemas.File) string {
	return filepath.Join(db.dir, filepath.FromSlash(file.Path))
}

// Close releases the database's files.
func (db *DB) Close() error {
	var errs []error
	for _, f := range db.files {
		errs = append(errs, f.Close())
	}
	return errors.Join(errs...)
}

// Dir returns the folder that the database was opened from.
func (db *DB) Dir() string { return db.dir }

// Manifest returns the list of the database's files. The caller must not change it.
func (db *DB) Manifest() *schemas.Manifest { return db.manifest }

// File returns the open file of an entry of the manifest. The caller must not close it.
func (db *DB) File(file schemas.File) *os.File { return db.files[file.Path] }

// Columns returns those of a table's columns that are stored. The others are NULL, as the database is older than they.
func (db *DB) Columns(table *schemas.Table) ([]schemas.Column, error) {
	files := db.manifest.Tables[table.Name]
	if err := db.Verify(table); err != nil || len(files) == 0 {
		return nil, err
	}
	columns, err := parquetio.StoredColumns(db.File(files[0]), files[0].Bytes, table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", db.pathOf(files[0]), err)
	}
	return columns, nil
}

// ReadAll returns every row of a table. It suits the tables that do not grow
// with the length of the run.
func ReadAll[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row]) ([]Row, error) {
	var all []Row
	err := Scan(ctx, db, table, nil, func(rows []Row) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}

var (
	// ErrEnough is what a visitor returns to end a scan without an error.
	ErrEnough = errors.New("no more rows are wanted")
	// ErrDangling says that a database's tables do not fit together.
	ErrDangling = errors.New("an id refers to nothing; run hpcq check")
)

// Scan visits a table's rows in batches. It may skip rows outside wanted.
func Scan[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], wanted []parquetio.Range, visit func([]Row) error) error {
	if err := db.Verify(table.Table); err != nil {
		return err
	}
	for _, file := range db.manifest.Tables[table.Name] {
		err := parquetio.Scan(db.files[file.Path], file.Bytes, table, wanted, func(rows []Row) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(rows)
		})
		if errors.Is(err, ErrEnough) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", db.pathOf(file), err)
		}
	}
	return nil
}

// Each is Scan, a row at a time.
func Each[Row any](ctx context.Context, db *DB, table schemas.TableOf[Row], wanted []parquetio.Range, visit func(*Row) error) error {
	return Scan(ctx, db, table, wanted, func(rows []Row) error {
		for i := range rows {
			if err := visit(&rows[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
