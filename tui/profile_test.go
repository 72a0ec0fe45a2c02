package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/tui/internal/ui"
	"github.com/hpcq/hpcq/tui/internal/uitest"
)

// The last row above the footer spells out the path to the cursor.
func cursorOn(path string) string { return `^ ` + path + `$` }

func TestMovingZoomingAndFinding(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, lateRank), 120, 30)
	u.sees(cursorOn(".*main › timestep › .*compute › burn.*"), "8 idle threads left out")
	u.press("/ REFINE enter").sees(cursorOn(".*› refine_mesh"), "Match 1 of 1", "max 531 ms on rank 2")
	u.press("z").sees("!compute", "!total", "burn").press("Z").sees("compute", "!total").press("esc esc").sees("total")
	u.press("/ burn enter").sees("Match 1 of 2", cursorOn(".*compute › .*burn")).press("n").sees("Match 2 of 2", cursorOn(".*refine_mesh › .*burn"))
	u.press("/ nowhere enter").sees(`nothing with a cost has "nowhere"`)
	u.press("g down left").sees("!timestep").press("H").sees(cursorOn(".*compute › burn.*"))
	u.press("3 enter").sees("calls", cursorOn(".*compute › burn"))
}

func TestSelectionsChangeEveryModeAndCanBeUndone(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, lateRank), 120, 30)
	u.press("r 0-1 enter").sees(" rank 0-1 ", "!refine_mesh", cursorOn(".*compute › burn.*"))
	u.press("3 / refine enter").sees("nothing with a cost").press("u").sees("!rank 0-1").press("n").sees("refine_mesh")
	u.press("r 9 enter").sees("no such rank", "refine_mesh").press("r x enter").sees(`"x" is no list of ranks`)
	u.press("t 1 enter").sees(" thread 1$", "!burn").press("t ctrl+u 77 enter").sees("no such thread: there are 0-")
	u.press("U 1 / burn enter x").sees("hiding burn", `3\.72 s +100 .* total`, `1\.46 s .* 1\.46 s .* compute`)
	u.press("u / burn enter X").sees("without burn", `1\.73 s +100 .* total`, "!compute")
	u.press("u f refine enter").sees("through refine", `531 ms +100 .* total`)
	u.press("u a").sees("all threads", `12\.3 s +100 .* total`)
}

func TestMetricsAreChosenDerivedAndSorted(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, twoLayers), 180, 30)
	u.press("3 = mean=gpu_kernel_time/gpu_kernel_count enter").sees(`^ gpu_kernel_time .* wall_time .* mean `, `600 µs .* 300 µs .*nccl`)
	u.press("= nonsense enter").sees(`there is no metric "nonsense"`)
	u.press("m").sees(`\[x\] mean`, `\[ \] gpu_kernel_count`).press("G enter").sees(`^ mean .* gpu_kernel_time`, `↓excl.*\n.*total\n +300 µs .*nccl`)
	u.press("u u 1 s s").sees(`^ +incl .*↓incl`)
	u.click(170, 2).sees("↓calls").click(3, 2).sees(`^ +↓incl`)
}

func TestClicksMoveAndOpen(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, twoLayers), 100, 30)
	u.click(70, 4).sees(cursorOn(`train.py\(\d+\): <module>|ProfilerStep`)).click(70, 4).sees("!backward")
	u.press("4").click(1, 4).sees(cursorOn(".* › .*")).click(1, 4).sees("zoomed to").press("esc").sees("!zoomed to")
}

func TestSourcePane(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/hpctoolkit/mpi-late-rank")); err != nil {
		t.Fatal(err)
	}
	source, measurements := filepath.Join(dir, "late_rank.c"), filepath.Join(dir, "measurements")
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	start(t, uitest.Open(t, measurements), 100, 30).press("c").sees("late_rank.c changed after the run")

	must(os.Chtimes(source, time.Time{}, time.Unix(1e9, 0)))
	db := uitest.Open(t, measurements)
	u := start(t, db, 100, 30).press("c").sees("!changed", `1\.20 s +1\.20 s .* 10 │ +x = x \* 1\.0000001`)
	uitest.Golden(t, "source", u.press("g down right z / timestep enter z").draw().Sub(0, 15, 100, 14).String())
	u.press("K K K K K K K K K K K K").sees(` 1 │`)

	must(os.WriteFile(source, []byte("int main() {}\n"), 0o666))
	start(t, db, 100, 30).press("c").sees("changed since ingest", `x = x \*`)
	start(t, uitest.Open(t, measurements), 100, 30).press("c").sees("shorter than the file that ran")
	must(os.Remove(source))
	start(t, uitest.Open(t, measurements), 100, 30).press("c").sees("late_rank.c missing", "--source-path", `1\.20 s .* 10 │`)
}

