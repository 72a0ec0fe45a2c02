// Package ledger sums rows by a key, in an order that does not depend on a map's.
package ledger

// Ledger holds rows in the order in which their keys first came. The zero value is ready.
type Ledger[Key comparable, Row any] struct {
	Keys []Key
	Rows []Row

	places map[Key]int
}

// Place returns where a key's row is in Rows. A new one starts as blank.
func (l *Ledger[Key, Row]) Place(key Key, blank Row) int {
	place, ok := l.places[key]
	if !ok {
		if l.places == nil {
			l.places = map[Key]int{}
		}
		place, l.places[key] = len(l.Rows), len(l.Rows)
		l.Keys, l.Rows = append(l.Keys, key), append(l.Rows, blank)
	}
	return place
}

// At is Place, but returns the row, which is valid until the next call.
func (l *Ledger[Key, Row]) At(key Key, blank Row) *Row {
	place := l.Place(key, blank)
	return &l.Rows[place]
}
