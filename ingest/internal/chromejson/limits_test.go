package chromejson

import (
	"encoding/json"
	"io"
	"runtime"
	"strings"
	"testing"
)

const eventA, eventB = `{"ph":"X","name":"a"}`, `{"ph":"X","name":"b"}`

func TestSizeLimit(t *testing.T) {
	const view = 500
	event := func(size int) string { return `{"ph":"X","name":"m","x":"` + strings.Repeat("x", size-28) + `"}` }
	long := `[{"a":"` + strings.Repeat(`\"]} `, view) + `"},` + strings.Repeat("[1],", view) + `2]`
	space := strings.Repeat(" ", 3*view)
	for _, c := range []struct{ text, names, kinds string }{
		{"[" + eventA + "," + event(view) + "," + eventB + "]", "amb", ""},
		{"[" + eventA + "," + event(view+1) + "," + eventB + "]", "ab", "garbage"},
		{"[" + space + eventA + space + "," + space + eventB + space + "]" + space, "ab", ""},
		{`{"x":` + long + `,"traceEvents":[` + eventA + `],"y":` + long + `}`, "a", ""},
		{`{"distributedInfo":` + long + `,"traceEvents":[` + eventA + `]}`, "a", "garbage"},
	} {
		if got := scanLimited(t, c.text, view); strings.Join(got.names(), "") != c.names || got.kinds() != c.kinds {
			t.Errorf("%.60s: %q, repairs %q; want %q, %q", c.text, got.names(), got.kinds(), c.names, c.kinds)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for depth, want := range map[int]string{maxDepth: "amb", maxDepth + 1: "ab garbage", 50 * maxDepth: "ab garbage"} {
		got := scanText(t, `{"x":`+nested(depth)+`,"traceEvents":[`+eventA+`,{"ph":"X","name":"m","args":{"x":`+nested(depth-2)+`}},`+eventB+`]}`)
		if summary := strings.TrimSpace(strings.Join(got.names(), "") + " " + got.kinds()); summary != want {
			t.Errorf("depth %d: %q, want %q", depth, summary, want)
		}
	}
}

// The bound is on bytes looked at, which unlike time is the same on every run.
func TestWorkIsLinearOnRepeatedDamage(t *testing.T) {
	const view, size = 4 << 10, 64 << 10
	for _, piece := range []string{
		`{`, `[`, `"`, `,`, `\`, `{"`, `{"a":`, `{"ph":[`, `{"ph":"X","name":"`, `{"name":"a"b `, `{"a":["x"y",`, `{"a":"x"}x`,
		`,"`, `{},[`, `],"x":[`, `,"distributedInfo":"a`, `{"a":"{"name":`, `{"a":"b",,,,,,,,,,,,`, `"\"`,
	} {
		p := newParser(nil, view)
		p.text, p.final = []byte("["+eventA+","+strings.Repeat(piece, size/len(piece))), true
		p.keep, p.header, p.emit = testConfig.Keep, map[string]json.RawMessage{}, func(*Event) {}
		p.run()
		if p.pos != len(p.text) || p.events == 0 || p.looked > 2*debtPaidPerByte*size {
			t.Errorf("%s: at %d of %d with %d events, after looking at %d bytes", piece, p.pos, len(p.text), p.events, p.looked)
		}
	}
}

type repeated struct {
	piece string
	at    int
}

func (r *repeated) Read(buf []byte) (int, error) {
	n := copy(buf, r.piece[r.at:])
	r.at = (r.at + n) % len(r.piece)
	return n, nil
}

func TestMemoryDoesNotGrowWithTheText(t *testing.T) {
	const size = 4 << 20
	many := func(piece string) io.Reader {
		return io.LimitReader(&repeated{piece: strings.Repeat(piece, 100)}, int64(size-size%len(piece)))
	}
	for workers := 1; workers <= 2; workers++ {
		in := io.MultiReader(strings.NewReader(`{"x":[`), many(`"skipped",`), strings.NewReader(`0],"traceEvents":[`),
			many(eventA+","), many("junk "), strings.NewReader(eventB+"]}"))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result, err := scan(t.Context(), in, Config{Workers: workers}, sizes{16 << 10, 16 << 10}, countingDecoder, discard)
		runtime.ReadMemStats(&after)
		if err != nil || result.Events != int64(size/len(eventA+",")+1) {
			t.Fatalf("%d events, %v", result.Events, err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/4 {
			t.Errorf("%d workers allocated %d bytes", workers, allocated)
		}
	}
}
