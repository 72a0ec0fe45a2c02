// Package hpcxml reads the databases that HPCToolkit's hpcprof wrote until 2022:
// experiment.xml, with the .metric-db and .hpctrace files of its threads.
package hpcxml

import (
	"context"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
)

const usualName = "experiment.xml"

// Reader reads legacy databases.
type Reader struct{}

// Describe implements sink.Reader.
func (Reader) Describe() string { return "legacy HPCToolkit database (experiment.xml)" }

// Claim implements sink.Reader.
func (Reader) Claim(folder *sink.Folder) *sink.Run {
	name := findExperiment(folder)
	if name == "" {
		return nil
	}
	folder.Take(name)
	var companions []string
	for _, other := range folder.Names() {
		if _, ok := kindOfPart(other); ok {
			folder.Take(other)
			companions = append(companions, other)
		} else if strings.HasSuffix(other, ".log") || other == "experiment.dtd" {
			folder.Take(other)
		}
	}
	return &sink.Run{
		Format: "hpcprof-xml", Folder: folder, Processed: true, SourceRoot: folder.Join("src"), Subfolders: []string{"src"},
		Jobs: []sink.Job{{
			File: name,
			Bytes: func() int64 {
				bytes := folder.Size(name)
				for _, companion := range companions {
					bytes += folder.Size(companion)
				}
				return bytes
			},
			Read: func(ctx context.Context, out *sink.Sink) error {
				e, err := readExperiment(ctx, out, folder, name)
				if err != nil {
					return err
				}
				return e.readThreads(ctx, findParts(out, folder, companions))
			},
		}},
	}
}

func findExperiment(folder *sink.Folder) string {
	names := folder.Unclaimed()
	// An empty one is a damaged database, not a file of some other format.
	if slices.Contains(names, usualName) && (folder.Size(usualName) == 0 || isExperiment(folder.Head(usualName, headBytes))) {
		return usualName
	}
	for _, name := range names {
		if _, isPart := kindOfPart(name); !isPart && isExperiment(folder.Head(name, headBytes)) {
			return name
		}
	}
	return ""
}
