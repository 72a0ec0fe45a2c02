package valuefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/fixture"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/valuefile"
	"github.com/hpcq/hpcq/internal/element"
	"github.com/hpcq/hpcq/internal/values/valuestest"
	"github.com/hpcq/hpcq/schemas"
)

var short = element.Type{Class: element.Signed, Width: 2}

func defined() *valuestest.File { return valuestest.New().Site(0, short, 2).Buffer("", 8) }

// example has every kind of record. Its second access is of two elements, of which one is out of bounds.
func example() string {
	return defined().Record('M', "/nowhere/app", "id").Record('C', "clEnqueueWriteBuffer", 1, 0, 0x10).
		Record('X', 1, 0).Record('E', 0, 1, "", 8, 0, "\xab").Record('Z').
		Launch(4, 2).Record('B', 2).Record('T', 1).Access(0, 0, 2, 2, 0xfffe).
		Record('A', 0, 0, valuestest.Signed(6), 2, valuestest.Raw("abcd")).Record('E', 0, 0, "x", 2, 0, "").Record('Z').String()
}

func TestRecordsBecomeTables(t *testing.T) {
	db := fixture.Ingest(t, "a.values", example())
	ingesttest.Equal(t, "accesses", ingesttest.Rows(db, schemas.Accesses), []schemas.Access{
		{OpID: 1, Block: 2, Thread: 1, Offset: 2, Bits: schemas.Some[int64](0xfffe)},
		{OpID: 1, Block: 2, Thread: 1, Offset: 6}, {OpID: 1, Block: 2, Thread: 1, Offset: 8, IsOutside: true},
	})
	site := ingesttest.Rows(db, schemas.Sites)[0]
	ingesttest.Equal(t, "site", []any{site.Type, site.Source, site.Executions, site.Lanes, site.Outside}, []any{"int16", "second", int64(2), int64(3), int64(1)})
	ingesttest.Equal(t, "name", ingesttest.Rows(db, schemas.Objects)[0].Name, "x")
	ingesttest.Equal(t, "source", ingesttest.Rows(db, schemas.Sources)[0].Text, "first\n  second\n")
	db.WantCosts("gpu_loads", map[string]float64{"k > k.cl:2": 3})
	db.WantCosts("gpu_copy_bytes", map[string]float64{"app+0x10 > clEnqueueWriteBuffer > <gpu copyin>": 8})
	db.WantProblem("sampled_blocks", "1 of 4 blocks")
}

func TestFileWithoutOperationsIsNamed(t *testing.T) {
	fixture.WantRefusal(t, "a.values: it holds no launch", "a.values", defined().String())
}

func TestCutFileKeepsItsWholeRecords(t *testing.T) {
	whole := example()
	for missing, accesses := range map[int]int{1: 3, 3: 3, 11: 1} {
		db := fixture.Ingest(t, "a.values", whole[:len(whole)-missing])
		db.WantProblem("cut_records", "ends at byte")
		ingesttest.Equal(t, "accesses", len(ingesttest.Rows(db, schemas.Accesses)), accesses)
	}
}

func TestBadRecordsAreRefused(t *testing.T) {
	inBlock := func() *valuestest.File { return defined().Launch(4, 2).Record('B', 1) }
	for text, file := range map[string]*valuestest.File{
		fmt.Sprintf("the record at byte %d: no record begins with '?'", len(defined().Data)): defined().Record('?'),
		"object 7 has not been defined":             inBlock().Access(0, 7, 0, 2, 0),
		"before its block":                          defined().Launch(4, 2).Access(0, 0, 0, 2, 0),
		"block 0 comes after block 1":               inBlock().Record('B', 0),
		"block 4 is not in the grid":                inBlock().Record('B', 4),
		"before the last has ended":                 inBlock().Launch(1, 1),
		"elements is 5000, and may be at most 2048": inBlock().Record('A', 0, 0, 0, 5000),
		"there is no type float8":                   defined().Site(0, element.Type{Class: element.Float, Width: 1}, 1),
		"a side of the grid":                        defined().Record('K', 0, "k", 0, 1, 1<<30, 1<<30, 1, 1, 1, 1),
		"the length of a text":                      defined().Record('F', "big.cl", 1<<40),
		"version 2":                                 {Data: []byte("HPCQVAL\n\x02")},
		"nothing could be loaded":                   defined(),
	} {
		fixture.WantRefusal(t, text, "a.values", file.String())
	}
}

func TestTablesDoNotDependOnThreads(t *testing.T) {
	dir := ingesttest.Files(t, "rank0.values", example(), "rank1.values", example())
	one, err := ingesttest.Try(t, ingest.Options{Threads: 1}, dir)
	if err != nil {
		t.Fatal(err)
	}
	fixture.WantSameTables(t, ingesttest.Ingest(t, dir), one)
	ingesttest.Equal(t, "accesses", len(ingesttest.Rows(one, schemas.Accesses)), 6)
}

func TestCallPathsSurviveSharding(t *testing.T) {
	ingesttest.WantSameWhenSharded(t, ingesttest.Files(t, "rank0.values", example(), "rank1.values", example()))
}

func TestLongSourceLineIsCutBetweenCharacters(t *testing.T) {
	file := valuestest.New().Record('F', "long.cl", "x"+strings.Repeat("é", 300)).Record('S', 0, int(short.Class), short.Width, 1, "k", 0, 1, 1).
		Buffer("", 8).Launch(1, 1).Record('B', 0).Access(0, 0, 0, 2, 0).Record('Z')
	site := ingesttest.Rows(fixture.Ingest(t, "a.values", file.String()), schemas.Sites)[0]
	ingesttest.Equal(t, "source", site.Source, "x"+strings.Repeat("é", 199)+"…")
}

func FuzzReader(f *testing.F) { ingesttest.Fuzz(f, valuefile.Reader{}, "a.values", example()) }