func TestLinksIntoTheTree(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, twoLayers), 120, 30)
	u.press("6 c").send(uitest.Type("SELECT ctx_id, profile_id, seq FROM gpu_ops WHERE kind = 'copy' ORDER BY start_ns")...).press("enter t")
	u.sees("calls", cursorOn(".*cudaMemcpyAsync|.*<gpu copy.*|.*Memcpy.*"))
	u.send(ui.ShowContext{Ctx: 1 << 20}).sees("there is no context 1048576")

	steps := start(t, generated(t, func(add func(string, int, int)) { add("first", 0, 100); add("second", 100, 50) }), 100, 20)
	steps.press("4").send(ui.ShowWindow{From: 91_000, To: 121_000})
	steps.sees("30.0 µs from 90.0 µs", `20\.0 µs 66\.7 .* second`, `10\.0 µs 33\.3 .* first`, cursorOn("second"))
	steps.press("u").sees(`100 µs 66\.7 .* first`)
}

func TestSQLView(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, twoLayers), 100, 24).press("6 c")
	u.send(uitest.Type("SELECT 6*7 AS q, chr(27) || '[2J' AS s")...).press("enter").sees(`42 +\S+\[2J`, "row 1 of 1").fits("a query")
	u.press("t").sees("Select ctx_id").press("c").send(tea.PasteMsg{Content: "FROM -- why\nnowhere"}).press("enter").sees("failed", "nowhere does not exist")
	u.press("e up enter").sees("42").press("x").sees("Examples").press("down enter").sees(`row 1 of \d+`, "!failed")
	u.press("c").send(uitest.Type("FROM range(1e12::BIGINT)")...).press("enter").sees("of the first")

	// Left running, it would outlast the test.
	u.press("c").send(uitest.Type("SELECT sum(range) FROM range(1e15::BIGINT)")...)
	answer := make(chan tea.Msg)
	go func(run tea.Cmd) { answer <- run() }(u.update(uitest.Keys("enter")[0]))
	u.sees("running…").press("1").sees("calls").press("6 esc").send(<-answer).sees("The query was cancelled.", "!failed")
}

// A large tree opens with its preview, and keys that come before the rest are not lost.
func TestALargeTree(t *testing.T) {
	t.Parallel()
	const wide = 40_000
	db := generated(t, func(add func(string, int, int)) {
		add("main", 0, 20*wide)
		add("hot", 0, 10*wide)
		add("core", 1, 9*wide)
		for i := range wide {
			add(fmt.Sprint("leaf", i), 10*wide+10*i, 1+i%7)
		}
	})
	m := New(t.Context(), (*query.DB)(db), Options{Theme: Dark})
	defer m.Close()
	u := user{m, t}.send(tea.WindowSizeMsg{Width: 120, Height: 20})
	rest := m.update(m.Init()())
	u.sees("still being read", cursorOn("main › hot › core"), `800 ms +100 .* 240 ms .* main`)
	before := u.draw().Sub(0, 3, 120, 14).String()
	u.press("up / leaf39999 enter").sees(cursorOn("main › hot"))
	u.send(tea.BatchMsg{rest}).sees("!still being read", cursorOn("main › leaf39999"), "/40,004")
	if after := u.press("esc g H").draw().Sub(0, 3, 120, 14).String(); after != before {
		t.Errorf("the preview was\n%s\nbut the tree is\n%s", before, after)
	}

	slow := m.update(uitest.Keys("a")[0])
	u.sees("working…").press("down").sees(cursorOn(`main › leaf\d+`)).press("esc").sees("Cancelled.")
	u.send(tea.BatchMsg{slow}).sees("!all threads", "!working…")
	u.press("3").sees(`360 ms .* core`).press("4").sees("░")
}
