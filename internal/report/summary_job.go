package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// listedStepRanges keeps the numbers of scattered steps to a few words.
const listedStepRanges = 4

// Job is what a trace says about the job beside its events.
type Job struct {
	WorldSize schemas.Null[int32] `json:"world_size"`
	GPUModels []string            `json:"gpu_models"`
	// Steps counts distinct numbers; MedianStepNS is over all ranks' steps, on the CPU.
	Steps        int                 `json:"steps"`
	MedianStepNS schemas.Null[int64] `json:"median_step_ns"`
	OnlySteps    string              `json:"only_steps,omitempty"`

	stepNumbers numbers.Set
	stepRows    int
}

func describeJob(ctx context.Context, db *rundb.DB, run schemas.Run) (Job, error) {
	job := Job{WorldSize: run.WorldSize, OnlySteps: run.OnlySteps}
	devices, err := rundb.ReadAll(ctx, db, schemas.Devices)
	if err != nil {
		return job, err
	}
	for _, device := range devices {
		if device.Name != "" {
			job.GPUModels = append(job.GPUModels, device.Name)
		}
	}
	slices.Sort(job.GPUModels)
	job.GPUModels = slices.Compact(job.GPUModels)

	steps, err := rundb.ReadAll(ctx, db, schemas.Steps)
	if err != nil || len(steps) == 0 {
		return job, err
	}
	seen, lengths := map[int64]bool{}, make([]int64, len(steps))
	for i, step := range steps {
		if lengths[i] = step.EndNS - step.StartNS; !seen[step.Step] {
			seen[step.Step], job.stepNumbers = true, append(job.stepNumbers, numbers.Range{First: step.Step, Last: step.Step})
		}
	}
	slices.Sort(lengths)
	lower, upper := lengths[(len(lengths)-1)/2], lengths[len(lengths)/2]
	job.Steps, job.stepRows, job.MedianStepNS = len(seen), len(steps), schemas.Some(lower+(upper-lower)/2)
	return job, nil
}

// writeJob writes the line about steps and GPUs, if there is anything to say.
func (j Job) writeJob(p page) {
	var sentences []string
	if j.Steps > 0 {
		length := text.Duration(float64(j.MedianStepNS.Value))
		if j.stepRows > 1 {
			length = "median " + length
		}
		sentences = append(sentences, fmt.Sprintf("%s (%s), %s on the CPU.", text.Count(j.Steps, "step"), j.stepNumbers.Abridged(listedStepRanges), length))
	}
	if len(j.GPUModels) > 0 {
		sentences = append(sentences, "GPU: "+strings.Join(j.GPUModels, ", ")+".")
	}
	if len(sentences) > 0 {
		p.prose(plain, "", strings.Join(sentences, " "))
	}
}
