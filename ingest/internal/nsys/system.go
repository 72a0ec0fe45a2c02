package nsys

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"

	"github.com/hpcq/hpcq/ingest/internal/gputrace"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/sqlite"
	"github.com/hpcq/hpcq/schemas"
)

// A global id is a machine (16 bits), a process (24) and a thread (24).
const (
	idBits = 24
	idMask = 1<<idBits - 1
)

func (x *export) process(globalID int64) *gputrace.Process {
	p := x.processes[globalID>>idBits]
	if p == nil {
		p = x.trace.NewProcess()
		p.PID, x.processes[globalID>>idBits] = schemas.Some(globalID>>idBits&idMask), p
	}
	return p
}

func (x *export) thread(globalID int64) gputrace.Lane {
	return x.trace.Thread(x.process(globalID), globalID&idMask)
}

func (x *export) readClock() error {
	return x.db.Scan("TARGET_INFO_SESSION_START_TIME", []string{"utcEpochNs?"}, func(r *sqlite.Rows) {
		if epoch := r.Int(0); epoch > 0 && epoch < sink.MaxTime {
			x.epoch, x.trace.Base = epoch, epoch
		}
	})
}

// describeProcesses names the processes that have events, and their threads.
func (x *export) describeProcesses() error {
	ofProcess := func(table, id, value string, take func(p *gputrace.Process, r *sqlite.Rows)) error {
		return x.db.Scan(table, []string{id + "?", value + "?"}, func(r *sqlite.Rows) {
			if p := x.processes[r.Int(0)>>idBits]; p != nil && !r.IsNull(1) {
				take(p, r)
			}
		})
	}
	var host string
	err := cmp.Or(
		x.db.Scan("TARGET_INFO_SYSTEM_ENV", []string{"name?", "value?"}, func(r *sqlite.Rows) {
			if r.String(0) == "Hostname" {
				host = r.String(1)
			}
		}),
		ofProcess("PROCESSES", "globalPid", "name", func(p *gputrace.Process, r *sqlite.Rows) {
			if name := r.String(1); name != "" {
				p.Program = path.Base(name)
			}
		}),
		ofProcess("ThreadNames", "globalTid", "nameId", func(p *gputrace.Process, r *sqlite.Rows) {
			p.ThreadNames[r.Int(0)&idMask] = cmp.Or(p.ThreadNames[r.Int(0)&idMask], x.strings[r.Int(1)])
		}),
		ofProcess("MPI_RANKS", "globalTid", "rank", func(p *gputrace.Process, r *sqlite.Rows) {
			if r.Int(1) >= 0 {
				p.Rank = sink.Narrow(r.Known(1))
			}
		}))
	for _, p := range x.processes {
		p.Host = host
	}
	return err
}

// metadata returns the versions of the profiler and of the export, as a JSON object.
func (x *export) metadata() (string, error) {
	kept := map[string]string{"EXPORT_PRODUCT_VERSION": "nsys_version", "EXPORT_SCHEMA_VERSION": "schema_version"}
	values := map[string]string{}
	for _, table := range []string{"EXPORT_META_DATA", "META_DATA_EXPORT"} {
		err := x.db.Scan(table, []string{"name?", "value?"}, func(r *sqlite.Rows) {
			if key := kept[r.String(0)]; key != "" {
				values[key] = r.String(1)
			}
		})
		if err != nil {
			return "", err
		}
	}
	if len(values) == 0 {
		return "", nil
	}
	object, err := json.Marshal(values)
	return string(object), err
}

func (x *export) devices() (devices []schemas.Device, _ error) {
	table, columns := "TARGET_INFO_GPU", []string{"id", "name", "totalMemory", "computeMajor", "computeMinor", "smCount"}
	if !x.db.IsEmpty("TARGET_INFO_CUDA_GPU") {
		table = "TARGET_INFO_CUDA_GPU"
		columns = []string{"deviceId", "name", "globalMemorySize", "computeCapabilityMajor", "computeCapabilityMinor", "numMultiprocessors"}
	}
	known := len(columns)
	columns = append(columns, x.db.Columns(table)...)
	optional := make([]string, len(columns))
	for i, column := range columns {
		optional[i] = column + "?"
	}
	seen := map[int64]bool{} // old exports list a device once for each process
	err := x.db.Scan(table, optional, func(r *sqlite.Rows) {
		if r.IsNull(0) || seen[r.Int(0)] {
			return
		}
		seen[r.Int(0)] = true
		properties := map[string]any{}
		for i := known; i < len(columns); i++ {
			if number, err := strconv.ParseInt(r.String(i), 10, 64); err == nil {
				properties[columns[i]] = number
			} else if !r.IsNull(i) {
				properties[columns[i]] = r.String(i)
			}
		}
		object, err := json.Marshal(properties)
		r.Fail(err)
		devices = append(devices, schemas.Device{
			Device: int32(r.Int(0)), Name: r.String(1), MemoryBytes: r.Known(2), ComputeMajor: sink.Narrow(r.Known(3)),
			ComputeMinor: sink.Narrow(r.Known(4)), Multiprocessors: sink.Narrow(r.Known(5)), Properties: string(object),
		})
	})
	slices.SortStableFunc(devices, func(a, b schemas.Device) int { return cmp.Compare(a.Device, b.Device) })
	return devices, err
}
