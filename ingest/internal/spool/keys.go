package spool

// sortKeys sorts stably, and may return another slice. A profiler writes a few
// long ordered stretches for each thread, so parting the groups and merging the
// stretches takes a few passes where a general sort takes twenty; see BenchmarkSortKeys.
func sortKeys(keys []Key) []Key {
	spare := make([]Key, len(keys))
	if partGroups(spare, keys) {
		keys, spare = spare, keys
	}
	ends := []int{0}
	for i := 1; i <= len(keys); i++ {
		if i == len(keys) || keys[i].Before(keys[i-1]) {
			ends = append(ends, i)
		}
	}
	for len(ends) > 2 {
		merged := ends[:1]
		for i := 1; i < len(ends); i += 2 {
			from, middle, to := ends[i-1], ends[i], ends[min(i+1, len(ends)-1)]
			merge(spare[from:to], keys[from:middle], keys[middle:to])
			merged = append(merged, to)
		}
		keys, spare, ends = spare, keys, merged
	}
	return keys
}

// partGroups copies keys to out by group, unless the groups are too many to count.
func partGroups(out, keys []Key) bool {
	var starts []int
	for _, key := range keys {
		if int(key.Group) > len(keys) {
			return false
		}
		for int(key.Group)+1 >= len(starts) {
			starts = append(starts, 0)
		}
		starts[key.Group+1]++
	}
	for group := 1; group < len(starts); group++ {
		starts[group] += starts[group-1]
	}
	for _, key := range keys {
		out[starts[key.Group]] = key
		starts[key.Group]++
	}
	return true
}

func merge(out, a, b []Key) {
	n := 0
	for ; len(a) > 0 && len(b) > 0; n++ {
		if b[0].Before(a[0]) {
			out[n], b = b[0], b[1:]
		} else {
			out[n], a = a[0], a[1:]
		}
	}
	copy(out[n+copy(out[n:], a):], b)
}
