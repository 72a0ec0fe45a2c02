package query

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/query/internal/catalog"
	"github.com/hpcq/hpcq/schemas"
)

// OwnSchema holds the tables, views and macros of a session's own database. It
// is searched after the user's, whose names thus never get in the way of a view.
const OwnSchema = "hpcq"

// sqlSchema is a database as SQL sees it. Its views and macros are created when
// a statement first mentions them, because each costs a look at its files.
type sqlSchema struct {
	db         *DB
	name       string
	quoted     string
	pending    map[string]string // the statements that create what is not there yet
	needs      map[string][]string
	uncomputed map[string]*schemas.Table
	stored     map[string]*schemas.Table // their pending text is only the source of their rows
}

func (s *Session) addSchema(ctx context.Context, name string, db *DB) error {
	schema := &sqlSchema{
		db: db, name: name, quoted: sqltext.Identifier(name),
		pending: map[string]string{}, needs: map[string][]string{}, uncomputed: map[string]*schemas.Table{}, stored: map[string]*schemas.Table{},
	}
	for _, table := range schemas.Tables() {
		var files []string
		for _, file := range db.Manifest().Tables[table.Name] {
			files = append(files, s.share(db.whole().Store().File(file)))
		}
		schema.pending[table.Name], schema.stored[table.Name] = parquetRows(files), table
	}
	for _, table := range schemas.Results() {
		schema.pending[table.Name], schema.uncomputed[table.Name] = standInView(schema.quoted+"."+table.Name, table), table
	}
	for _, d := range definitions() {
		schema.pending[d.Name], schema.needs[d.Name] = d.SQL(schema.quoted, len(s.schemas)), catalog.Needs(d.Body())
	}
	s.schemas = append(s.schemas, schema)
	return s.conn.Exec(ctx, "CREATE SCHEMA "+schema.quoted)
}

func parquetView(name string, files ...string) string {
	return "CREATE VIEW " + name + " AS " + parquetRows(files)
}

func parquetRows(files []string) string {
	return "FROM read_parquet([" + strings.Join(files, ", ") + "], hive_partitioning = false)"
}

var (
	word = regexp.MustCompile(`\w+`)
	// readsCatalog matches the words of statements that list what exists.
	readsCatalog = regexp.MustCompile(`^(show|tables|information_schema|sql_auto_complete|(duckdb|pg|pragma|sqlite)_\w+)$`)
)

// defineMentioned creates all that a statement may refer to. Words in strings
// count too, since DuckDB takes a string for a table's name in places.
func (s *Session) defineMentioned(ctx context.Context, sql string) error {
	words := word.FindAllString(strings.ToLower(sql), -1)
	slices.Sort(words)
	words = slices.Compact(words)
	for i, schema := range s.schemas {
		if _, mentioned := slices.BinarySearch(words, strings.ToLower(schema.name)); i == 0 || mentioned {
			if err := s.compute(ctx, schema, words); err != nil {
				return err
			}
			if err := s.define(ctx, schema, words); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(words, readsCatalog.MatchString) {
		return s.defineAll(ctx)
	}
	return nil
}

func (s *Session) defineAll(ctx context.Context) error {
	for _, schema := range s.schemas {
		if err := s.define(ctx, schema, slices.Sorted(maps.Keys(schema.pending))); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) define(ctx context.Context, schema *sqlSchema, names []string) error {
	for _, name := range names {
		sql, isPending := schema.pending[name]
		if !isPending {
			continue
		}
		if err := s.define(ctx, schema, schema.needs[name]); err != nil {
			return err
		}
		if table := schema.stored[name]; table != nil {
			var err error
			if sql, err = schema.storedView(table, sql); err != nil {
				return err
			}
		}
		// Uninterrupted, or it would be unknown whether the view exists.
		if err := s.conn.Exec(context.WithoutCancel(ctx), sql); err != nil {
			return err
		}
		delete(schema.pending, name)
	}
	return ctx.Err()
}
