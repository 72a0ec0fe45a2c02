package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// givenPart is a part that a merge was given.
type givenPart struct {
	*schemas.Part
	dir    string
	shards numbers.Set
}

func (p givenPart) snapshot() string {
	return filepath.Join(p.dir, filepath.FromSlash(p.Snapshot.Path))
}

func shardsOf(part *schemas.Part) string {
	set, _ := numbers.Parse(part.Shards)
	return fmt.Sprintf("%s of %d", nameShards(set), part.Of)
}

func nameShards(set numbers.Set) string {
	list := set.Abridged(12)
	if strings.ContainsAny(list, ",-") {
		return "shards " + list
	}
	return "shard " + list
}

func isWhole(dir string, part *schemas.Part) bool {
	db, err := store.Open(dir)
	return err == nil && db.Close() == nil && store.CheckSnapshot(dir, part) == nil
}

// A shard that fails writes no part, but leaves its reason in a hidden file beside where that would be.
type failure struct {
	schemas.Part
	Name, Cause string
}

const failureSuffix = ".hpcq-failed"

func failurePath(dest string) string {
	return filepath.Join(filepath.Dir(dest), "."+filepath.Base(dest)+failureSuffix)
}

// recordOutcome can do without its file: the part is then missing, with no reason given.
func recordOutcome(dest string, part schemas.Part, err error) {
	if err == nil {
		_ = os.Remove(failurePath(dest))
		return
	}
	cause := err.Error()
	if errors.Is(err, context.Canceled) {
		cause = "it was interrupted"
	}
	text, _ := json.Marshal(failure{part, filepath.Base(dest), cause})
	_ = os.WriteFile(failurePath(dest), text, 0o666)
}

func readFailure(path string) (f failure, ok bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return f, false
	}
	text, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(text, &f) == nil
	f.Name = filepath.Join(filepath.Dir(path), f.Name)
	return f, ok
}

func (f failure) Error() string {
	return fmt.Sprintf("%s: %s failed: %s", f.Name, shardsOf(&f.Part), f.Cause)
}

// partSet is the parts of a merge, and all that is wrong with them.
type partSet struct {
	parts   []givenPart
	folders []string // in which failures may lie
	faults  []error
}

// findParts returns the parts at paths, or directly within them, in the order of their shards, and what they make together.
func findParts(paths []string, mayBePartial bool) ([]givenPart, schemas.Part, error) {
	var s partSet
	for _, path := range paths {
		s.add(filepath.Clean(path))
	}
	whole := s.dropForeign()
	slices.SortStableFunc(s.parts, func(a, b givenPart) int { return cmp.Compare(a.shards[0].First, b.shards[0].First) })
	present, missing := s.count(whole.Of)
	if whole.Shards = present.String(); len(s.parts) == 0 || !mayBePartial && len(missing) > 0 {
		s.reportMissing(whole, missing, paths)
	}
	const most = 12
	if len(s.faults) > most {
		s.faults = slices.Replace(s.faults, most-1, len(s.faults)-1, fmt.Errorf("… and %d more", len(s.faults)-most))
	}
	return s.parts, whole, errors.Join(s.faults...)
}

func (s *partSet) add(path string) {
	if s.folders = append(s.folders, filepath.Dir(path)); s.addDatabase(path) {
		return
	}
	entries, err := os.ReadDir(path)
	s.folders = append(s.folders, path)
	isFolderOfParts := false
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, failureSuffix) || name[0] != '.' && s.addDatabase(filepath.Join(path, name)) {
			isFolderOfParts = true
		}
	}
	switch f, hasFailed := readFailure(failurePath(path)); {
	case isFolderOfParts:
	case hasFailed:
		s.faults = append(s.faults, f)
	case errors.Is(err, fs.ErrNotExist):
		s.faults = append(s.faults, fmt.Errorf("%s does not exist: its shard has not finished", path))
	default:
		s.faults = append(s.faults, fmt.Errorf("%s is no part and holds none: 'hpcq ingest --shard' makes them", path))
	}
}

