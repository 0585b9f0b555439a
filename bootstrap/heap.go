package bootstrap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const leastHeadroom = 96 << 20

// limitHeap keeps garbage from doubling what the queries hold, as Go would let it. The limit is a
// little under theirs, but is set again after each collection to stay clear of what is in use: with
// a fixed one, a server that needs more for other things would do nothing but collect.
func limitHeap(ctx context.Context, queryBytes int64) {
	if ctx.Err() != nil || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/metadata/other:bytes"}}
	metrics.Read(samples)
	var used int64
	for _, sample := range samples {
		used += int64(sample.Value.Uint64())
	}
	debug.SetMemoryLimit(max(queryBytes-queryBytes/8, used+max(used/4, leastHeadroom)))
	runtime.AddCleanup(new(*byte), func(bytes int64) { limitHeap(ctx, bytes) }, queryBytes) // runs after the next collection
}
