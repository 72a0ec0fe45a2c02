package discover

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/unpack"
	"github.com/hpcq/hpcq/internal/scratch"
)

// An archive may unpack to maxGrowth times its size, plus freeGrowth bytes.
const (
	maxGrowth  = 2000
	freeGrowth = 1 << 30
)

const tarBlock = 512

func isArchive(file string) bool {
	in, err := os.Open(file)
	if err != nil {
		return false
	}
	defer in.Close()
	head := unpack.Head(in, 262)
	return len(head) == 262 && string(head[257:]) == "ustar"
}

// unpack copies an archive's files to a temporary folder and points p at it.
func (f *Found) unpack(ctx context.Context, p *place) error {
	dir, err := scratch.Temp(f.search.TempDir, "unpacked")
	if err != nil {
		return fmt.Errorf("cannot unpack %s (choose another folder with --tmp): %w", p.shown, err)
	}
	f.unpacked = append(f.unpacked, dir)
	p.path, p.unpacked = dir, dir
	err = extract(ctx, p.archive, dir)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		f.Problems = append(f.Problems, sink.CutArchive.Row(p.relative, 1, err.Error()))
	} else if err != nil {
		return fmt.Errorf("%s: %w", p.shown, err)
	}
	return nil
}

func extract(ctx context.Context, archive, dir string) error {
	in, info, err := sink.OpenRegular(archive)
	if err != nil {
		return err
	}
	defer in.Close()
	content, err := unpack.Open(cancellable{ctx, in})
	if err != nil {
		return err
	}
	defer content.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	room := info.Size()*maxGrowth + freeGrowth
	unread := &io.LimitedReader{R: content, N: math.MaxInt64}
	entries, last := tar.NewReader(unread), "the start"
	for {
		before := unread.N
		header, err := entries.Next()
		if errors.Is(err, io.EOF) && before-unread.N < tarBlock {
			err = io.ErrUnexpectedEOF // package tar does not miss the empty block that ends an archive
		}
		if errors.Is(err, io.EOF) {
			_, err = io.CopyN(io.Discard, content, 1<<20) // the checksum comes last
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		} else if err != nil {
			return fmt.Errorf("after %s: %w", last, err)
		}
		if room -= header.Size; room < 0 {
			return fmt.Errorf("it unpacks to more than %d times its size; unpack it yourself if that is right", maxGrowth)
		}
		if last = header.Name; ctx.Err() != nil {
			return ctx.Err()
		}
		if err := extractEntry(root, header, entries); err != nil {
			return fmt.Errorf("in %s: %w", last, err)
		}
	}
}

// extractEntry writes a plain file or a hard link. Symbolic links are left out:
// they could make a reader open what lies outside the archive.
func extractEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	isFile := header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
	if !isFile && header.Typeflag != tar.TypeLink {
		return nil
	}
	name := inside(header.Name)
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if !isFile {
		if err := root.Link(inside(header.Linkname), name); !errors.Is(err, os.ErrExist) && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	}
	out, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return cmp.Or(err, out.Close(), root.Chtimes(name, header.ModTime, header.ModTime))
}

// inside drops from a member's name what would lead out of the folder.
func inside(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

type cancellable struct {
	ctx context.Context
	in  io.Reader
}

func (c cancellable) Read(buffer []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.in.Read(buffer)
}
