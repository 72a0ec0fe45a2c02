package gputrace

import (
	"encoding/json"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/ingest/internal/tracing"
	"github.com/hpcq/hpcq/schemas"
)

// Details is what an event carries beside its name and times.
type Details struct {
	// Grid counts blocks. Like Block, it is 0 where it is not known.
	Grid, Block [3]int64
	// Registers and SharedMemory count only with HasResources.
	Registers, SharedMemory int64
	HasResources            bool
	InputShapes             string
	JSON                    string // further arguments, as an object
}

// Arguments stands for Details that the sink keeps. 0 is none.
type Arguments spool.TextID

// Arguments keeps an event's details.
func (t *Trace) Arguments(details Details) Arguments {
	if id, ok := t.details[details]; ok {
		return id
	}
	encoded, _ := json.Marshal(details) // numbers and strings always can be
	return tracing.Remember(t.details, details, Arguments(t.out.Texts().ID(encoded)))
}

// NewRun returns a run for jobs that each make one Trace, or nil if there are none.
func NewRun(format string, folder *sink.Folder, jobs []sink.Job) *sink.Run {
	if len(jobs) == 0 {
		return nil
	}
	return &sink.Run{Format: format, Folder: folder, Jobs: jobs, Apart: true, Details: decodeDetails, Revival: revival}
}

var revival = sink.DeclareRevival("gputrace", func(run *sink.Run) { run.Details = decodeDetails })

func decodeDetails(encoded string) sink.Details {
	var d Details
	_ = json.Unmarshal([]byte(encoded), &d) // Arguments wrote it; one too long to keep says nothing
	out := sink.Details{JSON: d.JSON, InputShapes: d.InputShapes}
	for i := range d.Grid {
		out.Launch.Grid[i] = schemas.Null[int64]{Value: d.Grid[i], Valid: d.Grid[i] != 0}
		out.Launch.Block[i] = schemas.Null[int64]{Value: d.Block[i], Valid: d.Block[i] != 0}
	}
	if d.HasResources {
		out.Launch.Registers = sink.Narrow(schemas.Null[int64]{Value: d.Registers, Valid: d.Registers != 0})
		out.Launch.SharedMemory = schemas.Some(d.SharedMemory)
	}
	return out
}
