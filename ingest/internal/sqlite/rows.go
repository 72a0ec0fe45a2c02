package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/hpcq/hpcq/schemas"
)

// Query asks for columns of a table. A table that is not there has no rows.
type Query struct {
	Table string
	// Columns are names. One that ends in "?" is NULL where the table lacks it; to lack another is an error.
	Columns []string
	// Order lists the columns to sort by; without it, rows come as they are stored.
	Order []string
	// Join, if not nil, adds columns of the row of another table whose "id" is in column JoinOn; NULL if there is none.
	Join   *Query
	JoinOn string
}

// Rows is a query under way, at one of its rows.
type Rows struct {
	file      *File
	table     string
	statement uintptr
	count     int64
	err       error
}

// Scan visits every row of a table; see Query.
func (f *File) Scan(table string, columns []string, visit func(*Rows)) error {
	return f.Select(Query{Table: table, Columns: columns}).Each(visit)
}

// Select starts a query. The rows must be closed, which reports any failure.
func (f *File) Select(q Query) *Rows {
	if !f.Has(q.Table) {
		return &Rows{file: f}
	}
	columns, err := f.expressions("t", q.Table, slices.Concat(q.Columns, q.Order, strings.Fields(q.JoinOn)))
	if err != nil {
		return &Rows{file: f, err: err}
	}
	selected, order := slices.Clone(columns[:len(q.Columns)]), columns[len(q.Columns):][:len(q.Order)]
	from := quoted(q.Table) + " t"
	if q.Join != nil {
		joined, err := f.expressions("j", q.Join.Table, append([]string{"id"}, q.Join.Columns...))
		if err != nil {
			return &Rows{file: f, err: err}
		}
		selected = append(selected, joined[1:]...)
		from += " LEFT JOIN " + quoted(q.Join.Table) + " j ON " + joined[0] + " = " + columns[len(columns)-1]
	}
	if len(order) > 0 {
		from += " ORDER BY " + strings.Join(order, ", ")
	}
	return f.query("table "+q.Table, "SELECT "+strings.Join(selected, ", ")+" FROM "+from)
}

func (f *File) expressions(alias, table string, columns []string) (expressions []string, _ error) {
	present := f.Columns(table)
	for _, column := range columns {
		name, isOptional := strings.CutSuffix(column, "?")
		switch {
		case slices.ContainsFunc(present, func(other string) bool { return strings.EqualFold(other, name) }):
			expressions = append(expressions, alias+"."+quoted(name))
		case isOptional:
			expressions = append(expressions, "NULL")
		default:
			return nil, fmt.Errorf("table %s has no column %s", table, name)
		}
	}
	return expressions, nil
}

func (f *File) query(table, sql string) *Rows {
	statement, err := f.create(sql, func(text, result uintptr) int32 { return lib.Xsqlite3_prepare_v2(f.tls, f.db, text, -1, result, 0) })
	if err != nil {
		err = fmt.Errorf("%s: %w", table, err)
	}
	return &Rows{file: f, table: table, statement: statement, err: err}
}

// IsEmpty reports whether a table has no row that can be read.
func (f *File) IsEmpty(table string) bool {
	if !f.Has(table) {
		return true
	}
	rows := f.query(table, "SELECT 1 FROM "+quoted(table))
	defer rows.Close()
	return !rows.Next()
}

// Next moves to the next row, if there is one.
func (r *Rows) Next() bool {
	if r.statement == 0 || r.err != nil {
		return false
	}
	code := lib.Xsqlite3_step(r.file.tls, r.statement)
	r.count++
	switch {
	case code == lib.SQLITE_DONE:
		_ = r.Close() // another step would start it anew
		return false
	case code != lib.SQLITE_ROW:
		r.Fail(r.file.failure(code))
	case r.count > r.file.size: // pages that point at each other, or ids that repeat in a join
		r.Fail(fmt.Errorf("a file of %d bytes cannot hold so many rows", r.file.size))
	case r.count%(1<<12) == 0:
		r.err = r.file.ctx.Err()
	}
	return r.err == nil
}

// Fail ends the query with an error about this row, unless that is nil.
func (r *Rows) Fail(err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%s, row %d: %w", r.table, r.count, err)
	}
}

// Each visits the remaining rows and closes them.
func (r *Rows) Each(visit func(*Rows)) error {
	for r.Next() {
		visit(r)
	}
	return r.Close()
}

// Close ends the query and returns its failure. It may be called again.
func (r *Rows) Close() error {
	lib.Xsqlite3_finalize(r.file.tls, r.statement)
	r.statement = 0
	return r.err
}

// Int returns a column as an integer; 0 for NULL.
func (r *Rows) Int(column int) int64 {
	return lib.Xsqlite3_column_int64(r.file.tls, r.statement, int32(column))
}

// IsNull reports whether a column is NULL.
func (r *Rows) IsNull(column int) bool {
	return lib.Xsqlite3_column_type(r.file.tls, r.statement, int32(column)) == lib.SQLITE_NULL
}

// Known returns a column as an integer that may be NULL.
func (r *Rows) Known(column int) schemas.Null[int64] {
	value := r.Int(column)
	return schemas.Null[int64]{Value: value, Valid: value != 0 || !r.IsNull(column)}
}

// Bytes returns a column as text, which is valid until the next row; nil for NULL.
func (r *Rows) Bytes(column int) []byte {
	text := lib.Xsqlite3_column_text(r.file.tls, r.statement, int32(column))
	if text == 0 {
		return nil
	}
	return libc.GoBytes(text, int(lib.Xsqlite3_column_bytes(r.file.tls, r.statement, int32(column))))
}

// String returns a column as text; "" for NULL.
func (r *Rows) String(column int) string { return string(r.Bytes(column)) }
