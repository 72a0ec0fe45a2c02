package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/query/internal/duck"
	"github.com/hpcq/hpcq/query/internal/guard"
)

// SessionOptions says what a session may use. Zero limits are DuckDB's own.
type SessionOptions struct {
	Threads int
	Memory  int64  // in bytes; beyond it DuckDB spills
	TempDir string // where it spills; os.TempDir if empty
	With    []Extra
}

// Extra is something that a session shows beside its database.
type Extra struct {
	Name string
	DB   *DB    // a second database, which becomes the schema Name
	File string // or else a CSV or Parquet file, which becomes the table Name
}

// Session answers SQL about a database. No statement can change the database or
// write a file; tables, views and macros that it creates last until Close. It
// is not safe for concurrent use.
type Session struct {
	conn    *duck.Conn
	scratch string
	schemas []*sqlSchema        // the first is the session's own database
	files   map[string]*os.File // all that DuckDB may open, by the path that it knows
	owned   []*os.File
}

// NewSession starts DuckDB on db, which must stay open until the session is closed.
func NewSession(ctx context.Context, db *DB, options SessionOptions) (*Session, error) {
	dir, err := scratch.Temp(options.TempDir, "sql")
	if err != nil {
		return nil, fmt.Errorf("cannot use the folder for temporary files: %w", err)
	}
	s := &Session{scratch: dir, files: map[string]*os.File{}}
	if err := s.start(ctx, db, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) start(ctx context.Context, db *DB, options SessionOptions) (err error) {
	settings := map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"allow_persistent_secrets":     "false",
		"temp_directory":               filepath.Join(s.scratch, "spill"),
	}
	if options.Threads > 0 {
		settings["threads"] = strconv.Itoa(options.Threads)
	}
	if options.Memory > 0 {
		settings["memory_limit"] = strconv.FormatInt(options.Memory, 10) + "B"
	}
	if s.conn, err = duck.Open(settings); err != nil {
		return err
	}
	if err := s.addSchema(ctx, OwnSchema, db); err != nil {
		return err
	}
	if err := s.addExtras(ctx, options.With); err != nil {
		return err
	}
	if err := registerNatives(s.conn, s.schemas); err != nil {
		return err
	}
	return s.confine(ctx)
}

// descriptors is the folder through which DuckDB reads the files that are held
// open. That way it sees the same files as the DB does, even once they are
// replaced, and never a path that it might take for a glob or a partition.
const descriptors = "/dev/fd/"

var descriptorPath = regexp.MustCompile(descriptors + `\d+`)

func descriptorOf(file *os.File) string {
	return descriptors + strconv.FormatUint(uint64(file.Fd()), 10)
}

// share lets DuckDB read an open file, and returns the SQL literal that names it.
func (s *Session) share(file *os.File) string {
	path := descriptorOf(file)
	s.files[path] = file
	return sqltext.String(path)
}

// confine shuts DuckDB off from all files but the shared ones, for good.
func (s *Session) confine(ctx context.Context) error {
	var paths []string
	for path := range s.files {
		paths = append(paths, sqltext.String(path))
	}
	// DuckDB resolves links before it checks a path. The folder thus admits
	// only those descriptors whose file has lost its name.
	return s.conn.Exec(ctx, `SET search_path = 'main,`+OwnSchema+`';
		SET parquet_metadata_cache = true;
		SET allowed_paths = [`+strings.Join(paths, ", ")+`];
		SET allowed_directories = [`+strings.Join(append(s.foldersOfFiles(), sqltext.String(descriptors)), ", ")+`];
		SET enable_external_access = false;
		SET lock_configuration = true`)
}

// Close ends the session and removes its temporary files.
func (s *Session) Close() error {
	if s.conn != nil {
		s.conn.Close()
	}
	errs := []error{os.RemoveAll(s.scratch)}
	for _, file := range s.owned {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}

// Run runs the statements of sql in turn and calls visit for each that returns
// rows. The rows are computed as visit reads them, and gone when it returns.
// If ctx ends, so does the statement, and the session stays usable.
func (s *Session) Run(ctx context.Context, sql string, visit func(array.RecordReader) error) error {
	return eachStatement(sql, func(statement string) error {
		if err := s.runStatement(ctx, sqltext.Plain(statement), visit); err != nil {
			return s.reword(err)
		}
		return nil
	})
}

// eachStatement runs the statements of sql until one fails, and says which.
func eachStatement(sql string, run func(statement string) error) error {
	if !utf8.ValidString(sql) || strings.ContainsRune(sql, 0) {
		return errors.New("the query is not UTF-8 text")
	}
	statements, _ := sqltext.Split(sql)
	for _, statement := range statements {
		if err := run(statement.Text); err != nil && len(statements) > 1 {
			return fmt.Errorf("statement on line %d: %w", statement.Line, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runStatement(ctx context.Context, sql string, visit func(array.RecordReader) error) error {
	permit, err := guard.Check(sql)
	if err != nil {
		return err
	}
	if err := s.defineMentioned(ctx, sql); err != nil {
		return err
	}
	started := false
	run := func() error {
		return s.conn.Run(ctx, sql, func(kind duck.Kind) error {
			started = true
			return permit(kind)
		}, func(rows *duck.Rows) error {
			if err := visit(rows); err != nil {
				return err
			}
			return rows.Err()
		})
	}
	err = run()
	if err != nil && !started && strings.HasPrefix(err.Error(), "Catalog Error") {
		// With every name in place, DuckDB can suggest the one that was meant.
		if s.defineAll(ctx) == nil {
			err = run()
		}
	}
	return err
}

// reword makes DuckDB's errors speak of the user's files and options.
func (s *Session) reword(err error) error {
	message := descriptorPath.ReplaceAllStringFunc(err.Error(), func(path string) string {
		if file := s.files[path]; file != nil {
			return file.Name()
		}
		return path
	})
	if file := s.files[descriptorPath.FindString(err.Error())]; file != nil && strings.HasPrefix(message, "Permission Error") {
		return fmt.Errorf("%s was moved while it was open: open it again under its new name", file.Name())
	}
	if strings.HasPrefix(message, "Out of Memory Error") {
		first, _, _ := strings.Cut(message, "\n")
		message = first + "\nRaise --memory, lower -j, or give --tmp a folder with more room."
	}
	if message != err.Error() {
		err = errors.New(message)
	}
	return guard.Explain(err)
}
