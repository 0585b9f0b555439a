package bootstrap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	garbageBytes   = 56 << 20
	leastGCPercent = 30
)

// paceCollector lets a small heap double between collections, as Go would, and gives a large one
// less: what Loupe knows of a big cluster is kept all day, and twice that is a waste.
func paceCollector(ctx context.Context) {
	if ctx.Err() != nil || os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100*garbageBytes/max(live[0].Value.Uint64(), garbageBytes), leastGCPercent)))
	runtime.AddCleanup(new(*byte), paceCollector, ctx) // runs after the next collection
}
