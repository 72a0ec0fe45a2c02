package main

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// jsonSamples reach the objects that each command prints, on the files of testdata/manual.txtar.
var jsonSamples = []string{
	"ingest traces -o a.hpcq", "ingest traces --shard 0/1 -o parts/0.hpcq", "merge parts -o b.hpcq", "record -- ./solver",
	"summary run.hpcq", "advise run.hpcq", "advise a.hpcq", "advise sampled", "report run.hpcq", "report a.hpcq --metric gpu_kernel_time,wall_time",
	"kernel a.hpcq", "kernel run.hpcq", "kernel sampled 1", "kernel trace.tvz 1", "timeline a.hpcq",
	"analyze a.hpcq breakdown", "analyze run.hpcq breakdown", "analyze a.hpcq idle", "analyze a.hpcq critical-path", "analyze run.hpcq stragglers",
	"analyze ddp.hpcq clocks", "analyze run.hatchet roofline", "analyze trace.tvz values", "analyze run.hpcq values",
	"diff --before old-1.hpcq old-2.hpcq --after new-1.hpcq new-2.hpcq --fail-over 500%", "diff sampled testdata/kernel-coalesced", "diff 2-ranks.hpcq 4-ranks.hpcq --scaling weak",
	"predict --history runs.csv --jobs queue.csv --prices prices.csv", "predict --history runs.csv --evaluate", "tune my-kernel",
	"check run.hpcq", "cache", "version", "schema", "schema callers", "sql run.hpcq 'FROM metrics'",
}

func TestJSONIsAlikeInEveryCommandAndKeepsItsKeys(t *testing.T) {
	t.Parallel()
	for _, command := range ownCommands() {
		isSampled := slices.ContainsFunc(jsonSamples, func(line string) bool { return strings.Fields(line)[0] == command.Name() })
		if printsNoResult := slices.Contains([]string{"tui", "export", "man"}, command.Name()); !isSampled && !printsNoResult {
			t.Errorf("%s needs --format json, and a line in jsonSamples", command.Name())
		}
	}
	desk := newDesk(t, "")
	var keys []string
	for _, sample := range jsonSamples {
		name, rest, _ := strings.Cut(sample, " ")
		stdout, err := desk.run("hpcq " + name + " --format json " + rest)
		var result any
		if err == nil {
			err = json.Unmarshal([]byte(stdout), &result)
		}
		if err != nil {
			t.Errorf("%s: %v", sample, err)
		}
		if name == "sql" {
			continue
		} else if name == "analyze" {
			name += " " + strings.Fields(rest)[1]
		}
		shapes := jsonShapes{}
		shapes.add("", result)
		for _, fault := range shapes.faults() {
			t.Errorf("%s: %s", sample, fault)
		}
		for path := range shapes {
			keys = append(keys, strings.TrimSpace(name+" "+path))
		}
	}
	keepPromises(t, "json", keys)
}

// jsonShapes has all the values that stand at each path of keys.
type jsonShapes map[string][]any

func (s jsonShapes) add(path string, value any) {
	s[path] = append(s[path], value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.add(path+"[]", item)
		}
	case map[string]any:
		for key, item := range value {
			if keyedByData.MatchString(path) {
				key = "*"
			}
			s.add(path+"."+key, item)
		}
	}
}

var (
	keyedByData = regexp.MustCompile(`\.(other_metrics|by_kind_ns|operations|parameters)$`)
	goodKey     = regexp.MustCompile(`(^|\.([a-z][a-z0-9]*(_[a-z0-9]+)*|\*))(\[\])*$`)
	otherUnit   = regexp.MustCompile(`[._](ms|us|sec|seconds|pct|kb|mb|time|duration|elapsed)$|\.ns$|percent_`)
)

func (s jsonShapes) faults() (faults []string) {
	for path, values := range s {
		fail := func(isWrong bool, why string) {
			if fault := path + " " + why; isWrong && !slices.Contains(faults, fault) {
				faults = append(faults, fault)
			}
		}
		fail(!goodKey.MatchString(path), "is not in snake case")
		fail(otherUnit.MatchString(path), "does not end in _ns, _bytes or _percent")
		var keys []string
		for _, value := range values {
			number, isNumber := value.(float64)
			_, isList := value.([]any)
			object, isObject := value.(map[string]any)
			fail(value == "" && !strings.HasSuffix(path, "[]"), "is an empty text, not null")
			fail(isList && slices.Contains(values, nil), "is a list, and also null")
			fail(strings.HasSuffix(path, "_ns") && value != nil && !isNumber && !isObject, "is not a number")
			fail(strings.HasSuffix(path, "share") && (number < 0 || number > 1), "is not from 0 to 1")
			if isObject && !keyedByData.MatchString(path) {
				these := slices.Sorted(maps.Keys(object))
				fail(keys != nil && !slices.Equal(keys, these), "does not always have the same keys")
				keys = these
			}
		}
	}
	return faults
}
