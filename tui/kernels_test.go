package tui

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/tui/internal/uitest"
)

// smooth opens the generated pages of a kernel, with their source file where they say it is.
func smooth(t *testing.T) *rundb.DB {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/kernel")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "pages/source.csv")
	page, err := os.ReadFile(path)
	if err != nil || os.WriteFile(path, bytes.ReplaceAll(page, []byte("/generated"), []byte(dir)), 0o666) != nil {
		t.Fatal("cannot rewrite the page", err)
	}
	return uitest.Open(t, filepath.Dir(path))
}

func TestKernelFrames(t *testing.T) {
	t.Parallel()
	db := smooth(t)
	uitest.Golden(t, "kernels", start(t, uitest.Open(t, twoLayers), 80, 12).press("8").draw().String())
	uitest.Golden(t, "kernel", start(t, db, 100, 70).press("8").draw().String())
	uitest.Golden(t, "kernel-code", start(t, db, 80, 24).press("8 c").draw().String())
	uitest.Golden(t, "kernel-code-wide", start(t, db, 160, 20).press("8 c right").draw().String())
}

func TestCodeLeadsFromCauseToVictim(t *testing.T) {
	t.Parallel()
	u := start(t, smooth(t), 100, 24).press("8 enter").sees("delays 0xb0")
	u.press("right").sees("^ long_scoreboard on 0x80").press("right").sees("No other instruction is known to wait")
	u.press("left").sees("delays 0xb0").press("n").sees("delays 0x110 .* smooth.cu:9").press("esc").sees("Bound by").press("esc").sees("launches")
}

func TestEveryViewLeadsToAKernelAndBack(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, twoLayers), 100, 24)
	u.press("/ nccl enter I").sees("─ nccl", "were not sampled").press("c").sees("SASS of this kernel is not known")
	u.press("1 g I").sees("!─ nccl", "of all kernels").press("3 / nccl enter I").sees("─ nccl")
	u.press("o").sees("stream", "nccl").press("8 N").sees("!─ nccl").press("5 I").sees("─ nccl").press("t").sees("◆ nccl")
	start(t, smooth(t), 100, 24).press("7").sees("global-coalescing", "at most 2.00x as fast").press("I").sees("─ smooth", "Bound by")
	start(t, uitest.Open(t, lateRank), 100, 24).press("I").sees("The run has no GPU kernels")
}
