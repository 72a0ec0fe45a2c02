package report

import (
	"io"
	"math"
	"testing"

	"github.com/hpcq/hpcq/schemas"
)

func TestJSONHasEveryKeyAndNoNullList(t *testing.T) {
	type inner struct {
		Line int `json:"line,omitempty"`
	}
	type row struct {
		Name   string              `json:"name"`
		Count  int                 `json:"count"`
		Rank   schemas.Null[int32] `json:"rank"`
		IsNew  bool                `json:"new,omitempty"`
		Notes  []string            `json:"notes,omitempty"`
		Parts  map[string]inner    `json:"parts"`
		Hidden int                 `json:"-"`
		inner
	}
	got, err := marshal([]row{{}, {"<a>", 1, schemas.Some[int32](0), true, []string{""}, map[string]inner{"b": {}, `"a`: {2}}, 1, inner{3}}})
	want := `[{"name":null,"count":0,"rank":null,"new":false,"notes":[],"parts":{},"line":null},` +
		`{"name":"<a>","count":1,"rank":0,"new":true,"notes":[""],"parts":{"\"a":{"line":2},"b":{"line":null}},"line":3}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s (%v)\nwant %s", got, err, want)
	}
	if err := WriteJSON(io.Discard, []float64{math.NaN()}); err == nil {
		t.Error("NaN was written")
	}
}
