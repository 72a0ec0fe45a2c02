package kineto

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// stepSource says who marked a step. Of several in one file, one is taken.
type stepSource uint8

const (
	byServingEngine stepSource = iota
	byProfiler
	byPattern
)

// step is a range that may be a step.
type step struct {
	schemas.Step
	source stepSource
	lane   uint32
	frame  string // its name, less its numbers
}

var (
	// execute_context_2(6144)_generation_3(3), and with more figures
	// execute_8192_context_9(sq8155sk8430…)_generation_37(sq37sk34489…).
	vllmStep = regexp.MustCompile(`^execute_(?:\d+_)?context_(\d+)(?:\((?:sq)?(\d+)[^)]*\))?_generation_(\d+)(?:\((?:sq)?(\d+)[^)]*\))?`)
	// execute_new_2_cached_3, of vLLM before it counted tokens.
	oldVLLMStep = regexp.MustCompile(`^execute_new_(\d+)_cached_(\d+)$`)
	// step[EXTEND bs=2 toks=2358], step[DECODE bs=64], step[MIXED bs=2 c=1 g=1 c_sq=5 g_sq=1].
	sglangStep = regexp.MustCompile(`^step\[(\w+)([^\]]*)\]`)
)

func parseStep(name string) (step, bool) {
	s := step{Step: schemas.Step{Step: tracing.Unnumbered, Name: name}}
	if frame, number, ok := tracing.MatchStep(tracing.ProfilerStep, name); ok {
		s.source, s.frame, s.Step.Step = byProfiler, frame, number
	} else if match := vllmStep.FindStringSubmatch(name); match != nil {
		s.readVLLM(match[1:])
	} else if match := oldVLLMStep.FindStringSubmatch(name); match != nil {
		s.readVLLM([]string{match[1], "", match[2], ""})
	} else if match := sglangStep.FindStringSubmatch(name); match != nil {
		s.readSGLang(match[1], match[2])
	} else if strings.HasPrefix(name, "execute_") && strings.Contains(name, "context_") && strings.Contains(name, "_generation_") {
		s.frame = "execute"
	}
	return s, s.frame != ""
}

func (s *step) readVLLM(counts []string) {
	s.PrefillRequests, s.PrefillTokens, s.DecodeRequests, s.DecodeTokens = count(counts[0]), count(counts[1]), count(counts[2]), count(counts[3])
	s.Requests, s.Tokens = sum(s.PrefillRequests, s.DecodeRequests), sum(s.PrefillTokens, s.DecodeTokens)
	switch prefills, decodes := s.PrefillRequests.Value > 0, s.DecodeRequests.Value > 0; {
	case prefills && decodes:
		s.Phase, s.frame = "mixed", "execute_context_generation"
	case prefills:
		s.Phase, s.frame = "prefill", "execute_context"
	case decodes:
		s.Phase, s.frame = "decode", "execute_generation"
	default:
		s.Phase, s.frame = "idle", "execute"
	}
}

func (s *step) readSGLang(mode, figures string) {
	counts := map[string]schemas.Null[int64]{}
	for figure := range strings.FieldsSeq(figures) {
		key, value, _ := strings.Cut(figure, "=")
		counts[key] = count(value)
	}
	s.frame, s.Phase, s.Requests = "step["+mode+"]", strings.ToLower(mode), counts["bs"]
	s.PrefillRequests, s.PrefillTokens, s.DecodeRequests, s.DecodeTokens = counts["c"], counts["c_sq"], counts["g"], counts["g_sq"]
	none := schemas.Some[int64](0)
	switch s.Phase {
	case "extend":
		s.Phase, s.DecodeRequests, s.DecodeTokens = "prefill", none, none
		s.PrefillRequests, s.PrefillTokens = s.Requests, cmp.Or(counts["toks"], s.PrefillTokens)
	case "decode":
		s.PrefillRequests, s.PrefillTokens = none, none
		s.DecodeRequests, s.DecodeTokens = s.Requests, cmp.Or(s.DecodeTokens, s.Requests)
	}
	s.Tokens = cmp.Or(counts["toks"], sum(s.PrefillTokens, s.DecodeTokens))
}

// matchStep reads a name that the user's pattern may match. A known kind of step keeps its frame and its figures.
func matchStep(pattern *regexp.Regexp, name string) (step, bool) {
	frame, number, ok := tracing.MatchStep(pattern, name)
	if !ok {
		return step{}, false
	}
	s, _ := parseStep(name)
	if s.source, s.frame = byPattern, cmp.Or(s.frame, frame); number != tracing.Unnumbered {
		s.Step.Step = number
	}
	return s, true
}

func count(digits string) schemas.Null[int64] {
	n, err := strconv.ParseUint(digits, 10, 60)
	if err != nil {
		return schemas.Null[int64]{}
	}
	return schemas.Some(int64(n))
}

func sum(a, b schemas.Null[int64]) schemas.Null[int64] {
	if !a.Valid || !b.Valid {
		return schemas.Null[int64]{}
	}
	return schemas.Some(a.Value + b.Value)
}
