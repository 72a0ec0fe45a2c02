package tables

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

type process struct {
	host string
	pid  schemas.Null[int64]
	name string
}

// settleProfiles numbers the inputs and the profiles.
func (d *Database) settleProfiles() {
	d.rankGPUProcesses()
	inputOf := d.settleInputs()
	slices.SortFunc(d.profiles, func(a, b *sink.Profile) int {
		if c := nullsLast(a.Rank, b.Rank); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.Host, b.Host), nullsLast(a.PID, b.PID), cmp.Compare(processName(a), processName(b)), cmp.Compare(kindOf(a), kindOf(b)),
			nullsLast(a.Thread, b.Thread), nullsLast(a.Device, b.Device), nullsLast(a.GPUContext, b.GPUContext), nullsLast(a.Stream, b.Stream),
			cmp.Compare(namedBy(a), namedBy(b)), cmp.Compare(inputOf[a], inputOf[b]), cmp.Compare(a.Job, b.Job), cmp.Compare(a.Place, b.Place))
	})
	d.rows = make([]schemas.Profile, len(d.profiles))
	for id, p := range d.profiles {
		p.ID = int32(id)
		d.rows[id] = schemas.Profile{
			ID: int32(id), InputID: inputOf[p], Kind: kindOf(p), Name: label(p), Host: p.Host, Rank: p.Rank, PID: p.PID,
			Thread: p.Thread, Device: p.Device, Stream: p.Stream, GPUContext: p.GPUContext, Program: p.Program, RecordedName: p.Name,
			StartNS: schemas.Null[int64]{Value: p.Start, Valid: p.Spans > 0}, EndNS: schemas.Null[int64]{Value: p.End, Valid: p.Spans > 0},
		}
		if input := &d.inputs[inputOf[p]]; p.Spans > 0 {
			widen(&input.StartNS, &input.EndNS, window{p.Start, p.End})
		}
	}
}

// rankGPUProcesses numbers the processes with GPU work, if no input names a rank.
func (d *Database) rankGPUProcesses() {
	if slices.ContainsFunc(d.profiles, func(p *sink.Profile) bool { return p.Rank.Valid }) {
		d.lendRanks()
		return
	}
	ranks := map[process]int32{}
	for _, p := range d.profiles {
		if p.GPU && p.Spans > 0 || d.hasGPUCosts(p) {
			ranks[process{p.Host, p.PID, p.Process}] = 0
		}
	}
	for rank, key := range slices.SortedFunc(maps.Keys(ranks), func(a, b process) int {
		return cmp.Or(cmp.Compare(a.host, b.host), nullsLast(a.pid, b.pid), cmp.Compare(a.name, b.name))
	}) {
		ranks[key] = int32(rank)
	}
	for _, p := range d.profiles {
		p.Rank.Value, p.Rank.Valid = ranks[process{p.Host, p.PID, p.Process}]
	}
}

// lendRanks gives a process the rank that another profiler has recorded for it.
func (d *Database) lendRanks() {
	ranked := map[process]*sink.Profile{}
	for _, p := range d.profiles {
		key := process{host: p.Host, pid: p.PID}
		if known := ranked[key]; p.Rank.Valid && p.PID.Valid && p.Host != "" && (known == nil || p.Rank.Value < known.Rank.Value) {
			ranked[key] = p
		}
	}
	for _, p := range d.profiles {
		if other := ranked[process{host: p.Host, pid: p.PID}]; !p.Rank.Valid && other != nil && other.Run.Format != p.Run.Format {
			p.Rank = other.Rank
		}
	}
}

func (d *Database) hasGPUCosts(p *sink.Profile) bool {
	return slices.ContainsFunc(p.Costs, func(block sink.CostBlock) bool { return strings.HasPrefix(d.metricOf(block).Name, "gpu") })
}

func nullsLast[T int32 | int64](a, b schemas.Null[T]) int {
	switch {
	case a.Valid == b.Valid:
		return cmp.Compare(a.Value, b.Value)
	case a.Valid:
		return -1
	default:
		return 1
	}
}

func kindOf(p *sink.Profile) string {
	if p.GPU {
		return schemas.GPU
	}
	return schemas.CPU
}

// namedBy returns the name of a thread or stream that has no number.
func namedBy(p *sink.Profile) string {
	if p.Thread.Valid || p.Stream.Valid {
		return ""
	}
	return p.Name
}

// processName returns the name of a recorded process that has no number.
func processName(p *sink.Profile) string {
	if p.PID.Valid || !p.Events || p.Process != "" {
		return p.Process
	}
	return p.Program
}

func label(p *sink.Profile) string {
	var words []string
	add := func(word string, number int64, known bool) {
		if known {
			words = append(words, word, strconv.FormatInt(number, 10))
		}
	}
	add("rank", int64(p.Rank.Value), p.Rank.Valid)
	add("pid", p.PID.Value, p.PID.Valid && !p.Rank.Valid)
	if name := processName(p); name != "" {
		words = append(words, name)
	}
	add("thread", p.Thread.Value, p.Thread.Valid)
	add("GPU", int64(p.Device.Value), p.Device.Valid)
	add("GPU context", p.GPUContext.Value, p.GPUContext.Valid && !p.Device.Valid)
	add("stream", p.Stream.Value, p.Stream.Valid)
	if name := namedBy(p); name != "" {
		words = append(words, name)
	} else if !p.GPU && !p.Thread.Valid {
		words = append(words, "all threads")
	}
	return strings.Join(words, " ")
}
