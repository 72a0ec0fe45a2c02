package sink

import (
	"cmp"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/schemas"
)

// Input is what a job says of its file as a whole, beside its profiles.
type Input struct {
	Job      int
	Profiles []*Profile // by place

	WorldSize schemas.Null[int32] // ranks that the job had
	Metadata  string              // a JSON object
	Devices   []schemas.Device
	GPUCode   []schemas.GPUInstruction
	// Steps have a negative number if the input gives none.
	Steps []schemas.Step
	// StepProfiles has the place of each step's thread, for a file that may hold several processes.
	StepProfiles []int
	// Aside, if not empty, says why the file is no part of the run that it lies beside.
	Aside string
	// Digest, if not 0, is equal for two files if and only if they hold the same recording.
	Digest uint64

	Grafts   []Graft
	Memory   *spool.List[MemoryEvent]
	Counters *spool.List[Counter]
	Marks    *spool.List[Mark]
	Page     *Page
	Values   *Values
}

// Graft says that what one thread does at the top of its stack, Ctx, it does
// for another thread, which is in Host meanwhile.
type Graft struct{ Ctx, Host cct.ID }

// MemoryEvent is schemas.MemoryEvent with provisional ids.
type MemoryEvent struct {
	TimeNS, Bytes                          int64
	Address, TotalAllocated, TotalReserved schemas.Null[int64]
	DeviceType                             spool.TextID
	Device                                 schemas.Null[int32]
	Profile                                int32 // its place
	Ctx                                    cct.ID
}

// Counter is schemas.Counter with ids for texts.
type Counter struct {
	TimeNS            int64
	Value             float64
	PID, Name, Series spool.TextID
}

// Mark is schemas.Mark with ids for texts.
type Mark struct {
	StartNS                        int64
	EndNS                          schemas.Null[int64]
	Category, Name, PID, TID, Args spool.TextID
	Phase                          byte
}

// Input returns the description of the job's file, for the reader to fill in.
// Its lists are filled through the methods below.
func (s *Sink) Input() *Input {
	if s.input == nil {
		s.input = &Input{Job: s.job}
	}
	return s.input
}

// HasProfiles reports whether the job has begun a profile.
func (s *Sink) HasProfiles() bool { return len(s.profiles) > 0 }

// Memory adds an allocation or a free to the open profile.
func (s *Sink) Memory(event MemoryEvent) {
	event.Profile = int32(s.profile.Place)
	s.use(event.Ctx)
	appendTo(s, &s.Input().Memory, event)
}

// Counter adds a value of a counter track.
func (s *Sink) Counter(counter Counter) { appendTo(s, &s.Input().Counters, counter) }

// Mark adds an event that is no part of a call path.
func (s *Sink) Mark(mark Mark) { appendTo(s, &s.Input().Marks, mark) }

func appendTo[T any](s *Sink, list **spool.List[T], item T) {
	if *list == nil {
		*list = spool.NewList[T](s.store.spool)
	}
	(*list).Append(item)
}

func seal[T any](list *spool.List[T]) error {
	if list == nil {
		return nil
	}
	return list.Seal()
}

func (s *Sink) endInput() {
	if in := s.input; in != nil {
		for _, p := range s.profiles {
			in.Profiles, p.Input = append(in.Profiles, p), in
		}
		s.err = cmp.Or(s.err, seal(in.Memory), seal(in.Counters), seal(in.Marks), in.Page.seal(), in.Values.seal(), s.store.Texts.Err())
	}
}

// Share is what one job may use while others run.
type Share struct {
	Threads int
	Memory  int64
	TempDir string
}

// Share returns what the job may use.
func (s *Sink) Share() Share { return s.store.Share }

// Fail reports that the machine failed the job, not its input: the ingest cannot go on.
func (s *Sink) Fail(err error) { s.err = cmp.Or(s.err, err) }

// Narrow returns a number as 32 bits, or NULL if it needs more.
func Narrow(n schemas.Null[int64]) schemas.Null[int32] {
	if !n.Valid || n.Value != int64(int32(n.Value)) {
		return schemas.Null[int32]{}
	}
	return schemas.Some(int32(n.Value))
}
