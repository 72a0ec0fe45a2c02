package perf

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/symbols"
)

// perf names functions quickly, but asks addr2line about every frame of every
// sample for lines and inlining. So for perf.data, hpcq reads those from the
// binaries itself, once for each address.

// binary is a module whose build perf.data names.
type binary struct {
	path    string
	buildID []byte
	folder  *sink.Folder
	// functions has perf's name for each offset in the file.
	functions map[uint64]string

	id         sink.ModuleID
	isDeclared bool
}

// listBinaries returns the modules by path; none if perf cannot tell, which costs only lines.
func listBinaries(ctx context.Context, perf, data string, folder *sink.Folder) map[string]*binary {
	if folder.Options.NoBinaries {
		return nil
	}
	list, _ := perfCommand(ctx, perf, "buildid-list", "--force", "-i", data).Output()
	binaries := map[string]*binary{}
	for line := range strings.Lines(string(list)) {
		digits, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		path = strings.TrimSpace(path)
		if id, err := hex.DecodeString(digits); err == nil && len(id) > 0 && strings.HasPrefix(path, "/") {
			binaries[path] = &binary{path: path, buildID: id, folder: folder, functions: map[uint64]string{}}
		}
	}
	return binaries
}

// context returns the context of an offset below parent, whose frames are settled once all offsets are known.
func (b *binary) context(out *sink.Sink, parent cct.ID, offset uint64, function string) cct.ID {
	if !b.isDeclared {
		b.id, b.isDeclared = out.Module(b.path, b.declaration()), true
	}
	b.functions[offset] = function
	return out.Address(parent, b.id, offset, 0)
}

// recipe is a binary in a snapshot.
type recipe struct {
	Path      string
	BuildID   []byte
	Functions map[uint64]string
}

func (b *binary) declaration() sink.Module {
	return sink.Module{Path: b.path, Name: b.name, Recipe: func() []byte {
		var data bytes.Buffer
		_ = gob.NewEncoder(&data).Encode(recipe{b.path, b.buildID, b.functions}) // strings and numbers always can be
		return data.Bytes()
	}}
}

var revival = sink.DeclareRevival("perf", func(run *sink.Run) {
	run.Module = func(data []byte) (sink.Module, error) {
		var r recipe
		err := gob.NewDecoder(bytes.NewReader(data)).Decode(&r)
		return (&binary{path: r.Path, buildID: r.BuildID, folder: run.Folder, functions: r.Functions}).declaration(), err
	}
})

func (b *binary) name(ctx context.Context, sites sink.Sites) (sink.Naming, error) {
	offsets := slices.Concat(sites.Callers, sites.Others)
	places := symbols.Places{Recorded: b.path, Beside: b.folder.Beside, Search: b.folder.Options.SearchPath}
	names, err := symbols.ResolveBuild(ctx, b.path, places, b.buildID, offsets)
	naming := sink.Naming{From: names.File, Reason: names.Note, Chains: map[uint64][]cct.Frame{}}
	if err != nil {
		naming.From, naming.Reason = "perf", "no lines: "+err.Error()
	}
	demangled := map[string]string{}
	for _, offset := range offsets {
		chain, symbol := slices.Clone(names.Chains[offset]), b.functions[offset]
		if len(chain) == 0 {
			chain = []cct.Frame{{Kind: cct.KindFunction, Module: b.path}}
		}
		if demangled[symbol] == "" {
			demangled[symbol] = shownName(symbol)
		}
		// Of several aliases, perf's choice is the one that its other tools show.
		chain[0].Name, chain[0].RawName = demangled[symbol], symbol
		naming.Chains[offset] = chain
	}
	return naming, ctx.Err()
}
