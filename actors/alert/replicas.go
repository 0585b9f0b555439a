package alert

import (
	"errors"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

var replicaKinds = []kind{
	partitionKind(1005, "Under replicated partitions", "under-replicated", func(p kafka.Partition) bool { return len(p.InSync) < len(p.Replicas) }),
	partitionKind(1006, "Partitions offline", "offline", func(p kafka.Partition) bool { return p.Err != nil }),
}

// partitionKind raises one alert for the whole cluster, however many partitions are unwell. It
// names no topic, since not everybody who sees alerts may see those.
func partitionKind(id int64, description, condition string, unwell func(kafka.Partition) bool) kind {
	return kind{
		id: id, description: description, category: event.Infrastructure,
		threshold: threshold{usual: "1", unit: "partitions", min: 1},
		newCheck: func(rule event.Rule) check {
			return func(f *facts) verdict {
				if f.Sweep.Err != nil {
					return unknown
				}
				var count, all int64
				blind := false
				for _, t := range f.Sweep.Topics {
					blind = blind || errors.Is(t.Err, message.Unavailable)
					for _, p := range t.Partitions {
						if all++; unwell(p) {
							count++
						}
					}
				}
				if count >= whole(rule.Threshold) {
					return clusterFinding(f, "%d of %d partitions are %s", count, all, condition)
				}
				return verdict{doubts: func(string) bool { return blind }}
			}
		},
	}
}
