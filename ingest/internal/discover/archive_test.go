package discover

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hpcq/hpcq/ingest/internal/unpack"
)

func FuzzExtract(f *testing.F) {
	var seed bytes.Buffer
	w := tar.NewWriter(&seed)
	if err := w.AddFS(fstest.MapFS{"run/a.hpcrun": {Data: []byte("content")}, "link": {Mode: fs.ModeSymlink, Data: []byte("..")}}); err != nil {
		f.Fatal(err)
	}
	if err := w.WriteHeader(&tar.Header{Name: "../up"}); err != nil || w.Close() != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, content []byte) {
		home := t.TempDir()
		archive, dir := filepath.Join(home, "archive"), filepath.Join(home, "unpacked")
		if err := os.WriteFile(archive, content, 0o666); err != nil || os.Mkdir(dir, 0o777) != nil {
			t.Fatal(err)
		}
		_ = extract(t.Context(), archive, dir)
		if beside, _ := os.ReadDir(home); len(beside) != 2 {
			t.Errorf("it wrote outside its folder: %v", beside)
		}
		_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
				t.Errorf("%s is not a plain file", name)
			}
			return nil
		})
	})
}

func TestMembersAndTheirFoldersAreCounted(t *testing.T) {
	for name, want := range map[string]error{"a/b/file": nil, "a/b/c/file": errMembers} {
		root, err := os.OpenRoot(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		to := extraction{root: root, members: 4, folders: map[string]bool{".": true}}
		err = cmp.Or(to.add(&tar.Header{Name: "fifo", Typeflag: tar.TypeFifo}, nil), to.add(&tar.Header{Name: name, Typeflag: tar.TypeReg}, strings.NewReader("")), root.Close())
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestDevicesAndSparseFilesAreNotMade(t *testing.T) {
	home := t.TempDir()
	command := exec.Command("sh", "-ec", "mkdir in out; mkfifo in/fifo; truncate -s 1T in/holes; tar -cSf all.tar in/fifo -C /dev null -C \"$PWD\" in/holes")
	if command.Dir = home; command.Run() != nil {
		t.Skip("tar cannot make a sparse archive here")
	}
	if err := extract(t.Context(), filepath.Join(home, "all.tar"), filepath.Join(home, "out")); !errors.Is(err, unpack.ErrGrowth) {
		t.Error(err)
	}
	if made, _ := os.ReadDir(filepath.Join(home, "out")); len(made) > 0 {
		t.Errorf("it made %v", made)
	}
}
