package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/shell"
	"github.com/hpcq/hpcq/internal/spark"
	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/query"
)

const maxQueryBytes = 64 << 20

type sqlFlags struct {
	format string
	output string
	with   []string
	engine *spark.Address
}

func (a *app) sqlCommand() *cobra.Command {
	var flags sqlFlags
	command := &cobra.Command{
		Use:   "sql DB [QUERY]",
		Short: "Run SQL on a database",
		Long: `Runs SQL, in DuckDB's dialect, on a database. Without QUERY it is read from
standard input, or on a terminal from a shell with history and completion.

'hpcq schema' lists the tables, views and macros. You may create your own for
the session, but no statement can change a database or write a file.`,
		Example: `  hpcq sql run.hpcq "FROM functions WHERE metric = 'cpu_time' ORDER BY exclusive DESC LIMIT 10"
  hpcq sql run.hpcq "FROM callers('MPI_*')" --format markdown
  hpcq sql run.hpcq "FROM spans_between(1.5, 2)" -o window.parquet
  hpcq sql new.hpcq --with old=old.hpcq "FROM kernels JOIN old.kernels USING (name)"
  hpcq sql run.hpcq --format json < questions.sql
  hpcq sql run.hpcq --engine spark://head:15002 "SELECT count(*) FROM spans"`,
		SuggestFor: []string{"query", "shell"},
		Args: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return oneDatabase(command, args)
			case len(args) > 2:
				return usageErrorf("too many arguments: put the query in quotes")
			}
			return nil
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error { return a.sql(command.Context(), args, flags) },
	}
	choice[string]{&flags.format, output.Names()}.addTo(command, "format", formatUsage)
	command.Flags().StringVarP(&flags.output, "output", "o", "", "write to `FILE`, by default in the format of its suffix")
	command.Flags().StringArrayVar(&flags.with, "with", nil, "add `NAME=FILE`: CSV or Parquet as a table, a database as a schema; may be repeated")
	flags.engine = addEngineFlag(command, "run it, in Spark's dialect, on the Spark Connect server at `spark://HOST:PORT`")
	return command
}

func (a *app) sql(ctx context.Context, args []string, flags sqlFlags) error {
	flags.output = outputFile(flags.output)
	interactive := len(args) == 1 && isTerminal(a.stdin) && isTerminal(a.stdout) && flags.output == "" && *flags.engine == ""
	format, err := output.ParseFormat(cmp.Or(flags.format, string(output.FormatOf(flags.output))))
	if err != nil {
		return usageError{err}
	}
	if format.Binary() && flags.output == "" && isTerminal(a.stdout) {
		return usageErrorf("%s is not for a terminal: use -o FILE or a pipe", format)
	}
	for _, with := range flags.with {
		if name, path, _ := strings.Cut(with, "="); name == "" || path == "" {
			return usageErrorf("--with takes NAME=FILE, not %q", with)
		}
	}
	if *flags.engine != "" && (len(flags.with) > 0 || ingest.IsStream(args[0])) {
		return usageErrorf("--engine takes one database that Spark can read: no stream, and no --with")
	}
	db, err := a.open(ctx, args[0])
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // it was only read
	var sql string
	if !interactive {
		if sql, err = a.queryText(ctx, args[1:]); err != nil {
			return err
		}
	}

	// Neither a closed pipe nor a closed terminal may kill the process before it has cleared up.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	defer signal.Stop(pipes)
	ctx, stop := signal.NotifyContext(ctx, hangups()...)
	defer stop()
	if *flags.engine != "" {
		err = a.askSpark(ctx, db, sql, format, flags)
	} else {
		err = a.withSession(ctx, db, flags.with, func(session *query.Session) error {
			if interactive {
				return a.shell(ctx, session, format)
			}
			return a.printResults(ctx, session, sql, format, flags.output)
		})
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil // the reader, such as head, has all that it wants
	}
	return err
}

