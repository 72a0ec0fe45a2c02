package schemas

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
)

// FormatVersion is the version of the databases that this build writes. A new table, a new key of the
// manifest, and a nullable column at the end of a table need no new version: see docs/database.md.
const FormatVersion = 1

// FormatName marks a manifest as hpcq's.
const FormatName = "hpcq"

// ManifestName is the file whose replacement commits a database.
const ManifestName = "manifest.json"

const maxManifestBytes = 64 << 20

// ErrNotDatabase is returned for a path that holds no hpcq manifest.
var ErrNotDatabase = errors.New("not an hpcq database")

// ErrNewerFormat is returned for a database of a later FormatVersion.
var ErrNewerFormat = errors.New("upgrade hpcq")

// Manifest lists the files that make up a database. Other files in the folder
// are no part of it.
type Manifest struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
	// WrittenBy names the release, for people.
	WrittenBy string `json:"written_by,omitempty"`
	// Generation follows from the content and is a part of every file's name.
	Generation string `json:"generation"`
	// Tables may hold those of later releases. One that it lacks is empty.
	Tables map[string][]File `json:"tables"`
	// Part is nil unless the database holds only some shards of an ingest.
	Part *Part `json:"part,omitempty"`
	// IsSealed says that the file ended with its checksum. One that another program has rewritten does not.
	IsSealed bool `json:"-"`
}

// Part says which share of an ingest a database holds.
type Part struct {
	// Ingest is the same in all parts that were made of the same files in the same way.
	Ingest string `json:"ingest"`
	Shards string `json:"shards"` // such as "2" or "0-3,8"
	Of     int    `json:"of"`
	// Files changes with the files that the part was made of.
	Files string `json:"files"`
	// Snapshot is what a merge reads: a file in no public format.
	Snapshot File `json:"snapshot"`
}

// File is one Parquet file of a table. A table's rows are those of its files, in order.
type File struct {
	Path   string `json:"path"` // relative to the database, with slashes
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Rows returns the number of rows of a table.
func (m *Manifest) Rows(table string) int64 {
	var rows int64
	for _, file := range m.Tables[table] {
		rows += file.Rows
	}
	return rows
}

// Bytes returns the size of all files.
func (m *Manifest) Bytes() int64 {
	var size int64
	for _, files := range m.Tables {
		for _, file := range files {
			size += file.Bytes
		}
	}
	return size
}

// sealLines end a manifest. They give the SHA-256 of all the lines before them.
const sealLines = "  \"manifest_sha256\": \"%x\"\n}\n"

// Encode returns the content of the manifest's file.
func (m *Manifest) Encode() ([]byte, error) {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return nil, err
	}
	text = append(bytes.TrimSuffix(text, []byte("\n}")), ",\n"...)
	return fmt.Appendf(text, sealLines, sha256.Sum256(text)), nil
}

var (
	formatMark   = regexp.MustCompile(`^\s*\{\s*"format"\s*:\s*"` + FormatName + `"`)
	seal         = regexp.MustCompile(`^  "manifest_sha256": "[0-9a-f]{64}"\n\}\n$`)
	tableFile    = regexp.MustCompile(`^([a-z][0-9a-z_]*)/[0-9a-z-]+\.parquet$`)
	firstFile    = regexp.MustCompile(`^[0-9a-f]{16}-0000\.parquet$`)
	snapshotFile = regexp.MustCompile(`^part/[0-9a-z-]+\.snapshot$`)
)

// ReadManifest reads and checks the manifest of the database in dir. The error
// wraps ErrNotDatabase if dir is something else, but not if it is a damaged database.
func ReadManifest(dir string) (*Manifest, error) {
	path := filepath.Join(dir, ManifestName)
	data, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, withoutManifest(dir, "is missing")
	} else if err != nil {
		return nil, err
	}
	var m Manifest
	err = json.Unmarshal(data, &m)
	if m.Format != FormatName && !formatMark.Match(data) {
		return nil, withoutManifest(dir, "is damaged")
	}
	if m.Version > FormatVersion {
		return nil, fmt.Errorf("%s has format version %d and this hpcq reads up to %d: %w", dir, m.Version, FormatVersion, ErrNewerFormat)
	}
	if err == nil {
		err = m.validate()
	}
	if err == nil {
		err = m.checkSeal(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return &m, nil
}

// withoutManifest tells a database that has lost its manifest from any other folder.
func withoutManifest(dir, fault string) error {
	for _, table := range []*Table{Contexts.Table, Runs.Table} {
		entries, _ := os.ReadDir(filepath.Join(dir, table.Name))
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return firstFile.MatchString(e.Name()) }) {
			return fmt.Errorf("%s: %w", dir, ErrNotDatabase)
		}
	}
	return fmt.Errorf("%s %s: ingest the database's input again with --force", filepath.Join(dir, ManifestName), fault)
}

func (m *Manifest) checkSeal(data []byte) error {
	at := max(len(data)-len(fmt.Sprintf(sealLines, [sha256.Size]byte{})), 0)
	if m.IsSealed = seal.Match(data[at:]); m.IsSealed && string(data[at:]) != fmt.Sprintf(sealLines, sha256.Sum256(data[:at])) {
		return errors.New("it does not match its checksum")
	}
	return nil
}

func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxManifestBytes))
}

func (m *Manifest) validate() error {
	if m.Version < 1 {
		return errors.New("it has no format version")
	}
	for _, table := range []*Table{Runs.Table, Frames.Table, Contexts.Table, Outline.Table} { // these are never empty
		if len(m.Tables[table.Name]) == 0 {
			return fmt.Errorf("it lists no file for table %s", table.Name)
		}
	}
	if m.Part != nil && !snapshotFile.MatchString(m.Part.Snapshot.Path) {
		return fmt.Errorf("%q is not the snapshot of a part", m.Part.Snapshot.Path)
	}
	for name, files := range m.Tables {
		for _, file := range files {
			if match := tableFile.FindStringSubmatch(file.Path); match == nil || match[1] != name {
				return fmt.Errorf("%q is not a file of table %q", file.Path, name)
			}
		}
	}
	return nil
}
