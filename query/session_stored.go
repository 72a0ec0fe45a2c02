package query

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/schemas"
)

// storedView gives a stored table the columns of this release, whichever release wrote the files that rows reads.
func (schema *sqlSchema) storedView(table *schemas.Table, rows string) (string, error) {
	stored, err := schema.db.whole().Store().Columns(table)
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

// foldersOfFiles returns, as SQL, the folders of the tables and of the results. On NFS, a file that is
// removed while it is open does not lose its name, but gets a hidden one beside it.
func (s *Session) foldersOfFiles() (folders []string) {
	add := func(dir string) {
		if absolute, err := filepath.Abs(dir); err == nil && utf8.ValidString(absolute) {
			folders = append(folders, sqltext.String(absolute+"/"))
		}
	}
	add(s.scratch)
	for _, schema := range s.schemas {
		for name := range schema.stored {
			if len(schema.db.Manifest().Tables[name]) > 0 { // so it is known to lie within the database
				add(filepath.Join(schema.db.Dir(), name))
			}
		}
	}
	return folders
}
