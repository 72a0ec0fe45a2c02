package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/schemas"
)

func TestOnlyAScreenAbridgesNotesAndNeverWarnings(t *testing.T) {
	var problems []schemas.Problem
	for i := range 8 {
		problems = append(problems, schemas.Problem{Kind: []string{"cut", "unnamed"}[i/4], Severity: []string{schemas.Warning, "note"}[i/4], File: "f", Detail: fmt.Sprint("detail ", i)})
	}
	for width, want := range map[int]int{0: 8, 80: 4} {
		var out strings.Builder
		if err := WriteProblems(&out, Screen{Width: width}, problems); err != nil {
			t.Fatal(err)
		}
		if got := out.String(); strings.Count(got, "detail") != want || strings.Contains(got, "note: unnamed: 4 cases") != (width > 0) {
			t.Errorf("on %d columns:\n%s", width, got)
		}
	}
}
