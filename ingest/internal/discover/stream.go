package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hpcq/hpcq/internal/scratch"
)

// IsStream reports whether an input can be read only once: "-" for the standard input, or a pipe.
func IsStream(input string) bool {
	info, err := os.Stat(input)
	return input == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// saveStream copies a stream to a temporary file, since recognising a format reads its start.
func (f *Found) saveStream(ctx context.Context, input string) (place, error) {
	name := "stdin"
	if input != "-" {
		name = filepath.Base(input)
	}
	dir, err := scratch.Temp(f.search.TempDir, "stream")
	if err != nil {
		return place{}, fmt.Errorf("cannot save %s (choose another folder with --tmp): %w", name, err)
	}
	f.unpacked = append(f.unpacked, dir)
	file := filepath.Join(dir, name)

	// A read from a pipe cannot be interrupted, so it is left to itself on Ctrl-C.
	copied := make(chan error, 1)
	out, err := os.Create(file)
	if err != nil {
		return place{}, err
	}
	go func() { copied <- f.copyStream(out, input) }()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err = cmp.Or(err, out.Close()); err != nil {
		return place{}, fmt.Errorf("%s: %w", name, err)
	}

	if !isArchive(file) {
		return place{path: dir, relative: ".", unpacked: dir, archive: "."}, nil
	}
	p := place{shown: name, relative: name, archive: file}
	err = f.unpack(ctx, &p)
	p.archive = name
	return p, err
}

func (f *Found) copyStream(out io.Writer, input string) error {
	in := f.search.Stdin
	if input != "-" {
		pipe, err := os.Open(input)
		if err != nil {
			return err
		}
		defer pipe.Close()
		in = pipe
	} else if in == nil {
		return fs.ErrNotExist
	}
	size, err := io.Copy(out, in)
	if err == nil && size == 0 {
		return errors.New("the input is empty")
	}
	return err
}
