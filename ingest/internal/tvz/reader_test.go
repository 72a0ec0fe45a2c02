package tvz_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/tvz"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

// outline spells a database's launches, then its sites.
func outline(db *ingesttest.DB) (lines []string) {
	for _, op := range ingesttest.Rows(db, schemas.ValueOps) {
		lines = append(lines, fmt.Sprintf("%s %dx%dx%d", db.Path(op.CtxID), op.GridX.Value, op.GridY.Value, op.GridZ.Value))
	}
	objects := ingesttest.Rows(db, schemas.Objects)
	for _, s := range ingesttest.Rows(db, schemas.Sites) {
		line := fmt.Sprint(db.Path(s.CtxID), ": ", s.Executions, " ", s.Operation)
		if s.ObjectID.Valid {
			line += fmt.Sprintf(" %s, %d lanes, %d masked, %d outside", objects[s.ObjectID.Value].Name, s.Lanes, s.Masked, s.Outside)
		}
		lines = append(lines, line)
	}
	return lines
}

func recorded(t *testing.T, name string) *ingesttest.DB {
	return ingesttest.Ingest(t, ingesttest.Testdata("triton-viz/"+name+".tvz"))
}

func TestRecordedTraces(t *testing.T) {
	for name, want := range map[string][]string{
		"add": {
			"add 4x1x1", "add > kernels.py:7: 4 load x, 128 lanes, 28 masked, 0 outside",
			"add > kernels.py:7: 4 load y, 128 lanes, 28 masked, 0 outside", "add > kernels.py:7: 4 store out, 128 lanes, 28 masked, 0 outside",
		},
		"matmul": {
			"matmul 2x2x1", "matmul > kernels.py:16: 8 load a, 2048 lanes, 0 masked, 0 outside", "matmul > kernels.py:16: 8 load b, 2048 lanes, 0 masked, 0 outside",
			"matmul > kernels.py:16: 8 dot", "matmul > kernels.py:17: 4 store c, 1024 lanes, 0 masked, 0 outside",
		},
		"inplace": {
			"inplace 1x1x1", "inplace 1x1x1", "inplace > kernels.py:22: 2 load x, 16 lanes, 0 masked, 0 outside",
			"inplace > kernels.py:22: 2 store x, 16 lanes, 0 masked, 0 outside",
		},
	} {
		ingesttest.Equal(t, name, outline(recorded(t, name)), want)
	}
}

func TestOnlyTensorsThatAreNeverWrittenGiveValues(t *testing.T) {
	for _, a := range ingesttest.Rows(recorded(t, "add"), schemas.Accesses) {
		want := schemas.Some(int64(math.Float32bits(float32(a.Offset / 4)))) // x counts up
		if a.IsMasked || a.SiteID == 2 {
			want = schemas.Null[int64]{}
		} else if a.SiteID == 1 {
			want.Value = 0
		}
		ingesttest.Equal(t, fmt.Sprint(a), a.Bits, want)
	}
	db := recorded(t, "inplace")
	for _, a := range ingesttest.Rows(db, schemas.Accesses) {
		ingesttest.Equal(t, "whether a value is known", a.Bits.Valid, false)
	}
	saved := ingesttest.Rows(db, schemas.ObjectContents)
	ingesttest.Equal(t, "saved", []int64{int64(len(saved)), saved[7].Bits}, []int64{8, int64(math.Float32bits(2))})
}

// shifted loads x[i-1] under a mask, which Triton-Viz gives to the tensor before x, and then stores beyond the end.
func shifted() *trace {
	t := &trace{}
	tensors := []string{t.tensor(5000, "3", "1", "False", 7, 8, 9), t.tensor(1000, "2", "1", "False", 0, 1), t.tensor(9000, "2", "1", "False", 0, 0)}
	return t.launch(1, tensors, grid(0), t.access("Load", 1000, "01", -4, 0), t.access("Load", 1000, "011", 3996, 4000, 4004), t.access("Store", 9000, "111", 0, 4, 8))
}

func TestLanesGoToTheTensorOfTheLiveOnes(t *testing.T) {
	db := fixture.Ingest(t, "a.tvz", shifted().String())
	ingesttest.Equal(t, "sites", outline(db), []string{
		"k 1x1x1", "k > k.py:3: 1 load idx, 2 lanes, 1 masked, 0 outside", "k > k.py:3: 1 load x, 3 lanes, 1 masked, 0 outside",
		"k > k.py:3: 1 store out, 3 lanes, 0 masked, 1 outside",
	})
	lanes := ingesttest.Rows(db, schemas.Accesses)
	ingesttest.Equal(t, "offsets and a value", []int64{lanes[0].Offset, lanes[2].Offset, lanes[4].Bits.Value}, []int64{-4, -4, 8})
}

