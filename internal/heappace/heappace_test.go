package heappace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestGrowthShrinksWithTheHeap(t *testing.T) {
	for mebibytes, want := range map[int64]int{0: 1200, 4: 1100, 16: 200, 24: 100, 64: 100, 128: 62, 1024: 29} {
		if got := percentFor(mebibytes << 20); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", mebibytes, got, want)
		}
	}
}

func TestThePaceFollowsEachCollection(t *testing.T) {
	t.Setenv("GOGC", "")
	Start()
	await := func(what string, holds func(percent uint64) bool) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 3000 {
			runtime.GC()
			if metrics.Read(percent); holds(percent[0].Value.Uint64()) {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("%s may grow by %d%%", what, percent[0].Value.Uint64())
	}
	large := make([]byte, 512<<20)
	await("a large heap", func(percent uint64) bool { return percent < 40 })
	runtime.KeepAlive(large)
	await("a small heap", func(percent uint64) bool { return percent > 200 })
}
