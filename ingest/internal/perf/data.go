package perf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/hpcq/hpcq/ingest/internal/single"
	"github.com/hpcq/hpcq/ingest/internal/sink"
)

// DataReader reads perf.data.
type DataReader struct{}

// Describe names the format.
func (DataReader) Describe() string { return "perf.data, where perf is installed" }

// Claim takes each file as a recording of its own.
func (DataReader) Claim(folder *sink.Folder) *sink.Run {
	run := single.Format{Name: "perf-data", Recognise: isData, Read: readData}.Claim(folder)
	if run != nil {
		// If its text is found too, that is kept: it was made where the binaries were.
		run.Processed, run.Revival = true, revival
	}
	return run
}

const (
	dataMagic = "PERFILE2"
	// With +pid alone, perf leaves out the call chains of tracepoints.
	fields = "+pid,+period,+ip,+sym,+dso"
)

// isData passes over the copy that perf keeps of the recording before, which is another run.
func isData(name string, head []byte) bool {
	return bytes.HasPrefix(head, []byte(dataMagic)) && !strings.HasSuffix(name, ".old")
}

func readData(ctx context.Context, file *single.File) error {
	perf, err := exec.LookPath("perf")
	if err != nil {
		file.Problem(sink.NeedsPerf, 1, "perf.data can only be read through perf, which is not on PATH")
		return nil
	}
	path := file.Folder.Join(file.Name)
	if file.Folder.Starts(file.Name, dataMagic) {
		defer file.Out.Advance(file.Folder.Size(file.Name))
	} else {
		if path, err = saveUnpacked(file); err != nil {
			return err
		}
		defer func() { _ = os.Remove(path) }()
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Without --force, perf refuses a colleague's file. Without --no-inline, it runs addr2line on paths from the file.
	command := perfCommand(ctx, perf, "script", "--force", "--header", "--ns", "--show-lost-events", "--no-inline", "--no-demangle", "--max-stack", "1024",
		"-F", fields, "-i", path)
	var complaints lastBytes
	command.Stderr, command.WaitDelay = &complaints, time.Second
	text, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	if err := readScript(ctx, file, text, listBinaries(ctx, perf, path, file.Folder)); err != nil {
		cancel()
		_ = command.Wait() // it was stopped
		return err
	}
	if err := command.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("perf script cannot read it (%w): %s", err, strings.Join(strings.Fields(string(complaints)), " "))
	}
	return nil
}

// perfCommand keeps perf from asking a server about the builds that a stranger's file names.
func perfCommand(ctx context.Context, perf string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, perf, args...)
	command.Env = append(os.Environ(), "LC_ALL=C", "DEBUGINFOD_URLS=")
	return command
}

// saveUnpacked makes a plain copy of a compressed file, since perf seeks in it.
func saveUnpacked(file *single.File) (string, error) {
	plain, err := os.CreateTemp(file.Out.Share().TempDir, "hpcq-perf-")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(plain, file.Content)
	if err = errors.Join(err, plain.Close()); err != nil {
		return "", errors.Join(err, os.Remove(plain.Name()))
	}
	return plain.Name(), nil
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(more []byte) (int, error) {
	const kept = 400
	*b = append(*b, more...)
	*b = (*b)[max(len(*b)-kept, 0):]
	return len(more), nil
}
