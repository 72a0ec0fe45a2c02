package timeline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/tui/internal/ui"
	"github.com/hpcq/hpcq/tui/internal/uitest"
)

const (
	lateRank     = "hpctoolkit/mpi-late-rank/database"
	twoQueues    = "hpctoolkit/opencl-two-queues/database"
	generatedGPU = "pytorch/generated-gpu/trace.json"
	twoWindows   = "pytorch/ddp-two-ranks-cpu/traces"
)

// screen is a view with what it has sent to the others.
type screen struct {
	*View
	t    *testing.T
	sent []tea.Msg
}

func show(t *testing.T, db *rundb.DB, width, height int) *screen {
	s := &screen{View: New(t.Context(), db), t: t}
	return s.send(ui.Resized{Width: width, Height: height}, ui.Shown{})
}

func (s *screen) deliver(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.Cmd:
		return msg
	case ui.Say:
		if s.sent = append(s.sent, msg); msg.IsError {
			s.t.Error(msg.Text)
		}
	case ui.ShowContext, ui.ShowWindow:
		s.sent = append(s.sent, msg)
	}
	return s.Update(msg)
}

func (s *screen) send(msgs ...tea.Msg) *screen {
	s.sent = nil
	uitest.Settle(s.deliver, msgs...)
	return s
}

// finish runs commands that were held back.
func (s *screen) finish(cmds ...tea.Cmd) *screen { return s.send(tea.Batch(cmds...)) }

func (s *screen) keys(keys string) *screen { return s.send(uitest.Keys(keys)...) }

func (s *screen) drawn(mono bool) canvas.Canvas {
	c := canvas.New(s.width, s.height)
	s.Draw(c, palette.New(true, mono))
	return c
}

func (s *screen) wantText(texts ...string) {
	s.t.Helper()
	for _, want := range texts {
		if frame := s.drawn(true).String(); !strings.Contains(frame, want) {
			s.t.Errorf("%q is not in:\n%s", want, frame)
		}
	}
}

func (s *screen) wantSent(want tea.Msg) {
	s.t.Helper()
	if !slices.Equal(s.sent, []tea.Msg{want}) {
		s.t.Errorf("sent %+v, want %+v", s.sent, want)
	}
}

func (s *screen) node(name string) cct.ID {
	for id := range cct.ID(s.run.Tree.Len()) {
		if s.run.Tree.Frame(id).ShortName() == name {
			return id
		}
	}
	s.t.Fatalf("no node is called %s", name)
	return cct.None
}

func TestGoldenFrames(t *testing.T) {
	for _, c := range []struct {
		name, input, keys string
		width, height     int
	}{
		{"ranks", lateRank, "down down", 80, 22},
		{"ranks-zoomed", lateRank, "down down + + enter", 120, 28},
		{"ranks-folded", lateRank, "a", 80, 14},
		{"highlight", lateRank, "/ refine enter n", 80, 22},
		{"streams", twoQueues, "pgdown . z", 100, 26},
		{"nested", generatedGPU, "]", 120, 34},
		{"kernel", generatedGPU, "pgdown up home .", 80, 22},
		{"captures", twoWindows, "Z i i", 80, 22},
	} {
		s := show(t, uitest.Open(t, c.input), c.width, c.height).keys(c.keys)
		uitest.Golden(t, c.name, s.drawn(true).String())
	}
}

func TestBlocksHaveTheColourOfTheirFunction(t *testing.T) {
	s := show(t, uitest.Open(t, lateRank), 100, 24).keys("down down z")
	_, style := s.drawn(false).At(s.layout.left+s.layout.window.Cells/3, s.layout.lanes.top+s.cursorRow().y)
	if want := palette.New(true, false).Block(s.run.Tree.Frame(s.node("refine_mesh"))); style != want {
		t.Errorf("the style is %v, want %v", style, want)
	}
}

func TestZoomReachesANanosecondAndIsUndone(t *testing.T) {
	s := show(t, uitest.Open(t, generatedGPU), 100, 24).keys("pgdown up ,")
	whole, call := s.Interval, s.found.moment.Call()
	if s.keys(strings.Repeat("+", 30)); s.layout.window.CellNS != 1 || s.found.moment.Call() != call || s.cursor.time < call.Start || s.cursor.time >= call.End {
		t.Errorf("cells of %d ns, with the cursor at %d in %+v, not in %+v", s.layout.window.CellNS, s.cursor.time, s.found.moment.Call(), call)
	}
	if s.keys("L L H " + strings.Repeat("u", 40)); s.Interval != whole {
		t.Errorf("undone to %v, want %v", s.Interval, whole)
	}
}

