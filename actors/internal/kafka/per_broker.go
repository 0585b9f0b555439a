package kafka

import (
	"maps"
	"slices"

	"loupe/actors/internal/parallel"
)

// PerBroker runs call for all brokers in parallel, and merges the maps that they return.
func PerBroker[Work any, K comparable, V any](work map[int32]Work, call func(broker int32, work Work) map[K]V) map[K]V {
	merged := make(map[K]V)
	for _, part := range parallel.Map(slices.Collect(maps.Keys(work)), func(broker int32) map[K]V { return call(broker, work[broker]) }) {
		maps.Copy(merged, part)
	}
	return merged
}
