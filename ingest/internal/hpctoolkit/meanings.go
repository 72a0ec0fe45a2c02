package hpctoolkit

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// meaning is what hpcq makes of an HPCToolkit metric.
type meaning struct {
	name, unit, kind, partOf string
	factor                   float64 // from the source's unit to hpcq's
}

// Writers spell one unit in several ways, and only as the end of the name.
var units = map[string]struct {
	unit, nameSuffix string
	factor           float64
}{
	"sec": {schemas.Nanoseconds, "_time", 1e9}, "s": {schemas.Nanoseconds, "_time", 1e9},
	"ms": {schemas.Nanoseconds, "_time", 1e6}, "usec": {schemas.Nanoseconds, "_time", 1e3},
	"us": {schemas.Nanoseconds, "_time", 1e3}, "ns": {schemas.Nanoseconds, "_time", 1},
	"B": {schemas.Bytes, "_bytes", 1}, "b": {schemas.Bytes, "_bytes", 1}, "bytes": {schemas.Bytes, "_bytes", 1},
	"cyc": {schemas.Cycles, "", 1},
}

// commonTimes are matched only with a unit of time.
var commonTimes = map[string]string{
	"CPUTIME": schemas.CPUTime, "REALTIME": schemas.WallTime, "WALLCLOCK": schemas.CPUTime, // the last is ITIMER_PROF
	"GKER": schemas.GPUKernelTime, "GXCOPY": schemas.GPUCopyTime, "GMSET": schemas.GPUMemsetTime,
}

// stallReasons is the list in docs/inputs.md.
var stallReasons = map[string]string{
	"IFET": "instruction_fetch", "IDEP": "execution_dependency", "GMEM": "global_memory", "TMEM": "texture",
	"SYNC": "sync", "CMEM": "constant_memory", "PIPE": "pipe_busy", "MTHR": "memory_throttle", "NSEL": "not_selected",
	"OTHR": "other", "SLP": "sleep", "MEM": "memory", "HID": "hidden", "INV": "invalid",
}

var (
	unitSuffix  = regexp.MustCompile(`^(.*?) ?\((\w+)\)$`)
	perfClock   = regexp.MustCompile(`(?i)^(perf::)?(perf_count_sw_)?(cpu|task)[-_]clock$`)
	cpuCycles   = regexp.MustCompile(`(?i)(^|[-_:])cycles$|^PAPI_TOT_CYC$`)
	stall       = regexp.MustCompile(`^(?:GINS:STL_|GCYCLES:STL:)(\w+)$`)
	notSummable = regexp.MustCompile(`^(GSAMP:PER|GCYCLES:(WGRP_[XYZ]|WAVE_IN_GRP|TIMESTAMP))$`)
	inCycles    = regexp.MustCompile(`^(GINS:STL_\w+|GCYCLES(:(ISU|STL)(:\w+)?)?|GPIPE:.*)$`)
	inSamples   = regexp.MustCompile(`^GSAMP:(TOT|EXP|DRP)$`)
	inPercent   = regexp.MustCompile(`^(GKER:OCC_THR|GSAMP:UTIL|GCYCLES:\w+_UTL)$`)
)

// containers maps a pattern of metrics to the one that already holds their values.
var containers = []struct {
	parts *regexp.Regexp
	whole string
}{
	{regexp.MustCompile(`^(GKER|GMEM|GMSET|GXCOPY|GICOPY|GSYNC)$`), "GPUOP"},
	{regexp.MustCompile(`^GSYNC:(UNK|EVT|STRE|STR|CTX)$`), "GSYNC"},
	{regexp.MustCompile(`^GINS:STL_(ANY|NONE)$`), "GINS"},
	{regexp.MustCompile(`^GINS:STL_`), "GINS:STL_ANY"},
	{regexp.MustCompile(`^GCYCLES:(ISU|STL)$`), "GCYCLES"},
	{regexp.MustCompile(`^GCYCLES:ISU:`), "GCYCLES:ISU"},
	{regexp.MustCompile(`^GCYCLES:STL:`), "GCYCLES:STL"},
}

// BareName returns a metric's name without its unit, which is the same from every writer.
func BareName(name string) string {
	bare, _ := splitUnit(name)
	return bare
}

func splitUnit(name string) (bare, unit string) {
	if match := unitSuffix.FindStringSubmatch(name); match != nil && units[match[2]].factor != 0 {
		return match[1], match[2]
	}
	return name, ""
}

// interpret gives each of a file's metrics a unique name. Of two rivals for a
// common name, the one declared first has it.
func interpret(declared []Declared) []meaning {
	byBareName := map[string]int{}
	for k, d := range declared {
		byBareName[BareName(d.Name)] = k
	}
	// GINS counts PC samples where it comes with stall reasons, else executed instructions.
	_, ginsIsSamples := byBareName["GINS:STL_ANY"]

	meanings := make([]meaning, len(declared))
	taken := sink.MetricNames{schemas.GPUCopyBytes: 1}
	for k, d := range declared {
		m, common := meaningOf(d.Name, ginsIsSamples)
		m.name = taken.Take(cmp.Or(common, m.name), m.name)
		meanings[k] = m
	}
	for k, d := range declared {
		bare := BareName(d.Name)
		if whole, ok := byBareName[containerOf(bare)]; ok && containerOf(bare) != "" {
			meanings[k].partOf = meanings[whole].name
		}
		if strings.HasPrefix(bare, "GXCOPY:") && meanings[k].unit == schemas.Bytes {
			meanings[k].partOf = schemas.GPUCopyBytes
		}
	}
	return meanings
}

func containerOf(bare string) string {
	for _, c := range containers {
		if c.parts.MatchString(bare) {
			return c.whole
		}
	}
	return ""
}

// meaningOf returns a metric under its own name, and the common name that it may claim.
func meaningOf(source string, ginsIsSamples bool) (m meaning, common string) {
	bare, spelt := splitUnit(source)
	m = meaning{name: sink.SnakeCase(bare), unit: schemas.Count, kind: schemas.CostMetric, factor: 1}
	if u, ok := units[spelt]; ok {
		m.unit, m.factor = u.unit, u.factor
		if !strings.HasSuffix(m.name, strings.TrimPrefix(u.nameSuffix, "_")) {
			m.name += u.nameSuffix
		}
	}
	switch {
	case m.unit == schemas.Nanoseconds:
		common = commonTimes[bare]
	case perfClock.MatchString(bare):
		m.unit, common = schemas.Nanoseconds, schemas.CPUTime
	case bare == "GKER:COUNT":
		common = schemas.GPUKernelCount
	case bare == "GCYCLES" || bare == "GINS" && ginsIsSamples:
		m.unit, common = schemas.Cycles, schemas.GPUSamples
	case inCycles.MatchString(bare) || cpuCycles.MatchString(bare):
		m.unit = schemas.Cycles
		if match := stall.FindStringSubmatch(bare); match != nil && stallReasons[match[1]] != "" {
			common = schemas.StallPrefix + stallReasons[match[1]]
		}
	case inSamples.MatchString(bare):
		m.unit = schemas.Samples
	case inPercent.MatchString(bare):
		m.unit = schemas.Percent
	}
	if notSummable.MatchString(bare) {
		m.kind = schemas.AttributeMetric
	}
	return m, common
}
