package tui

import (
	"testing"

	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/tui/internal/uitest"
)

func TestComparison(t *testing.T) {
	before, after := uitest.Open(t, "advice/loader-stall/bad.json.gz"), uitest.Open(t, "advice/loader-stall/fixed.json.gz")
	u := startWith(t, after, 120, 24, &Comparison{Before: []*query.DB{(*query.DB)(before)}, PerStep: true})
	u.sees(`step time -18.9%`, `per step`, `before +after +↓change`, `81.7 ms +-81.7 ms +gone █.*_SingleProcess`, `^ +8.34 ms +\+8.34 ms +new .*_MultiProcessing`)
	u.press("c").sees(`for one run`)
	u.press("3").sees(`own change`)
	u.press("1 f DataLoader enter").sees(`through DataLoader`, `wall_time -8\d`).press("u").sees(`!through`)

	// What vanished takes room in the flame graph, in another colour than what is new.
	u.press("4").sees(`total -18.9%`, `▏§ enumerate.*▏§`)
	colours := map[any]bool{}
	for x := range 120 {
		for y := 2; y < 6; y++ {
			_, style := u.draw().At(x, y)
			colours[style.Bg] = true
		}
	}
	if !colours[u.theme.ChangeBlock(0).Bg] || !colours[u.theme.ChangeBlock(100).Bg] {
		t.Errorf("colours %v in:\n%s", colours, u.draw())
	}
	u.press("1 g down o").sees(`ProfilerStep`, `!↓change`)
}
