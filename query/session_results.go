package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/schemas"
)

// A result's table starts as a view with its columns and no rows, so that listing
// or completing names runs no analysis. A statement that names it gets the real one.

func standInView(name string, table *schemas.Table) string {
	columns := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		columns[i] = "NULL::" + c.SQLType() + " AS " + sqltext.Identifier(c.Name)
	}
	return "CREATE VIEW " + name + " AS SELECT " + strings.Join(columns, ", ") +
		" WHERE error(" + sqltext.String("table "+table.Name+" is computed when a statement spells its name out") + ")"
}

// compute runs the analyses behind some names, and behind those that their views refer to.
func (s *Session) compute(ctx context.Context, schema *sqlSchema, names []string) error {
	for _, name := range names {
		if err := s.compute(ctx, schema, schema.needs[name]); err != nil {
			return err
		}
		table := schema.uncomputed[name]
		if table == nil {
			continue
		}
		content, err := schema.db.whole().ResultFile(ctx, table)
		if err != nil {
			return err
		}
		// DuckDB is confined by now, and may only open files that have lost their names.
		file, err := os.CreateTemp(s.scratch, "")
		if err != nil {
			return err
		}
		s.owned = append(s.owned, file)
		_, err = file.Write(content)
		if err = errors.Join(err, os.Remove(file.Name())); err != nil {
			return fmt.Errorf("cannot use the folder for temporary files: %w", err)
		}
		view := strings.Replace(parquetView(schema.quoted+"."+name, s.share(file)), "CREATE", "CREATE OR REPLACE", 1)
		if err := s.conn.Exec(context.WithoutCancel(ctx), view); err != nil {
			return err
		}
		delete(schema.uncomputed, name)
		delete(schema.pending, name)
	}
	return nil
}
