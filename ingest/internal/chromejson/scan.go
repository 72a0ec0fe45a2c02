package chromejson

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/hpcq/hpcq/internal/limits"
)

// Config says what Scan decodes, and with how many goroutines.
type Config struct {
	// Workers is the number of goroutines that parse. Less than 1 means 1.
	Workers int
	// Lift gives the slot in Event.Lifted for a key of args. Keys may share a slot.
	Lift map[string]uint8
	// Keep names the top-level keys whose values go into Result.Header.
	Keep []string
}

// Result is what a trace holds besides its events.
type Result struct {
	// Header has the Keep keys that were found, as valid, compact JSON.
	Header map[string]json.RawMessage
	Events int64
	// Repairs has an entry for each kind that occurred, in the order of the kinds.
	Repairs []Repair
}

// sizes are limits that tests shrink.
type sizes struct {
	chunk int // text read at a time
	view  int // text that one event may take
}

var defaultSizes = sizes{chunk: 512 << 10, view: maxEventBytes}

// Scan reads one trace: an object with traceEvents, or a bare array of events.
//
// Each worker gets its own function from newDecoder, which appends zero or more
// T for an event. It may be called out of order, twice for an event, and on
// things that turn out not to be events; the T of those calls are dropped.
// commit gets all other T in the order of the file, one call at a time, on the
// goroutine that decoded them, and must not keep the slice. The outcome depends
// neither on Workers nor on how in cuts its reads.
//
// A read error is a Cut. Scan fails only with the error of ctx or commit, if in
// exceeds a limit, or if the text is no trace at all.
func Scan[T any](ctx context.Context, in io.Reader, config Config,
	newDecoder func() func(out []T, e *Event) []T, commit func([]T) error,
) (Result, error) {
	return scan(ctx, in, config, defaultSizes, newDecoder, commit)
}

// scanner holds the one parser whose place in the text is known to be right.
type scanner[T any] struct {
	sizes
	source *source
	lift   map[string]uint8
	parser *parser
	commit func([]T) error
	// retryAt is the length of text worth running again. Waiting for it to
	// double keeps a long event from being parsed once for each chunk.
	retryAt int
}

// batch collects what one worker's decode function makes of events.
type batch[T any] struct {
	decode func([]T, *Event) []T
	items  []T
}

func (b *batch[T]) add(e *Event) { b.items = b.decode(b.items, e) }

func scan[T any](ctx context.Context, in io.Reader, config Config, within sizes,
	newDecoder func() func([]T, *Event) []T, commit func([]T) error,
) (Result, error) {
	s := &scanner[T]{sizes: within, source: newSource(in), lift: config.Lift, commit: commit}
	s.parser = newParser(s.lift, within.view)
	s.parser.base, s.parser.keep, s.parser.header = s.source.offset, config.Keep, map[string]json.RawMessage{}
	var err error
	if config.Workers > 1 {
		err = s.runWorkers(ctx, config.Workers, newDecoder)
	} else {
		err = s.runAlone(ctx, &batch[T]{decode: newDecoder()})
	}
	if err != nil {
		return Result{}, err
	}
	if errors.Is(s.source.err, limits.ErrExceeded) {
		return Result{}, s.source.err
	}
	return s.parser.finish(s.source.err)
}

func (s *scanner[T]) runAlone(ctx context.Context, out *batch[T]) error {
	p := s.parser
	for !p.final {
		held := len(p.text)
		p.text = slices.Grow(p.text, s.chunk)
		size, err := s.source.fill(ctx, p.text[held:held+s.chunk])
		if err != nil {
			return err
		}
		p.text, p.final = p.text[:held+size], s.source.ended
		if err := s.parse(out); err != nil {
			return err
		}
	}
	return nil
}

// parse runs the parser over the text that it holds, commits the events and
// keeps the text that is left.
func (s *scanner[T]) parse(out *batch[T]) error {
	p := s.parser
	if len(p.text) < s.retryAt && !p.final {
		return nil
	}
	p.emit = out.add
	if p.run(); p.err != nil {
		return p.err
	}
	s.hold(p.text[p.pos:], p.offset())
	return s.flush(out)
}

// hold makes text, which starts at offset, all that the parser has.
func (s *scanner[T]) hold(text []byte, offset int64) {
	p := s.parser
	p.text, p.base, p.pos = append(p.text[:0], text...), offset, 0
	s.retryAt = 0
	if len(text) > s.chunk {
		s.retryAt = 2 * len(text)
	}
}

func (s *scanner[T]) flush(out *batch[T]) error {
	items := out.items
	if len(items) == 0 {
		return nil
	}
	out.items = items[:0]
	return s.commit(items)
}
