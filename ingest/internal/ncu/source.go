package ncu

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/csvinput"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/sheet"
	"github.com/hpcq/hpcq/schemas"
)

// counts are the columns of table instructions, each with its headings, newest first.
var counts = []struct {
	headings []string
	in       func(*sink.MeasuredInstruction) *schemas.Null[int64]
}{
	{
		[]string{"# Samples", "Warp Stall Sampling (All Samples)", "Warp Stall Sampling (All Cycles)", "Sampling Data (All)", "smsp__pcsamp_sample_count"},
		func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.Samples },
	},
	{
		[]string{"Warp Stall Sampling (Not-issued Samples)", "Warp Stall Sampling (Not-issued Cycles)", "Sampling Data (Not Issued)"},
		func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.NotIssued },
	},
	{[]string{"Instructions Executed", "inst_executed"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.Executed }},
	{[]string{"Thread Instructions Executed", "thread_inst_executed"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.ThreadsExecuted }},
	{[]string{"Predicated-On Thread Instructions Executed", "thread_inst_executed_true"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.ThreadsEnabled }},
	{[]string{"Divergent Branches"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.DivergentBranches }},
	{[]string{"L2 Theoretical Sectors Global"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.GlobalSectors }},
	{[]string{"L2 Theoretical Sectors Global Ideal"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.IdealGlobalSectors }},
	{[]string{"L1 Wavefronts Shared"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.SharedWavefronts }},
	{[]string{"L1 Wavefronts Shared Ideal"}, func(i *sink.MeasuredInstruction) *schemas.Null[int64] { return &i.IdealSharedWavefronts }},
}

func listsCode(h sheet.Header) bool {
	if !h.Has("Source") || !h.Has("Address") && !h.Has("Line No") {
		return false
	}
	return h.Has("Address", "Line No") || h.Column(counts[0].headings...) >= 0 || h.Column(counts[2].headings...) >= 0
}

// titleOf reads a row such as "Kernel Name","gemm(float *)".
func titleOf(row []string) (key, value string) {
	if sheet.Width(row) == 2 {
		switch key := sheet.Key(row[0]); key {
		case "kernelname", "functionname", "filepath", "filename":
			return key, strings.Clone(row[1])
		}
	}
	return "", ""
}

// sourceColumns are the places of a source page's columns.
type sourceColumns struct {
	width                                           int
	line, address, sass, space, operation, accessed int
	counts                                          []int
	stalls                                          []stallColumns
	others                                          map[int]spool.TextID
}

type stallColumns struct {
	reason         string
	all, notIssued int
}

// instruction is one with all that its row says.
type instruction struct {
	sink.MeasuredInstruction
	stalls []sink.InstructionStall
	others []sink.Measured
}

// source reads a source page. With lines, a kernel has a table for each file, which repeats the instructions inlined from others.
type source struct {
	*sheet.Sheet
	texts   *spool.Texts
	page    *sink.Page
	columns *sourceColumns

	kernel, file string
	isNamed      bool // by a row Kernel Name, so that functions are its parts
	tables       map[[2]string]bool
	line         schemas.Null[int32]
	code         map[int64]*instruction // by address
}

func readSource(ctx context.Context, file *csvinput.File, out *sink.Sink) error {
	p := &source{texts: out.Texts(), page: out.NewPage(sink.SourcePage), tables: map[[2]string]bool{}, code: map[int64]*instruction{}}
	err := file.Read(ctx, out, func(row []string) bool {
		key, _ := titleOf(row)
		return key != "" || listsCode(sheet.NewHeader(row))
	}, p.readRow)
	p.endKernel()
	return err
}

func (p *source) readRow(s *sheet.Sheet) {
	p.Sheet = s
	if c := p.columns; c != nil && strings.HasPrefix(s.Cell(c.address), "0x") {
		if s.Fits(c.width, c.width) {
			p.readInstruction()
		}
		return
	}
	switch key, value := titleOf(s.Row); {
	case key == "kernelname":
		p.endKernel()
		p.kernel, p.isNamed = value, true
	case key == "functionname":
		if !p.isNamed && (value != p.kernel || p.tables[[2]string{value, p.file}]) {
			p.endKernel()
			p.kernel = value
		}
		p.tables[[2]string{value, p.file}] = true
	case key != "":
		p.file = value
	case p.columns != nil && startsWithDigit(s.Cell(p.columns.line)) && len(s.Row) > p.columns.address: // it sums the instructions below it
		p.line = sink.Narrow(s.Integer(p.columns.line))
	case listsCode(sheet.NewHeader(s.Row)):
		p.readHeader()
	case p.columns != nil && len(s.Row) >= p.columns.width && strings.Trim(s.Cell(p.columns.address), ".-") != "":
		s.Fail("%.40q is not an address in hexadecimal", s.Cell(p.columns.address))
	}
}

