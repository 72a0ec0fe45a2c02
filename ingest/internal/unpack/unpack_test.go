package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/hpcq/hpcq/internal/limits"
)

func packed(t testing.TB, content []byte) map[string][]byte {
	t.Helper()
	all := map[string][]byte{}
	for name, open := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(out io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(out), nil },
		"zstd": func(out io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(out) },
		"xz":   func(out io.Writer) (io.WriteCloser, error) { return xz.NewWriter(out) },
	} {
		var out bytes.Buffer
		packer, err := open(&out)
		if err == nil {
			_, err = packer.Write(content)
			err = errors.Join(err, packer.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
		all[name] = out.Bytes()
	}
	return all
}

func drain(file []byte, size int64) (int64, error) {
	content, err := Open(bytes.NewReader(file), size)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return io.Copy(io.Discard, content)
}

func TestGrowthIsBounded(t *testing.T) {
	const part = 1 << 20
	for name, one := range packed(t, make([]byte, part)) {
		if size, err := drain(one, int64(len(one))); size != part || err != nil {
			t.Errorf("%s: %d bytes, %v", name, size, err)
		}
		// Streams may follow each other, and a size of 0 leaves only what is free.
		if size, err := drain(bytes.Repeat(one, 1000), 0); !errors.Is(err, ErrGrowth) || size > limits.FreeGrowth+part {
			t.Errorf("%s: %d bytes, %v", name, size, err)
		}
	}
}

func TestWindowOfXZIsBounded(t *testing.T) {
	file := packed(t, []byte("content"))["xz"]
	block := file[12:24]
	block[4] = 40 // 4 GiB
	binary.LittleEndian.PutUint32(block[8:], crc32.ChecksumIEEE(block[:8]))
	if _, err := drain(file, 0); !errors.Is(err, errWindow) {
		t.Error(err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range packed(f, []byte("main;solve 42\nmain;solve 42\n")) {
		f.Add(seed)
	}
	f.Add([]byte("BZh9\x17\x72\x45\x38\x50\x90\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if size, _ := drain(file, int64(len(file))); size > Room(int64(len(file)))+1<<20 {
			t.Errorf("%d bytes came out", size)
		}
	})
}
