package tune

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/schemas"
)

// confirm builds and times winner and original anew, since the best of many attempts owes some of that to luck.
func (s *search) confirm(ctx context.Context) error {
	winner := best(s.attempts)
	// The check, say, may have changed since an earlier run.
	if last := confirmation(s.attempts); winner != 0 && (last == nil || last.Outcome != schemas.Confirmed || s.header.Confirmed != s.snapshot.digest()) {
		if err := os.RemoveAll(s.path(patchFile)); err != nil {
			return err
		} else if err := s.raceAfresh(ctx, winner); err != nil {
			return err
		}
		s.header.Confirmed = s.snapshot.digest()
		if err := writeJSON(s.path(searchFile), s.header); err != nil {
			return err
		}
	}
	result, err := s.result(s.config)
	if err != nil || result.Patch == "" {
		return errors.Join(err, os.RemoveAll(s.path(patchFile)))
	}
	return output.WriteFile(s.path(patchFile), func(out io.Writer) error {
		_, err := io.WriteString(out, result.Patch)
		return err
	})
}

func (s *search) raceAfresh(ctx context.Context, winner int32) error {
	a, r := s.begin(schemas.Confirmation, winner), &race{}
	defer r.close()
	v, err := s.version(winner)
	if err == nil {
		r.builds[0], err = s.rebuild(ctx, 0)
	}
	if err == nil {
		r.builds[1], err = s.build(ctx, v)
	}
	if err == nil {
		a.Outcome, err = s.race(ctx, r, confirmingLook)
	}
	if a.Against = schemas.Some[int32](0); err == nil {
		r.describe(&a)
	}
	if a.Outcome == schemas.Accepted {
		a.Outcome = schemas.Confirmed
	}
	return s.record(&a, v, "", err)
}

// confirmation returns the last one of the best attempt, or nil.
func confirmation(attempts []schemas.Attempt) *schemas.Attempt {
	winner := best(attempts)
	for _, a := range slices.Backward(attempts) {
		if a.Kind == schemas.Confirmation && a.Parent.Value == winner {
			return &a
		}
	}
	return nil
}
