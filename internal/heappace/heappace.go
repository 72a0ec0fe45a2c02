// Package heappace tells Go's collector how much garbage to leave lying.
//
// Its own rule, as much as is live, suits neither end of hpcq's range: a short
// command spends a quarter of its time collecting a few megabytes again and
// again, and a large tree, which is cheap to mark as it has no pointers, takes
// twice its size from a shared machine.
package heappace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastGoal is the heap below which nothing is collected.
	leastGoal = 48 << 20
	// Beyond roomyLive, a heap may grow by only a quarter of the further bytes.
	roomyLive = 64 << 20
	// runtimeGoal is what the runtime takes for the least goal, at 100%.
	runtimeGoal = 4 << 20
)

// Start paces the collector from now on, unless the user has set GOGC. A memory limit still holds.
func Start() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace sets the next collection's goal, and has itself called again after it.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

// percentFor returns by how much of itself a live heap may grow.
func percentFor(live int64) int {
	live = max(live, 1)
	growth := max(leastGoal-live, min(live, roomyLive+(live-roomyLive)/4))
	return int(min(100*growth/live, 100*leastGoal/runtimeGoal))
}
