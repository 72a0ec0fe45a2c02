package ncu

import (
	"cmp"
	"regexp"

	"github.com/hpcq/hpcq/ingest/internal/sink"
)

// reasons gives hpcq's name for those that a source page, or a raw one, spells otherwise.
var reasons = map[string]string{
	"long_sb": "long_scoreboard", "short_sb": "short_scoreboard", "no_inst": "no_instruction", "no_instructions": "no_instruction",
	"lg": "lg_throttle", "mio": "mio_throttle", "tex": "tex_throttle", "imc": "imc_miss", "math": "math_pipe_throttle",
	"sleeping": "sleep", "dispatch_stall": "dispatch", "gmma": "warpgroup_arrive",
}

// otherReason has the samples that the exported reasons leave unexplained.
const otherReason = "other"

var stallName = regexp.MustCompile(`^(?:stall_|smsp_pcsamp_warps_issue_stalled_)(\w+?)(_not_issued)?$`)

// stallOf reads the name of a metric that counts the samples of one reason.
func stallOf(name string) (reason string, isNotIssued, ok bool) {
	match := stallName.FindStringSubmatch(sink.SnakeCase(name))
	if match == nil {
		return "", false, false
	}
	return cmp.Or(reasons[match[1]], match[1]), match[2] != "", true
}
