package kineto_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/ingest/internal/kineto"
	"github.com/hpcq/hpcq/schemas"
)

// timed is what must not change about an event. Its times are in ns.
type timed struct {
	name          string
	start, length int64
}

type generated struct {
	timed
	text string
}

// generate makes calls on two threads that nest, overlap and tie, with the GPU work of some.
func generate(random *rand.Rand, count int) (events []generated) {
	const origin, grain = 4458676522690650, 250 // arithmetic in float64 µs gets these wrong
	add := func(cat, name string, tid int, args string) {
		e := timed{name, origin + grain*random.Int64N(int64(count)), grain * random.Int64N(12)}
		events = append(events, generated{e, fmt.Sprintf(
			"{\n    \"ph\": \"X\", \"cat\": %q, \"name\": %q, \"pid\": 1, \"tid\": %d,\n    \"ts\": %d.%03d, \"dur\": %d.%03d,\n    \"args\": {%s}\n  }",
			cat, name, tid, e.start/1000, e.start%1000, e.length/1000, e.length%1000, args)})
	}
	for id := 1; len(events) < count; id++ {
		switch tid := 1 + random.IntN(2); random.IntN(5) {
		case 0:
			add("kernel", fmt.Sprintf("k<%d>", id%3), 7, fmt.Sprintf(`"device": 0, "stream": %d, "grid": [%d, 1, 1], "correlation": %d`, 6+tid, id, id))
			add("cuda_runtime", "cudaLaunchKernel", tid, correlation(id))
		case 1:
			add("python_function", []string{`C:\a.py(1): f`, `say "é", {b}`}[id%2], tid, "")
		default:
			add("cpu_op", fmt.Sprint("op", id%4), tid, fmt.Sprintf(`"Input Dims": [[%d]], "Sequence number": %d, "Fwd thread id": %d`, id, id/8, tid-1))
		}
	}
	return events
}

const (
	opening = "{\"schemaVersion\": 1,\n\"traceEvents\": [\n  "
	between = ",\n  "
	closing = "\n], \"baseTimeNanoseconds\": 1711964646000000000}"
)

func textOf(events []generated) string {
	texts := make([]string, len(events))
	for i, e := range events {
		texts[i] = e.text
	}
	return opening + strings.Join(texts, between) + closing
}

// relative sorts events and counts their time from the first.
func relative(events []timed) []timed {
	slices.SortFunc(events, func(a, b timed) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.length, b.length), cmp.Compare(a.name, b.name))
	})
	for i := range slices.Backward(events) {
		events[i].start -= events[0].start
	}
	return events
}

func wantEvents(t *testing.T, what string, db *ingesttest.DB, events []generated) {
	t.Helper()
	var got, wanted []timed
	for _, s := range ingesttest.Rows(db, schemas.Spans) {
		got = append(got, timed{db.Tree.Frame(cct.ID(s.CtxID)).RawName, s.StartNS, s.EndNS - s.StartNS})
	}
	for _, e := range events {
		wanted = append(wanted, e.timed)
	}
	ingesttest.Equal(t, what, relative(got), relative(wanted))
}

var trailingZeros = regexp.MustCompile(`(\.\d+?)0+\b`)

// reserialise writes text as a JSON library would: keys sorted, other escapes and spaces, 7.55 for 7.550.
func reserialise(t *testing.T, text, indent string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(trailingZeros.ReplaceAllString(text, "$1")))
	decoder.UseNumber()
	must(t, decoder.Decode(&value))
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	must(t, encoder.Encode(value))
	return out.String()
}

// shuffled leaves events of one interval in their order, which says which is the outer.
func shuffled(random *rand.Rand, events []generated) []generated {
	ties := map[[2]int64][]generated{}
	for _, e := range events {
		key := [2]int64{e.start, e.length}
		ties[key] = append(ties[key], e)
	}
	out := make([]generated, len(events))
	for i, from := range random.Perm(len(events)) {
		key := [2]int64{events[from].start, events[from].length}
		out[i], ties[key] = ties[key][0], ties[key][1:]
	}
	return out
}

func TestLayoutAndOrderChangeNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		events := generate(random, 150)
		original := load(t, textOf(events))
		wantEvents(t, fmt.Sprint("seed ", seed), original, events)
		wantSame(t, fmt.Sprint("shuffled, seed ", seed), load(t, textOf(shuffled(random, events))), original)
		rewritten := load(t, reserialise(t, textOf(events), strings.Repeat("\t", int(seed%2))))
		wantEvents(t, fmt.Sprint("re-serialised, seed ", seed), rewritten, events)
		want(t, "its call paths", spans(rewritten), spans(original)...)
	}
}

// Each cut is a rank of its own, so that one ingest can try every byte.
func TestACutAtAnyByteKeepsEveryWholeEvent(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		events := generate(rand.New(rand.NewPCG(seed, 2)), 6)
		text := textOf(events)
		var files []string
		for size := range len(text) {
			header := fmt.Sprintf(`{"distributedInfo": {"rank": %d}, `, size)
			files = append(files, fmt.Sprint(size, ".trace.json"), header+text[1:max(size, 1)])
		}
		db := ingesttest.Ingest(t, folder(t, files...))
		profiles, got := ingesttest.Rows(db, schemas.Profiles), map[int][]timed{}
		for _, s := range ingesttest.Rows(db, schemas.Spans) {
			size := int(profiles[s.ProfileID].Rank.Value)
			got[size] = append(got[size], timed{db.Tree.Frame(cct.ID(s.CtxID)).RawName, s.StartNS, s.EndNS - s.StartNS})
		}
		for size := range len(text) {
			var whole []timed
			end := len(opening) - len(between)
			for _, e := range events {
				if end += len(between) + len(e.text); end <= size {
					whole = append(whole, e.timed)
				}
			}
			ingesttest.Equal(t, fmt.Sprintf("seed %d, cut after %q", seed, text[max(size-30, 0):size]), relative(got[size]), relative(whole))
		}
		ingesttest.Equal(t, "cuts that are reported", len(db.Problems("cut_file"))+len(db.Problems("cut_profile")) >= len(text), true)
		for _, input := range ingesttest.Rows(db, schemas.Inputs) {
			if input.StartNS.Value > 1e16 {
				t.Errorf("%s has taken a part of the base time for the whole", input.Path)
			}
		}
	}
}

func TestTablesDependOnTheEventsAlone(t *testing.T) {
	t.Parallel()
	// More than the scanner hands to one worker.
	events := generate(rand.New(rand.NewPCG(1, 3)), 20_000)
	text := textOf(events)
	input := folder(t, "trace.json", text)
	original := loadWith(t, ingest.Options{Threads: 1}, input)
	wantEvents(t, "events", original, events)

	var gzipped bytes.Buffer
	packer := gzip.NewWriter(&gzipped)
	_, err := packer.Write([]byte(text))
	must(t, cmp.Or(err, packer.Close()))
	wantSame(t, "gzip, four threads", loadWith(t, ingest.Options{Threads: 4, Stdin: &gzipped}, "-"), original)
	wantSame(t, "zstd, spilled", loadWith(t, ingest.Options{Memory: 1 << 20}, folder(t, "packed", string(zstd.EncodeTo(nil, []byte(text))))), original)
}

func FuzzRead(f *testing.F) {
	sample, err := os.ReadFile(testdata + "/pytorch/generated-gpu/trace.json")
	must(f, err)
	ingesttest.Fuzz(f, kineto.Reader{}, "trace.json", string(sample), textOf(generate(rand.New(rand.NewPCG(1, 4)), 5)),
		traceOf(half("B", "step[DECODE bs=1]", 1, 0), half("E", "", 1, 5), half("C", "c", 1, 2), kernel("k", 0, -1, 0), op("a", 1, 1, `"Call stack":"a.py(1): f"`)))
}
