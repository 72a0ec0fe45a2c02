// Package pages reads the traces of a database a page at a time, through
// bounded caches, so that a moment costs the same in a long run as in a short one.
package pages

import (
	"container/list"
	"fmt"
	"sort"
	"sync"
	"unsafe"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// bounds are those of a table's key columns, of which the first is profile_id.
type bounds = []parquetio.Bounds

// table is a stored table that is sorted by profile. Its pages are decoded into items.
type table[Row, Item any] struct {
	name    string
	groups  func() ([]*parquetio.Group[Row], error)
	decode  decoder[Row, Item]
	readers sync.Pool
	cache   cache[*parquetio.Page[Row], Item]
}

type decoder[Row, Item any] func(*parquetio.PageReader[Row], *parquetio.Page[Row]) ([]Item, error)

func newTable[Row, Item any](db *store.DB, stored schemas.TableOf[Row], cacheBytes int, decode decoder[Row, Item], keys ...string) *table[Row, Item] {
	t := &table[Row, Item]{name: db.Dir() + ": table " + stored.Name, decode: decode}
	t.cache.room, t.cache.entries = cacheBytes/int(unsafe.Sizeof(*new(Item))), map[*parquetio.Page[Row]]*list.Element{}
	t.readers.New = func() any { return new(parquetio.PageReader[Row]) }
	t.groups = sync.OnceValues(func() (all []*parquetio.Group[Row], _ error) {
		if err := db.Verify(stored.Table); err != nil {
			return nil, err
		}
		for _, file := range db.Manifest().Tables[stored.Name] {
			if file.Rows == 0 {
				continue
			}
			groups, err := parquetio.OpenGroups(db.File(file), file.Bytes, stored, append([]string{"profile_id"}, keys...)...)
			if err != nil {
				return nil, t.damaged(err)
			}
			all = append(all, groups...)
		}
		return all, nil
	})
	return t
}

// find returns, in order, the pages that may hold rows of a profile and whose bounds are wanted.
func (t *table[Row, Item]) find(profile int32, wanted func(bounds) bool) (found []*parquetio.Page[Row], _ error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	id := int64(profile)
	for _, group := range groups[sort.Search(len(groups), func(i int) bool { return groups[i].Bounds[0].Max >= id }):] {
		if group.Bounds[0].Min > id {
			break
		} else if !wanted(group.Bounds) {
			continue
		}
		pages, err := group.Pages()
		if err != nil {
			return nil, t.damaged(err)
		}
		for i := range pages {
			if b := pages[i].Bounds; b[0].Min <= id && id <= b[0].Max && wanted(b) {
				found = append(found, &pages[i])
			}
		}
	}
	return found, nil
}

func (t *table[Row, Item]) load(page *parquetio.Page[Row]) ([]Item, error) {
	return t.cache.get(page, page.Rows, func() ([]Item, error) {
		reader := t.readers.Get().(*parquetio.PageReader[Row])
		defer t.readers.Put(reader)
		items, err := t.decode(reader, page)
		if err != nil {
			return nil, t.damaged(err)
		}
		return items, nil
	})
}

func (t *table[Row, Item]) damaged(cause error) error {
	return fmt.Errorf("%s is damaged: %w; run hpcq check", t.name, cause)
}

// Page is a part of a trace that is read as a whole.
type Page[Item any] interface {
	// Load returns its items, of any profile. The caller must not change them.
	Load() ([]Item, error)
	// Cost estimates, in rows, the work of decoding it, and of going through one profile's part.
	Cost() (decoding, visiting int)
}

type page[Row, Item any] struct {
	table *table[Row, Item]
	page  *parquetio.Page[Row]
	// wanted is roughly the part of its rows that are of use.
	wanted float32
}

func (p page[Row, Item]) Load() ([]Item, error) { return p.table.load(p.page) }

func (p page[Row, Item]) Cost() (decoding, visiting int) {
	const seekRows, visitsPerRow = 1000, 4 // what finding a page costs, and how much faster a decoded row is
	if !p.table.cache.has(p.page) {
		decoding = seekRows + p.page.Rows
	}
	return decoding, int(float32(p.page.Rows) * p.wanted / visitsPerRow)
}

// pageWithin returns a page of which a profile's rows with a key in from..to are wanted.
func (t *table[Row, Item]) pageWithin(p *parquetio.Page[Row], key int, from, to int64) Page[Item] {
	if profiles := p.Bounds[0]; profiles.Min < profiles.Max {
		return page[Row, Item]{t, p, 1 / (float32(profiles.Max) - float32(profiles.Min) + 1)}
	}
	keys := p.Bounds[key]
	return page[Row, Item]{t, p, float32(max(min(to, keys.Max)-max(from, keys.Min), 0)+1) / float32(max(keys.Max-keys.Min, 0)+1)}
}

func (t *table[Row, Item]) appendPages(pages []Page[Item], profile int32, from, to int64, wanted func(bounds) bool) ([]Page[Item], error) {
	found, err := t.find(profile, wanted)
	for _, p := range found {
		pages = append(pages, t.pageWithin(p, startKey, from, to))
	}
	return pages, err
}