// addDatabase reports whether dir is a database, sound or not.
func (s *partSet) addDatabase(dir string) bool {
	manifest, err := schemas.ReadManifest(dir)
	switch {
	case errors.Is(err, schemas.ErrNotDatabase):
		return false
	case err != nil:
	case manifest.Part == nil:
		err = fmt.Errorf("%s is a whole database, not a part; to join runs, ingest them together", dir)
	default:
		p := givenPart{Part: manifest.Part, dir: dir}
		var ok bool
		if p.shards, ok = numbers.Parse(p.Shards); !ok || p.Of > MaxShards || slices.ContainsFunc(p.shards, func(r numbers.Range) bool { return r.Last >= int64(p.Of) }) {
			err = fmt.Errorf("%s is damaged: there are no shards %q of %d", dir, p.Shards, p.Of)
			break
		}
		if info, failed := statWithin(dir, p.Snapshot.Path); failed != nil || !info.Mode().IsRegular() || info.Size() != p.Snapshot.Bytes {
			err = fmt.Errorf("%s is damaged: %s is missing or has another size; run %s again", dir, p.Snapshot.Path, shardsOf(p.Part))
		}
		s.parts = append(s.parts, p)
	}
	if err != nil {
		s.faults = append(s.faults, err)
	}
	return true
}

// statWithin follows no link that leads out of dir.
func statWithin(dir, name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}

// dropForeign keeps the parts of the ingest that most belong to, and returns that.
func (s *partSet) dropForeign() (whole schemas.Part) {
	ingestOf := func(p givenPart) schemas.Part { return schemas.Part{Ingest: p.Ingest, Of: p.Of} }
	votes, example := map[schemas.Part]int{}, ""
	for _, p := range s.parts {
		if votes[ingestOf(p)]++; votes[ingestOf(p)] > votes[whole] {
			whole, example = ingestOf(p), p.dir
		}
	}
	s.parts = slices.DeleteFunc(s.parts, func(p givenPart) bool {
		if p.Ingest != whole.Ingest {
			s.faults = append(s.faults, fmt.Errorf("%s belongs to another ingest than %s: the input files, the options or the version of hpcq differ", p.dir, example))
		} else if p.Of != whole.Of {
			s.faults = append(s.faults, fmt.Errorf("%s belongs to another ingest than %s: one of %d shards, not of %d", p.dir, example, p.Of, whole.Of))
		}
		return ingestOf(p) != whole
	})
	return whole
}

// count reports the shards that are there twice.
func (s *partSet) count(shards int) (present, missing numbers.Set) {
	holders := make([]string, shards)
	for _, p := range s.parts {
		var repeated numbers.Set
		other := ""
		for _, r := range p.shards {
			for shard := r.First; shard <= r.Last; shard++ {
				if holders[shard] != "" {
					repeated, other = append(repeated, numbers.Range{First: shard, Last: shard}), holders[shard]
				}
				holders[shard] = p.dir
			}
		}
		if present = append(present, p.shards...); other != "" {
			s.faults = append(s.faults, fmt.Errorf("%s repeats %s of %d, which %s holds too", p.dir, nameShards(repeated), shards, other))
		}
	}
	for shard, holder := range holders {
		if holder == "" {
			missing = append(missing, numbers.Range{First: int64(shard), Last: int64(shard)})
		}
	}
	return present, missing
}

func (s *partSet) reportMissing(whole schemas.Part, missing numbers.Set, paths []string) {
	slices.Sort(s.folders)
	for _, folder := range slices.Compact(s.folders) {
		entries, _ := os.ReadDir(folder) // reasons are a courtesy
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), failureSuffix) {
				continue
			}
			f, ok := readFailure(filepath.Join(folder, entry.Name()))
			shards, _ := numbers.Parse(f.Shards)
			isOurs := f.Ingest == whole.Ingest && f.Of == whole.Of && len(shards) == 1 && missing.Has(shards[0].First)
			if ok && (isOurs || len(s.parts) == 0 && slices.Contains(paths, folder)) && !slices.Contains(s.faults, error(f)) {
				s.faults = append(s.faults, f)
			}
		}
	}
	if len(missing) > 0 {
		s.faults = append(s.faults, fmt.Errorf("missing: %s of %d. Run the sharded ingest again, which redoes only what is missing; or merge a stage with --partial", nameShards(missing), whole.Of))
	} else if len(s.faults) == 0 {
		s.faults = append(s.faults, errors.New("there is no part to merge"))
	}
}

// RemovePart removes a part, but not what a user has put in it.
func RemovePart(dir string) { publish.Remove(dir) }

// RemoveLeftovers clears a folder of parts, in which no worker writes any longer, of what failed and killed ones have left.
func RemoveLeftovers(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); strings.HasSuffix(path, failureSuffix) {
			_ = os.Remove(path) // it does no harm
		} else if scratch.IsName(entry.Name()) {
			_ = scratch.Remove(path)
		}
	}
}
