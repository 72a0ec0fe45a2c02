package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/cluster"
	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/internal/spark"
	"github.com/hpcq/hpcq/schemas"
)

// clusterFlags say how one command is to run the shards and the merge.
type clusterFlags struct {
	launcher string
	engine   *spark.Address
	shards   int
}

func addEngineFlag(command *cobra.Command, usage string) *spark.Address {
	var address spark.Address
	command.Flags().Func("engine", usage, func(url string) (err error) {
		address, err = spark.ParseAddress(url)
		return err
	})
	complete(command, "engine", cobra.NoFileCompletions)
	return &address
}

func addClusterFlags(command *cobra.Command, options *ingest.Options) *clusterFlags {
	f, flags := &clusterFlags{}, command.Flags()
	flags.StringVar(&f.launcher, "launcher", "", "run the shards and the merge under `COMMAND`, such as srun or 'mpirun -n 8'")
	f.engine = addEngineFlag(command, "run the shards and the merge on the Spark Connect server at `spark://HOST:PORT`")
	flags.IntVar(&f.shards, "shards", 0, "give Spark `N` tasks (default: as many as it runs at a time)")
	flags.BoolVar(&options.ReplaceStale, "worker", false, "be a shard of --launcher or --engine")
	flags.Lookup("worker").Hidden = true
	return f
}

func (f *clusterFlags) isUsed() bool { return f.launcher != "" || *f.engine != "" }

func (f *clusterFlags) check(inputs []string, shard ingest.Shard) error {
	switch {
	case f.launcher != "" && *f.engine != "" || f.isUsed() && shard.Count > 0:
		return usageErrorf("give only one of --shard, --launcher and --engine")
	case f.shards != 0 && *f.engine == "":
		return usageErrorf("--shards is for --engine; a launcher is told its own way, as in --launcher 'mpirun -n 8'")
	case f.shards < 0 || f.shards > ingest.MaxShards:
		return usageErrorf("--shards must lie between 1 and %d", ingest.MaxShards)
	case (f.isUsed() || shard.Count > 0) && slices.ContainsFunc(inputs, ingest.IsStream):
		return usageErrorf("a stream can be read by one process only: save it to a file to shard it")
	}
	return nil
}

// ingestOnCluster has workers make the parts and then the files of their merge, which it commits.
// What they leave beside dest stays if anything fails, so that the same command can go on from there.
func (a *app) ingestOnCluster(command *cobra.Command, f *clusterFlags, inputs []string, dest string, options ingest.Options, format resultFormat) error {
	ctx := command.Context()
	self, err := os.Executable()
	if err = cmp.Or(err, ingest.CheckDestination(dest, options.Force)); err != nil {
		return err
	}
	absolute, err := filepath.Abs(dest)
	if err != nil {
		return err
	}
	parts := absolute + ".parts"
	release, err := scratch.Claim(ctx, parts, func() { a.note("waiting for another ingest that makes " + dest) })
	if err != nil {
		return err
	}
	defer release()
	if err := ingest.CheckDestination(dest, options.Force); err != nil { // the other may have made it
		return err
	}
	var workers cluster.Workers = cluster.Launcher{Command: f.launcher, Log: a.stderr}
	if *f.engine != "" {
		session, err := spark.Open(*f.engine)
		if err != nil {
			return err
		}
		defer session.Close()
		workers = &cluster.Spark{Session: session, Shards: f.shards}
	}
	shardFlags := givenFlags(command, func(name string) bool {
		return !slices.Contains([]string{"output", "force", "strict", "format", "step", "launcher", "engine", "shards"}, name)
	})
	err = workers.Run(ctx, slices.Concat([]string{self, "ingest", "--worker", "--output=" + partName(parts, shardMark)}, shardFlags, []string{"--"}, inputs))
	if err != nil {
		return whyNoParts(ctx, parts, err)
	}
	if first, err := schemas.ReadManifest(partName(parts, "0")); err == nil && first.Part != nil {
		removeParts(parts, first.Part.Of) // those of an earlier attempt with more shards
	}
	if err := ingest.CheckParts([]string{parts}); err != nil {
		return err
	}
	mergeFlags := givenFlags(command, func(name string) bool { return name == "force" || command.InheritedFlags().Lookup(name) != nil })
	if err := workers.Run(ctx, slices.Concat([]string{self, "merge", "--output=" + absolute}, mergeFlags, []string{parts})); err != nil {
		return fmt.Errorf("%w\nThe same command goes on from here; 'hpcq merge' can finish with the parts in %s too", err, parts)
	}
	return a.merge(ctx, func(ctx context.Context, paths []string, dest string, options ingest.Options) ([]schemas.Problem, error) {
		problems, err := ingest.Merge(ctx, paths, dest, options)
		if err == nil {
			removeParts(parts, 0)
		}
		return problems, err
	}, []string{parts}, dest, options, format)
}

// whyNoParts adds what the parts say to the failure of their workers.
func whyNoParts(ctx context.Context, parts string, err error) error {
	if _, absent := os.Stat(parts); absent != nil || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, ingest.CheckParts([]string{parts}))
}

// removeParts removes the parts from a shard on, and their folder if nothing else is in it. What stays does no harm to the database.
func removeParts(folder string, from int) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		manifest, err := schemas.ReadManifest(path)
		if err != nil || manifest.Part == nil {
			continue
		}
		if shard, err := strconv.Atoi(manifest.Part.Shards); err == nil && shard >= from && path == partName(folder, manifest.Part.Shards) {
			ingest.RemovePart(path)
		}
	}
	if from == 0 {
		ingest.RemoveLeftovers(folder)
		_ = os.Remove(folder)
	}
}

// givenFlags spells the wanted ones of a command's flags again.
func givenFlags(command *cobra.Command, wanted func(name string) bool) (words []string) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for i := 0; wanted(flag.Name) && i < len(values); i++ {
			words = append(words, "--"+flag.Name+"="+values[i])
		}
	})
	return words
}
