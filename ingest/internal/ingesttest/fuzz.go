package ingesttest

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/ingest/internal/spool"
)

// Fuzz gives a reader files of the given name, as Feed does, starting from seeds that it must recognise.
func Fuzz(f *testing.F, reader sink.Reader, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	feed := Feed(f, reader, name)
	f.Fuzz(func(t *testing.T, content string) { feed(t, content, slices.Contains(seeds, content)) })
}

// Feed returns a function that has a reader read one file. Writing tables takes a hundred times as long
// as reading, so only the seeds and some of the others must also be refused or make a valid database.
func Feed(f *testing.F, reader sink.Reader, name string) func(t *testing.T, content string, isSeed bool) {
	dir := f.TempDir()
	return func(t *testing.T, content string, isSeed bool) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		run := reader.Claim(sink.NewFolder(dir, []string{name}, func(string) bool { return true }))
		if run == nil {
			if isSeed {
				t.Error("a seed is not recognised")
			}
			return
		}
		const memory = 1 << 26
		blocks := spool.New("", memory)
		defer blocks.Close()
		store := sink.NewStore(blocks)
		store.Texts, store.Share = spool.NewTexts("", memory), sink.Share{Threads: 1, Memory: memory}
		defer store.Texts.Close()
		if _, err := store.NewSink().Do(t.Context(), run, 0); err != nil {
			t.Fatal(err)
		}
		if isSeed || crc32.ChecksumIEEE([]byte(content))%128 == 0 {
			_, _ = Try(t, ingest.Options{NoSources: true}, dir)
		}
	}
}
