package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/predict/tables"
	"github.com/hpcq/hpcq/internal/report"
)

// predictFlags name the inputs of a prediction.
type predictFlags struct {
	history, jobs    []string
	prices, hardware string
}

func (a *app) predictCommand() *cobra.Command {
	var f predictFlags
	command := &cobra.Command{
		Use:   "predict --history PATH... (--jobs PATH... | --evaluate)",
		Short: "Predict a job's throughput on each kind of hardware, and rank by cost",
		Long: `Learns from earlier runs how throughput differs between kinds of hardware, and
ranks them for each job, with an 80% interval. It picks among a lookup table, a
roofline and boosted trees by trying them on families that it holds out.

  history   CSV or Parquet with the columns workload, hardware and throughput,
            optionally family, and any others as features
  jobs      the same, but only workload is needed; a row with hardware and
            throughput is a measurement of that job
  prices    hardware and price
  hardware  hardware and any of fp32_tflops, fp16_tflops, bandwidth_gbs and
            memory_gb; common GPUs are known by name

History and jobs may also be databases, folders of them, or profiler output.
Their throughput is steps a second, and their workload is their path less the
GPU's name, unless you write WORKLOAD=PATH or WORKLOAD@HARDWARE=PATH.`,
		Example: `  hpcq predict --history runs.csv --jobs queue.csv --prices prices.csv
  hpcq predict --history runs/*.hpcq --jobs llama-a100.hpcq
  hpcq predict --history runs.parquet --evaluate`,
		Args: cobra.ArbitraryArgs,
	}
	flags := command.Flags()
	lists := pathLists{flags: flags}
	lists.add("history", "learn from the runs in `PATH...`")
	lists.add("jobs", "predict for the jobs in `PATH...`")
	flags.StringVar(&f.prices, "prices", "", "rank by throughput per cost, at the prices in `FILE`")
	flags.StringVar(&f.hardware, "hardware", "", "take peak rates and memory sizes from `FILE`")
	evaluates := flags.Bool("evaluate", false, "score each method on the history, holding families out")
	format := addResultFormat(command)

	command.RunE = func(command *cobra.Command, args []string) error {
		paths, strays := lists.split(args)
		switch f.history, f.jobs = paths["history"], paths["jobs"]; {
		case len(strays) > 0:
			return usageErrorf("%s belongs to no flag: put --history or --jobs before it", strays[0])
		case len(f.history) == 0:
			return usageErrorf("name the runs to learn from with --history")
		case *evaluates && (len(f.jobs) > 0 || f.prices != ""):
			return usageErrorf("--evaluate scores the history alone, and takes neither --jobs nor --prices")
		case !*evaluates && len(f.jobs) == 0:
			return usageErrorf("name what to predict with --jobs, or score the methods with --evaluate")
		}
		fleet, err := a.readFleet(command.Context(), f)
		if err != nil {
			return err
		}
		return a.predict(command.Context(), fleet, *evaluates, *format)
	}
	return command
}

func (a *app) readFleet(ctx context.Context, f predictFlags) (_ *predict.Fleet, err error) {
	var in predict.Input
	if f.prices != "" {
		if in.Prices, err = readTable(ctx, a, f.prices, tables.Prices); err != nil {
			return nil, err
		}
	}
	if f.hardware != "" {
		if in.Specs, err = readTable(ctx, a, f.hardware, tables.Specs); err != nil {
			return nil, err
		}
	}
	if in.Jobs, err = a.readRuns(ctx, f.jobs, tables.Jobs); err != nil {
		return nil, err
	}
	if in.History, err = a.readRuns(ctx, f.history, tables.History); err != nil {
		return nil, err
	}
	return predict.NewFleet(in)
}

func (a *app) predict(ctx context.Context, fleet *predict.Fleet, evaluates bool, format resultFormat) (err error) {
	var result any
	var asText func(io.Writer, report.Screen) error
	if evaluates {
		var evaluation *predict.Evaluation
		if evaluation, err = fleet.Evaluate(ctx); err == nil {
			result, asText = evaluation.Scores, report.Evaluation{Evaluation: evaluation}.WriteText
		}
	} else {
		var predictions []predict.Prediction
		predictions, err = fleet.Predict(ctx)
		result, asText = predictions, report.Predictions(predictions).WriteText
	}
	for _, note := range fleet.Notes {
		a.note(note)
	}
	if err != nil {
		return err
	}
	return a.print(format, result, asText)
}