func TestStridedTensors(t *testing.T) {
	// The transpose of two of three columns, saved with its first index running fastest.
	tr := &trace{}
	tr.launch(1, []string{tr.tensor(1000, "2, 3", "1, 3", "True", 10, 11, 20, 21, 30, 31)}, grid(0), tr.access("Load", 1000, "1111", 4, 8, 12, 28))
	var got []any
	for _, a := range ingesttest.Rows(fixture.Ingest(t, "a.tvz", tr.String()), schemas.Accesses) {
		got = append(got, a.Bits.Value, a.IsOutside)
	}
	ingesttest.Equal(t, "lanes", got, []any{int64(11), false, int64(0), true, int64(20), false, int64(31), false})
}

func TestLaunchesMayDifferInGridAndHaveBeenCleared(t *testing.T) {
	tr := &trace{}
	load := tr.access("Load", 1000, "1", 0)
	tr.launch(2, []string{tr.tensor(1000, "1", "1", "False", 5)}, grid(0), load, grid(0), load, grid(2), load, grid(1), load, grid(0), load, class("Novel", ""))
	db := fixture.Ingest(t, "a.tvz", tr.String())
	ingesttest.Equal(t, "launches", outline(db), []string{"k 3x1x1", "k 1x1x1", "k > k.py:3: 4 load idx, 4 lanes, 0 masked, 0 outside"})
	db.WantProblem("cleared_launches", "1 earlier launch")
	db.WantProblem("unread_records", "Novel")
}

func TestFileWithoutLaunchesIsNamed(t *testing.T) {
	fixture.WantRefusal(t, "a.tvz: it holds no launch", "a.tvz", (&trace{}).String())
}

// claiming returns an archive whose last member says that it unpacks to so many bytes.
func claiming(size uint64, names ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i, name := range names {
		_, _ = w.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size * uint64((i+1)/len(names))})
	}
	_ = w.Close()
	return out.String()
}

func TestBadArchivesAreRefused(t *testing.T) {
	good, often := shifted(), &trace{}
	often.launch(1, nil, slices.Repeat([]string{class("Load", `"offsets": {"key": "arr_0"}`)}, 11)...)
	with := func(from, to string) string {
		return zipped("manifest.json", strings.Replace(good.manifest(), from, to, 1), "tensors.npz", zipped(good.arrays...))
	}
	for text, content := range map[string]string{
		"damaged or cut short":                       good.String()[:900],
		"lacks tensors.npz":                          zipped("manifest.json", good.manifest()),
		"manifest.json unpacks to more than 512 MiB": claiming(1<<40, "tensors.npz", "manifest.json"),
		`"arr_1" unpacks to more than 256 MiB`:       zipped("manifest.json", good.manifest(), "tensors.npz", claiming(1<<30, "arr_1.npy")),
		"a list has items without content":           with(`"records": [`, `"records": [`+strings.Repeat("{},", 100)),
		"more than 1000000 files":                    zipped("manifest.json", good.manifest(), "tensors.npz", strings.Repeat("PK\x01\x02", limits.Members+1)),
		"arrays unpack to more than 2 GiB":           zipped("manifest.json", often.manifest(), "tensors.npz", claiming(200<<20, "arr_0.npy")),
		"version 2":                                  with(`"version": 1`, `"version": 2`),
		"manifest.json, near byte":                   with(`"ptr": 5000`, `"ptr": oops`),
		`lacks the array "gone"`:                     with("arr_3", "gone"),
		"launch 0: the offsets and the masks":        with("arr_4", "arr_6"),
		"impossible size or stride":                  with(tuple("3"), tuple("-3")),
		"does not fit its tensor":                    with(tuple("3"), tuple("4")),
		"no grid has the program instance":           with("0, 0, 0", "0, -1, 0"),
	} {
		fixture.WantRefusal(t, text, "a.tvz", content)
	}
}

func FuzzReader(f *testing.F) {
	add, err := os.ReadFile(ingesttest.Testdata("triton-viz/add.tvz"))
	if err != nil {
		f.Fatal(err)
	}
	ingesttest.Fuzz(f, tvz.Reader{}, "a.tvz", string(add), shifted().String())
}

// FuzzMembers gets past the checksums of the archives.
func FuzzMembers(f *testing.F) {
	good := shifted()
	f.Add(good.manifest(), good.arrays[1], good.arrays[7])
	feed := ingesttest.Feed(f, tvz.Reader{}, "a.tvz")
	f.Fuzz(func(t *testing.T, manifest, tensor, offsets string) {
		arrays := append([]string{}, good.arrays...)
		arrays[1], arrays[7] = tensor, offsets
		isSeed := manifest == good.manifest() && slices.Equal(arrays, good.arrays)
		feed(t, zipped("manifest.json", manifest, "tensors.npz", zipped(arrays...)), isSeed)
	})
}
