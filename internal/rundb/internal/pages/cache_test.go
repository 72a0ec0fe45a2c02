package pages

import (
	"container/list"
	"testing"
)

func TestCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c, loads := cache[rune, int]{room: 6, entries: map[rune]*list.Element{}}, ""
	for _, key := range "abcadab" {
		items, _ := c.get(key, 2, func() ([]int, error) {
			loads += string(key)
			return []int{int(key)}, nil
		})
		if items[0] != int(key) {
			t.Errorf("%c has the items of %c", key, items[0])
		}
	}
	if loads != "abcdb" || c.has('c') || c.room != 0 {
		t.Errorf("loaded %s, with room for %d", loads, c.room)
	}
}
