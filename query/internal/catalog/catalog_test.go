package catalog

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const example = `-- First line,
-- second line.
--
-- param n: How
--   many.
-- column id BIGINT: An id.
FROM $db.spans WHERE f($db_number) LIMIT n`

func TestLoad(t *testing.T) {
	all, err := Load(fstest.MapFS{"v/some.sql": {Data: []byte(example)}}, "v/*.sql")
	if err != nil {
		t.Fatal(err)
	}
	d := all[0]
	got := []any{d.Doc, d.Params, d.Columns, Needs(d.Body()), d.SQL(`"old"`, 2)}
	want := []any{
		"First line, second line.", []Field{{"n", "", "How many."}}, []Field{{"id", "BIGINT", "An id."}}, []string{"spans"},
		"CREATE MACRO \"old\".some(n) AS TABLE\nFROM \"old\".spans WHERE f(2) LIMIT n",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestUndocumentedFilesAreRefused(t *testing.T) {
	for _, text := range []string{"SELECT 1", "-- Doc.\nSELECT 1", "-- Doc.\n-- column a INTEGER: A.\n-- column b: B.\nSELECT 1, 2"} {
		if _, err := Load(fstest.MapFS{"bad.sql": {Data: []byte(text)}}, "*"); err == nil || !strings.HasPrefix(err.Error(), "bad.sql: ") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parse("name", text)
		if err == nil && (d.Doc == "" || slices.ContainsFunc(d.Columns, func(c Field) bool { return c.Doc == "" })) {
			t.Errorf("accepted without docs: %+v", d)
		}
	})
}
