package limits

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/text"
)

func TestManualHasTheLimits(t *testing.T) {
	manual, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	count := text.Integer[int]
	size := func(bytes int) string {
		unit := 0
		for ; bytes >= 1<<20; unit++ {
			bytes >>= 10
		}
		return fmt.Sprintf("%d %ciB", bytes>>10, "KMG"[unit])
	}
	for what, values := range map[string][]string{
		"frames in a call path": {count(CallDepth)}, "a frame's name": {size(NameBytes)}, "a path in SQL": {size(PathBytes)},
		"a line": {size(LineBytes)}, "an event": {size(EventBytes), count(JSONNesting)},
		"threads": {count(Lanes), count(SampledLanes)}, "steps": {count(Steps)},
		"nesting in `.hpcstruct`": {count(StructureNesting)}, "nesting in `experiment": {count(XMLNesting)}, "nesting in a formula": {count(FormulaNesting)},
		"one `.hpcrun`": {size(HPCRunBytes)}, "a pprof": {size(TreeBytes), count(TreeRecords)}, "a Triton-Viz": {size(TVZBytes), size(ArrayBytes), size(ArraysBytes)},
		"instructions": {count(Instructions)}, "call paths to": {count(DevicePaths)},
		"a packed file": {count(Growth), size(FreeGrowth)}, "the window": {size(WindowBytes)}, "files and folders": {count(Members), count(MemberNameBytes)},
		"source files": {size(SourceBytes), size(SourcesBytes)},
	} {
		_, row, _ := strings.Cut(string(manual), "\n| "+what)
		row, _, _ = strings.Cut(row, "\n")
		for _, value := range values {
			if !strings.Contains(row, " "+value) {
				t.Errorf("the row of %q lacks %s", what, value)
			}
		}
	}
}
