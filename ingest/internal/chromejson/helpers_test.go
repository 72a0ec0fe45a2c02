package chromejson

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

var testConfig = Config{
	Lift: map[string]uint8{"External id": 0, "external id": 0, "correlation": 1, "Ev Idx": 2, "device": 3, "stream": 4, "bytes": 5, "é": 6},
	Keep: []string{"baseTimeNanoseconds", "distributedInfo"},
}

// record is an Event that can be kept and compared.
type record struct {
	Phase         byte
	Cat, Name     string
	PID, TID, ID  string // "=" and the text, if present
	TS, Dur       int64
	HasTS, HasDur bool
	Lifted        Lifted
	Args          string // a line for each member
}

func optional(text []byte) string {
	if text == nil {
		return ""
	}
	return "=" + string(text)
}

func appendRecord(out []record, e *Event) []record {
	r := record{
		e.Phase, string(e.Cat), string(e.Name), optional(e.PID), optional(e.TID), optional(e.ID),
		e.TS, e.Dur, e.HasTS, e.HasDur, e.Lifted, "",
	}
	if !utf8.Valid(e.Name) || !utf8.Valid(e.Cat) || !utf8.Valid(e.Args) || !json.Valid([]byte("{"+string(e.Args)+"}")) {
		panic(fmt.Sprintf("invalid text in %q", [][]byte{e.Name, e.Cat, e.Args}))
	}
	for key, value := range Members(e.Args) {
		r.Args += argLine(key, value)
	}
	return append(out, r)
}

func argLine(key string, value []byte) string {
	return fmt.Sprintf("%s=%v\n", key, libraryValue(value))
}

type scanned struct {
	Result
	records []record
	err     string
}

func (s scanned) names() []string {
	names := []string{}
	for _, r := range s.records {
		names = append(names, r.Name)
	}
	return names
}

var repairNames = [repairKinds]string{
	"bare quote", "bad escape", "control byte", "bad UTF-8", "stray comma",
	"bare word", "bad number", "garbage", "cut",
}

func (s scanned) kinds() string {
	var kinds []string
	for _, r := range s.Repairs {
		kinds = append(kinds, repairNames[r.Kind])
	}
	return strings.Join(kinds, ", ")
}

func scanWith(in io.Reader, workers int, limits sizes) scanned {
	var s scanned
	config := testConfig
	config.Workers = workers
	result, err := scan(context.Background(), in, config, limits,
		func() func([]record, *Event) []record { return appendRecord },
		func(records []record) error {
			s.records = append(s.records, records...)
			return nil
		})
	if s.Result = result; err != nil {
		s.err = err.Error()
	}
	return s
}

func scanOnce(text string) scanned {
	return scanWith(strings.NewReader(text), 1, sizes{len(text) + 1, maxEventBytes})
}

// scanText scans in several ways, which must all agree.
func scanText(t testing.TB, text string) scanned {
	t.Helper()
	return scanLimited(t, text, maxEventBytes)
}

func scanLimited(t testing.TB, text string, view int) scanned {
	t.Helper()
	want := scanWith(strings.NewReader(text), 1, sizes{len(text) + 1, view})
	if want.Events != int64(len(want.records)) {
		t.Fatalf("counted %d events, committed %d, in %q", want.Events, len(want.records), text)
	}
	scale := 1 + len(text)/8000
	for _, way := range []struct{ workers, chunk int }{{1, 3}, {2, 41}, {3, 333}, {2, 1500}, {2, len(text)/scale + 1}} {
		in := iotest.DataErrReader(iotest.HalfReader(strings.NewReader(text)))
		if got := scanWith(in, way.workers, sizes{way.chunk * scale, view}); !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v on %q:\n got %+v\nwant %+v", way, text, got, want)
		}
	}
	return want
}

func checkRecords(t testing.TB, text string, got scanned, want []record) {
	t.Helper()
	for i := range min(len(got.records), len(want)) {
		if got.records[i] != want[i] {
			t.Fatalf("event %d:\n got %+v\nwant %+v\nin %s", i, got.records[i], want[i], text)
		}
	}
	if len(got.records) != len(want) {
		t.Fatalf("%d events, want %d (%v; %s) in %s", len(got.records), len(want), got.Repairs, got.err, text)
	}
}

// The rest of this file reads valid traces with encoding/json, as the oracle.

func libraryValue(raw []byte) (value any) {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.UseNumber()
	if err := d.Decode(&value); err != nil {
		panic(fmt.Sprintf("%q: %v", raw, err))
	}
	return value
}

// libraryMembers visits the members of raw in order, if it is an object.
func libraryMembers(raw []byte, visit func(key string, value json.RawMessage)) {
	d := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := d.Token(); open != json.Delim('{') {
		return
	}
	for d.More() {
		key, _ := d.Token()
		var value json.RawMessage
		if err := d.Decode(&value); err != nil {
			panic(err)
		}
		visit(key.(string), value)
	}
}

func libraryText(raw []byte) []byte {
	switch value := libraryValue(raw).(type) {
	case string:
		return []byte(value)
	case json.Number:
		return []byte(value)
	}
	return nil
}

func libraryTime(text string) (ns int64, ok bool) {
	text = strings.TrimSpace(text)
	us, ok := new(big.Rat).SetString(text)
	if !ok || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	ns, err := strconv.ParseInt(us.Mul(us, big.NewRat(1000, 1)).FloatString(0), 10, 64)
	if err != nil || ns > 1<<61 || ns < -1<<61 {
		return 0, false
	}
	return ns, true
}

func libraryRecord(raw []byte) (r record) {
	libraryMembers(raw, func(key string, value json.RawMessage) {
		text := libraryText(value)
		switch key {
		case "ph":
			r.Phase = append(text, 0)[0]
		case "cat":
			r.Cat = string(text)
		case "name":
			r.Name = string(text)
		case "pid":
			r.PID = optional(text)
		case "tid":
			r.TID = optional(text)
		case "id":
			r.ID = optional(text)
		case "ts":
			r.TS, r.HasTS = libraryTime(string(text))
		case "dur":
			r.Dur, r.HasDur = libraryTime(string(text))
		case "args":
			r.Lifted, r.Args = libraryArgs(value)
		}
	})
	return r
}

func libraryArgs(raw []byte) (lifted Lifted, rest string) {
	taken := map[uint8]bool{}
	libraryMembers(raw, func(key string, value json.RawMessage) {
		slot, named := testConfig.Lift[key]
		if n, err := strconv.ParseInt(string(value), 10, 64); named && err == nil && !taken[slot] && len(taken) < MaxLifted {
			lifted.Values[lifted.Len], lifted.Slots[lifted.Len], taken[slot] = n, slot, true
			lifted.Len++
		} else {
			rest += argLine(key, value)
		}
	})
	return lifted, rest
}

func libraryRecords(text string) (records []record) {
	readList := func(raw []byte) {
		var elements []json.RawMessage
		if json.Unmarshal(raw, &elements) != nil {
			return
		}
		for _, element := range elements {
			if element[0] == '{' {
				records = append(records, libraryRecord(element))
			}
		}
	}
	readList([]byte(text))
	libraryMembers([]byte(text), func(key string, value json.RawMessage) {
		if key == "traceEvents" {
			readList(value)
		}
	})
	return records
}
