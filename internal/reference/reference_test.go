package reference

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/query"
)

var update = flag.Bool("update", false, "rewrite docs/sql.md")

func TestManualIsCurrent(t *testing.T) {
	const path = "../../docs/sql.md"
	if *update {
		if err := os.WriteFile(path, []byte(manual()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	committed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(committed) != manual() {
		t.Error("docs/sql.md is stale: run go test ./internal/reference -update")
	}
}

func TestTextFitsTheTerminal(t *testing.T) {
	const width = 80
	pages := List(width)
	for _, object := range query.Objects() {
		pages += Describe(object, width)
	}
	for line := range strings.Lines(pages) {
		if text.Width(line) > width {
			t.Errorf("too wide: %s", line)
		}
	}
}
