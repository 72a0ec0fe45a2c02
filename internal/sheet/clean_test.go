package sheet

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const plain = "name,ms\n\"größe, f(a;b)\",1.5\ng,2\n"

func clean(t *testing.T, in string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := Clean(t.Context(), &out, strings.NewReader(in))
	return out.String(), err
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write([]byte(plain)); err != nil || zip.Close() != nil {
		t.Fatal("cannot compress")
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tms\r\ngröße, f(a;b)\t1.5\r\ng\t2\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, in := range map[string]string{
		"plain":         plain,
		"BOM and CRLF":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(plain, "\n", "\r"),
		"blanks":        "\nname, ms\n \n\"größe, f(a;b)\", 1.5\n\ng, 2",
		"semicolons":    "name;ms\n\"größe, f(a;b)\";1,5\ng;2\n",
		"Excel's hint":  "sep=|\r\nname|ms\r\ngröße, f(a;b)|1.5\r\ng|2\r\n",
		"Windows-1252":  strings.ReplaceAll(plain, "öß", "\xf6\xdf"),
		"UTF-16 in tab": utf16,
		"gzip":          packed.String(),
	} {
		if got, err := clean(t, in); got != plain || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for in, want := range map[string]string{
		"":                 "it is empty",
		"a,b\n1,2\n3\n":    "line 3 has 1 field, but the first line has 2",
		"a,b\n\"1,2\n":     "line 2",
		"PK\x03\x04\x00":   "neither CSV nor",
		"\x1f\x8b\x08\x00": "unexpected EOF",
	} {
		if _, err := clean(t, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", in, err, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("sep=;\na;b\r\n\"x\"\"\";1,5\n")
	f.Fuzz(func(t *testing.T, in string) {
		out, err := clean(t, in)
		if err != nil {
			return
		}
		if _, err := csv.NewReader(strings.NewReader(out)).ReadAll(); err != nil || !utf8.ValidString(out) {
			t.Errorf("%q is not clean: %v", out, err)
		}
	})
}
