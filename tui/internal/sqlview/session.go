package sqlview

import (
	"context"
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/query"
)

// session starts DuckDB on first use and gives it one statement at a time.
type session struct {
	db      *rundb.DB
	options query.SessionOptions

	turn    sync.Mutex
	started *query.Session
	closed  bool
}

// run returns the rows of the last statement that has any, or else a result without columns.
func (s *session) run(ctx context.Context, sql string) (*result, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.closed {
		return nil, errors.New("the database is closed")
	}
	err := ctx.Err()
	if err == nil && s.started == nil {
		s.started, err = query.NewSession(ctx, (*query.DB)(s.db), s.options)
	}
	if err != nil {
		return nil, err
	}
	last := &result{}
	err = s.started.Run(ctx, sql, func(rows array.RecordReader) error {
		last = readResult(rows)
		return nil
	})
	return last, err
}

// close waits for the statement under way, whose context must have ended.
func (s *session) close() error {
	s.turn.Lock()
	defer s.turn.Unlock()
	started := s.started
	if s.closed, s.started = true, nil; started == nil {
		return nil
	}
	return started.Close()
}
