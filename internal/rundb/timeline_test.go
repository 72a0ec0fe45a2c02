package rundb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/schemas"
	"github.com/hpcq/hpcq/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func timelineOf(t *testing.T, input string, options ingest.Options) *Timeline {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "db")
	options.NoBinaries = true
	must(ingest.Ingest(t.Context(), []string{input}, dir, options))
	db := must(Open(dir))
	t.Cleanup(func() { _ = db.Close() })
	return must(db.Timeline(t.Context()))
}

// generatedRun knows the stack of each of its threads at each nanosecond.
type generatedRun struct {
	*Timeline
	stacks   [][]*generatedCall // by lane and time since base
	recorded []bool
}

type generatedCall struct {
	interval.Interval
	path  []string
	outer *generatedCall
}

const (
	base                   = 1_700_000_000_000_000_000
	captureNS, captureGap  = 100_000, 30_000
	generatedNS, someLanes = 2*captureNS + captureGap, 3
)

// generateRun writes two capture windows of a thread that fills several pages, a sparse one, and one with a burst.
func generateRun(t *testing.T, random *rand.Rand) generatedRun {
	r, dir := generatedRun{recorded: make([]bool, generatedNS)}, t.TempDir()
	for range someLanes {
		r.stacks = append(r.stacks, make([]*generatedCall, generatedNS))
	}
	for _, start := range []int64{0, captureNS + captureGap} {
		var events []string
		var call func(lane int, outer *generatedCall, from, to int64, name string)
		fill := func(lane int, outer *generatedCall, from, to, longest int64) {
			for at := from + 1; ; {
				end := at + 1 + random.Int64N(longest)
				if end >= to {
					return
				}
				call(lane, outer, at, end, string(rune('a'+random.IntN(4))))
				at = end + 1 + random.Int64N(1+longest/8)
			}
		}
		call = func(lane int, outer *generatedCall, from, to int64, name string) {
			c := &generatedCall{interval.Interval{Start: base + from, End: base + to}, []string{name}, outer}
			if outer != nil {
				c.path = append(slices.Clone(outer.path), name)
			}
			events = append(events, fmt.Sprintf(`{"ph":"X","cat":"cpu_op","name":%q,"pid":1,"tid":%d,"ts":%.3f,"dur":%.3f}`, name, lane+1, float64(from)/1e3, float64(to-from)/1e3))
			for at := from; at < to; at++ {
				r.stacks[lane][at], r.recorded[at] = c, true
			}
			if to-from > 3 && (lane != 1 || len(c.path) < 2) {
				fill(lane, c, from, to, (to-from)/5+1)
			}
		}
		call(0, nil, start, start+captureNS, "main")
		fill(1, nil, start, start+captureNS, captureNS/4)
		call(2, nil, start+captureNS/2, start+captureNS/2+captureNS/5, "burst")
		content := fmt.Sprintf(`{"baseTimeNanoseconds":%d,"traceEvents":[%s]}`, int64(base), strings.Join(events, ",\n"))
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(start, ".json")), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r.Timeline = timelineOf(t, dir, ingest.Options{})
	if len(r.Lanes) != someLanes || r.Interval != (interval.Interval{Start: base, End: base + generatedNS}) || len(r.Captures) != 2 {
		t.Fatalf("lanes %+v and captures %v", r.Lanes, r.Captures)
	}
	return r
}

// shown returns the call that a row shows of a lane at a time, or nil.
func (r generatedRun) shown(row Row, lane int, time int64) *generatedCall {
	if time < base || time >= base+generatedNS {
		return nil
	}
	call := r.stacks[lane][time-base]
	if call != nil && row.Nested && len(call.path) < row.Depth {
		return nil
	}
	for call != nil && row.Depth > 0 && len(call.path) > row.Depth {
		call = call.outer
	}
	return call
}

