package ingest_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/schemas"
)

var forgesAll = flag.Bool("forge-all", false, "forge every field of a snapshot, not only the indexes")

// mustBeRefused matches the forgeries that a merge would index with.
var mustBeRefused = regexp.MustCompile(`(Profiles\.(Spans|Job|Costs\.(Count|Metric))|Inputs\.Job|Page\.Kind):(-1|large)$|Page\.(Metrics|Stalls):none$|` +
	`(SpanBlocks|Values\.Blocks|Costs\.Ref|Memory|Page\.(Metrics|Instructions|Stalls)):ones$|Inputs\.Steps:none$|Run\.Revival:none$`)

// forgery has the fields of a snapshot's last block, which is all that package gob asks.
type forgery struct {
	note struct {
		Settings struct{ NoBinaries, NoSources bool }
	}
	content struct {
		Steps   *spool.List[sink.Step]
		Frames  []cct.Frame
		Metrics []sink.Metric
		Recipes [][]byte
		Texts   []spool.Ref
		Runs    []struct {
			*sink.Gathered
			Number int
			Jobs   []int
			Keys   []string
		}
	}
	archive *spool.Archive
	blocks  *spool.Spool
	file    bytes.Buffer
	out     *spool.ArchiveWriter
}

func openForgery(t *testing.T, path string) *forgery {
	f := &forgery{blocks: spool.New("", 0)}
	t.Cleanup(func() { must(t, f.blocks.Close()) })
	archive, last, err := f.blocks.Mount(path)
	must(t, err)
	decoder := gob.NewDecoder(bytes.NewReader(last))
	f.archive, f.out = archive, spool.NewArchiveWriter(&f.file)
	_, err = f.out.Put(read(t, path)) // so its blocks stay where they are
	must(t, errors.Join(err, decoder.Decode(&f.note), decoder.Decode(&f.content)))
	return f
}

// saveTo makes it the snapshot of the part in dir, with all checksums right.
func (f *forgery) saveTo(t *testing.T, dir string) {
	var last bytes.Buffer
	encoder := gob.NewEncoder(&last)
	must(t, errors.Join(encoder.Encode(f.note), encoder.Encode(&f.content), f.out.End(last.Bytes())))
	manifest, err := schemas.ReadManifest(dir)
	must(t, err)
	file := &manifest.Part.Snapshot
	file.Bytes, file.SHA256 = int64(f.file.Len()), fmt.Sprintf("%x", sha256.Sum256(f.file.Bytes()))
	text, err := manifest.Encode()
	must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, file.Path), f.file.Bytes(), 0o666), os.WriteFile(filepath.Join(dir, schemas.ManifestName), text, 0o666)))
}

var blockChanges = func() map[string]func([]byte) {
	changes := map[string]func([]byte){
		"ones":  func(block []byte) { copy(block, bytes.Repeat([]byte{0xff}, len(block))) },
		"zeros": func(block []byte) { clear(block) },
	}
	for at := range 48 {
		changes[fmt.Sprint("byte", at)] = func(block []byte) { block[at%len(block)] ^= 0x47 }
	}
	return changes
}()

func (f *forgery) changeBlock(t *testing.T, ref *spool.Ref, change func([]byte)) {
	must(t, f.archive.Adopt(ref))
	block, err := f.blocks.Get(*ref, new([]byte))
	must(t, err)
	change(block)
	*ref, err = f.out.Put(block)
	must(t, err)
}

// changeList changes the first block of a list.
func (f *forgery) changeList(t *testing.T, list reflect.Value, change func([]byte)) {
	const first, second = 4, 24 // where its references start
	encoded, _ := list.Interface().(interface{ MarshalBinary() ([]byte, error) }).MarshalBinary()
	if len(encoded) < second {
		return
	}
	var ref spool.Ref
	must(t, ref.UnmarshalBinary(encoded[first:second]))
	f.changeBlock(t, &ref, change)
	changed, _ := ref.MarshalBinary()
	copy(encoded[first:], changed)
	list.Elem().SetZero()
	must(t, list.Interface().(interface{ UnmarshalBinary([]byte) error }).UnmarshalBinary(encoded))
}

