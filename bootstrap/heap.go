package bootstrap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastHeadroom = 96 << 20
	// A heap that is smaller than garbageBytes may double between collections. A larger one grows
	// by that much: what Loupe knows of a big cluster is kept all day, and twice that is a waste.
	garbageBytes   = 56 << 20
	leastGCPercent = 30
)

// limitHeap keeps garbage from doubling what the queries hold, as Go would let it. The limit is a
// little under theirs, but is set again after each collection to stay clear of what is in use: with
// a fixed one, a server that needs more for other things would do nothing but collect.
func limitHeap(ctx context.Context, queryBytes int64) {
	if ctx.Err() != nil {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/metadata/other:bytes"}}
	metrics.Read(samples)
	var used int64
	for _, sample := range samples {
		used += int64(sample.Value.Uint64())
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(queryBytes-queryBytes/8, used+max(used/4, leastHeadroom)))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(int(max(100*garbageBytes/max(used, garbageBytes), leastGCPercent)))
	}
	runtime.AddCleanup(new(*byte), func(bytes int64) { limitHeap(ctx, bytes) }, queryBytes) // runs after the next collection
}
