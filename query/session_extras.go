package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/sheet"
	"github.com/hpcq/hpcq/internal/sqltext"
)

var (
	plainName       = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	reservedSchemas = []string{OwnSchema, "main", "memory", "temp", "system", "information_schema", "pg_catalog"}
)

func (s *Session) addExtras(ctx context.Context, extras []Extra) error {
	taken := map[string]bool{}
	for _, extra := range extras {
		name := strings.ToLower(extra.Name)
		_, builtIn := s.schemas[0].pending[name]
		var err error
		switch {
		case !plainName.MatchString(name):
			return fmt.Errorf("%q cannot be a name in SQL: use letters, digits and _", extra.Name)
		case taken[name] || builtIn || slices.Contains(reservedSchemas, name):
			return fmt.Errorf("the name %s is taken: choose another", extra.Name)
		case extra.DB != nil:
			err = s.addSchema(ctx, extra.Name, extra.DB)
		default:
			if err = s.addFile(ctx, sqltext.Identifier(extra.Name), extra.File); err != nil {
				err = fmt.Errorf("cannot read %s as a table: %w", extra.File, s.reword(err))
			}
		}
		if err != nil {
			return err
		}
		taken[name] = true
	}
	return nil
}

// addFile shows a Parquet file as a view, or loads a CSV file into a table.
func (s *Session) addFile(ctx context.Context, table, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	s.owned = append(s.owned, file)
	const parquetMagic = "PAR1"
	magic := make([]byte, len(parquetMagic))
	if _, err := file.ReadAt(magic, 0); err == nil && string(magic) == parquetMagic {
		return s.conn.Exec(ctx, parquetView(table, s.share(file)))
	}
	return s.addCSV(ctx, table, file)
}

func (s *Session) addCSV(ctx context.Context, table string, in io.Reader) error {
	clean, err := os.CreateTemp(s.scratch, "")
	if err != nil {
		return err
	}
	defer func() { _, _ = clean.Close(), os.Remove(clean.Name()) }() // Close removes whatever is left
	if err := sheet.Clean(ctx, clean, in); err != nil {
		return err
	}
	return s.conn.Exec(ctx, "CREATE TABLE "+table+" AS FROM read_csv("+sqltext.String(descriptorOf(clean))+
		`, delim = ',', quote = '"', escape = '"', comment = '', skip = 0, header = true, sample_size = -1, hive_partitioning = false)`)
}
