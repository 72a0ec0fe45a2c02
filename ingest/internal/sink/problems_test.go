package sink

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table of problems in docs/inputs.md")

func TestManualListsEveryProblem(t *testing.T) {
	const path, heading = "../../../docs/inputs.md", "| Kind | Severity | What it means |\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), heading)
	want := prose + heading + "|---|---|---|\n"
	for _, kind := range problemKinds {
		want += fmt.Sprintf("| `%s` | %s | %s |\n", kind.Name, kind.Severity, strings.ReplaceAll(kind.Effect, "<", `\<`))
	}
	if *update {
		err = os.WriteFile(path, []byte(want), 0o666)
	} else if string(page) != want {
		t.Error("docs/inputs.md is stale: run go test ./ingest/internal/sink -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
