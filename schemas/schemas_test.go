package schemas

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryColumnIsTypedAndDocumented(t *testing.T) {
	seen := map[string]bool{}
	for _, table := range Tables() {
		for _, c := range table.Columns {
			name := table.Name + "." + c.Name
			if seen[name] || c.Name == "" || c.Doc == "" || c.Type == nil || c.Encoding == Delta && !strings.Contains(c.SQLType(), "INT") {
				t.Errorf("%s is repeated or ill-declared: %+v", name, c)
			}
			seen[name] = true
		}
	}
}

func goodManifest(t testing.TB) string {
	t.Helper()
	m := Manifest{Format: FormatName, Version: 1, Tables: map[string][]File{}}
	for _, table := range Tables() {
		m.Tables[table.Name] = []File{{Path: table.Name + "/0.parquet", Rows: 2}, {Path: table.Name + "/1.parquet", Rows: 3}}
	}
	text, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readManifestOf(t *testing.T, dir, text string) (*Manifest, error) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, ManifestName), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadManifest(dir)
}

func TestReadManifest(t *testing.T) {
	dir, good := t.TempDir(), goodManifest(t)
	if _, err := ReadManifest(dir); !errors.Is(err, ErrNotDatabase) {
		t.Errorf("an empty folder gave %v", err)
	}
	if m, err := readManifestOf(t, dir, good); err != nil || m.Rows("costs") != 5 {
		t.Errorf("got %+v, %v", m, err)
	}
	for text, want := range map[string]string{
		`{"name": "web app"}`: "not an hpcq database",
		`[1, 2]`:              "not an hpcq database",
		good[:len(good)/2]:    "is damaged",
		strings.Replace(good, `_version":1`, `_version":999`, 1):      "upgrade hpcq",
		strings.Replace(good, `_version":1`, `_version":0`, 1):        "no format version",
		strings.Replace(good, `"frames":`, `"other":`, 1):             "no file for table frames",
		strings.Replace(good, `"costs/0.`, `"costs/../../mine/0.`, 1): "is not a file of table",
	} {
		_, err := readManifestOf(t, dir, text)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNotDatabase) != (want == ErrNotDatabase.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzManifest(f *testing.F) {
	dir := f.TempDir()
	f.Add(goodManifest(f))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := readManifestOf(t, dir, text)
		if err != nil {
			return
		}
		for table, files := range m.Tables {
			for _, file := range files {
				if !filepath.IsLocal(file.Path) || filepath.Dir(file.Path) != table {
					t.Fatalf("table %q has the file %q", table, file.Path)
				}
			}
		}
	})
}

func TestNoFlippedBitOfAManifestGoesUnnoticed(t *testing.T) {
	m, dir := Manifest{Format: FormatName, Version: 1, Generation: "0f", Tables: map[string][]File{}}, t.TempDir()
	for _, name := range []string{"run", "frames", "contexts", "outline"} {
		m.Tables[name] = []File{{Path: name + "/0.parquet", Rows: 2, Bytes: 4, SHA256: "0f"}}
	}
	text, err := m.Encode()
	if got, failure := readManifestOf(t, dir, string(text)); err != nil || failure != nil || !got.IsSealed {
		t.Fatal(got, err, failure)
	}
	for at := range text {
		for _, bit := range []byte{1, 1 << 5} {
			text[at] ^= bit
			if got, err := readManifestOf(t, dir, string(text)); err == nil && got.IsSealed {
				t.Errorf("accepted: %s", text)
			}
			text[at] ^= bit
		}
	}
}
