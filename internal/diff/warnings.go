package diff

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// trait is something that must be alike in all runs for a comparison to be about the code.
type trait struct {
	name string
	of   func(context.Context, *run) ([]string, error)
}

var traits = []trait{
	{"device", gpuModels}, {"CPU", cpuModels},
	{"program", func(_ context.Context, r *run) ([]string, error) { return []string{r.info.Program}, nil }},
	{"profiler", func(_ context.Context, r *run) ([]string, error) { return profilers([]*run{r}), nil }},
}

// Inspect adds to Warnings what else differs between the runs, and may be the cause of a change.
func (c *Comparison) Inspect(ctx context.Context) error {
	for _, t := range traits {
		var first *run
		var expected string
		for _, r := range c.runs {
			values, err := t.of(ctx, r)
			if err != nil {
				return fmt.Errorf("%s: %w", r.Name, err)
			}
			slices.Sort(values)
			found := strings.Join(slices.DeleteFunc(slices.Compact(values), func(v string) bool { return v == "" }), ", ")
			if expected == "" {
				first, expected = r, found
			} else if found != "" && found != expected {
				c.warn("The %s differs: %s in %s, %s in %s.", t.name, expected, first.Name, found, r.Name)
				break
			}
		}
	}
	c.inspectSizes()
	if err := c.inspectDamage(ctx); err != nil {
		return err
	}
	return c.inspectShapes(ctx)
}

func gpuModels(ctx context.Context, r *run) (names []string, _ error) {
	err := rundb.Each(ctx, r.DB, schemas.Devices, func(d *schemas.Device) error { names = append(names, strings.Clone(d.Name)); return nil })
	if err != nil || len(names) > 0 {
		return names, err
	}
	err = rundb.Each(ctx, r.DB, schemas.KernelReplays, func(k *schemas.KernelReplay) error { names = append(names, strings.Clone(k.DeviceName)); return nil })
	return names, err
}

func cpuModels(_ context.Context, r *run) (names []string, _ error) {
	for _, input := range r.inputs {
		var header struct {
			Model string `json:"cpudesc"`
		}
		if strings.Contains(input.Metadata, "cpudesc") && json.Unmarshal([]byte(input.Metadata), &header) == nil {
			names = append(names, header.Model)
		}
	}
	return names, nil
}

// profilers names the tools that wrote the inputs, whichever of its formats each did that in.
func profilers(runs []*run) []string {
	names := map[string]bool{}
	for _, r := range runs {
		for _, input := range r.inputs {
			name, _, _ := strings.Cut(input.Format, "-")
			switch name {
			case "hpcrun", "hpcprof":
				name = "hpctoolkit"
			case "chrome":
				name = input.Format
			}
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (c *Comparison) inspectSizes() {
	before, after, o := c.middle(0), c.middle(1), c.Options
	if before.steps != after.steps && before.steps*after.steps > 0 && !o.PerStep {
		c.warn("The runs have %.4g and %.4g steps, and paths are summed over them; --per step compares one step.", before.steps, after.steps)
	}
	if before.ranks() != after.ranks() && !o.PerRank && o.Scaling == NoScaling {
		c.warn("The runs have %g and %g ranks or processes, and paths are summed over them; --per rank compares one, and --scaling finds what does not scale.", before.ranks(), after.ranks())
	}
	if c.Basis == StepTime && math.Abs(after.gapNS-before.gapNS) > 0.02*c.Total.Before {
		c.warn("The time between two steps, which is no part of the step time, went from %s to %s.", text.Duration(before.gapNS), text.Duration(after.gapNS))
	}
	if before.tokens*after.tokens > 0 && math.Abs(after.tokens/before.tokens-1) > 0.02 {
		c.warn("The input differs: a step computes %.1f tokens in %s, and %.1f in %s.", before.tokens, before.Name, after.tokens, after.Name)
	}
}

func (c *Comparison) inspectDamage(ctx context.Context) error {
	for side := range c.typical {
		r := c.middle(side)
		problems, err := rundb.ReadAll(ctx, r.DB, schemas.Problems)
		if err != nil {
			return err
		}
		if problems = slices.DeleteFunc(problems, func(p schemas.Problem) bool { return p.Severity != schemas.Warning }); len(problems) > 0 {
			c.warn("%s was read with %s, such as %s; hpcq summary lists them.", r.Name, text.Count(len(problems), "warning"), problems[0].Kind)
		}
	}
	return nil
}
