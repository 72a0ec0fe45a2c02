package report

import (
	"fmt"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/schemas"
)

func TestStragglersOfOneCauseShareAGroup(t *testing.T) {
	late := func(name, at string, cause int32) schemas.Straggler {
		return schemas.Straggler{Name: name, At: at, CauseCtxID: schemas.Some(cause)}
	}
	s := Stragglers{outline: cct.Outline{Node: []cct.ID{0, 1, 1, 2}}} // contexts 1 and 2 are two lines of one function
	s.rows = []schemas.Straggler{late("a", schemas.AtOpenMP, 1), late("b", schemas.AtOpenMP, 3), late("c", schemas.AtMPI, 1), late("d", schemas.AtOpenMP, 2)}
	var got [][]string
	for i, group := range s.byCause() {
		got = append(got, nil)
		for _, row := range group {
			got[i] = append(got[i], row.Name)
		}
	}
	if fmt.Sprint(got) != "[[a d] [b] [c]]" {
		t.Errorf("got %v", got)
	}
}