func TestFromAKernelToItsLaunchAndItsContext(t *testing.T) {
	s := show(t, uitest.Open(t, generatedGPU), 100, 24).send(ui.ShowSpan{Profile: 2, Seq: 1})
	s.wantText("rank 0 GPU 0 stream 7 at", "gemm  120 µs from 200 µs", "grid [4,2,1]")
	kernel := s.found.moment.Call()
	s.keys("g").wantText("rank 0 thread 10 at", "cudaLaunchKernel  10.0 µs")
	if row := s.cursorRow(); !row.Nested || row.Depth != len(s.found.moment.Calls) {
		t.Errorf("the cursor is in %+v", row)
	}
	s.keys("g T").wantSent(ui.ShowContext{Ctx: kernel.Ctx})
}

func TestOccurrencesComeInOrder(t *testing.T) {
	s := show(t, uitest.Open(t, generatedGPU), 100, 24)
	s.send(ui.ShowOccurrences{Node: s.node("aten::mm"), Function: true})
	var starts []int64
	for ; len(s.sent) == 0 && len(starts) < 20; s.keys("n") {
		starts = append(starts, (s.found.moment.Call().Start-s.run.Start)/1000)
	}
	s.wantSent(ui.Say{Text: "There is no further occurrence of aten::mm."})
	if want := []int64{40, 170, 1040, 1170}; !slices.Equal(starts, want) {
		t.Errorf("they start at %v µs, want %v", starts, want)
	}
	s.keys("N").wantText("showing aten::mm", "from 1.040 ms")
	s.keys("/ nothing enter").wantSent(ui.Say{Text: "nothing is not in the traces of these lanes."})
}

func TestLinksAndKeysMayComeBeforeTheirAnswers(t *testing.T) {
	s := &screen{View: New(t.Context(), uitest.Open(t, generatedGPU)), t: t}
	s.Update(ui.Resized{Width: 100, Height: 24})
	s.finish(s.Update(ui.Shown{}), s.Update(ui.ShowSpan{Profile: 2, Seq: 1})).wantText("gemm  120 µs")
	gemm := s.found.moment.Call()
	s.keys("end")
	onGemm := tea.MouseClickMsg{X: s.layout.left + s.layout.window.Cell(gemm.End-gemm.Len()/2), Y: s.layout.lanes.top + s.cursorRow().y, Button: tea.MouseLeft}
	s.finish(s.Update(onGemm), s.Update(uitest.Keys("T")[0])).wantSent(ui.ShowContext{Ctx: gemm.Ctx})
}

func TestSelectionsAskForTheirProfile(t *testing.T) {
	s := show(t, uitest.Open(t, lateRank), 100, 24)
	w, at := s.layout.window, func(cell int) tea.Mouse {
		return tea.Mouse{X: s.layout.left + cell, Y: s.layout.lanes.top + s.layout.rows[2].y, Button: tea.MouseLeft}
	}
	s.keys("p").wantSent(ui.ShowWindow{From: s.run.Start, To: s.run.End})
	s.keys("home right v right right v right p").wantSent(ui.ShowWindow{From: w.Time(1), To: w.Time(4)})
	s.send(tea.MouseClickMsg(at(30)), tea.MouseMotionMsg(at(25)), tea.MouseMotionMsg(at(20)), tea.MouseReleaseMsg(at(20)))
	s.wantText("rank 2 thread 0 at", "selected")
	s.keys("left p").wantSent(ui.ShowWindow{From: w.Time(20), To: w.Time(31)})
	if s.keys("z"); s.Interval != (interval.Interval{Start: w.Time(20), End: w.Time(31)}) {
		t.Errorf("zoomed to %v", s.Interval)
	}
}

func TestTheWheelZoomsAboutThePointer(t *testing.T) {
	s := show(t, uitest.Open(t, lateRank), 100, 24)
	before, wheel := s.layout.window, tea.MouseWheelMsg{X: s.layout.left + 20, Y: s.layout.lanes.top, Button: tea.MouseWheelUp}
	if w := s.send(wheel, wheel, wheel).layout.window; w.CellNS > before.CellNS/2 || before.Cell(w.Time(20)) != 20 {
		t.Errorf("from %+v to %+v", before, w)
	}
}

func TestAFoldedRowOpensIntoItsLanes(t *testing.T) {
	s := show(t, uitest.Open(t, lateRank), 80, 14).keys("a")
	lanes := s.cursorRow().Lanes
	if s.send(tea.MouseClickMsg{X: 3, Y: s.layout.lanes.top, Button: tea.MouseLeft}); len(lanes) < 2 || !slices.Equal(s.lanes, lanes) {
		t.Errorf("the row of %v opens into %v", lanes, s.lanes)
	}
	s.keys("Z").wantText("12 lanes")
}

func TestTimeBetweenCapturesIsNotIdle(t *testing.T) {
	s := show(t, uitest.Open(t, twoWindows), 100, 24)
	s.keys("} }").wantText("capture 2 of 2")
	gap := interval.Interval{Start: s.run.Captures[0].End, End: s.run.Captures[1].Start}
	s.fit(interval.Interval{Start: gap.Start + gap.Len()/4, End: gap.End - gap.Len()/4}, 0)
	s.send(ui.Shown{}).wantText("Nothing was recorded at this time.", "╱╱╱╱╱╱╱╱")
	if s.frame.RecordedNS != 0 {
		t.Errorf("%g ns count as recorded", s.frame.RecordedNS)
	}
}