func (a *app) askSpark(ctx context.Context, db *rundb.DB, sql string, format output.Format, flags sqlFlags) error {
	session, err := query.NewSparkSession((*query.DB)(db), flags.engine.String())
	if err != nil {
		return err
	}
	return errors.Join(a.printResults(ctx, session, sql, format, flags.output), session.Close())
}

// queryText returns the argument or, failing that, standard input.
func (a *app) queryText(ctx context.Context, args []string) (sql string, err error) {
	if len(args) > 0 && args[0] != "-" {
		sql = args[0]
	} else if sql, err = a.readQuery(ctx); err != nil {
		return "", err
	}
	if statements, _ := sqltext.Split(sql); len(statements) == 0 {
		return "", usageErrorf("the query is empty")
	}
	return sql, nil
}

func (a *app) readQuery(ctx context.Context) (string, error) {
	if isTerminal(a.stdin) {
		_, _ = fmt.Fprintln(a.stderr, "Type the query, then Ctrl-D.")
	}
	var sql []byte
	read := make(chan error, 1)
	go func() {
		var err error
		sql, err = io.ReadAll(io.LimitReader(a.stdin, maxQueryBytes+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-read:
		if len(sql) > maxQueryBytes {
			return "", fmt.Errorf("the query is longer than %d MiB: load data with --with", maxQueryBytes>>20)
		}
		return string(sql), err
	}
}

func (a *app) sessionOptions() query.SessionOptions {
	return query.SessionOptions{Threads: a.limits.Threads, Memory: a.limits.Memory, TempDir: a.limits.TempDir}
}

func (a *app) withSession(ctx context.Context, db *rundb.DB, with []string, use func(*query.Session) error) error {
	options := a.sessionOptions()
	for _, flag := range with {
		extra, err := a.openExtra(ctx, flag)
		if err != nil {
			return err
		}
		if extra.DB != nil {
			defer func() { _ = extra.DB.Close() }() // it was only read
		}
		options.With = append(options.With, extra)
	}
	session, err := query.NewSession(ctx, (*query.DB)(db), options)
	if err != nil {
		return err
	}
	return errors.Join(use(session), session.Close())
}

var tableSuffix = regexp.MustCompile(`(?i)\.(csv|tsv|txt|parquet)(\.gz)?$`)

// openExtra reads NAME=FILE. A file may be a profiler's output too, such as an archive.
func (a *app) openExtra(ctx context.Context, flag string) (query.Extra, error) {
	name, path, _ := strings.Cut(flag, "=")
	info, err := os.Stat(path)
	if err == nil && (info.IsDir() || info.Mode().IsRegular() && !tableSuffix.MatchString(path)) {
		db, err := a.open(ctx, path)
		if _, isRun := errors.AsType[stepError](err); err == nil || isRun || info.IsDir() {
			return query.Extra{Name: name, DB: (*query.DB)(db)}, err
		}
	}
	return query.Extra{Name: name, File: path}, nil
}

func (a *app) shell(ctx context.Context, session *query.Session, format output.Format) error {
	// Ctrl-C ends ctx, but is meant for the running query alone.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), hangups()...)
	defer stop()
	prompt := shell.Shell{Session: session, Format: format, Out: a.stdout, Err: a.stderr, Width: a.terminalWidth}
	return prompt.Run(ctx)
}

// terminalWidth is the width of a standard output that is known to be a terminal.
func (a *app) terminalWidth() int { return cmp.Or(widthOf(a.stdout), 80) }

// engine is a session of DuckDB's or Spark's.
type engine interface {
	Run(ctx context.Context, sql string, visit func(array.RecordReader) error) error
}

func (a *app) printResults(ctx context.Context, session engine, sql string, format output.Format, path string) error {
	write := func(out io.Writer) error {
		printer := output.Printer{Out: out, Format: format, ToFile: path != ""}
		if path == "" && isTerminal(out) {
			printer.Width = a.terminalWidth()
		}
		if err := session.Run(ctx, sql, printer.Print); err != nil {
			return err
		}
		return printer.Finish()
	}
	if path == "" {
		return write(a.stdout)
	}
	return output.WriteFile(path, write)
}
