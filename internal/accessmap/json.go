package accessmap

import (
	"encoding/json"

	"github.com/hpcq/hpcq/internal/palette"
	"github.com/hpcq/hpcq/internal/stats"
	"github.com/hpcq/hpcq/schemas"
)

// MarshalJSON adds the cells, by rows: as the signs of the first two panels, and as their mean values.
func (m *Map) MarshalJSON() ([]byte, error) {
	type fields Map
	whole := struct {
		*fields
		Owners []string                  `json:"owners"`
		Lines  []string                  `json:"lines"`
		Values [][]schemas.Null[float64] `json:"values"`
	}{(*fields)(m), make([]string, m.rows), make([]string, m.rows), make([][]schemas.Null[float64], m.rows)}
	scale, theme := m.scale(), palette.New(true, true)
	for at := range m.cells {
		looks, y := m.looks(at, scale, theme), at/m.columns
		mean, ok := m.cells[at].mean()
		whole.Owners[y] += looks[0].sign
		whole.Lines[y] += looks[1].sign
		whole.Values[y] = append(whole.Values[y], schemas.Null[float64]{Value: mean, Valid: ok && stats.IsFinite(mean)})
	}
	return json.Marshal(whole)
}
