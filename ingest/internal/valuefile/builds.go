package valuefile

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/symbols"
)

// build is a binary that call paths lead through.
type build struct {
	path, buildID string
	folder        *sink.Folder
}

func (b build) declaration() sink.Module {
	return sink.Module{Path: b.path, Name: b.name, Recipe: b.recipe}
}

func (b build) recipe() []byte {
	return []byte(hex.EncodeToString([]byte(b.buildID)) + " " + b.path)
}

var revival = sink.DeclareRevival("values", func(run *sink.Run) {
	run.Module = func(recipe []byte) (sink.Module, error) {
		digits, path, _ := strings.Cut(string(recipe), " ")
		buildID, err := hex.DecodeString(digits)
		return build{path, string(buildID), run.Folder}.declaration(), err
	}
})

func (b build) name(ctx context.Context, sites sink.Sites) (sink.Naming, error) {
	if b.folder.Options.NoBinaries {
		return sink.Naming{Reason: "--no-binaries was given"}, nil
	}
	places := symbols.Places{Recorded: b.path, Beside: b.folder.Beside, Search: b.folder.Options.SearchPath}
	names, err := symbols.ResolveBuild(ctx, b.path, places, []byte(b.buildID), slices.Concat(sites.Callers, sites.Others))
	if err != nil {
		names.Note = err.Error()
	}
	return sink.Naming{From: names.File, Reason: names.Note, Chains: names.Chains}, ctx.Err()
}
