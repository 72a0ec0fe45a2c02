package gputrace

import (
	"github.com/hpcq/hpcq/ingest/internal/eventcost"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// Process is a process of the trace. Its fields may be set until Finish.
type Process struct {
	Host, Program string
	PID           schemas.Null[int64]
	Rank          schemas.Null[int32]
	// ThreadNames has what the input calls threads, by their ids.
	ThreadNames map[int64]string

	number             uint32
	firstStep, endStep int // its part of the input's steps
}

// Lane is a thread or a GPU stream.
type Lane uint32

type laneKey struct {
	process *Process
	isGPU   bool
	device  schemas.Null[int32]
	number  schemas.Null[int64]
	name    string // of a lane without a number
}

type lane struct {
	laneKey
	place int // of its profile; -1 until it has one
	costs eventcost.Profile
}

type lanes struct {
	ids       map[laneKey]Lane
	all       []lane
	processes uint32
	last      Lane // records come in long runs of one lane
}

// NewProcess adds a process.
func (l *lanes) NewProcess() *Process {
	l.processes++
	return &Process{number: l.processes - 1, ThreadNames: map[int64]string{}}
}

// Thread returns the lane of a thread.
func (l *lanes) Thread(process *Process, id int64) Lane {
	return l.lane(laneKey{process: process, number: schemas.Some(id)})
}

// Stream returns the lane of a GPU stream.
func (l *lanes) Stream(process *Process, device schemas.Null[int64], stream int64) Lane {
	return l.lane(laneKey{process: process, isGPU: true, device: sink.Narrow(device), number: schemas.Some(stream)})
}

// NoStream returns the lane, with a name, for what a GPU does on no known stream.
func (l *lanes) NoStream(process *Process, device schemas.Null[int64], name string) Lane {
	return l.lane(laneKey{process: process, isGPU: true, device: sink.Narrow(device), name: name})
}

// HasStream reports whether Stream has been asked for this one.
func (l *lanes) HasStream(process *Process, device schemas.Null[int64], stream int64) bool {
	_, ok := l.ids[laneKey{process: process, isGPU: true, device: sink.Narrow(device), number: schemas.Some(stream)}]
	return ok
}

func (l *lanes) lane(key laneKey) Lane {
	if len(l.all) > 0 && l.all[l.last].laneKey == key {
		return l.last
	}
	id, ok := l.ids[key]
	if !ok {
		id = Lane(len(l.all))
		l.ids[key], l.all = id, append(l.all, lane{laneKey: key, place: -1, costs: eventcost.Profile{}})
	}
	l.last = id
	return id
}

// open makes a lane's profile the sink's open one.
func (l *lane) open(out *sink.Sink) {
	if l.place >= 0 {
		out.ResumeProfile(l.place)
		return
	}
	p := l.process
	who := sink.Identity{GPU: l.isGPU, Host: p.Host, Program: p.Program, Rank: p.Rank, PID: p.PID}
	if l.isGPU {
		who.Device, who.Stream, who.Name = l.device, l.number, l.name
	} else {
		who.Thread, who.Name = l.number, p.ThreadNames[l.number.Value]
	}
	l.place = out.BeginProfile(who)
}
