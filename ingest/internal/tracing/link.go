// Package tracing holds the rules that the readers of all tracers follow: which call
// launched a GPU operation, which step that belongs to, and what counts as a problem.
package tracing

import (
	"regexp"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
)

var launchCall = regexp.MustCompile(`Launch(Cooperative)?Kernel|GraphLaunch`)

// IsLaunch reports whether an API call of this name is expected to issue GPU work.
func IsLaunch(name string) bool { return launchCall.MatchString(name) }

// Call is what a Linker needs to know of a call that operations may refer to.
type Call struct {
	// Correlation is the key of the calls' sorter.
	Correlation spool.Key
	Start       int64
	IsLaunch    bool
}

// Linker goes through calls and operations together, both by correlation and then time.
// A graph launch thus gets all its operations. Where files have been merged,
// calls share a correlation: an operation takes the last before it.
type Linker[Record any] struct {
	next     func() *Record
	describe func(*Record) Call

	ahead      *Record
	aheadCall  Call
	passed     Record
	passedCall Call // IsLaunch only until it has an operation
	hasPassed  bool
	isShared   bool // the passed call has the correlation of the one before it

	idle, shared int64
}

// NewLinker takes calls that are sorted by correlation and then time.
func NewLinker[Record any](calls *spool.Sorter[Record], describe func(*Record) Call) *Linker[Record] {
	l := &Linker[Record]{next: calls.Sorted(), describe: describe}
	l.look()
	return l
}

func (l *Linker[Record]) look() {
	if l.ahead = l.next(); l.ahead != nil {
		l.aheadCall = l.describe(l.ahead)
	}
}

func (l *Linker[Record]) pass() {
	if l.passedCall.IsLaunch {
		l.idle++
	}
	l.isShared = l.isAt(l.aheadCall.Correlation)
	l.passed, l.passedCall, l.hasPassed = *l.ahead, l.aheadCall, true
	l.look()
}

func (l *Linker[Record]) isAt(correlation spool.Key) bool {
	return l.hasPassed && l.passedCall.Correlation == correlation
}

// Find returns the call of the next operation, or nil. It is valid until the next call of Find.
func (l *Linker[Record]) Find(correlation spool.Key, start int64) *Record {
	for l.ahead != nil && l.aheadCall.Correlation.Before(correlation) {
		l.pass()
	}
	isAhead := func() bool { return l.ahead != nil && l.aheadCall.Correlation == correlation }
	for isAhead() && (l.aheadCall.Start <= start || !l.isAt(correlation)) {
		l.pass()
	}
	if !l.isAt(correlation) {
		return nil
	}
	if l.passedCall.IsLaunch = false; l.isShared || isAhead() {
		l.shared++
	}
	return &l.passed
}

// Finish reports the links that were in doubt, and the launches that had no operation.
func (l *Linker[Record]) Finish(out *sink.Sink, file string) {
	for l.ahead != nil {
		l.pass()
	}
	if l.passedCall.IsLaunch {
		l.idle++
	}
	out.Count(sink.SharedCorrelations, file, l.shared, "GPU operation", "with the correlation of several calls")
	out.Count(sink.IdleLaunches, file, l.idle, "launch call", "without a GPU operation in the file")
}
