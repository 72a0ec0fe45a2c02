package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/record"
)

const anyProfiler = "auto"

// recordFlags are the flags of record that are not the profiler's options.
type recordFlags struct {
	profiler, dest, keep string
	force, values        bool
	format               resultFormat
}

func (a *app) recordCommand() *cobra.Command {
	var options record.Options
	var own recordFlags
	command := &cobra.Command{
		Use:   "record [flags] -- COMMAND [ARG...]",
		Short: "Run a program under a profiler and ingest the result",
		Long: `Samples the CPU time of a command, with its threads and child processes, writes
a database and prints its summary. It uses perf or else HPCToolkit's hpcrun;
for the functions of a Python program, ask for py-spy.
Ctrl-C ends the program and keeps what was recorded.

--values instead runs an OpenCL program in the simulator Oclgrind, which needs
no GPU, and records each value that it loads, stores or copies.`,
		Example: `  hpcq record -- ./solver input.dat
  hpcq record --profiler py-spy -o train.hpcq -- python train.py
  hpcq record --profiler hpcrun --option=-e --option=gpu=nvidia -- ./solver
  hpcq record --frame-pointers --keep raw -- mpirun -n 4 ./solver
  hpcq record --values --sample-blocks 16 -- ./opencl-program`,
		SuggestFor: []string{"run", "profile"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageErrorf("name the command to run, as in: hpcq record -- ./solver input.dat")
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false) // what follows the command's name is its own
	profiler := addChoice(command, "profiler", "record with `PROFILER`", append([]string{anyProfiler}, record.Names()...)...)
	flags.StringVarP(&own.dest, "output", "o", "", "write the database to `DB` (default ./<command's name>.hpcq)")
	flags.BoolVar(&own.force, "force", false, "replace the database if it exists")
	flags.StringVar(&own.keep, "keep", "", "keep the profiler's own files in `DIR`")
	flags.IntVar(&options.Frequency, "frequency", 199, "take `N` samples a second of each busy thread")
	flags.BoolVar(&options.FramePointers, "frame-pointers", false, "have perf follow frame pointers: far less data, but only for code built with them")
	flags.StringArrayVar(&options.Extra, "option", nil, "pass `ARG` on to the profiler; may be repeated")
	flags.BoolVar(&own.values, "values", false, "simulate an OpenCL program, and record its values instead of its time")
	flags.IntVar(&options.BlockPeriod, "sample-blocks", 1, "under --values, record the accesses of one in `N` blocks")
	complete(command, "keep", completeFolders)
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case options.Frequency < 1 || options.Frequency > 100_000:
			return usageErrorf("--frequency takes a number from 1 to 100000")
		case options.BlockPeriod < 1 || flags.Changed("sample-blocks") && !own.values:
			return usageErrorf("--sample-blocks goes with --values, and takes a number from 1 on")
		case own.values && slices.ContainsFunc([]string{"profiler", "frequency", "frame-pointers"}, flags.Changed):
			return usageErrorf("--values takes no samples of time: leave out --profiler, --frequency and --frame-pointers")
		}
		own.profiler, own.format = strings.TrimPrefix(*profiler, anyProfiler), *format
		own.dest = cmp.Or(own.dest, filepath.Base(args[0])+".hpcq")
		options.Stdin, options.Stdout, options.Stderr = a.stdin, a.stdout, a.stderr
		if own.format == "json" {
			options.Stdout = a.stderr
		}
		return a.record(command.Context(), args, own, options)
	}
	return command
}

// record first checks all that it can, since the run may be long.
func (a *app) record(ctx context.Context, command []string, own recordFlags, options record.Options) (err error) {
	if _, err := exec.LookPath(command[0]); err != nil {
		return fmt.Errorf("cannot run %s: %w", command[0], errors.Unwrap(err))
	}
	if err := ingest.CheckDestination(own.dest, own.force); err != nil {
		return err
	}
	dir, keepsFiles := own.keep, own.keep != ""
	if keepsFiles {
		err = os.MkdirAll(dir, 0o777)
	} else {
		dir, err = os.MkdirTemp(a.limits.TempDir, "hpcq-record-")
	}
	if err != nil {
		return err
	}
	defer func() {
		if !keepsFiles {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	var profiler record.Profiler
	didNothing := "ended before the first sample: give it more work, or raise --frequency"
	if own.values {
		profiler, err = record.Values(ctx, options)
		didNothing = "ran no kernel and copied nothing"
	} else {
		profiler, err = record.Choose(ctx, own.profiler, dir)
	}
	if err != nil {
		return err
	}
	recording, err := profiler.Record(ctx, command, dir, options)
	if err != nil {
		return err
	}

	// A Ctrl-C so far was meant for the program.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), append(hangups(), os.Interrupt)...)
	defer stop()
	if err := a.ingest(ctx, []string{recording.Path}, own.dest, ingest.Options{Force: own.force}); errors.Is(err, ingest.ErrNothingLoaded) {
		return errors.Join(fmt.Errorf("%s %s", command[0], didNothing), recording.Failure)
	} else if err != nil {
		keepsFiles = true
		return fmt.Errorf("%w\nThe recording is kept in %s", err, recording.Path)
	}
	if err := a.summarise(ctx, own.dest, own.format, false); err != nil || recording.Failure == nil {
		return err
	}
	return fmt.Errorf("%s failed (%w); %s holds what it did until then", command[0], recording.Failure, own.dest)
}
