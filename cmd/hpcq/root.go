package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/text"
)

// Exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	exitGate   = 3
)

// app is what every command works with.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	limits         limits
	steps          stepFlag
	reading        readingFlags
	replaced       os.FileInfo // the file that -o names, if there is one yet
	// showsProblems says that the result will list an ingest's problems on the screen, so stderr need not.
	showsProblems bool
}

// usageError marks a mistake in the command line.
type usageError struct{ error }

// gateError says that all was done, but a limit of the user's was not met.
type gateError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func init() { cobra.EnableCommandSorting = false } // they stand in the order of need

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hpcq",
		Short: "Ask which call paths cost what, on CPU and GPU",
		Long: `hpcq turns what a profiler wrote into a database keyed by calling context, in
which GPU work hangs below the CPU call path that issued it. Wherever a command
takes a database, the profiler's own files work too.

The exit status is 0 when done, 1 on failure, 2 for wrong usage, and 3 when a
gate is not met.`,
		Example: `  hpcq ingest ./measurements -o run.hpcq
  hpcq tui run.hpcq
  hpcq sql run.hpcq "FROM kernels ORDER BY total_ns DESC LIMIT 5"`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.limits.addFlags(root)
	addVersionFlag(root)
	addGroup(root, "Start here:", a.ingestCommand(), a.sqlCommand(), a.tuiCommand())
	addGroup(root, "See where the time went:", a.summaryCommand(), a.reportCommand(), a.timelineCommand(), a.exportCommand())
	addGroup(root, "Find what to change:", a.adviseCommand(), a.analyzeCommand(), a.kernelCommand())
	addGroup(root, "Compare and choose:", a.diffCommand(), a.tuneCommand(), a.predictCommand())
	addGroup(root, "Make and keep databases:", a.recordCommand(), a.mergeCommand(), a.checkCommand(), a.cacheCommand())
	about := addGroup(root, "Learn and set up:", a.schemaCommand(), a.versionCommand(), a.manCommand())
	root.SetHelpCommandGroupID(about)
	root.SetCompletionCommandGroupID(about)
	a.steps.addTo(root)
	a.reading.addTo(root)
	a.fitHelp(root)
	return root
}

// addGroup adds commands that the help lists under one title, and returns the group's id.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) string {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
	return title
}

// run carries out one command line and returns its exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Ctrl-C, a scheduler's SIGTERM and a lost terminal cancel the work, which clears up
	// after itself. Then the signals get their usual meaning back, so a second one kills.
	ctx, stop := signal.NotifyContext(context.Background(), append(hangups(), os.Interrupt)...)
	defer stop()
	context.AfterFunc(ctx, stop)

	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false // what fails before a command starts is the command line's fault
	root.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		err := cmp.Or(a.limits.apply(), a.spareInputs(command, args))
		started, a.reading.tempDir = err == nil, a.limits.TempDir
		return err
	}

	command, err := root.ExecuteContextC(ctx)
	_, isUsage := errors.AsType[usageError](err)
	_, isGate := errors.AsType[gateError](err)
	switch {
	case err == nil:
		return exitDone
	case isGate:
		a.complain(err)
		return exitGate
	case isUsage || !started:
		a.complain(explain(err, command, args))
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	case ctx.Err() != nil:
		a.complain(errors.New("interrupted"))
	default:
		a.complain(err)
	}
	return exitFailed
}

// hangups returns the signals that end a session, less the one that nohup has turned off.
func hangups() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGTERM, syscall.SIGHUP}
}

func (a *app) note(sentence string) { fmt.Fprintln(a.stderr, "note:", text.Safe(sentence)) }

// complain prints an error, which may quote a stranger's text.
func (a *app) complain(err error) {
	lines := strings.Split(strings.TrimRight(err.Error(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = text.Safe(strings.ReplaceAll(line, "\t", "  "))
	}
	fmt.Fprintln(a.stderr, "hpcq:", strings.Join(lines, "\n"))
}