// cell looks at every nanosecond. Of a marked name, only the outermost call counts.
func (r generatedRun) cell(row Row, from, to int64, marked string) (name string, want Cell, sums map[string]float64) {
	sums = map[string]float64{}
	var recorded, busy float64
	for _, lane := range row.Lanes {
		for time := max(from, base); time < min(to, base+generatedNS); time++ {
			if r.recorded[time-base] {
				recorded++
			}
			call := r.shown(row, lane, time)
			switch {
			case call == nil:
				continue
			case row.Nested && slices.Contains(call.path, marked):
				sums["*"+call.path[len(call.path)-1]]++
			case !row.Nested && slices.Contains(r.stacks[lane][time-base].path, marked):
				sums["*"+marked]++
			default:
				sums[call.path[len(call.path)-1]]++
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(sums)) { // the marked come first
		if want.Marked = want.Marked || key[0] == '*'; want.Marked && key[0] != '*' {
			break
		} else if busy += sums[key]; sums[key] > sums[name] {
			name = key
		}
	}
	want.Busy, want.Unrecorded = float32(busy/max(recorded, 1)), recorded == 0
	return strings.TrimPrefix(name, "*"), want, sums
}

func randomRow(random *rand.Rand) Row {
	row := Row{Lanes: [][]int{{0}, {1}, {2}, {0, 1, 2}, {1, 2}}[random.IntN(5)], Depth: random.IntN(7)}
	row.Nested = row.Depth > 0 && random.IntN(2) == 0
	return row
}

func nameOf(f *cct.Frame) string {
	if f == nil {
		return ""
	}
	return f.Name
}

func TestTimelineAgainstEveryNanosecond(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := generateRun(t, random)
	t.Run("raster", func(t *testing.T) {
		for range 150 {
			w := trace.Window{Start: base - 500 + random.Int64N(generatedNS), CellNS: 1 + random.Int64N(1<<random.IntN(12)), Cells: 1 + random.IntN(40)}
			request, marked := Request{Window: w, Rows: []Row{randomRow(random), randomRow(random)}}, ""
			if random.IntN(3) == 0 {
				request.Marks, marked = r.MarkNamed("D"), "d"
			}
			got, shares := must(r.Raster(t.Context(), request)), map[string]float64{}
			for i, row := range request.Rows {
				for x, cell := range got.Rows[i].Cells {
					name, want, sums := r.cell(row, w.Time(x), w.Time(x+1), marked)
					if want.Function = cell.Function; cell != want || nameOf(cell.Function) != name || got.Approximate {
						t.Fatalf("cell %d of %+v in %+v is %s %+v, want %s %+v", x, row, w, nameOf(cell.Function), cell, name, want)
					}
					for name, ns := range sums {
						if !row.Nested {
							shares[name] += ns
						}
					}
				}
			}
			summed := map[string]float64{}
			for _, share := range got.Shares {
				summed[map[bool]string{true: "*"}[share.Marked]+share.Function.Name] = share.NS
			}
			if !maps.Equal(summed, shares) {
				t.Fatalf("%+v has the shares %v, want %v", request, summed, shares)
			}
		}
	})
	t.Run("probe", func(t *testing.T) {
		for range 200 {
			row, from := randomRow(random), base+random.Int64N(generatedNS)
			to := from + 1 + random.Int64N(300)
			name, _, _ := r.cell(row, from, to, "")
			m := must(r.Probe(t.Context(), row, interval.Interval{Start: from, End: to}, nil))
			if m == nil && name == "" {
				continue
			} else if m == nil || r.Tree.Frame(m.Call().Node).Name != name || m.Time < from || m.Time >= to {
				t.Fatalf("%+v from %d to %d gives %+v, want %q", row, from, to, m, name)
			}
			want := r.stacks[m.Lane][m.Time-base]
			for i, call := range slices.Backward(m.Calls) {
				if want == nil || len(want.path) != i+1 || !call.Timed || call.Interval != want.Interval || r.Tree.Frame(call.Node).Name != want.path[i] {
					t.Fatalf("call %d at %d is %+v, want %+v", i, m.Time, call, want)
				}
				want = want.outer
			}
		}
	})
	t.Run("next", func(t *testing.T) {
		for range 200 {
			s := Search{Row: randomRow(random), Time: base + random.Int64N(generatedNS), Lane: random.IntN(someLanes), Backwards: random.IntN(2) == 0}
			step := int64(1)
			if s.Backwards {
				step = -1
			}
			want := int64(-1) // as a place in the order of time and lane
			for place := (s.Time-base)*someLanes + int64(s.Lane) + step; place >= 0 && place < generatedNS*someLanes && want < 0; place += step {
				lane, time := int(place%someLanes), base+place/someLanes
				if call := r.shown(s.Row, lane, time); slices.Contains(s.Row.Lanes, lane) && call != nil && call != r.shown(s.Row, lane, time-1) {
					want = place
				}
			}
			got := int64(-1)
			if m := must(r.Next(t.Context(), s)); m != nil {
				got = (m.Time-base)*someLanes + int64(m.Lane)
			}
			if got != want {
				t.Fatalf("%+v finds place %d, want %d", s, got, want)
			}
		}
	})
	t.Run("draft", func(t *testing.T) {
		request := Request{Window: trace.Fit(r.Start, r.End, 20), Rows: slices.Repeat([]Row{{Lanes: []int{0}, Depth: 2}}, 40)}
		exact := must(r.Raster(t.Context(), request))
		request.Effort = Glance
		draft := must(r.Raster(t.Context(), request))
		if !draft.Approximate || math.Abs(draft.BusyNS/exact.BusyNS-1) > 0.001 {
			t.Errorf("the glance is approximate: %v, and busy for %g ns, not %g", draft.Approximate, draft.BusyNS, exact.BusyNS)
		}
		for _, want := range exact.Shares {
			i := slices.IndexFunc(draft.Shares, func(s Share) bool { return s.key() == want.key() })
			if i < 0 || math.Abs(draft.Shares[i].NS-want.NS) > 0.03*exact.BusyNS {
				t.Errorf("%s takes %g ns, but the glance has %v", want.Function.Name, want.NS, draft.Shares)
			}
		}
		if request.Rows = request.Rows[:1]; must(r.Raster(t.Context(), request)).Approximate {
			t.Error("a cheap picture is approximate")
		}
	})
	t.Run("cancel", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := r.Raster(ctx, Request{Window: trace.Fit(r.Start, r.End, 9), Rows: []Row{{Lanes: []int{0}}}}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSampledLanesAgainstTheirSpans(t *testing.T) {
	run := timelineOf(t, "../../testdata/hpctoolkit/mpi-late-rank/database", ingest.Options{})
	lanes, hidden := run.Select(nil, false)
	if depth := must(run.DefaultDepth(t.Context(), lanes)); len(lanes) != 4 || hidden != 8 || depth != 3 {
		t.Fatalf("lanes %v, %d hidden, at depth %d", lanes, hidden, depth)
	}
	late, want := lanes[2], map[string]float64{}
	var refining []interval.Interval
	for _, span := range must(ReadAll(t.Context(), run.db, schemas.Spans)) {
		if span.ProfileID != run.Lanes[late].parts[0].profile || span.EndNS == span.StartNS {
			continue
		}
		path := run.Tree.Path(run.Tree.Function(run.nodes[span.CtxID]))
		name := run.Tree.Frame(path[min(3, len(path))-1]).Name
		if want[name] += float64(span.EndNS - span.StartNS); name == "refine_mesh" {
			refining = interval.Join(append(refining, interval.Interval{Start: span.StartNS, End: span.EndNS}))
		}
	}
	row, got := Row{Lanes: []int{late}, Depth: 3}, map[string]float64{}
	for _, share := range must(run.Raster(t.Context(), Request{Window: trace.Fit(run.Start, run.End, 77), Rows: []Row{row}})).Shares {
		got[share.Function.Name] = share.NS
	}
	if !maps.Equal(got, want) {
		t.Errorf("the shares are %v, want %v", got, want)
	}
	var found []interval.Interval
	for s := (Search{Row: Row{Lanes: lanes}, Marks: run.MarkNamed("refine_mesh"), Time: run.Start}); ; {
		m := must(run.Next(t.Context(), s))
		if m == nil {
			break
		}
		middle := m.Call().Start + m.Call().Len()/2
		if again := must(run.Probe(t.Context(), row, interval.Interval{Start: middle, End: middle + 1}, nil)); !m.Sampled || again.Call() != m.Call() {
			t.Errorf("%+v is %+v from its middle", m.Call(), again.Call())
		}
		found, s.Time, s.Lane = append(found, m.Call().Interval), m.Time, m.Lane
	}
	if len(found) < 5 || !slices.Equal(found, refining) {
		t.Errorf("refine_mesh runs in %v, want %v", found, refining)
	}
}

const generatedGPU = "../../testdata/pytorch/generated-gpu/trace.json"

func TestEveryOperationLeadsToItsLaunchAndBack(t *testing.T) {
	run := timelineOf(t, generatedGPU, ingest.Options{})
	ops := must(ReadAll(t.Context(), run.db, schemas.GPUOps))
	for _, op := range ops {
		m := must(run.Span(t.Context(), op.ProfileID, op.Seq))
		if details := must(run.Details(t.Context(), m)); m.Call().Interval != (interval.Interval{Start: op.StartNS, End: op.EndNS}) || *details.Op != op {
			t.Fatalf("%+v is shown as %+v", op, m.Call())
		} else if op.GridX.Valid && !slices.Contains(details.Arguments, Argument{"grid", "[4,2,1]"}) {
			t.Errorf("%s has the arguments %v", op.Name, details.Arguments)
		}
		launch := must(run.Counterpart(t.Context(), m))
		if (launch != nil) != op.LaunchSeq.Valid {
			t.Fatalf("%+v has the launch %+v", op, launch)
		} else if launch == nil {
			continue
		}
		if back := must(run.Counterpart(t.Context(), launch)); launch.Call().Start != op.LaunchNS.Value || back.Call() != m.Call() {
			t.Errorf("%+v leads to %+v and back to %+v", op, launch.Call(), back)
		}
	}
	if _, err := run.Span(t.Context(), ops[0].ProfileID, 999); err == nil || len(ops) != 14 {
		t.Errorf("%d operations; a span that does not exist gives %v", len(ops), err)
	}
}

func TestAutogradLanesCountTheirOwnDepth(t *testing.T) {
	run := timelineOf(t, generatedGPU, ingest.Options{})
	m := must(run.Probe(t.Context(), Row{Lanes: []int{1}, Depth: 1}, run.Interval, nil))
	if name := run.Tree.Frame(m.Calls[0].Node).Name; !strings.HasPrefix(name, "autograd::engine::evaluate_function") || !m.Calls[0].Timed {
		t.Errorf("the outermost call is %s", name)
	}
}

func TestCountersHoldTheirValueAndShowPeaks(t *testing.T) {
	input := filepath.Join(t.TempDir(), "trace.json")
	events := []string{`{"ph":"X","cat":"cpu_op","name":"run","pid":1,"tid":1,"ts":0,"dur":60}`}
	for _, point := range [][2]int{{12, 5}, {31, 9}, {32, 1}, {40, 0}} {
		events = append(events, fmt.Sprintf(`{"ph":"C","name":"queue","pid":1,"ts":%d,"args":{"length":%d}}`, point[0], point[1]))
	}
	if err := os.WriteFile(input, []byte(`{"traceEvents":[`+strings.Join(events, ",")+`]}`), 0o666); err != nil {
		t.Fatal(err)
	}
	run := timelineOf(t, input, ingest.Options{})
	for from, want := range map[int64]string{0: "[{queue length  [NaN 5 5 9 0] 0 9}]", 25_000: "[{queue length  [9 1 0 0 NaN] 0 9}]"} {
		if got := fmt.Sprint(must(run.Counters(t.Context(), trace.Window{Start: run.Start + from, CellNS: 10_000, Cells: 5}, []int{0}, 3))); got != want {
			t.Errorf("from %d: %s, want %s", from, got, want)
		}
	}
}

func TestADraftSpreadsItsLanesOverAnyPattern(t *testing.T) {
	for n := 1; n < 600; n++ {
		seen, stride := map[int]bool{}, goldenStride(n)
		for i := range n {
			seen[i*stride%n] = true
		}
		if len(seen) != n || n > 100 && (stride < n/2 || stride > n*3/4) {
			t.Fatalf("a stride of %d reaches %d of %d lanes", stride, len(seen), n)
		}
	}
}
