// Package limits says how large an input may be. docs/limits.md lists the same.
package limits

import (
	"errors"
	"fmt"
)

// Call paths and names.
const (
	CallDepth = 10_000 // frames, before addresses are named
	NameBytes = 1 << 20
	// PathBytes is how much of a call path SQL spells out, as all paths together grow with the square of the depth.
	PathBytes = 64 << 10
)

// Packed files and archives.
const (
	// A file may unpack to Growth times its size, plus FreeGrowth bytes.
	Growth     = 2000
	FreeGrowth = 64 << 20
	// WindowBytes is the history that xz or zstd may ask for.
	WindowBytes     = 512 << 20
	Members         = 1_000_000 // and the folders that their names imply
	MemberNameBytes = 4096
)

// Nesting.
const (
	JSONNesting      = 256    // within an event
	StructureNesting = 10_000 // far above the inlining of the most layered template libraries
	XMLNesting       = 4 * CallDepth
	FormulaNesting   = 100
)

// Parts of a file, which stay in memory while the rest streams.
const (
	LineBytes  = 16 << 20
	EventBytes = 8 << 20
	Lanes      = 100_000 // threads and streams of a trace
	// SampledLanes are cheaper: the threads of perf, and the warps of Proton.
	SampledLanes = 1_000_000
	Steps        = 250_000
)

// Files that are held in memory.
const (
	HPCRunBytes = 2 << 30 // room for 100 million contexts in one thread
	// TreeBytes and TreeRecords bound pprof profiles and Proton trees, in which two bytes may become a hundred.
	TreeBytes   = 256 << 20
	TreeRecords = 10_000_000
	TVZBytes    = 512 << 20 // also of its two members
	ArrayBytes  = 256 << 20
	ArraysBytes = 2 << 30 // each mention of an array counts
)

// GPU code.
const (
	Instructions = 2_000_000
	DevicePaths  = 4096 // call paths to one device function, whose number can grow exponentially
)

// Larger source files are generated ones as a rule, and a database should stay easy to send.
const (
	SourceBytes  = 4 << 20
	SourcesBytes = 64 << 20
)

// ErrExceeded marks a refusal, which a reader must not forgive as it does damage.
var ErrExceeded = errors.New("which is hpcq's limit")

// Exceeded returns the error for an input of which the text is true.
func Exceeded(format string, args ...any) error {
	return fmt.Errorf("%s, %w", fmt.Sprintf(format, args...), ErrExceeded)
}
