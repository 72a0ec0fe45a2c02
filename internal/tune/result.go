package tune

import (
	"path/filepath"

	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/schemas"
)

// result has a patch only if the winner's gain has been confirmed.
func (j *journal) result(c *Config) (*report.Tuning, error) {
	winner := best(j.attempts)
	t := &report.Tuning{
		Source: c.Dir, Dir: j.dir, Confirmation: confirmation(j.attempts), Attempts: j.attempts,
		Before: filepath.Join(attemptDir(j.dir, 0), runDir), After: filepath.Join(attemptDir(j.dir, winner), runDir),
	}
	if t.Confirmation == nil || t.Confirmation.Outcome != schemas.Confirmed {
		return t, nil
	}
	original, err := j.version(0)
	if err != nil {
		return nil, err
	}
	v, err := j.version(winner)
	t.Winner, t.Speedup, t.Parameters = schemas.Some(winner), t.Confirmation.Speedup, v.Parameters
	if t.Patch = v.patchFrom(original); t.Patch != "" {
		t.PatchFile = j.path(patchFile)
	}
	return t, err
}
