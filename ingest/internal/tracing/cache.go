package tracing

// cacheEntries bounds each cache, as names and shapes need not recur.
const cacheEntries = 1 << 15

// Remember puts a value into a cache, which it empties when full, and returns the value.
func Remember[K comparable, V any](cache map[K]V, key K, value V) V {
	if len(cache) >= cacheEntries {
		clear(cache)
	}
	cache[key] = value
	return value
}
