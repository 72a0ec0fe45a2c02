// Package single serves the readers of formats in which one file is one
// recording: it claims such files and gives their content, however it is
// packed or encoded.
package single

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/unpack"
	"github.com/hpcq/hpcq/schemas"
)

// HeadBytes is how much of its content a file is recognised by.
const HeadBytes = 64 << 10

// Format is one kind of file.
type Format struct {
	Name string // for table inputs
	// Recognise is given the start of a file's content.
	Recognise func(name string, head []byte) bool
	Read      func(ctx context.Context, file *File) error
}

// Claim takes each file of the format as a run of its own.
func (f Format) Claim(folder *sink.Folder) *sink.Run {
	jobs := folder.JobsApart(func(name string) bool { return f.Recognise(name, head(folder.Join(name))) },
		func(ctx context.Context, name string, out *sink.Sink) error { return f.read(ctx, folder, name, out) })
	if len(jobs) == 0 {
		return nil
	}
	return &sink.Run{Format: f.Name, Folder: folder, Jobs: jobs, Apart: true}
}

func head(path string) []byte {
	in, _, err := sink.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer in.Close()
	content, err := unpack.Open(in, HeadBytes)
	if err != nil {
		return nil
	}
	defer content.Close()
	head, _ := io.ReadAll(io.LimitReader(unpack.Text(content), HeadBytes)) // a fault further on is for Read to report
	return head
}

// File is a recording that is being read.
type File struct {
	Content io.Reader
	Out     *sink.Sink
	Folder  *sink.Folder
	Name    string
}

// progress reports the bytes that pass through it.
type progress struct{ out *sink.Sink }

func (p progress) Write(bytes []byte) (int, error) {
	p.out.Advance(int64(len(bytes)))
	return len(bytes), nil
}

func (f Format) read(ctx context.Context, folder *sink.Folder, name string, out *sink.Sink) error {
	in, info, err := sink.OpenRegular(folder.Join(name))
	if err != nil {
		return err
	}
	defer in.Close()
	content, err := unpack.Open(io.TeeReader(in, progress{out}), info.Size())
	if err != nil {
		return err
	}
	defer content.Close()
	out.Written(info.ModTime())
	digest := xxhash.New()
	file := &File{Content: io.TeeReader(unpack.Text(content), digest), Out: out, Folder: folder, Name: name}
	if rank := file.Rank(); rank.Valid { // two ranks may write the very same
		fmt.Fprint(digest, rank.Value)
	}
	if err := f.Read(ctx, file); err != nil {
		return err
	}
	if out.HasProfiles() && out.Input().Digest == 0 {
		out.Input().Digest = digest.Sum64()
	}
	return nil
}

// Problem records that the file falls short in count places, unless that is 0.
func (f *File) Problem(kind *sink.ProblemKind, count int64, format string, args ...any) {
	if count > 0 {
		f.Out.Problem(kind, f.Name, count, format, args...)
	}
}

// ReadAll returns the whole content, and refuses more than limit bytes.
func (f *File) ReadAll(limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(f.Content, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("it holds more than %d MiB, which is hpcq's limit for this format", limit>>20)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the packed file ends early, after %d bytes of content", len(content))
	}
	return content, err
}

var (
	rankInPath = regexp.MustCompile(`(?i)^.*(?:^|[^a-z])rank[-_=.]?(\d{1,9})(?:\D|$)`)
	// Proton writes a long run in parts.
	partInName = regexp.MustCompile(`\.part_\d+\b`)
)

// Rank returns the rank that the file's path names, as in "run_rank3.hatchet".
func (f *File) Rank() schemas.Null[int32] {
	match := rankInPath.FindStringSubmatch(path.Join(f.Folder.Relative, f.Name))
	if match == nil {
		return schemas.Null[int32]{}
	}
	rank, _ := strconv.Atoi(match[1]) // the pattern admits only numbers that fit
	return schemas.Some(int32(rank))
}

// Identity describes the process of a file that says nothing of it.
func (f *File) Identity() sink.Identity {
	if rank := f.Rank(); rank.Valid {
		return sink.Identity{Rank: rank}
	}
	return sink.Identity{Process: path.Join(f.Folder.Relative, partInName.ReplaceAllString(f.Name, ""))}
}
