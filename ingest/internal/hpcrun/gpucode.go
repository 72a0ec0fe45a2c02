package hpcrun

import (
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/hpcstruct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/symbols"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/sass"
	"github.com/hpcq/hpcq/schemas"
)

// gpuCode describes the sampled functions of a GPU binary from its structure, which may be nil, and from the binary, if it was saved.
func (m *module) gpuCode(sites sink.Sites, structure *hpcstruct.Structure, naming sink.Naming) (rows []schemas.GPUInstruction) {
	if !sites.HasInstructions {
		return nil
	}
	d := codeDescriber{module: m.path, structure: structure, naming: naming, addresses: slices.Concat(sites.Callers, sites.Entries, sites.Others)}
	slices.Sort(d.addresses)
	if m.saved != "" && !m.folder.Options.NoBinaries {
		// A binary that cannot be read only means no control bits.
		_ = symbols.WithCubin(m.folder.Join(m.saved), func(cubin symbols.Cubin) {
			withBinary := d
			withBinary.cubin = &cubin
			rows = withBinary.describe()
		})
	}
	if rows == nil && structure != nil {
		rows = d.describe()
	}
	return rows
}

type codeDescriber struct {
	module    string
	structure *hpcstruct.Structure
	cubin     *symbols.Cubin
	naming    sink.Naming
	addresses []uint64
}

func (d codeDescriber) extent(address uint64) (symbol string, start, end uint64, ok bool) {
	if d.structure != nil {
		return d.structure.Extent(address)
	}
	return d.cubin.Extent(address)
}

func (d codeDescriber) describe() (rows []schemas.GPUInstruction) {
	for rest := d.addresses; len(rest) > 0; {
		chain := d.naming.Chains[rest[0]]
		symbol, start, end, ok := d.extent(rest[0])
		n, _ := slices.BinarySearch(rest, end)
		sampled := rest[:max(n, 1)]
		if rest = rest[len(sampled):]; !ok || len(chain) == 0 || sampled[0] < start || sampled[0] >= end {
			continue
		}
		// Only NVIDIA's instructions all have one size.
		// Past the limit, a function gets only its first row.
		if (end-start)/sass.Size > uint64(max(limits.Instructions-len(rows), 0)) || slices.ContainsFunc(sampled, func(address uint64) bool { return (address-start)%sass.Size != 0 }) {
			end = start + 1
		}
		names := sink.CleanFrame(cct.Frame{Module: d.module, RawName: chain[0].RawName, Name: symbol})
		for offset := uint64(0); offset < end-start; offset += sass.Size {
			row := schemas.GPUInstruction{Module: names.Module, Function: names.RawName, Symbol: names.Name, Address: int64(start + offset), Offset: int64(offset)}
			d.addDetails(&row)
			rows = append(rows, row)
		}
	}
	return rows
}

func (d codeDescriber) addDetails(row *schemas.GPUInstruction) {
	if d.structure != nil {
		if file, line := d.structure.Line(uint64(row.Address)); file != "" && line > 0 {
			row.File, row.Line = sink.CleanFrame(cct.Frame{File: file}).File, schemas.Some(line)
		}
	}
	if d.cubin != nil {
		if word, ok := d.cubin.SecondWord(uint64(row.Address)); ok {
			row.Control = schemas.Some(int32(sass.ControlOf(word)))
		}
	}
}
