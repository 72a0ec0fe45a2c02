package report

import (
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// stepsLabel returns "step 3" or "steps 3-5,8".
func stepsLabel(steps string) string {
	if strings.ContainsAny(steps, ",-") {
		return "steps " + steps
	}
	return "step " + steps
}

// elapsedSentence says how long the run took, or the steps that are all that is shown of it.
func elapsedSentence(run schemas.Run) string {
	elapsed := text.Duration(float64(run.ElapsedNS.Value)) + " elapsed"
	if run.OnlySteps == "" {
		return elapsed + "."
	}
	if onCPU := text.Duration(float64(run.StepsCPUNS.Value)); onCPU+" elapsed" != elapsed {
		elapsed += " to the end of the GPU's work, " + onCPU + " on the CPU"
	}
	return "Only " + stepsLabel(run.OnlySteps) + " (--step): " + elapsed + "."
}

// folded lists what was folded.
func folded(f rundb.Folding) (what []string) {
	if f.Modules {
		what = append(what, "numbered modules")
	}
	if f.Wrappers {
		what = append(what, "framework wrappers")
	}
	if f.Autograd {
		what = append(what, "the autograd thread")
	}
	return what
}

// shapeSentences say how the tree differs from the recorded one.
func shapeSentences(p *rundb.Profile) (sentences []string) {
	if what := folded(p.Folded); len(what) > 0 {
		sentences = append(sentences, "Folded: "+strings.Join(what, ", ")+" (--no-fold).")
	}
	if p.HasBackward {
		sentences = append(sentences, "Backward GPU work is charged to its forward operator.")
	} else if p.Selection.ChargeForward {
		sentences = append(sentences, "No GPU work here names a forward operator, so --charge forward moves nothing.")
	}
	return sentences
}

func chargedTo(p *rundb.Profile) string {
	if p.Selection.ChargeForward {
		return "forward"
	}
	return "launch"
}