// offer names each way to change each value within v. All elements of a slice have one name.
func (f *forgery) offer(t *testing.T, v reflect.Value, path string, visit func(name string, change func())) {
	if ref, ok := reflect.TypeAssert[*spool.Ref](v.Addr()); ok {
		for name, change := range blockChanges {
			if ref.Size() > 0 {
				visit(path+":"+name, func() { f.changeBlock(t, ref, change) })
			}
		}
		return
	}
	if !v.IsZero() && v.Kind() != reflect.Struct {
		visit(path+":none", v.SetZero)
	}
	switch _, isList := reflect.TypeAssert[spool.AnyList](v); {
	case isList && !v.IsNil():
		for name, change := range blockChanges {
			visit(path+":"+name, func() { f.changeList(t, v, change) })
		}
	case v.CanInt():
		visit(path+":-1", func() { v.SetInt(-1) })
		visit(path+":large", func() { v.SetInt(math.MaxInt64 >> (64 - v.Type().Bits())) })
	case v.CanUint():
		visit(path+":large", func() { v.SetUint(math.MaxUint64) })
	case v.Kind() == reflect.Bool && !v.Bool():
		visit(path+":true", func() { v.SetBool(true) })
	case v.Kind() == reflect.Pointer && !v.IsNil():
		f.offer(t, v.Elem(), path, visit)
	case v.Kind() == reflect.Slice && v.Len() > 0:
		visit(path+":twice", func() { v.Set(reflect.AppendSlice(v, v)) })
		for i := range v.Len() {
			f.offer(t, v.Index(i), path, visit)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				f.offer(t, v.Field(i), path+"."+field.Name, visit)
			}
		}
	}
}

func TestForgedSnapshotsNeverPanicAMerge(t *testing.T) {
	inputs := []string{generatedInputs(t), ingesttest.Testdata("pytorch/generated-gpu"), ingesttest.Testdata("triton-viz/add.tvz"),
		ingesttest.Files(t, "memory.json", `{"traceEvents":[{"ph":"X","cat":"cpu_op","name":"empty","pid":9,"tid":9,"ts":1,"dur":5},`+
			`{"ph":"i","cat":"cpu_instant_event","name":"[memory]","pid":9,"tid":9,"ts":2,"args":{"Bytes":8,"Addr":16,"Device Type":0}}]}`),
		ingesttest.Recorded("recursion", "measurements")}
	part := ingesttest.Parts(t, 1, ingest.Options{KeepGoing: true, NoBinaries: true, NoSources: true}, inputs...)[0]
	snapshots, _ := filepath.Glob(part + "/part/*")
	original := filepath.Join(ingesttest.Files(t, "snapshot", string(read(t, snapshots[0]))), "snapshot")
	names := []string{"nothing"}
	f := openForgery(t, original)
	f.offer(t, reflect.ValueOf(&f.content).Elem(), "", func(name string, _ func()) {
		if *forgesAll || mustBeRefused.MatchString(name) {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	for _, wanted := range slices.Compact(names) {
		t.Run(wanted, func(t *testing.T) {
			f, dest := openForgery(t, original), t.TempDir()+"/db"
			f.offer(t, reflect.ValueOf(&f.content).Elem(), "", func(name string, change func()) {
				if name == wanted {
					change()
				}
			})
			f.saveTo(t, part)
			_, err := ingest.Merge(t.Context(), []string{part}, dest, ingest.Options{})
			if wanted == "nothing" {
				must(t, err)
			} else if mustBeRefused.MatchString(wanted) {
				wantError(t, err, "the file is damaged; run its shard again")
			}
			if _, absent := os.Stat(dest); (err == nil) != (absent == nil) {
				t.Errorf("the merge says %v, and the database %v", err, absent)
			}
		})
	}
}
