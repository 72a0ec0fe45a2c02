// Package hpcprof reads the databases of version 4 that HPCToolkit's hpcprof
// writes: the tree from meta.db, costs from profile.db and traces from trace.db.
package hpcprof

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hpcq/hpcq/ingest/internal/sink"
)

const (
	metaFile    = "meta.db"
	profileFile = "profile.db"
	traceFile   = "trace.db"
	cctFile     = "cct.db" // a transpose of profile.db, so never read

	jobBytes = 4 << 20
	maxJobs  = 1024
)

// Reader reads hpcprof databases.
type Reader struct{}

// Describe implements sink.Reader.
func (Reader) Describe() string { return "HPCToolkit database (meta.db, profile.db, trace.db)" }

// Claim implements sink.Reader. Any one sound file gives the database away, so
// that damage to another is reported and not taken for an unknown format.
func (Reader) Claim(folder *sink.Folder) *sink.Run {
	parts := []string{metaFile, profileFile, traceFile, cctFile}
	if !slices.ContainsFunc(folder.Unclaimed(), func(name string) bool {
		return slices.Contains(parts, name) && folder.Starts(name, magic)
	}) {
		return nil
	}
	traced := folder.Take(traceFile)
	for _, name := range append(parts, "FORMATS.md", "hpctoolkit.db") {
		folder.Take(name)
	}
	bytes := folder.Size(profileFile) + folder.Size(traceFile)
	shared := &sharedDatabase{folder: folder, traced: traced, jobs: int(min(bytes/jobBytes+1, maxJobs))}
	run := &sink.Run{
		Format: "hpcprof", Folder: folder, Processed: true,
		SourceRoot: folder.Join("src"), Subfolders: []string{"src", "metrics"},
	}
	share := bytes / int64(shared.jobs)
	for job := range shared.jobs {
		run.Jobs = append(run.Jobs, sink.Job{
			File:  metaFile,
			Bytes: func() int64 { return share },
			Read: func(ctx context.Context, out *sink.Sink) error {
				defer out.Advance(share)
				return shared.read(ctx, out, job)
			},
		})
	}
	return run
}

// sharedDatabase is loaded by whichever job comes first and dropped by the last.
type sharedDatabase struct {
	folder *sink.Folder
	traced bool
	jobs   int

	mu      sync.Mutex
	db      *database
	err     error
	started int
}

func (s *sharedDatabase) read(ctx context.Context, out *sink.Sink, job int) error {
	db, err := s.acquire(ctx, out)
	if err != nil {
		return err
	}
	if job == 0 {
		db.report(out)
	}
	return db.read(ctx, out, db.share(job, s.jobs))
}

func (s *sharedDatabase) acquire(ctx context.Context, out *sink.Sink) (*database, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil && s.err == nil {
		s.db, s.err = load(out, s.folder, s.traced)
		// The sink refuses a tree that exceeds a limit only to this job, but all jobs would use it.
		s.err = cmp.Or(s.err, context.Cause(ctx))
	}
	db := s.db
	if s.started++; s.started%s.jobs == 0 {
		s.db = nil
	}
	return db, s.err
}
