package chromejson

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// carelessTexts are not valid when written without escaping.
var carelessTexts = []unescaped{
	`load "train" split`, `lookup["embed"]`, `5" disk`, `"`, `""`, `"quoted"`, `a", "b`, `a","b","c`, `f("x", "y")`,
	`x"}`, `x"}y`, `x"},{y`, `a"},{"b`, `x"}]`, `x"}}`, `x"]`, `x",`, `open{"b`, `close}"b`, `k": v`, `a", "b": 1`,
	`<built {"tile": "wide", "warps": "4"}>(3): call`, `{"name": "n", "id": "7", "pid": 3}`, `[{"a":"b"},{"c":"d"}]`,
	`["a", "b"]`, `C:\dir\`, `ends\`, `proj\utils\net\blocks.py(41): forward`, `D:\data\new "x"\t`, `\\host\share`, `"a\nb"`,
	"line\nbreak", "tab\t\x01", "bad\xff\xfe", "half\xe2\x82", "all\xff\n\\q \"z\"",
}

func (g *generator) damagedTrace(count int) (sound, damaged string) {
	var events [][]member
	for range count {
		var name any = g.awkwardText()
		var args []member
		if g.IntN(2) == 0 {
			name = pick(g, carelessTexts...)
		}
		if g.IntN(4) == 0 {
			word := pick[damagedWord](g, "nan", "-nan(ind)", "inf", "-Infinity", "N/A", "1.#INF", "<no value>", "None", "0x1f")
			args = append(args, member{"rate", pick[any](g, word, []any{literal("1"), word})})
		}
		if g.IntN(4) == 0 {
			text := pick(g, carelessTexts...)
			args = append(args, member{"note", text})
		}
		events = append(events, g.event(name, args...))
	}
	bare := g.IntN(3) == 0
	var texts [2]string
	for i := range texts {
		g.damaged = i == 1
		var written []string
		for _, event := range events {
			written = append(written, g.write(event))
		}
		texts[i], _ = g.wrap(written, bare)
	}
	return texts[0], texts[1] + "\n"
}

func TestUnescapedTextStaysAsWritten(t *testing.T) {
	ph, ts := member{"ph", "X"}, member{"ts", literal("1.5")}
	pid, args := member{"pid", literal("4")}, member{"args", []member{{"k", "v"}}}
	for _, text := range carelessTexts {
		name, note := member{"name", text}, member{"note", text}
		for _, event := range [][]member{
			{ph, name, pid, ts, args},
			{name, ts, ph},
			{ph, ts, args, name},
			{ph, {"name", "n"}, ts, {"args", []member{note, {"device", literal("2")}}}},
			{ph, name, ts, {"args", []member{{"k", "v"}, note}}},
			{{"args", []member{{"list", []any{text}}}}, ph, ts},
		} {
			if event[0].key == "args" && strings.HasPrefix(string(text), `a",`) {
				continue // in a list this reads just as well as two strings
			}
			for seed := range 2 * len(layouts) {
				g := newGenerator(seed)
				bare := seed >= len(layouts)
				sound, _ := g.wrap([]string{g.write(event), g.write(event), g.write(event)}, bare)
				g.damaged = true
				damaged, _ := g.wrap([]string{g.write(event), g.write(event), g.write(event)}, bare)
				got := scanOnce(damaged + "\n") // with no end of line, a last `\"}]` would be a sound event that is cut
				if !slices.Equal(got.records, libraryRecords(sound)) || got.Repairs == nil || strings.Contains(got.kinds(), "garbage") {
					t.Errorf("layout %d: %s gave %q, repairs %q", seed, g.write(event), got.names(), got.kinds())
					break
				}
			}
		}
	}
}

func TestMixedDamage(t *testing.T) {
	for seed := range 60 {
		sound, damaged := newGenerator(seed).damagedTrace(10)
		got := scanText(t, damaged)
		checkRecords(t, damaged, got, libraryRecords(sound))
		if kinds := got.kinds(); strings.Contains(kinds, "garbage") || strings.Contains(kinds, "cut") {
			t.Fatalf("seed %d: %s", seed, kinds)
		}
	}
}

