package hpctoolkit

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// Identifier is one element of the tuple that says whose profile a profile is.
type Identifier struct {
	Kind              int
	Physical, Logical uint64
}

// Kinds of Identifier.
const (
	kindNode       = 1
	kindRank       = 2
	kindThread     = 3
	kindGPUDevice  = 4
	kindGPUContext = 5
	kindGPUStream  = 6
)

// Identify returns what a tuple says. It has neither the process id nor the program.
func Identify(tuple []Identifier) sink.Identity {
	var who sink.Identity
	for _, id := range tuple {
		wide := schemas.Some(int64(id.Logical & math.MaxInt64))
		narrow := schemas.Some(int32(id.Logical & math.MaxInt32))
		switch id.Kind {
		case kindNode:
			who.Host = hostName(id.Physical)
		case kindRank:
			who.Rank = narrow
		case kindThread:
			who.Thread = wide
		case kindGPUDevice:
			who.GPU, who.Device = true, narrow
		case kindGPUContext:
			who.GPU, who.GPUContext = true, wide
		case kindGPUStream:
			who.GPU, who.Stream = true, wide
		}
	}
	if who.GPU {
		who.Thread = schemas.Null[int64]{}
	}
	return who
}

// hostName spells a host id as HPCToolkit's file names do.
func hostName(id uint64) string { return fmt.Sprintf("%08x", uint32(id)) }

var fileStem = regexp.MustCompile(`^(.+)-(\d{6,9})-(\d{3,9})-([0-9a-f]{1,16})-(\d{1,10})-\d+$`)

// IdentifyByName reads PROGRAM-RANK-THREAD-HOST-PID-GENERATION, for the formats
// that have no tuple. The rank is 0 without MPI too.
func IdentifyByName(stem string) (sink.Identity, bool) {
	match := fileStem.FindStringSubmatch(stem)
	if match == nil {
		return sink.Identity{}, false
	}
	number := func(group, base int) int64 {
		n, _ := strconv.ParseUint(match[group], base, 64) // the pattern admits only numbers that fit
		return int64(n)
	}
	return sink.Identity{
		Program: match[1], Rank: schemas.Some(int32(number(2, 10))), Thread: schemas.Some(number(3, 10)),
		Host: hostName(uint64(number(4, 16))), PID: schemas.Some(number(5, 10)),
	}, true
}
