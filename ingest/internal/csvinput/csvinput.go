// Package csvinput finds and reads the tables among an ingest's files, packed or not.
package csvinput

import (
	"bufio"
	"context"
	"regexp"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/unpack"
	"github.com/hpcq/hpcq/internal/sheet"
)

var namedText = regexp.MustCompile(`(?i)\.(csv|tsv|txt|log|out)(\.\w+)?$`)

// File is a file in which a header was found.
type File struct {
	*sheet.File
	Folder *sink.Folder
	Name   string
}

// Find is sheet.Find for a file of a folder. What is hidden or cannot be read has no header.
func Find(folder *sink.Folder, name string, words []string, isHeader func(sheet.Header) bool) *File {
	if name[0] == '.' {
		return nil
	}
	source := func(read func(*bufio.Reader) error) error { return WithText(folder, name, read) }
	if found, _ := sheet.Find(source, namedText.MatchString(name), words, isHeader); found != nil {
		return &File{found, folder, name}
	}
	return nil
}

// WithText calls read with a file's content, unpacked and decoded.
func WithText(folder *sink.Folder, name string, read func(*bufio.Reader) error) error {
	in, info, err := sink.OpenRegular(folder.Join(name))
	if err != nil {
		return err
	}
	defer in.Close()
	content, err := unpack.Open(in, info.Size())
	if err == nil {
		defer content.Close()
		err = read(sheet.Decode(content))
	}
	return err
}

// Read visits the rows that are not empty, from the first that isStart accepts.
// A last row that is cut short is a problem, not an error.
func (f *File) Read(ctx context.Context, out *sink.Sink, isStart func([]string) bool, visit func(*sheet.Sheet)) error {
	cutLine, err := f.File.Read(ctx, isStart, visit)
	if out.Advance(f.Folder.Size(f.Name)); cutLine > 0 {
		out.Problem(sink.CutRecords, f.Name, 1, "it ends within line %d", cutLine)
	}
	if err != nil && ctx.Err() == nil {
		return &sink.FileError{File: f.Name, Err: err}
	}
	return err
}
