package chromejson

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestValidTracesReadAsByTheLibrary(t *testing.T) {
	for seed := range 60 {
		text, _ := newGenerator(seed).validTrace(12)
		got := scanText(t, text)
		checkRecords(t, text, got, libraryRecords(text))
		if len(got.records) != 12 || got.Repairs != nil {
			t.Fatalf("seed %d: %d events, repairs %v", seed, len(got.records), got.Repairs)
		}
		if text[0] == '{' && (string(got.Header["baseTimeNanoseconds"]) != testBase || string(got.Header["distributedInfo"]) != `{"rank":3}` || len(got.Header) != 2) {
			t.Fatalf("seed %d: header %s", seed, got.Header)
		}
	}
}

func TestOddButValidTraces(t *testing.T) {
	for text, kinds := range map[string]string{
		`[]`:                 "",
		`{"traceEvents":[]}`: "",
		`[{},{"ph":"X"},{}]`: "",
		`{"trace\u0045vents":[{"n\u0061me":"\ud83d\ude00\ud83d\u0041\udc00\/","args":{"Ev\u0020Idx":4}}]}`: "",
		`{"a":{"traceEvents":[{"ph":"X"}]},"traceEvents":[{"ph":"i"}],"b":[{"ph":"X"}]}`:                   "",
		`[{"ph":"X","args":{"list":[1,{"ph":"i","ts":1},{"ph":"i","ts":2}]}},{"ph":"M","args":null}]`:      "",
		`[{"ph":"\u0058yz","name":12.5,"cat":null,"pid":true,"tid":[],"id":"0x1f"}]`:                       "",
		`[{"name":"a"},5,"s",[{"ph":"X"}],null,{"name":"b"}]`:                                              "garbage",
		`[{"ts":null,"dur":"soon"},{"ts":1e300,"dur":{}}]`:                                                 "bad number",
	} {
		got := scanText(t, text)
		checkRecords(t, text, got, libraryRecords(text))
		if got.kinds() != kinds || got.err != "" {
			t.Errorf("%s: repairs %q, error %q, want %q", text, got.kinds(), got.err, kinds)
		}
	}
}

func TestTimes(t *testing.T) {
	const unusable = -1
	for text, want := range map[string]int64{
		"1712195495519689.047": 1712195495519689047, "4458676522690.655": 4458676522690655, "7.55": 7550, "12345678": 12345678000,
		"18.667000000000002": 18667, "9.9999999999999995e-07": 0, "0.0005": 1, "0.00049": 0, "-0.0025": -3, "0.9999": 1000,
		"1.5E3": 1500000, `"12.5"`: 12500, `" +.5 "`: 500, "0e99999999999999999999": 0, "1e-99999999999999999999": 0,
		"2305843009213693.952": 1 << 61, "-2305843009213693.952": -1 << 61, "2305843009213693.953": unusable,
		"18446744073709551.616": unusable, "1e400": unusable, `""`: unusable, `"1e"`: unusable, `"1.2.3"`: unusable, "nan": unusable,
	} {
		// The quick path needs text after the number.
		for _, padding := range []string{"", strings.Repeat(" ", 30)} {
			got := scanOnce(`[{"ph":"X","ts":` + text + `}` + padding + `]`)
			r := got.records[0]
			if r.HasTS != (want != unusable) || r.HasTS && r.TS != want || r.HasTS == strings.Contains(got.kinds(), "bad number") {
				t.Errorf("%s: %d, %v, repairs %q; want %d", text, r.TS, r.HasTS, got.kinds(), want)
			}
		}
	}
}

func TestArgsDoNotShowLiftedValues(t *testing.T) {
	d := decoder{lift: testConfig.Lift}
	for _, id := range []int64{0, 7, -12, 1 << 62} {
		text := fmt.Sprintf(`{"args": { "device": %d, "grid": [1, 2] ,"external id":%[1]d,  "External id": 5, "stream": 1.0 }}`, id)
		if d.decode([]byte(text)) != len(text) {
			t.Fatalf("%s was refused", text)
		}
		if got, want := string(d.event.Args), `"grid": [1, 2],"External id": 5,"stream": 1.0`; got != want {
			t.Errorf("args %s, want %s", got, want)
		}
		device, hasDevice := d.event.Lifted.Get(3)
		if _, hasStream := d.event.Lifted.Get(4); device != id || !hasDevice || hasStream {
			t.Errorf("lifted %+v from %s", d.event.Lifted, text)
		}
	}
}

func TestMembersAreCompactAndExact(t *testing.T) {
	var got []string
	for key, value := range Members([]byte(`"a\n": [ 18446744073709551615, 1.50 ],"b" : "<x> y","c":1`)) {
		if got = append(got, key, string(value)); key == "b" {
			break
		}
	}
	if want := []string{"a\n", "[18446744073709551615,1.50]", "b", `"<x> y"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMoreShapesOfEventThanAreRemembered(t *testing.T) {
	d := decoder{lift: testConfig.Lift}
	for i := range 17 * maxJoints {
		key := fmt.Sprintf("%s%d", strings.Repeat("k", i%150), i)
		text := fmt.Sprintf(`{"ph":"X","args":{%q:1,"device":%d},"name":"n"}`, key, i)
		end := d.decode([]byte(text))
		if device, _ := d.event.Lifted.Get(3); end != len(text) || device != int64(i) || string(d.event.Args) != `"`+key+`":1` || string(d.event.Name) != "n" {
			t.Fatalf("%s gave %+v", text, d.event)
		}
	}
}

// hugeExponent matches numbers that the oracle cannot expand in good time.
var hugeExponent = regexp.MustCompile(`[0-9.][eE][-+]?[0-9]{4}`)

func FuzzScan(f *testing.F) {
	for seed := range len(layouts) {
		text, _ := newGenerator(seed).validTrace(1)
		f.Add(text)
		_, text = newGenerator(seed).damagedTrace(1)
		f.Add(text)
	}
	f.Add(`[{"ph":"X","name":"a"b"},,x{"ph":"i","ts":"1"}]{"traceEvents":[{"ph":"X"`)
	f.Add("{\"traceEvents\":[{\"ph\":\"X\"}],\"\x02aseTimeNanoseconds\":1700000000000000001}")
	f.Fuzz(func(t *testing.T, text string) {
		scanLimited(t, text, 90)
		got := scanText(t, text)
		for key, value := range got.Header {
			if !json.Valid(value) {
				t.Fatalf("%s is %q", key, value)
			}
		}
		switch valid := json.Valid([]byte(text)); {
		case !utf8.ValidString(text): // the library takes that for JSON too
		case valid && strings.Count(text, "[")+strings.Count(text, "{") <= maxDepth && !hugeExponent.MatchString(text):
			checkRecords(t, text, got, libraryRecords(text))
		case !valid && got.err == "" && got.Repairs == nil && text[0] == '{' && !strings.ContainsAny(text, "\x00\x1a"):
			t.Fatalf("no repair reported for %q", text)
		}
	})
}
