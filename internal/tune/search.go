package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hpcq/hpcq/internal/diff"
	"github.com/hpcq/hpcq/internal/noise"
	"github.com/hpcq/hpcq/internal/report"
	"github.com/hpcq/hpcq/schemas"
)

type search struct {
	*workshop
	*journal
	options  Options
	original version
	holder   *build // of the best version, once that is needed
}

func (s *search) run(ctx context.Context) error {
	if len(s.attempts) == 0 {
		if err := s.tryOriginal(ctx); err != nil {
			return err
		}
	}
	// A proposer that keeps failing is out of ideas, or of credit; a later run asks it again.
	for failures := 0; failures < 2; {
		tried, err := s.tryNext(ctx)
		if err != nil {
			return err
		} else if tried == nil {
			break
		}
		if failures++; !isProposersFault(*tried) {
			failures = 0
		}
	}
	if last := s.attempts[len(s.attempts)-1]; isProposersFault(last) && s.rounds() == 0 {
		return rejection{detail: last.Detail, log: last.Log}
	}
	return s.confirm(ctx)
}

// isProposersFault reports whether there was no version to try, as the proposer failed or hung.
func isProposersFault(a schemas.Attempt) bool {
	return a.Outcome == schemas.Failed || a.Outcome == schemas.Hung && a.Kind != schemas.Confirmation && a.Kind != schemas.Sweep && a.Patch == ""
}

// rounds counts the versions that were asked for anew.
func (s *search) rounds() int { return countRounds(s.attempts) }

func countRounds(attempts []schemas.Attempt) (n int) {
	for _, a := range attempts {
		if a.Kind == schemas.Sweep || a.Kind == schemas.Proposal && !isProposersFault(a) {
			n++
		}
	}
	return n
}

func (s *search) begin(kind string, parent int32) schemas.Attempt {
	return schemas.Attempt{Number: int32(len(s.attempts)), Parent: schemas.Some(parent), Kind: kind, StartNS: time.Now().UnixNano()}
}

// record ends an attempt. A rejection becomes its outcome; any other error leaves no row, so that it is tried again.
func (s *search) record(a *schemas.Attempt, v version, run string, err error) error {
	if r, ok := errors.AsType[rejection](err); ok {
		a.Outcome, a.Detail, a.Log = r.outcome, r.detail, r.log
	} else if err != nil {
		return err
	}
	a.Hash, a.Parameters, a.EndNS = v.hash(), v.settings(), time.Now().UnixNano()
	if err := s.add(*a, v, run); err != nil {
		return err
	}
	s.options.Say(report.AttemptLine(a))
	return nil
}

func (s *search) tryOriginal(ctx context.Context) (err error) {
	a := s.begin(schemas.Original, 0)
	a.Parent, a.Outcome = schemas.Null[int32]{}, schemas.Original
	blame := func(err error) error { return fmt.Errorf("the original must pass first, but %w", err) }
	if s.holder, err = s.build(ctx, s.original); err != nil {
		return blame(err)
	}
	db, err := s.measure(ctx, s.holder)
	if err != nil {
		return blame(err)
	}
	run := []diff.Input{{Name: "the original", DB: db}}
	defer release(run...)
	c, err := compare(ctx, s.newSeries(noise.Level), run, run)
	if err != nil {
		return blame(err)
	}
	a.Basis, a.Unit, a.After = c.Basis, c.Unit, schemas.Some(c.Total.After)
	return s.record(&a, s.original, db.Dir(), nil)
}

// toRepair returns the last attempt, if it is broken and may be mended.
func (s *search) toRepair() *schemas.Attempt {
	last, repairs := s.attempts[len(s.attempts)-1], 0
	for a := last; a.Kind == schemas.Repair; a = s.attempts[a.Parent.Value] {
		repairs++
	}
	if s.config.Propose == "" || last.Kind == schemas.Confirmation || last.Outcome != schemas.Broken || repairs >= s.config.Repairs {
		return nil
	}
	return &last
}

// tryNext makes and judges one more version. It gives nil when the search is over.
func (s *search) tryNext(ctx context.Context) (*schemas.Attempt, error) {
	c, holder, repair := s.config, best(s.attempts), s.toRepair()
	a := s.begin(schemas.Proposal, holder)
	if repair != nil {
		a = s.begin(schemas.Repair, repair.Number)
	} else if s.rounds() >= c.Rounds || c.Patience > 0 && countRounds(s.attempts[holder+1:]) >= c.Patience {
		return nil, nil
	}
	parent, err := s.version(a.Parent.Value)
	if err != nil {
		return nil, err
	}
	var v version
	if c.Propose != "" {
		v, a.Note, err = s.propose(ctx, parent, repair)
	} else if point := nextPoint(c.Sweep, parent.Parameters, s.isTried); point != nil {
		a.Kind, v = schemas.Sweep, s.original.with(point)
	} else {
		return nil, nil
	}
	if a.Patch = strings.ToValidUTF8(v.patchFrom(parent), "\uFFFD"); err == nil {
		err = s.checkIsNew(v, parent)
	}
	if err != nil {
		return &a, s.record(&a, v, "", err)
	}
	return &a, s.challenge(ctx, &a, v)
}

func (s *search) isTried(point map[string]string) bool {
	settings := version{Parameters: point}.settings()
	return slices.ContainsFunc(s.attempts, func(a schemas.Attempt) bool { return a.Parameters == settings })
}

func (s *search) checkIsNew(v, parent version) error {
	hash := v.hash()
	if hash == parent.hash() {
		return rejection{outcome: schemas.Unchanged, detail: "no file was changed"}
	} else if i := slices.IndexFunc(s.attempts, func(a schemas.Attempt) bool { return a.Hash == hash && a.Outcome != schemas.Forbidden }); i >= 0 {
		return rejection{outcome: schemas.Repeated, detail: fmt.Sprint("it is attempt ", i, " again")}
	}
	return nil
}

// rebuild builds a version that has passed before.
func (s *search) rebuild(ctx context.Context, number int32) (*build, error) {
	v, err := s.version(number)
	if err != nil {
		return nil, err
	}
	b, err := s.build(ctx, v)
	if _, isRejection := errors.AsType[rejection](err); isRejection {
		return nil, fmt.Errorf("attempt %d passed before, but now %v", number, err) //nolint:errorlint // it is not the challenger's fault
	}
	return b, err
}

// challenge times a version against the best, which it replaces if it wins.
func (s *search) challenge(ctx context.Context, a *schemas.Attempt, v version) error {
	challenger, err := s.build(ctx, v)
	if err != nil {
		return s.record(a, v, "", err)
	}
	defer func() { discard(challenger.dir) }()
	holder := best(s.attempts)
	if s.holder == nil {
		if s.holder, err = s.rebuild(ctx, holder); err != nil {
			return err
		}
	}
	r := &race{builds: [2]*build{s.holder, challenger}}
	defer r.close()
	if a.Outcome, err = s.race(ctx, r, firstLook); err != nil {
		return s.record(a, v, "", err)
	}
	a.Against = schemas.Some(holder)
	if r.describe(a); a.Outcome != schemas.Accepted {
		return s.record(a, v, "", nil)
	}
	s.holder, challenger = challenger, s.holder
	_, typical := r.result.Middle()
	return s.record(a, v, typical.DB.Dir(), nil)
}
