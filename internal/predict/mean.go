package predict

import "github.com/hpcq/hpcq/internal/stats"

// mean is a weighted one.
type mean struct{ sum, weight float64 }

func (m *mean) add(value, weight float64) { m.sum, m.weight = m.sum+value*weight, m.weight+weight }

func (m *mean) count(isSo bool, weight float64) {
	if m.weight += weight; isSo {
		m.sum += weight
	}
}

// value is NaN if nothing was added.
func (m *mean) value() float64 { return m.sum / m.weight }

func (m *mean) percent() *float64 { return finite(100 * m.value()) }

// finite returns nil for what JSON cannot hold.
func finite(value float64) *float64 {
	if !stats.IsFinite(value) {
		return nil
	}
	return &value
}
