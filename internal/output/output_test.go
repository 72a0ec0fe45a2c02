package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/hpcq/hpcq/internal/text"
)

var nameAndCost = arrow.NewSchema([]arrow.Field{
	{Name: "name", Type: arrow.BinaryTypes.String, Nullable: true}, {Name: "cost", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
}, nil)

// result returns names with costs -1, -10, -100 and so on.
func result(t *testing.T, names ...string) array.RecordReader {
	t.Helper()
	texts, costs := array.NewStringBuilder(memory.DefaultAllocator), array.NewInt64Builder(memory.DefaultAllocator)
	cost := int64(-1)
	for _, name := range names {
		texts.Append(name)
		costs.Append(cost)
		cost = max(cost*10, -1e12)
	}
	batch := array.NewRecordBatch(nameAndCost, []arrow.Array{texts.NewArray(), costs.NewArray()}, int64(len(names)))
	rows, err := array.NewRecordReader(nameAndCost, []arrow.RecordBatch{batch})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func printed(t *testing.T, p Printer, rows array.RecordReader) string {
	t.Helper()
	var out strings.Builder
	p.Out = &out
	if err := p.Print(rows); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextStaysText(t *testing.T) {
	names := []string{"=1+1", " @x", "-5", "", "a\x1b[2J\n\u009b", `<b>|_x_ a_b "q"`}
	for format, want := range map[Format]string{
		CSV: "name,cost\n'=1+1,-1\n' @x,-10\n-5,-100\n\"\",-1000\n\"a\\x1b[2J\n\\u009b\",-10000\n\"<b>|_x_ a_b \"\"q\"\"\",-100000\n",
		Markdown: `| name | cost |
|---|---:|
| =1+1 | -1 |
|  @x | -10 |
| -5 | -100 |
|  | -1000 |
| a\\x1b\[2J\\n\\u009b | -10000 |
| \<b>\|\_x\_ a_b "q" | -100000 |
`,
		Table: `name                 cost
----------------  -------
=1+1                   -1
 @x                   -10
-5                   -100
                    -1000
a\x1b[2J\n\u009b   -10000
<b>|_x_ a_b "q"   -100000
`,
	} {
		if got := printed(t, Printer{Format: format}, result(t, names...)); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
	for _, format := range []Format{Table, CSV, JSON, Markdown} {
		if got := printed(t, Printer{Format: format, Width: 80}, result(t, names...)); strings.ContainsAny(got, "\x1b\u009b") {
			t.Errorf("%s sends control characters to a terminal: %q", format, got)
		}
	}
}

func TestTableFitsEveryTerminal(t *testing.T) {
	names := slices.Repeat([]string{"main > " + strings.Repeat("計算 > ", 40) + "leaf", "f"}, 7)
	for width := 20; width < 130; width++ {
		out := printed(t, Printer{Format: Table, Width: width}, result(t, names...))
		body, footer, _ := strings.Cut(out, "(14 rows")
		for line := range strings.Lines(body) {
			if text.Width(line) > width {
				t.Fatalf("wider than %d: %q", width, line)
			}
		}
		if !strings.Contains(body, "-1000000000000\n") || !strings.Contains(body, "leaf") || !strings.Contains(footer, "cut") {
			t.Fatalf("at width %d, a number, the end of a path or the note is lost:\n%s", width, out)
		}
	}
}

func TestTableCutsNothingInAPipe(t *testing.T) {
	long := strings.Repeat("x", 5000)
	names := append(slices.Repeat([]string{"f"}, sampleRows+5), long)
	if out := printed(t, Printer{Format: Table}, result(t, names...)); !strings.Contains(out, long) || strings.Count(out, "\n") != len(names)+2 {
		t.Error("a row after the sample is cut or lost")
	}
}

func TestColumnarFormatsReadBack(t *testing.T) {
	const want = `["a" "b"] [-1 -10]`
	stream, err := ipc.NewReader(strings.NewReader(printed(t, Printer{Format: Arrow}, result(t, "a", "b"))))
	if err != nil || !stream.Next() {
		t.Fatal(err)
	}
	file, err := ipc.NewFileReader(strings.NewReader(printed(t, Printer{Format: Arrow, ToFile: true}, result(t, "a", "b"))))
	if err != nil {
		t.Fatal(err)
	}
	fromFile, err := file.RecordBatch(0)
	if err != nil {
		t.Fatal(err)
	}
	parquet := strings.NewReader(printed(t, Printer{Format: Parquet}, result(t, "a", "b")))
	table, err := pqarrow.ReadTable(t.Context(), parquet, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	fromParquet := []arrow.Array{table.Column(0).Data().Chunk(0), table.Column(1).Data().Chunk(0)}
	for _, columns := range [][]arrow.Array{stream.RecordBatch().Columns(), fromFile.Columns(), fromParquet} {
		if got := fmt.Sprint(columns[0], " ", columns[1]); got != want || columns[1].DataType().ID() != arrow.INT64 {
			t.Errorf("got %s", got)
		}
	}
}

type failingRows struct{ array.RecordReader }

var errLate = errors.New("late failure")

func (failingRows) Err() error { return errLate }

func TestAPartIsNotValidJSON(t *testing.T) {
	var out bytes.Buffer
	p := Printer{Out: &out, Format: JSON}
	if err := p.Print(failingRows{result(t, "a")}); !errors.Is(err, errLate) || json.Valid(out.Bytes()) {
		t.Errorf("got %v and %s", err, &out)
	}
}

func TestUniqueNames(t *testing.T) {
	var fields []arrow.Field
	for _, name := range []string{"a", "a", "a_1", "a", "b"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.Null})
	}
	if got := uniqueNames(arrow.NewSchema(fields, nil)); !slices.Equal(got, []string{"a", "a_2", "a_1", "a_3", "b"}) {
		t.Errorf("got %v", got)
	}
}

func FuzzJSONString(f *testing.F) {
	f.Add("\"\\\n\x00\u2028é\xff😀")
	f.Fuzz(func(t *testing.T, s string) {
		var back string
		if err := json.Unmarshal(appendJSONString(nil, s), &back); err != nil || back != string([]rune(s)) {
			t.Errorf("came back as %q, %v", back, err)
		}
	})
}
