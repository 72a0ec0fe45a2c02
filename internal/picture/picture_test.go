package picture

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/interval"
	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/trace"
)

// job has two threads whose ids differ between ranks, and a stream on each rank's own GPU.
func job(ranks int) (lanes []rundb.Lane, all []int) {
	for rank := range ranks {
		lanes = append(lanes, rundb.Lane{Label: fmt.Sprintf("rank %d thread %d", rank, 100+rank)}, rundb.Lane{Label: fmt.Sprintf("rank %d thread %d", rank, 500+rank)},
			rundb.Lane{Label: fmt.Sprintf("rank %d GPU %d stream 7", rank, rank%8), GPU: true})
		all = append(all, 3*rank, 3*rank+1, 3*rank+2)
	}
	return lanes, all
}

func TestFoldedRowsSayWhatTheirLanesShare(t *testing.T) {
	lanes, all := job(8)
	for rows, want := range map[int][]string{
		1: {"ranks 0-7 (24 lanes)"},
		2: {"ranks 0-7 (16 threads)", "ranks 0-7 stream 7"},
		6: {"ranks 0-3 1st thread", "ranks 4-7 1st thread", "ranks 0-3 2nd thread", "ranks 4-7 2nd thread", "ranks 0-3 stream 7", "ranks 4-7 stream 7"},
	} {
		if _, got := FoldLanes(lanes, all, rows); !slices.Equal(got, want) {
			t.Errorf("%d rows: %q, want %q", rows, got, want)
		}
	}
}

func TestFoldingShowsEachLaneOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		lanes, all := job(1 + random.IntN(60))
		shown, rows := slices.DeleteFunc(all, func(int) bool { return random.IntN(4) == 0 }), 1+random.IntN(50)
		groups, _ := FoldLanes(lanes, shown, rows)
		isBad := func(group []int) bool { return len(group) == 0 || !slices.IsSorted(group) }
		if got := slices.Sorted(slices.Values(slices.Concat(groups...))); !slices.Equal(got, shown) || len(groups) != min(rows, len(shown)) || slices.ContainsFunc(groups, isBad) {
			t.Fatalf("%v in %d rows gives %v", shown, rows, groups)
		}
	}
}

func TestLongLabelsKeepTheirNumbers(t *testing.T) {
	for room, want := range map[int][]string{20: {"rank 12 ctx 1 str 7", "rank 12 thread 0"}, 18: {"r12 c1 s7", "r12 t0"}} {
		labels := []string{"rank 12 GPU context 1 stream 7", "rank 12 thread 0"}
		if width := FitLabels(labels, room); width != len(want[0]) || !slices.Equal(labels, want) {
			t.Errorf("%q in %d cells, want %q", labels, width, want)
		}
	}
}

func TestAxisAndSteps(t *testing.T) {
	const origin = 1_700_000_000_000_000_000
	steps := []rundb.Step{}
	for i := range int64(50) {
		steps = append(steps, rundb.Step{Interval: interval.Interval{Start: origin + i*1e9, End: origin + (i+1)*1e9}, Number: i})
	}
	for w, want := range map[trace.Window]string{
		{Start: origin, CellNS: 1e8, Cells: 30}:               "▏0 s      ▏1 s      ▏2 s\n├step 0───├step 1───├step 2───",
		{Start: origin + 5e9, CellNS: 1e9, Cells: 30}:         "     ▏10 s     ▏20 s     ▏30 s\n├5───├10────├17────├24────├31─",
		{Start: origin + 2_000_000_005, CellNS: 1, Cells: 30}: "               ▏2.00000002 s\n─step 2───────────────────────",
	} {
		c, theme := canvas.New(w.Cells, 2), palette.New(true, true)
		DrawAxis(c, theme, w, origin)
		if DrawSteps(c.Row(1), theme, w, steps); c.String() != want {
			t.Errorf("%+v:\n%s\nwant:\n%s", w, c, want)
		}
	}
}

func TestCellsWithAndWithoutColours(t *testing.T) {
	solve, pack := &cct.Frame{Kind: cct.KindFunction, Name: "void ns::solve<int>(int)"}, &cct.Frame{Kind: cct.KindFunction, Name: "pack"}
	cells := slices.Concat(slices.Repeat([]rundb.Cell{{Function: solve, Busy: 1}}, 11),
		[]rundb.Cell{{Function: pack, Busy: 1}, {Function: pack, Busy: 0.5}, {Function: pack, Busy: 1e-9}, {}, {Unrecorded: true}})
	for mono, want := range map[bool]string{false: "ns::solve   ▄▁ ╱", true: "├ns::solve─p▄▁ ╱"} {
		c, pen := canvas.New(len(cells), 1), Pen{Theme: palette.New(true, mono)}
		pen.Cells(c, cells)
		if _, style := c.At(10, 0); c.String() != want || style != pen.Block(solve) {
			t.Errorf("%q in %v, want %q", c, style, want)
		}
	}
}
