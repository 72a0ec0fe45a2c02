package symbols

import (
	"context"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/symbols/elftest"
)

func TestRecordedBinariesNameEveryAddress(t *testing.T) {
	for _, r := range recordings(t) {
		if strings.HasSuffix(r.Module, "libhidden.so") {
			continue
		}
		names, err := r.resolveIn(t, r.folder())
		if err != nil || len(names.Chains) != len(r.addresses()) || names.Note != "" || names.File != r.binary() {
			t.Errorf("%s: %d of %d named from %q: %s %v", r.Case, len(names.Chains), len(r.addresses()), names.File, names.Note, err)
		}
	}
}

func TestChainOfNestedInlining(t *testing.T) {
	r := recorded(t, "inlined-cxx", "inlined")
	names, err := r.resolveIn(t, r.folder())
	must(t, err)
	const file = "/opt/demo/inlined/inlined.cpp"
	want := []cct.Frame{
		{Kind: cct.KindFunction, Name: "mesh::Grid::sweep(int)", RawName: "_ZN4mesh4Grid5sweepEi", Module: r.Module, File: file, Line: 32},
		cct.Line(r.Module, file, 32),
		{Kind: cct.KindInlined, Name: "mesh::stencil(double, long)", RawName: "_ZN4mesh7stencilEdl", Module: r.Module, File: file, Line: 16},
		cct.Line(r.Module, file, 19),
		{Kind: cct.KindInlined, Name: "mesh::flux(double, long)", RawName: "_ZN4mesh4fluxEdl", Module: r.Module, File: file, Line: 10},
		cct.Line(r.Module, file, 11),
	}
	if !slices.ContainsFunc(r.Others, func(address uint64) bool { return reflect.DeepEqual(names.Chains[address], want) }) {
		t.Errorf("no sample has the chain %v in %v", want, names.Chains)
	}
}

func TestStrippedLibraryNamesOnlyWhatItExports(t *testing.T) {
	r := recorded(t, "partial-unwinds", "libhidden.so")
	names, err := r.resolveIn(t, r.folder())
	must(t, err)
	for _, chain := range names.Chains {
		if calls(chain) != "library_entry" {
			t.Errorf("named %s", calls(chain))
		}
	}
	if !strings.HasSuffix(names.Note, "libhidden.so is stripped and has no symbol for 4 of 5 addresses") {
		t.Errorf("note: %q", names.Note)
	}
}

func TestStrippedProgramGivesWayToItsTwin(t *testing.T) {
	r := recorded(t, "recursion", "recursion")
	for flag, reason := range map[string]string{"--strip-all": "is stripped and has no symbol", "--strip-debug": ""} {
		dir := t.TempDir()
		run(t, "objcopy", flag, r.binary(), filepath.Join(dir, "recursion"))
		if _, err := r.resolveIn(t, dir); reason != "" {
			wantRefusal(t, err, reason)
		} else {
			must(t, err)
		}
		names, err := Resolve(t.Context(), "m", Places{Recorded: r.Module, Beside: []string{dir}, Search: []string{r.folder()}}, r.Evidence)
		if err != nil || names.File != r.binary() {
			t.Errorf("%s: used %q: %v", flag, names.File, err)
		}
	}
}

func TestAgeCountsOnlyAtTheRecordedPath(t *testing.T) {
	r, dir := recorded(t, "recursion", "recursion"), t.TempDir()
	path := writeFile(t, filepath.Join(dir, "recursion"), readFile(t, r.binary()))
	resolve := func(places Places, runTime time.Time) error {
		r.RunTime = runTime
		_, err := Resolve(t.Context(), "m", places, r.Evidence)
		return err
	}
	before, after := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	must(t, resolve(Places{Recorded: path}, after))
	must(t, resolve(Places{Recorded: path}, time.Time{}))
	wantRefusal(t, resolve(Places{Recorded: path}, before), path+" is newer than the run")
	wantRefusal(t, resolve(Places{Recorded: path, Beside: []string{dir}}, before), "is newer than the run")
	must(t, resolve(Places{Recorded: path, Search: []string{dir}}, before))
	must(t, resolve(Places{Recorded: r.Module, Beside: []string{dir}}, before))
}