func writeTrace(t *testing.T, events []string) string {
	path := filepath.Join(t.TempDir(), "trace.json")
	if err := os.WriteFile(path, []byte("["+strings.Join(events, ",\n")+"]"), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAGlanceIsMarkedUntilItIsRefined(t *testing.T) {
	var events []string
	for i := range 100_000 {
		events = append(events, fmt.Sprintf(`{"ph":"X","name":"f%d","pid":1,"tid":1,"ts":%d,"dur":6},{"ph":"X","name":"g","pid":1,"tid":1,"ts":%d,"dur":2}`, i%7, 10*i, 10*i+2))
	}
	v, marks := New(t.Context(), uitest.Open(t, writeTrace(t, events))), []bool{}
	uitest.Settle(func(msg tea.Msg) tea.Cmd {
		cmd := v.Update(msg)
		if frame := (&screen{View: v}).drawn(false).String(); v.frame != nil {
			marks = append(marks, strings.Contains(frame, "approximate"))
		}
		return cmd
	}, ui.Resized{Width: 80, Height: 22}, ui.Shown{})
	if !slices.Equal(slices.Compact(marks), []bool{true, false}) || v.frame.BusyNS != 100_000*6000 {
		t.Errorf("frames were approximate: %v; the last is busy for %g ns", marks, v.frame.BusyNS)
	}
}

func TestARunWithoutTracesSaysSo(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../testdata/"+lateRank)); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, "trace.db")); err != nil {
		t.Fatal(err)
	}
	show(t, uitest.Open(t, dir), 80, 22).send(ui.ShowOccurrences{Node: 1}, ui.ShowSpan{}).keys("+ enter").wantText("this run has no traces")
}

// TestAnyInputAtAnySize presses random keys, without always waiting for their answers.
func TestAnyInputAtAnySize(t *testing.T) {
	hostile := writeTrace(t, []string{
		`{"ph":"X","name":"\u001b[2J\u001b]0;title\u0007 計算\u202e","pid":"p\u001b[31m","tid":"t\n","ts":0,"dur":90,"args":{"k\u001b":"v\u009b計"}}`,
		`{"ph":"X","name":"` + strings.Repeat("計<", 5000) + `","pid":"p\u001b[31m","tid":"t\n","ts":5,"dur":50}`,
		`{"ph":"X","name":"","pid":1,"tid":1,"ts":7,"dur":0}`,
		`{"ph":"C","name":"c\u001b[1m","pid":1,"ts":9,"args":{"\r":-1e308,"b":1e308}}`,
	})
	instant := writeTrace(t, []string{`{"ph":"X","name":"a","pid":1,"tid":1,"ts":7,"dur":0}`})
	keys := uitest.Keys(`+ + + - < > D z Z u a i v p n N . , [ ] { } T g * H L / enter enter esc left right up down down pgup pgdown home end`)
	for i, input := range []string{lateRank, twoQueues, generatedGPU, twoWindows, hostile, instant, "damaged/big-integers", "damaged/zero-and-negative-times"} {
		random, s := rand.New(rand.NewPCG(uint64(i), 0)), show(t, uitest.Open(t, input), 0, 0)
		var waiting []tea.Cmd
		for range 900 {
			msg, at := keys[random.IntN(len(keys))], tea.Mouse{X: random.IntN(s.width+9) - 4, Y: random.IntN(s.height+5) - 2, Button: tea.MouseLeft}
			if random.IntN(3) == 0 {
				msg = []tea.Msg{
					ui.Resized{Width: random.IntN(30), Height: random.IntN(12)}, ui.Resized{Width: random.IntN(160), Height: random.IntN(45)},
					tea.MouseClickMsg(at), tea.MouseMotionMsg(at), tea.MouseReleaseMsg(at), tea.MouseWheelMsg{X: at.X, Button: tea.MouseWheelUp + tea.MouseButton(random.IntN(4))},
					ui.ShowOccurrences{Node: cct.ID(random.IntN(s.run.Tree.Len())), Function: at.X%2 == 0}, ui.ShowSpan{},
				}[random.IntN(8)]
			}
			if waiting = append(waiting, s.Update(msg)); random.IntN(2) == 0 {
				s.finish(waiting...)
				waiting = nil
			}
			c := s.drawn(random.IntN(2) == 0)
			for line := range strings.Lines(c.String()) {
				if line = strings.TrimSuffix(line, "\n"); text.Safe(line) != line || text.Width(line) > s.width {
					t.Fatalf("%s at %dx%d draws %q", input, s.width, s.height, line)
				}
			}
			if isSettled := waiting == nil && len(s.layout.rows) > 0; isSettled && (!reflect.DeepEqual(s.shown, s.layout) || !s.isProbed()) {
				t.Fatalf("%s: the screen is stale after %v", input, msg)
			}
		}
	}
}
