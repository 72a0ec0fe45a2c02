package tui

import (
	"testing"

	"github.com/hpcq/hpcq/tui/internal/uitest"
)

func TestKernelLeadsToItsAccesses(t *testing.T) {
	u := start(t, uitest.Open(t, "triton-viz/add.tvz"), 120, 30)
	u.press("8").sees("a accesses").press("a").sees("96 3333-{28}", "←→ instance")
	u.press("right").sees(`instance \(0, 0, 0\)`).press("esc").sees("1 launch", "!masked").press("enter").sees(`instance \(0, 0, 0\)`)
	u.press("t").sees("gpu_accesses")
	u.press("7 s").sees("comes from sums")
}
