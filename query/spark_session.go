package query

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/internal/spark"
	"github.com/hpcq/hpcq/query/internal/catalog"
	"github.com/hpcq/hpcq/schemas"
)

// SparkSession answers queries, in Spark's dialect, about a database that the server's workers
// can read at the same path. It has the stored tables and SparkViews. It is not safe for concurrent use.
type SparkSession struct {
	db      *DB
	server  *spark.Session
	defined map[string]bool
}

// NewSparkSession opens a session on the Spark Connect server at spark://HOST:PORT.
func NewSparkSession(db *DB, url string) (*SparkSession, error) {
	address, err := spark.ParseAddress(url)
	if err != nil {
		return nil, err
	}
	server, err := spark.Open(address)
	return &SparkSession{db: db, server: server, defined: map[string]bool{}}, err
}

// Close ends the session.
func (s *SparkSession) Close() error { return s.server.Close() }

// Run is Session.Run.
func (s *SparkSession) Run(ctx context.Context, sql string, visit func(array.RecordReader) error) error {
	return eachStatement(sql, func(statement string) error { return s.runStatement(ctx, statement, visit) })
}

var (
	sparkReads = regexp.MustCompile(`(?i)^(\(|(SELECT|WITH|FROM|VALUES|TABLE|EXPLAIN|DESCRIBE|DESC|SHOW|SET|CREATE(\s+OR\s+REPLACE)?\s+TEMP(ORARY)?\s+VIEW)\b)`)
	// Spark takes an INSERT after WITH or FROM. This looks at strings too, as it does not know Spark's ways to quote.
	sparkWrites = regexp.MustCompile(`(?i)\bINSERT[\s\p{Z}]*(\b(INTO|OVERWRITE|WITH)\b|/\*|--)`)
	notInSpark  = regexp.MustCompile("(?:TABLE_OR_VIEW_NOT_FOUND|UNRESOLVABLE_TABLE_VALUED_FUNCTION|UNRESOLVED_ROUTINE)[^`]*`(\\w+)`")
)

func (s *SparkSession) runStatement(ctx context.Context, sql string, visit func(array.RecordReader) error) error {
	if !sparkReads.MatchString(sql) || sparkWrites.MatchString(sql) {
		return errors.New("on Spark, hpcq runs only queries, SET and CREATE TEMP VIEW; to write a result, use -o FILE")
	}
	words := word.FindAllString(strings.ToLower(sql), -1)
	if words != nil && words[0] == "show" {
		words = SparkViews()
		for _, table := range schemas.Tables() {
			words = append(words, table.Name)
		}
	}
	if err := s.define(ctx, words); err != nil {
		return err
	}
	err := s.server.Run(ctx, sql, visit)
	if err == nil {
		return nil
	}
	if match := notInSpark.FindStringSubmatch(err.Error()); match != nil && slices.ContainsFunc(Objects(), func(o Object) bool { return strings.EqualFold(o.Name, match[1]) }) {
		return fmt.Errorf("%s exists only without --engine. Spark has the stored tables, and the views %s", match[1], strings.Join(SparkViews(), ", "))
	}
	return err
}

// define creates the tables and views that have one of the names, after those that they need.
func (s *SparkSession) define(ctx context.Context, names []string) error {
	for _, name := range names {
		if s.defined[name] {
			continue
		}
		sql, err := s.definition(ctx, name)
		if err == nil && sql != "" {
			err = s.server.Exec(ctx, sql)
		}
		if err != nil {
			return err
		}
		s.defined[name] = true
	}
	return nil
}

// definition returns "" for a name that is not hpcq's.
func (s *SparkSession) definition(ctx context.Context, name string) (string, error) {
	if i := slices.IndexFunc(schemas.Tables(), func(t *schemas.Table) bool { return t.Name == name }); i >= 0 {
		return s.tableDefinition(schemas.Tables()[i])
	} else if name == shortNamesView {
		return s.shortNames(ctx)
	}
	body, isView := sparkBodies()[name]
	if !isView {
		return "", nil
	}
	if err := s.define(ctx, catalog.Needs(body)); err != nil {
		return "", err
	}
	return "CREATE TEMP VIEW " + name + " AS\n" + strings.ReplaceAll(body, "$db.", ""), nil
}

var globSign = regexp.MustCompile(`[\\*?\[\]{},]`)

// tableDefinition gives the columns, which spares Spark a job to find them.
func (s *SparkSession) tableDefinition(table *schemas.Table) (string, error) {
	dir, err := filepath.Abs(s.db.Dir())
	if err != nil || !utf8.ValidString(dir) || strings.Contains(dir, ":") {
		return "", errors.Join(err, fmt.Errorf("%s: Spark cannot read a path that has a colon or is not UTF-8", dir))
	}
	var columns, files []string
	for _, c := range table.Columns {
		columns = append(columns, "`"+c.Name+"` "+strings.Replace(c.SQLType(), "VARCHAR", "STRING", 1))
	}
	for _, file := range s.db.Manifest().Tables[table.Name] {
		files = append(files, path.Base(file.Path))
	}
	if len(files) == 0 { // the database is older than the table
		return "CREATE TEMP VIEW " + table.Name + " AS SELECT r.* FROM (SELECT CAST(NULL AS STRUCT<" + strings.Join(columns, ", ") + ">) AS r) WHERE false", nil
	}
	glob := "file:" + globSign.ReplaceAllString(filepath.Join(dir, table.Name), `\$0`) + "/{" + strings.Join(files, ",") + "}"
	return fmt.Sprintf("CREATE TEMP VIEW %s (%s) USING parquet OPTIONS (path %s)", table.Name, strings.Join(columns, ", "), spark.String(glob)), nil
}