func TestEveryPlaceIsTried(t *testing.T) {
	r := recorded(t, "recursion", "recursion")
	junk, other, root := t.TempDir(), t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(junk, "recursion"), []byte("#!/bin/sh\necho a wrapper\n"))
	writeFile(t, filepath.Join(other, "recursion"), readFile(t, recorded(t, "fork-thread-waves", "waves").binary()))
	places := Places{Recorded: r.Module, Trusted: filepath.Join(junk, "absent"), Beside: []string{junk, other, junk}, Search: []string{root}}
	_, err := Resolve(t.Context(), "m", places, r.Evidence)
	wantRefusal(t, err, other+"/recursion is another build: ")

	want := writeFile(t, filepath.Join(root, r.Module), readFile(t, r.binary()))
	if names, err := Resolve(t.Context(), "m", places, r.Evidence); err != nil || names.File != want {
		t.Errorf("used %q: %v", names.File, err)
	}
	if _, err := r.resolveIn(t, t.TempDir()); !errors.Is(err, ErrNotFound) {
		t.Errorf("in an empty folder: %v", err)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	r := recorded(t, "recursion", "recursion")
	whole := readFile(t, r.binary())
	for reason, create := range map[string]func(t *testing.T, path string){
		"not a regular file/folder": func(t *testing.T, path string) { must(t, os.Mkdir(path, 0o755)) },
		"not a regular file/fifo":   func(t *testing.T, path string) { run(t, "mkfifo", path) },
		"not a regular file/device": func(t *testing.T, path string) { must(t, os.Symlink("/dev/zero", path)) },
		"cannot be read/loop":       func(t *testing.T, path string) { must(t, os.Symlink(path, path)) },
		"not an ELF file/empty":     func(t *testing.T, path string) { writeFile(t, path, nil) },
		"cut short/header":          func(t *testing.T, path string) { writeFile(t, path, whole[:40]) },
		"cut short/half":            func(t *testing.T, path string) { writeFile(t, path, whole[:len(whole)/2]) },
		"holds no code/debug file":  func(t *testing.T, path string) { run(t, "objcopy", "--only-keep-debug", r.binary(), path) },
	} {
		t.Run(reason, func(t *testing.T) {
			dir := t.TempDir()
			create(t, filepath.Join(dir, "recursion"))
			_, err := r.resolveIn(t, dir)
			wantRefusal(t, err, filepath.Dir(reason))
		})
	}
}

func TestCancelled(t *testing.T) {
	r := recorded(t, "recursion", "recursion")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Resolve(ctx, "m", Places{Trusted: r.binary()}, r.Evidence); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGeneratedGPUImages(t *testing.T) {
	image := func(machine elf.Machine, kind elf.Type, first, second uint64) string {
		return generateELF(t, machine, kind,
			elftest.Function{Name: "_Z4fillPf", Address: first, Code: make([]byte, 0x100)}, elftest.Function{Name: "_Z4scanPf", Address: second, Code: make([]byte, 0x100)})
	}
	resolve := func(path string, addresses ...uint64) (string, error) {
		names, err := Resolve(t.Context(), "m", Places{Trusted: path}, Evidence{Others: addresses})
		return calls(names.Chains[addresses[0]]) + ", " + calls(names.Chains[addresses[1]]), err
	}
	amd, cubin := image(elf.EM_AMDGPU, elf.ET_DYN, 0x1000, 0x2000), image(elf.EM_CUDA, elf.ET_EXEC, 0, 0)
	for path, addresses := range map[string][]uint64{amd: {0x1000, 0x2010}, cubin: {0x40, 0x150}} {
		if got, err := resolve(path, addresses...); got != "fill(float*), scan(float*)" {
			t.Errorf("%#x: got %s: %v", addresses, got, err)
		}
	}
	_, err := resolve(cubin, 0, 0x50)
	wantRefusal(t, err, "has no functions where")
	_, err = resolve(cubin, 0x50, 0x150)
	wantRefusal(t, err, "has no functions where")
	_, err = resolve(image(elf.EM_AMDGPU, elf.ET_REL, 0, 0), 0, 0x10)
	wantRefusal(t, err, "is relocatable")
}

func FuzzResolve(f *testing.F) {
	r := recorded(f, "inlined-cxx", "inlined")
	whole := readFile(f, r.binary())
	// Patching a real binary reaches its DWARF, which random files never do.
	for offset := 0; offset < len(whole); offset += 97 {
		f.Add(uint16(offset), []byte{0xff, 0xff, 0xff, 0xff})
	}
	f.Add(uint16(14379), []byte("\xff\xbak'\xff\xda<\xcb\xff\xda\xff")) // a line table of countless files
	path := filepath.Join(f.TempDir(), "inlined")
	f.Fuzz(func(t *testing.T, offset uint16, patch []byte) {
		data := slices.Clone(whole)
		copy(data[int(offset)%len(data):], patch)
		names, err := r.resolveIn(t, filepath.Dir(writeFile(t, path, data)))
		if (err == nil) != (len(names.Chains) > 0) {
			t.Fatalf("%d chains with error %v", len(names.Chains), err)
		}
		for _, chain := range names.Chains {
			if chain[0].Kind != cct.KindFunction || slices.ContainsFunc(chain, func(f cct.Frame) bool { return f.Name == "" }) {
				t.Fatalf("malformed chain %v", chain)
			}
		}
	})
}
