package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/text"
)

// Outside a batch job, the machine is likely a login node that many share.
const (
	guestThreads = 8
	guestMemory  = 4 << 30
	// memoryPerThread is the default in a batch job that does not say what it was given.
	memoryPerThread = 512 << 20
	leastMemory     = 64 << 20
)

// limits is what a command may use of the machine.
type limits struct {
	Threads int
	Memory  int64
	TempDir string

	memoryFlag string
}

func (l *limits) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.IntVarP(&l.Threads, "threads", "j", 0, "use at most `N` threads (default: the cores, but at most 8 outside a batch job)")
	flags.StringVar(&l.memoryFlag, "memory", "", "spill to disk beyond `SIZE`, such as 2GiB (default 4GiB outside a batch job)")
	flags.StringVar(&l.TempDir, "tmp", "", "keep temporary files in `DIR` (default $TMPDIR)")
	_ = root.MarkPersistentFlagDirname("tmp") // fails only for a flag that does not exist
}

// apply checks the flags, fills in the defaults and holds the Go runtime to them.
func (l *limits) apply() (err error) {
	if l.Threads < 0 {
		return fmt.Errorf("-j must be at least 1, not %d", l.Threads)
	}
	threads, memory := defaultLimits(os.Getenv, runtime.GOMAXPROCS(0))
	if l.Threads == 0 {
		l.Threads = threads
	}
	if l.Memory = memory; l.memoryFlag != "" {
		if l.Memory, err = text.ParseBytes(l.memoryFlag); err != nil {
			return fmt.Errorf("--memory: %w", err)
		}
		if l.Memory < leastMemory {
			return fmt.Errorf("--memory must be at least %s", text.Bytes(leastMemory))
		}
	}
	if l.TempDir == "" {
		l.TempDir = os.TempDir()
	} else if info, err := os.Stat(l.TempDir); err != nil || !info.IsDir() {
		return fmt.Errorf("--tmp: %s is not a folder", l.TempDir)
	}
	runtime.GOMAXPROCS(min(l.Threads, max(runtime.NumCPU(), 4)))
	debug.SetMemoryLimit(l.Memory / 4 * 3) // the rest is for the program's code and for C
	return nil
}

// bound returns options that keep to the limits.
func (l *limits) bound(options ingest.Options) ingest.Options {
	options.Threads, options.Memory, options.TempDir = l.Threads, l.Memory, l.TempDir
	return options
}

func defaultLimits(getenv func(string) string, cores int) (threads int, memory int64) {
	jobVariables := []string{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID"}
	if !slices.ContainsFunc(jobVariables, func(name string) bool { return getenv(name) != "" }) {
		return min(cores, guestThreads), guestMemory
	}
	mebibytes := func(name string) int64 {
		n, _ := strconv.ParseInt(getenv(name), 10, 32)
		return n << 20
	}
	if granted := max(mebibytes("SLURM_MEM_PER_NODE"), mebibytes("SLURM_MEM_PER_CPU")*int64(cores)); granted >= leastMemory {
		return cores, granted
	}
	return cores, max(guestMemory, int64(cores)*memoryPerThread)
}
