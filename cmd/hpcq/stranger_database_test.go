package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/hpcq/hpcq/schemas"
)

// bait is obeyed by a terminal, a spreadsheet, a browser or Markdown, unless it is kept as text.
const bait = "=bait\x1b]8;;bait\a\x1b[5m\u009b\u202e\u2066\x7f\r\n</script><bait>\"'`|[a](bait)"

// baiting says which texts of a database get the bait.
type baiting int

const (
	baitUnknownNames baiting = iota // the rules and analyses still find what they look for
	baitNames
	baitEverything // even what hpcq alone would write, so that commands may refuse the database
)

var (
	ownColumn = regexp.MustCompile(`(^|_)(kind|severity|op|type|phase)$`)
	knownText = regexp.MustCompile(`^(aten::|cu|hip|nccl|gloo|torch|autograd|Optimizer|MPI_|<|\[|[a-z0-9_.]+$)|^$`)
)

func (b baiting) apply(table, column, value string) string {
	isName := table == "frames" && !strings.HasPrefix(value, "cu") && !strings.Contains(value, "::") || strings.Contains(column, "host") || table == "sources"
	switch {
	case b < baitEverything && ownColumn.MatchString(column), b == baitUnknownNames && knownText.MatchString(value) && (!isName || value == ""):
		return value
	case strings.HasPrefix(value, `{"`):
		quoted, _ := json.Marshal(bait) // a string always can be
		return "{" + string(quoted) + ":" + string(quoted) + "," + value[1:]
	case b == baitUnknownNames:
		return value + bait
	}
	return bait + value
}

// forge rewrites the texts of a database as a stranger could, with checksums to match.
func forge(t *testing.T, dir string, how baiting) {
	t.Helper()
	manifest, err := schemas.ReadManifest(dir)
	must(t, err)
	for _, table := range schemas.Tables() {
		for i, file := range manifest.Tables[table.Name] {
			if file.Rows == 0 || table.Paged {
				continue
			}
			path := filepath.Join(dir, file.Path)
			content, err := os.ReadFile(path)
			must(t, err)
			content = forgeTable(t, table, content, how)
			writeFile(t, path, content)
			sum := sha256.Sum256(content)
			file.Bytes, file.SHA256 = int64(len(content)), hex.EncodeToString(sum[:])
			manifest.Tables[table.Name][i] = file
		}
	}
	content, err := json.Marshal(manifest)
	must(t, err)
	writeFile(t, filepath.Join(dir, "manifest.json"), content)
}

func forgeTable(t *testing.T, table *schemas.Table, content []byte, how baiting) []byte {
	t.Helper()
	whole, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(content), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	must(t, err)
	columns := make([][]arrow.Array, whole.NumCols())
	for i := range columns {
		for _, chunk := range whole.Column(i).Data().Chunks() {
			if texts, ok := chunk.(*array.String); ok {
				baited := array.NewStringBuilder(memory.DefaultAllocator)
				for row := range texts.Len() {
					if value := how.apply(table.Name, table.Columns[i].Name, texts.Value(row)); value == "" && texts.IsNull(row) {
						baited.AppendNull()
					} else {
						baited.Append(value)
					}
				}
				chunk = baited.NewArray()
			}
			columns[i] = append(columns[i], chunk)
		}
	}
	var out bytes.Buffer
	must(t, pqarrow.WriteTable(array.NewTableFromSlice(whole.Schema(), columns), &out, 1<<17, nil, pqarrow.DefaultWriterProps()))
	return out.Bytes()
}

// strangersInputs together fill nearly every table.
var strangersInputs = map[string][]string{
	"gpu":    {"pytorch/generated-gpu", "damaged/unescaped-names/trace.json", "damaged/overlapping-kernels/trace.json", "advice/scalar-reads/bad.json.gz", "proton", "rocprof/csv"},
	"kernel": {"kernel/pages"},
	"mpi":    {"hpctoolkit/mpi-late-rank/measurements"},
	"values": {"triton-viz/add.tvz", "values/generated.values"},
}

// strangersDatabase makes dir/name of strangersInputs[name].
func strangersDatabase(t *testing.T, dir, name string, how baiting) {
	t.Helper()
	line := []string{"ingest", "-o", name}
	for _, input := range strangersInputs[name] {
		line = append(line, recorded(t, "..", input))
	}
	if made := runCapped(t, dir, line)[0]; made.Status != exitDone {
		t.Fatal(made)
	}
	forge(t, filepath.Join(dir, name), how)
}