func (p *source) readHeader() {
	h := sheet.NewHeader(p.Row)
	if !h.Has("Address") {
		p.Fail("this page has no instructions; export it with --print-source sass or --print-source cuda,sass")
		return
	}
	c := &sourceColumns{
		width: sheet.Width(p.Row), line: h.Column("Line No"), address: h.Column("Address"), others: map[int]spool.TextID{},
		space: h.Column("Address Space"), operation: h.Column("Access Operation"), accessed: h.Column("Access Size"),
	}
	taken := sheet.NewHeader([]string{"Line No", "Address", "Source", "Address Space", "Access Operation", "Access Size", ""})
	for _, count := range counts {
		c.counts = append(c.counts, h.Column(count.headings...))
		maps.Copy(taken, sheet.NewHeader(count.headings))
	}
	for column, name := range p.Row {
		reason, isNotIssued, isStall := stallOf(name)
		switch {
		case sheet.Key(name) == "source": // with lines, the second is the instruction
			c.sass = column
		case isStall:
			at := slices.IndexFunc(c.stalls, func(s stallColumns) bool { return s.reason == reason })
			if at < 0 {
				at, c.stalls = len(c.stalls), append(c.stalls, stallColumns{reason, -1, -1})
			}
			if isNotIssued {
				c.stalls[at].notIssued = column
			} else {
				c.stalls[at].all, p.page.StallNames[reason] = column, strings.Clone(name)
			}
		case !taken.Has(name):
			c.others[column] = p.texts.ID([]byte(name))
		}
	}
	slices.SortFunc(c.stalls, func(a, b stallColumns) int { return cmp.Compare(a.reason, b.reason) })
	p.columns, p.line = c, schemas.Null[int32]{}
}

func (p *source) text(column int) spool.TextID {
	if cell := p.Cell(column); !sheet.IsBlank(cell) {
		return p.texts.ID([]byte(cell))
	}
	return 0
}

// count returns a column that cannot be negative.
func (p *source) count(column int) schemas.Null[int64] {
	n := p.Integer(column)
	if n.Value < 0 || n.Value > 1<<52 {
		p.Fail("%d in column %d is not a count", n.Value, column+1)
	}
	return n
}

func (p *source) readInstruction() {
	c := p.columns
	address, err := strconv.ParseInt(p.Cell(c.address)[2:], 16, 64)
	switch {
	case err != nil || address < 0:
		p.Fail("%.40q is not an address in hexadecimal", p.Cell(c.address))
		return
	case len(p.code) == limits.Instructions:
		p.Fail("the kernel has more than %d instructions, which is hpcq's limit", limits.Instructions)
	case p.code[address] != nil && c.line >= 0:
		return
	case p.code[address] != nil: // the next launch, whose title was left out
		p.endKernel()
	}
	i := &instruction{MeasuredInstruction: sink.MeasuredInstruction{
		Address: address, SASS: p.text(c.sass), AddressSpace: p.text(c.space), AccessOperation: p.text(c.operation), AccessBits: sheet.Rounded(p.Number(p.Cell(c.accessed), 0)),
	}}
	if p.line.Valid {
		i.File, i.Line = p.texts.ID([]byte(p.file)), p.line
	}
	for which, column := range c.counts {
		*counts[which].in(&i.MeasuredInstruction) = p.count(column)
	}
	p.readStalls(i)
	for column := range c.width {
		if name, ok := c.others[column]; ok && p.Row[column] != "0" && !sheet.IsBlank(p.Row[column]) {
			if value := p.Number(p.Row[column], 0); !value.Valid {
				i.others = append(i.others, sink.Measured{Name: name, Text: p.text(column)})
			} else if value.Value != 0 {
				i.others = append(i.others, sink.Measured{Name: name, Value: value})
			}
		}
	}
	p.code[address] = i
}

// readStalls makes an instruction's reasons and its samples add up.
func (p *source) readStalls(i *instruction) {
	var explained int64
	add := func(reason string, samples int64, notIssued schemas.Null[int64]) {
		if samples > 0 {
			notIssued.Value = min(notIssued.Value, samples) // they may come from another pass
			i.stalls = append(i.stalls, sink.InstructionStall{Reason: p.texts.ID([]byte(reason)), Samples: samples, NotIssued: notIssued})
			explained += samples
		}
	}
	for _, c := range p.columns.stalls {
		add(c.reason, p.count(c.all).Value, p.count(c.notIssued))
	}
	if add(otherReason, i.Samples.Value-explained, schemas.Null[int64]{}); explained > 0 {
		i.Samples = schemas.Some(explained)
	}
	if i.Samples.Valid {
		i.NotIssued.Value = min(i.NotIssued.Value, i.Samples.Value)
	}
}

func (p *source) endKernel() {
	clear(p.tables)
	if len(p.code) == 0 {
		return
	}
	k := &sink.MeasuredKernel{KernelReplay: schemas.KernelReplay{RecordedName: cmp.Or(p.kernel, cct.GPUKernel)}, Stalls: map[string]int64{}}
	addresses := slices.Sorted(maps.Keys(p.code))
	for _, address := range addresses {
		i := p.code[address]
		i.Kernel, i.Offset = len(p.page.Kernels), address-addresses[0]
		p.page.Instructions.Append(i.MeasuredInstruction)
		k.Samples = schemas.Null[int64]{Value: k.Samples.Value + i.Samples.Value, Valid: k.Samples.Valid || i.Samples.Valid}
		for _, stall := range i.stalls {
			stall.Place = i.Place
			p.page.Stalls.Append(stall)
			k.Stalls[p.texts.Text(stall.Reason)] += stall.Samples
		}
		for _, other := range i.others {
			other.Kernel, other.Offset = i.Kernel, i.Offset
			p.page.InstructionMetrics.Append(other)
		}
	}
	p.page.Kernels = append(p.page.Kernels, k)
	clear(p.code)
}
