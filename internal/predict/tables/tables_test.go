package tables_test

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/predict/tables"
)

func file(content string) tables.File {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

const plain = "workload,batch,fused,hardware,throughput\ngröße,32,1,a,1234.5\ngröße,,0,b,0.25\n"

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	want := predict.Table{Features: []string{"batch", "fused"}, Rows: []predict.Row{
		{Workload: "größe", Hardware: "a", Throughput: 1234.5, Features: []predict.Value{predict.Number(32), predict.Number(1)}},
		{Workload: "größe", Hardware: "b", Throughput: 0.25, Features: []predict.Value{{}, predict.Number(0)}},
	}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"plain":            plain,
		"UTF-16 with tabs": utf16,
		"Windows-1252":     strings.ReplaceAll(plain, "öß", "\xf6\xdf"),
		"CR":               strings.ReplaceAll(plain, "\n", "\r"),
		"a title":          "Workload\n\"Throughput, by hardware\n,,,,\n" + plain + ",,,,\n# exported in May\n",
		"German":           "sep=;\r\nWORKLOAD;batch;fused;Hardware;Throughput (1/s);\r\ngröße;32;TRUE;a;1.234,5;\r\n;;;;;\r\ngröße;n/a;FALSE;b;0,25;",
		"pandas":           ",workload,batch,fused,hardware,throughput\n0,größe,32.0,True,a,\"1,234.5\"\n1,größe,NaN,False,b,2.5e-1\n",
		"joined":           strings.Replace(plain, "\ngröße,,", "\nworkload,batch,fused,hardware,throughput\ngröße,,", 1),
	} {
		if got, err := tables.History(t.Context(), file(content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestATitleIsNotTakenForTheHeader(t *testing.T) {
	for content, want := range map[string]string{
		"Workload, May\nworkload,batch\nbert,8\n":                     "[batch] bert",
		"Workload, May\nexported by hand\n\nworkload;batch\nbert;8\n": "[batch] bert",
		"Workload, May, draft\nworkload\nbert\n":                      "[] bert",
		"Workload\nworkload\nbert\n":                                  "[] bert",
		"workload,batch\nWorkload,8\n":                                "[batch] Workload",
		"workload\nWorkload (new)\n":                                  "[] Workload (new)",
		"workload,hardware\nWorkload (new),L4\n":                      "[] Workload (new)",
	} {
		jobs, err := tables.Jobs(t.Context(), file(content))
		if err != nil || len(jobs.Rows) != 1 || fmt.Sprint(jobs.Features, " ", jobs.Rows[0].Workload) != want {
			t.Errorf("%q: got %+v, %v, want %s", content, jobs, err, want)
		}
	}
	if got := fmt.Sprint(tables.Prices(t.Context(), file("Hardware, May\nhardware,price\na,2\n"))); got != "[{a 2}] <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestRefusals(t *testing.T) {
	const header = "workload,hardware,throughput\n"
	for content, want := range map[string]string{
		"":                          "it is empty",
		"a,b\n1,2\n":                "no line names the columns: workload, hardware, throughput",
		"workload,gpu,throughput\n": "line 1: it has no column hardware, only: workload, gpu, throughput",
		"Workload," + header:        "two columns called workload",
		header:                      "no row has a throughput",
		header + "x,a,fast\n":       `line 2: throughput is "fast", which is not a number`,
		header + "x,a,true\n":       `line 2: throughput is "true", which is not a number`,
		header + "\nx,a,-1\n":       "line 3: throughput cannot be -1",
		header + "x,a,1,5\n":        "line 2: it has 4 cells, but the header has 3",
		header + "x,a,1\n,b,2\n":    "line 3: it names no workload",
		header + "Total,,3\n":       "Total has a throughput, but no hardware",
		header + "x,a,1\n\"y,a,2":   "it ends within line 3",
		"PK\x03\x04":                "save the table as CSV",
		"PAR1 cut":                  "damaged Parquet data",
		`{"workload": "x"}`:         "neither CSV nor Parquet",

		"workload;hardware;throughput\nx;a;1.234\n":                   "whether 1.234 has a decimal mark",
		"workload,hardware,throughput (old),throughput (new)\n":       "could be column throughput",
		strings.Repeat(",", 300) + header:                             "at most 256",
		"workload,hardware,throughput,note\nx,a,1,\"open\ny,a,2,ok\n": "line 2: a cell runs over several rows",
	} {
		if _, err := tables.History(t.Context(), file(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

func TestPrices(t *testing.T) {
	for content, want := range map[string]string{
		"hardware,price\na,$2.50\nb,\nA,2.5\n":            "[{a 2.5}] <nil>",
		"Hardware;vendor;Cost per hour\na;x;2,50 €\n":     "[{a 2.5}] <nil>",
		"hardware,usd\na,2\n":                             "[{a 2}] <nil>",
		"hardware,spot price,list price\na,1,2\n":         "no column price",
		"hardware,price\na,0\n":                           "line 2: a costs nothing",
		"hardware,price\nNVIDIA L4,1\nb,1\nnvidia-l4,2\n": "line 4: nvidia-l4 is listed twice",
	} {
		if got := fmt.Sprint(tables.Prices(t.Context(), file(content))); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

// Whatever is read as a table can be predicted from, and written as JSON.
func FuzzTables(f *testing.F) {
	f.Add(plain)
	f.Add("hardware;price;fp32_tflops;workload;throughput;flops;bytes\nT4;1,5;8;x;2;1e300;-1\nb;2;;x;1e-90;0;7\nc;1;1e99;y;;;\n")
	f.Fuzz(func(t *testing.T, content string) {
		var in predict.Input
		var err error
		if in.History, err = tables.History(t.Context(), file(content)); err != nil {
			return
		}
		in.Jobs, _ = tables.Jobs(t.Context(), file(strings.ReplaceAll(content, "x", "j")))
		in.Prices, _ = tables.Prices(t.Context(), file(content))
		in.Specs, _ = tables.Specs(t.Context(), file(content))
		fleet, err := predict.NewFleet(in)
		if err != nil {
			return
		}
		all, err := fleet.Predict(t.Context())
		evaluation, _ := fleet.Evaluate(t.Context())
		if _, jsonErr := json.Marshal([]any{all, evaluation}); err != nil || jsonErr != nil {
			t.Fatal(err, jsonErr)
		}
		for _, p := range all {
			if (p.Rank == nil) == (p.Reason == "") || p.Rank != nil && p.Throughput == nil || p.Low != nil && p.High != nil && !(*p.Low <= *p.Throughput && *p.Throughput <= *p.High) {
				t.Errorf("%+v is neither an answer nor a refusal", p)
			}
		}
	})
}
