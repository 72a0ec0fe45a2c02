package sink

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

// Role says what a code address stands for in a call path.
type Role uint8

// Roles may be combined. With none, an address stands for its source line.
const (
	// WholeFunction stops at the function that holds the address.
	WholeFunction Role = 1 << iota
	// FunctionEntry says that a function begins at the address.
	FunctionEntry
	// Instruction keeps the address itself, below its line.
	Instruction
	// Kernel makes the function a GPU kernel.
	Kernel
)

// Module is a binary whose addresses are named once all files have been read:
// only then is it known which are needed, and whether a binary fits them.
type Module struct {
	Path string // as frames show it
	// Interrupts marks code that is entered without a call: the operating system's.
	Interrupts bool
	Name       func(ctx context.Context, sites Sites) (Naming, error)
	// Recipe returns, once reading has ended, what Run.Module makes the module of again.
	Recipe func() []byte
}

// ModuleID is a Module that the store knows.
type ModuleID int32

// Sites are the addresses seen in a module, each list sorted and distinct.
type Sites struct {
	Callers, Entries, Others []uint64
	RunTime                  time.Time
	// HasInstructions says that some are samples of a GPU's instructions.
	HasInstructions bool
}

// Naming gives addresses their meaning.
type Naming struct {
	From   string // the file that the names come from
	Reason string // why there is none, or what it lacks
	// Problems are what was wrong with the files tried.
	Problems []schemas.Problem
	// Chains has, for each named address, its function and then the loops,
	// inlined calls and line that it lies in, outermost first.
	Chains map[uint64][]cct.Frame
	// Code describes the functions of a GPU binary that hold any of the sites.
	Code []schemas.GPUInstruction
}

// Step is how a provisional context follows from its parent: by a frame, or
// by an address that is still to be named.
type Step struct {
	Address uint64 // or the number of a frame
	Parent  cct.ID
	what    uint32 // module and role in one word, so that the struct hashes as plain memory
}

const roleBits = 8

// Module returns the module of the step's address; ok is false for a frame.
func (s Step) Module() (id ModuleID, ok bool) { return ModuleID(s.what>>roleBits) - 1, s.what != 0 }

// Role returns what the step's address stands for.
func (s Step) Role() Role { return Role(s.what) }

// Each sink remembers this many frames, and children of wide contexts, which spares it the lock.
const (
	frameCacheLimit = 1 << 14
	stepCacheLimit  = 1 << 18
)

// Frame returns the provisional context of frame below parent. The root is cct.Root.
func (s *Sink) Frame(parent cct.ID, frame cct.Frame) cct.ID {
	id, ok := s.frameCache[frame]
	if !ok {
		if len(s.frameCache) >= frameCacheLimit {
			clear(s.frameCache)
		}
		if id = uint64(s.Intern(frame)); nameFits(frame) {
			s.frameCache[frame] = id
		}
	}
	return s.context(Step{Parent: parent, Address: id})
}

// Address returns the provisional context of a code address below parent.
func (s *Sink) Address(parent cct.ID, module ModuleID, address uint64, role Role) cct.ID {
	return s.context(Step{Parent: parent, Address: address, what: uint32(module+1)<<roleBits | uint32(role)})
}

func (s *Sink) context(step Step) cct.ID {
	id, siblings := s.store.tree.listed(step)
	if id != cct.Root {
		return id
	} else if siblings < listedChildren {
		id, _ = s.add(step)
		return id
	}
	id, ok := s.stepCache[step]
	if !ok {
		if len(s.stepCache) >= stepCacheLimit {
			clear(s.stepCache)
		}
		if id, ok = s.add(step); ok {
			s.stepCache[step] = id
		}
	}
	return id
}

var (
	errTooDeep = limits.Exceeded("a call path has more than %d frames", limits.CallDepth)
	errTooLong = limits.Exceeded("a name is longer than %d MiB", limits.NameBytes>>20)
)

// add refuses the job if its step goes too deep. The reader gets the parent, to go on with until it sees that.
func (s *Sink) add(step Step) (id cct.ID, ok bool) {
	if id = s.store.tree.within(limits.CallDepth, step); id == cct.None {
		s.refuse(errTooDeep)
		return step.Parent, false
	}
	return id, true
}

func nameFits(f cct.Frame) bool {
	return max(len(f.Name), len(f.RawName), len(f.Module), len(f.File)) <= limits.NameBytes
}

// CleanFrame makes a frame's text valid UTF-8, as the tables need it. It comes
// before frames are compared, so that two that would be stored alike are one.
func CleanFrame(f cct.Frame) cct.Frame {
	for _, text := range []*string{&f.Name, &f.RawName, &f.Module, &f.File} {
		if !utf8.ValidString(*text) {
			*text = strings.ToValidUTF8(*text, "\uFFFD")
		}
	}
	return f
}
