package query

import (
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/schemas"
)

// storedView gives a stored table the columns of this release, whichever release wrote the files that rows reads.
func (schema *sqlSchema) storedView(table *schemas.Table, rows string) (string, error) {
	stored, err := schema.db.store.Columns(table)
	if len(stored) == 0 {
		rows = "WHERE false"
	}
	columns := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		if columns[i] = sqltext.Identifier(c.Name); !slices.Contains(stored, c) {
			columns[i] = "NULL::" + c.SQLType() + " AS " + columns[i]
		}
	}
	return "CREATE VIEW " + schema.quoted + "." + table.Name + " AS SELECT " + strings.Join(columns, ", ") + " " + rows, err
}
