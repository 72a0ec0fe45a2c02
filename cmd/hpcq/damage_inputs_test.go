package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"database/sql"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	_ "modernc.org/sqlite" // the driver
)

// files are the contents of an input, by their paths below its folder.
type files map[string][]byte

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o777))
	for name, content := range f {
		writeFile(t, filepath.Join(dir, name), content)
	}
}

func (f files) tar(t *testing.T) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range f.names() {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name])), Mode: 0o644}))
		_, err := archive.Write(f[name])
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

func compressed(t *testing.T, how string, content []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	var packer io.WriteCloser
	var err error
	switch how {
	case "gz":
		packer, err = gzip.NewWriterLevel(&out, gzip.BestSpeed)
	case "zst":
		packer, err = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	default:
		packer, err = xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&out)
	}
	must(t, err)
	_, err = packer.Write(content)
	must(t, err)
	must(t, packer.Close())
	return out.Bytes()
}

var (
	// makesSet matches a file whose folder is one input.
	makesSet = regexp.MustCompile(`\.hpcrun$|^meta\.db$|^experiment\.xml$|_kernel_trace\.csv$`)
	isInput  = regexp.MustCompile(`\.(json|csv|txt|folded|pb|hatchet|chrome_trace|tvz|sqlite|db|data|values)(\.gz|\.xz|\.sql)?$`)
	isNote   = regexp.MustCompile(`^expected|\.go\.txt$`)
)

// findInputs returns the files and folders below root that are inputs of at most so many bytes.
func findInputs(t *testing.T, root string, mostBytes int64) (inputs []string) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		members, _ := os.ReadDir(path) // none in a file
		isSet := slices.ContainsFunc(members, func(member fs.DirEntry) bool { return makesSet.MatchString(member.Name()) })
		if isSet || !entry.IsDir() && isInput.MatchString(path) && !isNote.MatchString(entry.Name()) {
			if size := sizeOf(t, path); size > 0 && size <= mostBytes {
				inputs = append(inputs, path)
			}
		}
		if isSet {
			return fs.SkipDir
		}
		return nil
	}))
	return inputs
}

// sizeOf guesses what a file or folder unpacks to.
func sizeOf(t *testing.T, root string) (size int64) {
	t.Helper()
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			if size += info.Size(); strings.HasSuffix(path, ".gz") || strings.HasSuffix(path, ".xz") {
				size += 9 * info.Size()
			}
		}
		return err
	}))
	return size
}

// loadInput returns an input's files unpacked, and with measurements the programs beside them.
func loadInput(t *testing.T, root string) files {
	t.Helper()
	loaded := files{}
	load := func(path string) {
		content, err := os.ReadFile(path)
		must(t, err)
		name, err := filepath.Rel(filepath.Dir(root), path)
		must(t, err)
		switch suffix := filepath.Ext(name); suffix {
		case ".gz":
			in, err := gzip.NewReader(bytes.NewReader(content))
			loaded[strings.TrimSuffix(name, suffix)] = readAll(t, in, err)
		case ".xz":
			in, err := xz.NewReader(bytes.NewReader(content))
			loaded[strings.TrimSuffix(name, suffix)] = readAll(t, in, err)
		case ".sql":
			loaded[strings.TrimSuffix(name, suffix)] = withSQLite(t, nil, func(db *sql.DB) {
				_, err := db.Exec(string(content))
				must(t, err)
			})
		default:
			loaded[name] = content
		}
	}
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			load(path)
		}
		return err
	}))
	if filepath.Base(root) == "measurements" {
		beside, err := os.ReadDir(filepath.Dir(root))
		must(t, err)
		for _, entry := range beside {
			if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == "" {
				load(filepath.Join(filepath.Dir(root), entry.Name()))
			}
		}
	}
	return loaded
}

// withSQLite returns the content of a SQLite file after a change.
func withSQLite(t *testing.T, content []byte, change func(*sql.DB)) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "made.sqlite")
	writeFile(t, path, content)
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)&_pragma=journal_mode(off)&_pragma=page_size(512)")
	must(t, err)
	change(db)
	must(t, db.Close())
	content, err = os.ReadFile(path)
	must(t, err)
	return content
}
