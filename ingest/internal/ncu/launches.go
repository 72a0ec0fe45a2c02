package ncu

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/csvinput"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/sheet"
	"github.com/hpcq/hpcq/schemas"
)

func listsLaunches(h sheet.Header) bool { return h.Has("ID", "Process ID", "Kernel Name") }

// launchColumns describe a launch. On a raw page, every other column is a metric.
var launchColumns = sheet.NewHeader([]string{
	"ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Kernel Time", "Context", "Stream", "Block Size", "Grid Size", "Device", "CC", "",
})

// launches reads a details page, with a row for each launch and metric, or a raw one, with a row for each launch.
type launches struct {
	*sheet.Sheet
	metrics
	header  sheet.Header
	names   []string
	units   []unit // of a raw page; nil until its second row
	known   map[[2]int64]int
	id, pid int // places of columns
	details detailColumns
}

type detailColumns struct{ section, name, unit, value, rule int }

func readLaunches(ctx context.Context, file *csvinput.File, out *sink.Sink) error {
	kind := sink.RawPage
	if file.Header.Has("Metric Name") {
		kind = sink.DetailsPage
	}
	l := &launches{metrics: newMetrics(out, out.NewPage(kind))}
	err := file.Read(ctx, out, func(row []string) bool { return listsLaunches(sheet.NewHeader(row)) }, l.readRow)
	for _, k := range l.page.Kernels {
		l.finish(k)
	}
	return err
}

func (l *launches) readRow(s *sheet.Sheet) {
	l.Sheet = s
	if id := s.Cell(l.id); l.header == nil || !startsWithDigit(id) && listsLaunches(sheet.NewHeader(s.Row)) {
		l.readHeader()
		return
	}
	switch isRecord := startsWithDigit(s.Cell(l.id)) && (startsWithDigit(s.Cell(l.pid)) || len(s.Row) <= l.pid); {
	case isRecord && l.details.name >= 0:
		if s.Fits(l.details.value+1, len(l.names)) {
			l.readDetail(l.launch())
		}
	case isRecord:
		if s.Fits(len(l.names), len(l.names)) {
			l.readRaw(l.launch())
		}
	case l.details.name < 0 && l.units == nil && s.Cell(l.id) == "":
		for column := range l.names {
			l.units = append(l.units, baseUnit(s.Cell(column)))
		}
	case s.Cell(l.header.Column("Kernel Name")) != "" && len(s.Row) >= min(len(l.names), len(launchColumns)):
		s.Fail("%.40q and %.40q are not the numbers of a launch and a process", s.Cell(l.id), s.Cell(l.pid))
	}
}

func startsWithDigit(cell string) bool { return cell != "" && '0' <= cell[0] && cell[0] <= '9' }

// readHeader begins a table. A file may hold several, each of which counts its launches from 0.
func (l *launches) readHeader() {
	h := sheet.NewHeader(l.Row)
	l.header, l.names, l.units, l.known = h, slices.Clone(l.Row[:sheet.Width(l.Row)]), nil, map[[2]int64]int{}
	l.id, l.pid = h.Column("ID"), h.Column("Process ID")
	l.details = detailColumns{h.Column("Section Name"), h.Column("Metric Name"), h.Column("Metric Unit"), h.Column("Metric Value"), h.Column("Rule Name")}
	if l.details.name >= 0 && l.details.value < 0 {
		l.Fail("there is no column Metric Value")
	}
}

// launch returns the place of the row's launch.
func (l *launches) launch() int {
	id, pid := l.Integer(l.id), l.Integer(l.pid)
	place, ok := l.known[[2]int64{id.Value, pid.Value}]
	if ok {
		return place
	}
	cell := func(name string) string { return l.Cell(l.header.Column(name)) }
	k := &sink.MeasuredKernel{Program: strings.Clone(cell("Process Name")), KernelReplay: schemas.KernelReplay{
		Launch: id, PID: pid, RecordedName: strings.Clone(cmp.Or(cell("Kernel Name"), cct.GPUKernel)), Stream: l.Integer(l.header.Column("Stream")),
	}}
	k.Grid, k.Blocks = dimensions(cell("Grid Size"))
	k.Block, k.BlockThreads = dimensions(cell("Block Size"))
	if device := cell("Device"); startsWithDigit(device) {
		k.Device = sink.Narrow(l.Integer(l.header.Column("Device")))
	} else {
		k.DeviceName = strings.Clone(device)
	}
	if capability := l.Number(cell("CC"), 0); capability.Valid { // a spreadsheet makes 9 of 9.0
		k.ComputeCapability = strconv.FormatFloat(capability.Value, 'f', 1, 64)
	}
	l.known[[2]int64{id.Value, pid.Value}], l.page.Kernels = len(l.page.Kernels), append(l.page.Kernels, k)
	return len(l.page.Kernels) - 1
}

var triple = regexp.MustCompile(`^\( *(\d{1,10})[,;] *(\d{1,10})[,;] *(\d{1,10}) *\)$`)

// dimensions reads "(32, 4, 1)".
func dimensions(cell string) (axes string, product schemas.Null[int64]) {
	match := triple.FindStringSubmatch(cell)
	if match == nil {
		return "", product
	}
	size := int64(1)
	for _, digits := range match[1:] {
		n, _ := strconv.ParseInt(digits, 10, 64) // the pattern admits only numbers that fit
		if n > 0 && size > math.MaxInt64/n {
			return "", product
		}
		size *= n
	}
	return fmt.Sprintf("(%s, %s, %s)", match[1], match[2], match[3]), schemas.Some(size)
}

func (l *launches) readDetail(place int) {
	d := l.details
	if name := l.Cell(d.name); name != "" {
		l.add(l.Sheet, place, l.metric(l.Cell(d.section), name, baseUnit(l.Cell(d.unit))), l.Cell(d.value))
	} else if rule := l.Cell(d.rule); rule != "" {
		cell := func(name string) string { return l.Cell(l.header.Column(name)) }
		k := l.page.Kernels[place]
		k.Rules = append(k.Rules, schemas.ReplayRule{
			Section: l.Cell(d.section), Name: rule, Type: cell("Rule Type"), Description: cell("Rule Description"),
			SpeedupType: cell("Estimated Speedup Type"), SpeedupPercent: l.Number(cell("Estimated Speedup"), 0),
		})
	}
}

func (l *launches) readRaw(place int) {
	if l.units == nil {
		l.Fail("the row of units is missing above it, so its values mean nothing")
		return
	}
	for column, name := range l.names {
		if m := l.metric("", name, l.units[column]); !m.isOfLaunch {
			l.add(l.Sheet, place, m, l.Row[column])
		}
	}
}