func TestRepairsAreCountedAndPlaced(t *testing.T) {
	text := `[{"ph":"X","name":"a"b"c"}, {"ph":"X","name":"d\q"},, {"ph":"X","name":"` + "e\n\n\xff" +
		`","ts":1e99}, {"ph":"X","name":"f"g","args":{"x":inf,"y":N/A}}, ??? {"ph":"X"}, {"ph":"X","ts":1`
	at := func(part string) int64 { return int64(strings.Index(text, part)) }
	want := []Repair{
		{BareQuote, 2, at(`"b`), ""},
		{BadEscape, 1, at(`\q`), ""},
		{ControlByte, 1, at("\n"), ""},
		{BadUTF8, 1, at("\xff"), ""},
		{StrayComma, 1, at(",,") + 1, ""},
		{BareWord, 2, at("inf"), ""},
		{BadNumber, 1, at(`{"ph":"X","name":"e`), ""},
		{Garbage, 1, at("???"), "the text is not an event and cannot be repaired"},
		{Cut, 1, int64(len(text)), ""},
	}
	if got := scanText(t, text); !reflect.DeepEqual(got.Repairs, want) || got.Events != 5 {
		t.Errorf("%d events, repairs\n%v, want\n%v", got.Events, got.Repairs, want)
	}
}

func TestDamagedStructure(t *testing.T) {
	expand := strings.NewReplacer(
		"A", `{"ph":"X","ts":1,"name":"a"}`, "B", `{"name":"b","ph":"X","ts":2}`, "C", `{"ph":"X","name":"c","ts":3}`,
		"OPEN", `{"traceEvents":[`, "END", `],"baseTimeNanoseconds":7}`, "ZEROS", strings.Repeat("\x00", 40))
	for _, c := range []struct{ text, names, kinds, base string }{
		{`[A,B`, "ab", "", ""},
		{`[A,B,` + "\n", "ab", "", ""},
		{`[`, "", "cut", ""},
		{`OPEN A,B`, "ab", "cut", ""},
		{`OPEN A,B],"baseTimeNanoseconds":17`, "ab", "cut", ""},
		{`OPEN ,A,,B, END`, "ab", "stray comma", "7"},
		{`OPEN A B END`, "ab", "stray comma", "7"},
		{`{,"x":1 "traceEvents":[A],,"baseTimeNanoseconds":7,}`, "a", "stray comma", "7"},
		{`[{,"ph":"X" "name":"d",,"ts":1 "args":{,"l":[1 2,,3,],},},B]`, "db", "stray comma", ""},
		{`[{"ph":"X","name":"d","args":{"x":,"y": }},B]`, "db", "bare word", ""},
		{`[{"ph":"X","name":"d","args":{"a"b":1,"c\d":2}},B]`, "db", "bare quote, bad escape", ""},
		{`[{"ph":"X","name":"f({"ph": "X"})","ts":1},B]`, `f({"ph": "X"})b`, "bare quote", ""},
		{`[{"ph":"X","name":"a", "b": "c"","ts":1},B]`, `a", "b": "c"b`, "bare quote", ""},
		{`[{"ph":"X","name":"{"x","pid":1,"tid":1,"ts":1,"args":{"k":"}}","l":"y"z"}},B]`, `{"xb`, "bare quote", ""},
		{`[{"ph":"X","ts":1,"name":"{"x","args":{"k":"}}\"","l":1}},B]`, `{"xb`, "bare quote", ""},
		{`{"traceName":"D:\out\","x":"a"b","y":nan,"traceEvents":[A END`, "a", "bare quote, bad escape, bare word", "7"},
		{`{"deviceProperties":[{"id":0},"traceEvents":[A END`, "a", "garbage", "7"},
		{`OPEN A, oops, B END`, "ab", "garbage", "7"},
		{`OPEN A oops END`, "a", "garbage", "7"},
		{`OPEN A,{"ph":"X","ts":@{ END`, "a", "garbage", "7"},
		{`OPEN A,{"ph":"X","ts":@{]}`, "a", "garbage", ""},
		{`OPEN A,{"ph":"X","name":"open, "ts":1},B END`, "ab", "garbage", "7"},
		{`OPEN A,{"ph":"X","args":{"d":[[1,2],B,C END`, "abc", "garbage", "7"},
		{`OPEN A,[B,C END`, "abc", "garbage", "7"},
		{`OPEN A],B,C END`, "abc", "garbage", "7"},
		{`OPEN A]},B,C END`, "abc", "garbage", "7"},
		{`OPEN A,{"ph":"X","name":"lostZEROSpart","ts":9},B END`, "ab", "garbage", "7"},
		{`OPEN A END` + "\r\nZEROS", "a", "", "7"},
		{`OPEN A,BZEROS`, "ab", "garbage, cut", ""},
		{`OPEN A END done`, "a", "garbage", "7"},
		{`OPEN A END{"baseTimeNanoseconds":8,"traceEvents":[B,C]}`, "abc", "garbage", "7"},
		{`[A][B,C]`, "abc", "garbage", ""},
		{`OPEN A,{"ph":"X","naOPEN B END`, "ab", "garbage", "7"},
	} {
		got := scanText(t, expand.Replace(c.text))
		names, base := strings.Join(got.names(), ""), string(got.Header["baseTimeNanoseconds"])
		if names != c.names || got.kinds() != c.kinds || base != c.base || got.err != "" {
			t.Errorf("%s: names %q, repairs %q, base %q, error %q; want %q, %q, %q", c.text, names, got.kinds(), base, got.err, c.names, c.kinds, c.base)
		}
	}
}

