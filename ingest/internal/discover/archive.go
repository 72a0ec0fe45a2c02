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
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/scratch"
)

const tarBlock = 512

// isArchive also says yes to a file that cannot be unpacked within the limits, so that it is refused for that.
func isArchive(file string) bool {
	in, _, err := sink.OpenRegular(file)
	if err != nil {
		return false
	}
	defer in.Close()
	head, err := unpack.TryHead(in, 262)
	return len(head) == 262 && string(head[257:]) == "ustar" || errors.Is(err, limits.ErrExceeded)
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
	content, err := unpack.Open(cancellable{ctx, in}, info.Size())
	if err != nil {
		return err
	}
	defer content.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	to := extraction{root: root, room: unpack.Room(info.Size()), members: limits.Members, folders: map[string]bool{".": true}}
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
			return fmt.Errorf("after %.200s: %w", last, err)
		}
		if last = header.Name; ctx.Err() != nil {
			return ctx.Err()
		}
		if err := to.add(header, entries); err != nil {
			return fmt.Errorf("in %.200s: %w", last, err)
		}
	}
}

// extraction writes an archive's members below a folder, as long as the limits allow.
type extraction struct {
	root    *os.Root
	room    int64
	members int
	folders map[string]bool
}

var errMembers = limits.Exceeded("the archive has more than %d files and folders", limits.Members)

// add writes a plain file or a hard link. Symbolic links are left out:
// they could make a reader open what lies outside the archive.
func (e *extraction) add(header *tar.Header, content io.Reader) error {
	if len(header.Name) > limits.MemberNameBytes {
		return limits.Exceeded("the name is longer than %d bytes", limits.MemberNameBytes)
	} else if err := e.charge(header.Size); err != nil {
		return err
	}
	isFile := header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
	if !isFile && header.Typeflag != tar.TypeLink {
		return nil
	}
	name := inside(header.Name)
	if err := e.makeFolder(path.Dir(name)); err != nil {
		return err
	} else if !isFile {
		return e.link(inside(header.Linkname), name)
	}
	_ = e.root.Remove(name) // or what was linked to an earlier member of this name would change too
	out, err := e.root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return cmp.Or(err, out.Close(), e.root.Chtimes(name, header.ModTime, header.ModTime))
}

// charge counts one member. The size of a sparse file includes its holes.
func (e *extraction) charge(size int64) error {
	if e.members--; e.members < 0 {
		return errMembers
	} else if e.room -= max(size, 0); e.room < 0 {
		return unpack.ErrGrowth
	}
	return nil
}

func (e *extraction) makeFolder(name string) error {
	if e.folders[name] {
		return nil
	}
	for dir := name; !e.folders[dir]; dir = path.Dir(dir) {
		e.folders[dir] = true
		e.members--
	}
	if e.members < 0 {
		return errMembers
	}
	return e.root.MkdirAll(name, 0o700)
}

// link counts as a copy, since it will be read as one.
func (e *extraction) link(target, name string) error {
	if info, err := e.root.Lstat(target); err == nil && info.Mode().IsRegular() {
		if e.room -= info.Size(); e.room < 0 {
			return unpack.ErrGrowth
		} else if err := e.root.Link(target, name); !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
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
