package kineto

import (
	"cmp"
	"strings"
	"sync"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// laneKey is a row of the trace. A thread and a stream can have the same numbers.
type laneKey struct {
	pid, tid       string
	isStream       bool
	device, stream string // from the arguments, which are surer than pid and tid
}

// lanes numbers the rows in whatever order the decoders meet them.
type lanes struct {
	mu   sync.Mutex
	ids  map[laneKey]uint32
	keys []laneKey
}

func (l *lanes) id(key laneKey) uint32 {
	if key.isStream {
		// Old writers have "stream 7" for a tid, and sync records have tids of their own.
		key.device, key.stream = cmp.Or(key.device, key.pid), cmp.Or(key.stream, strings.TrimSpace(strings.TrimPrefix(key.tid, "stream")))
		if key.pid, key.tid = "", ""; key.stream == "-1" || key.stream == "4294967295" {
			key.stream = wholeDevice
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	id, ok := l.ids[key]
	if !ok {
		id = uint32(len(l.keys))
		l.ids[key], l.keys = id, append(l.keys, key)
	}
	return id
}

func (l *lanes) key(id uint32) laneKey {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.keys[id]
}

// row is a lane that the file has been seen to use.
type row struct {
	laneKey
	events    int64 // of a thread
	isPyTorch bool  // it has events of PyTorch's categories
	isDrawn   bool  // it is no thread, but a summary of a GPU's streams
	isDriver  bool  // it runs steps or forward operators, so it may call backward()
}

// row numbers lanes anew in the order of the file, so that nothing depends on which decoder came first.
func (f *file) row(lane uint32) uint32 {
	if int(lane) >= len(f.rowOf) {
		f.rowOf = append(f.rowOf, make([]uint32, int(lane)+1-len(f.rowOf))...)
	}
	if f.rowOf[lane] == 0 {
		f.rows = append(f.rows, row{laneKey: f.lanes.key(lane)})
		f.rowOf[lane] = uint32(len(f.rows))
	}
	return f.rowOf[lane] - 1
}

// keyOf returns the key of a decoder's lane, which counts as a row from now on.
func (f *file) keyOf(lane uint32) laneKey {
	place := f.row(lane)
	return f.rows[place].laneKey
}

// wholeDevice names the row of the waits that concern no one stream.
const wholeDevice = "all streams"

// identity describes a lane. Streams belong to the process of the file's threads.
func (f *file) identity(lane uint32) sink.Identity {
	key := f.rows[lane].laneKey
	who := sink.Identity{GPU: key.isStream, Host: f.host, Rank: f.rank, PID: f.pid}
	if key.isStream {
		who.Device, who.Stream, who.Name = sink.Narrow(integer(key.device)), integer(key.stream), f.threadNames[laneKey{pid: key.device, tid: key.stream}]
		if !who.Device.Valid && key.device != "" {
			who.Name = key.device + " " + key.stream
			who.Stream = schemas.Null[int64]{}
		} else if !who.Stream.Valid {
			who.Name = key.stream
		}
		if gpu := numberAfter(xlaGPU, f.processNames[key.device]); gpu.Valid {
			who.Device, who.Stream = sink.Narrow(gpu), cmp.Or(numberAfter(xlaStream, who.Name), who.Stream)
		}
		return who
	}
	who.PID, who.Thread, who.Name = integer(key.pid), integer(key.tid), f.threadNames[key]
	if !who.PID.Valid && key.pid != "" {
		who.Program = key.pid
	}
	if !who.Thread.Valid {
		who.Name = cmp.Or(key.tid, "thread")
	}
	return who
}
