package chromejson

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func countingDecoder() func([]byte, *Event) []byte {
	return func(out []byte, e *Event) []byte { return append(out, e.Phase) }
}

func discard[T any]([]T) error { return nil }

func TestEncodings(t *testing.T) {
	text, _ := newGenerator(3).validTrace(10)
	for name, e := range map[string]encoding.Encoding{
		"UTF-8 with a mark":    unicode.UTF8BOM,
		"UTF-16LE with a mark": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with a mark": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE":             unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE":             unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		encoded, err := e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		got := scanText(t, encoded)
		checkRecords(t, name, got, libraryRecords(text))
		if got.Repairs != nil {
			t.Errorf("%s: %v", name, got.Repairs)
		}
	}
}

func TestCutGzipStream(t *testing.T) {
	text, ends := newGenerator(0).validTrace(40)
	want := libraryRecords(text)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal("packing failed")
	}
	for size := packed.Len() - 1; size > packed.Len()/4; size -= 97 {
		unpack := func() io.Reader {
			r, err := gzip.NewReader(bytes.NewReader(packed.Bytes()[:size]))
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		readable, _ := io.ReadAll(unpack())
		whole, _ := slices.BinarySearch(ends, len(readable)+1)
		got := scanWith(unpack(), 2, sizes{1000, maxEventBytes})
		checkRecords(t, string(readable), got, want[:whole])
		if cut := (Repair{Cut, 1, int64(len(readable)), "unexpected EOF"}); !slices.Equal(got.Repairs, []Repair{cut}) {
			t.Fatalf("repairs %v, want %v", got.Repairs, cut)
		}
	}
}

type stalled struct{}

func (stalled) Read([]byte) (int, error) { return 0, nil }

func TestReadErrorBeforeAnyEvent(t *testing.T) {
	broken := errors.New("broken")
	for in, want := range map[io.Reader]error{iotest.ErrReader(broken): broken, stalled{}: io.ErrNoProgress} {
		if _, err := Scan(t.Context(), in, Config{}, countingDecoder, discard); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestCommitErrorAndCancelEndAnEndlessScan(t *testing.T) {
	full := errors.New("full")
	for workers := 1; workers <= 3; workers++ {
		for _, want := range []error{full, context.Canceled} {
			ctx, cancel := context.WithCancel(t.Context())
			in := io.MultiReader(strings.NewReader("["), &repeated{piece: eventA + ","})
			commits := 0
			_, err := scan(ctx, in, Config{Workers: workers}, sizes{200, 200}, countingDecoder, func([]byte) error {
				if commits++; commits < 5 {
					return nil
				}
				if errors.Is(want, full) {
					return full
				}
				cancel()
				return nil
			})
			if cancel(); !errors.Is(err, want) || errors.Is(want, full) && commits != 5 {
				t.Errorf("%d workers: %v after %d commits, want %v", workers, err, commits, want)
			}
		}
	}
}

// A rejected guess makes a chunk's events be decoded twice, and no guess leaves
// them all to the seam, which is parsed in turn.
func TestGuessesHoldInEveryLayout(t *testing.T) {
	const count = 400
	for seed := range layouts {
		for _, name := range []unescaped{"sound", `a "b" c`} {
			g := newGenerator(seed)
			g.damaged = true
			event := g.write([]member{{"ph", "X"}, {"name", name}, {"ts", literal("1")}})
			text, _ := g.wrap(slices.Repeat([]string{event}, count), false)
			var decoded atomic.Int64
			result, err := scan(t.Context(), strings.NewReader(text), Config{Workers: 2}, sizes{4000, maxEventBytes},
				func() func([]byte, *Event) []byte {
					return func(out []byte, _ *Event) []byte {
						decoded.Add(1)
						return out
					}
				}, discard)
			if err != nil || result.Events != count || decoded.Load() != count || guessEventStart([]byte(text[len(text)/2:])) < 0 {
				t.Errorf("layout %d, %s: %d events, %d decoded, %v", seed, name, result.Events, decoded.Load(), err)
			}
		}
	}
}