func TestCutAtEveryByte(t *testing.T) {
	for seed := range layouts {
		text, ends := newGenerator(seed).validTrace(3)
		want := libraryRecords(text)
		for size := range len(text) {
			cut := text[:size]
			whole, _ := slices.BinarySearch(ends, size+1)
			got := scanWith(strings.NewReader(cut), 1+size%2, sizes{200, maxEventBytes})
			checkRecords(t, cut, got, want[:whole])
			kinds := "cut"
			if text[0] == '[' && whole > 0 && strings.Trim(cut[ends[whole-1]:], ", \t\r\n") == "" {
				kinds = ""
			}
			if got.kinds() != kinds && (whole > 0 || got.err == "") {
				t.Fatalf("repairs %q, error %q, want %q, in %s", got.kinds(), got.err, kinds, cut)
			}
		}
	}
}

func TestCutDamagedTraceKeepsWholeEvents(t *testing.T) {
	for seed := range layouts {
		g := newGenerator(seed)
		var sound, damaged []string
		for _, name := range []unescaped{`load "a" b`, `f({"k": "v"}, 1)`, `C:\dir\`, "x\xff\ny", `5" disk`} {
			event := g.event(name, member{"rate", damagedWord("nan")})
			g.damaged = false
			sound = append(sound, g.write(event))
			g.damaged = true
			damaged = append(damaged, g.write(event))
		}
		text, _ := g.wrap(sound, false)
		want := libraryRecords(text)
		text, ends := g.wrap(damaged, false)
		for size := range len(text) {
			whole, _ := slices.BinarySearch(ends, size+1)
			checkRecords(t, text[:size], scanOnce(text[:size]), want[:whole])
		}
	}
}

// Each part of the middle event is lost in turn: its head or its tail.
func TestBrokenEventSparesItsNeighbours(t *testing.T) {
	for seed := range layouts {
		g := newGenerator(seed)
		var events []string
		for i := range 4 {
			events = append(events, g.write(g.event(fmt.Sprint("op", i), member{"dims", []any{[]any{literal("1")}, "s"}})))
		}
		text, _ := g.wrap(events, false)
		want, middle := slices.Delete(libraryRecords(text), 1, 2), events[1]
		for i := 1; i < len(middle); i++ {
			for _, events[1] = range []string{middle[:i], middle[i:]} {
				text, _ := g.wrap(events, false)
				got := scanOnce(text)
				found := slices.DeleteFunc(got.records, func(r record) bool { return !slices.Contains(want, r) })
				if !slices.Equal(found, want) || got.Repairs == nil || string(got.Header["baseTimeNanoseconds"]) != testBase {
					t.Fatalf("%d neighbours, header %s, repairs %q in %s", len(found), got.Header, got.kinds(), text)
				}
			}
		}
	}
}

func TestNoTrace(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "empty",
		"\xef\xbb\xbf \n":          "empty",
		"  <html>":                 `byte 2 is "<"`,
		`{"a":1}`:                  "ends at byte 7 has no traceEvents",
		`{"traceEvents":null}`:     "no traceEvents array",
		`{"ph":"X"}` + "\n" + `{}`: "no traceEvents",
		`{"schemaVersion":1,"tra`:  "ends at byte 23, before any traceEvents",
		`[1,2]`:                    "something else at byte 1",
		`[section]`:                "something else at byte 1",
	} {
		if got := scanText(t, text); !strings.Contains(got.err, want) {
			t.Errorf("%q: error %q, want %q", text, got.err, want)
		}
	}
}
