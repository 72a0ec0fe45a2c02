package kineto

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// header is what a file says of itself.
type header struct {
	base int64
	host string
	rank schemas.Null[int32]
	pid  schemas.Null[int64]
}

// metadataKeys are kept as they are. Users can add any other, and those are skipped.
var metadataKeys = []string{
	"distributedInfo", "cupti_version", "cuda_runtime_version", "cuda_driver_version", "roctracer_version", "hip_runtime_version",
	"hip_driver_version", "record_shapes", "with_stack", "profile_memory", "with_flops", "with_modules", "trace_id", "traceName",
}

const baseKey = "baseTimeNanoseconds"

var headerKeys = append([]string{baseKey, "host_name", "deviceProperties", "computeProperties"}, metadataKeys...)

func (f *file) readHeader(values arguments) {
	in := f.out.Input()
	if base := values.integer(baseKey); base.Valid && base.Value >= 0 && base.Value < sink.MaxTime {
		f.base = base.Value
	} else if values[baseKey] != nil {
		f.out.Problem(sink.BadBaseTime, f.name, 1, "%s is %.40s", baseKey, values[baseKey])
	}
	f.host = values.text("host_name")
	var distributed arguments
	_ = json.Unmarshal(values["distributedInfo"], &distributed) // absent without torch.distributed
	if rank := sink.Narrow(distributed.integer("rank")); rank.Value >= 0 {
		f.rank = rank
	}
	in.WorldSize = sink.Narrow(distributed.integer("world_size"))
	in.Devices = devices(values)

	maps.DeleteFunc(values, func(key string, _ json.RawMessage) bool { return !slices.Contains(metadataKeys, key) })
	if text, err := json.Marshal(values); err == nil && len(values) > 0 {
		in.Metadata = string(text)
	}
}

func devices(values arguments) (rows []schemas.Device) {
	var list []json.RawMessage
	_ = json.Unmarshal([]byte(cmp.Or(values.text("deviceProperties"), values.text("computeProperties"))), &list) // absent without a GPU
	for place, entry := range list {
		var p arguments
		if json.Unmarshal(entry, &p) != nil || p == nil {
			continue
		}
		either := func(key, old string) schemas.Null[int32] { return sink.Narrow(cmp.Or(p.integer(key), p.integer(old))) }
		rows = append(rows, schemas.Device{
			Device: cmp.Or(sink.Narrow(p.integer("id")), schemas.Some(int32(place))).Value, Name: p.text("name"), MemoryBytes: p.integer("totalGlobalMem"),
			ComputeMajor: either("computeMajor", "major"), ComputeMinor: either("computeMinor", "minor"),
			Multiprocessors: either("numSms", "multiProcessorCount"), Properties: string(entry),
		})
	}
	return rows
}

var capturePath = regexp.MustCompile(`(^|/)(capture_traces/|graph_capture)`)

// captureReason says why the file is taken for a trace of graph capture, if it is.
func (f *file) captureReason(hasSteps bool) string {
	switch {
	case capturePath.MatchString(path.Join(path.Base(f.folder.Path), f.name)):
		return "it is named as a trace of graph capture"
	case f.census.captures > 0 && f.census.replays == 0 && !hasSteps:
		return "it captures graphs, replays none and has no steps"
	}
	return ""
}
