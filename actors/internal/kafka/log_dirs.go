package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// LogDirs is a broker's data directories, or the reason why they are unknown.
type LogDirs struct {
	Dirs []message.LogDir // in order of Path
	// Topics has the bytes of the broker's replicas, by topic.
	Topics map[string]int64
	Err    error
}

// LogDirs asks every live broker for the disk use of the topics that the viewer may see. The result
// has an entry for each.
func (c *Client) LogDirs(ctx context.Context, viewer message.Caller) map[int32]LogDirs {
	ctx, cancel := context.WithTimeout(ctx, c.prompt())
	defer cancel()
	return PerBroker(c.knownBrokers(), func(id int32, _ Broker) map[int32]LogDirs {
		response, err := ask[*kmsg.DescribeLogDirsResponse](ctx, c, id, kmsg.NewPtrDescribeLogDirsRequest())
		if err == nil {
			err = Needing(ErrorFor(response.ErrorCode, nil), onCluster(kmsg.ACLOperationDescribe))
		}
		if err != nil {
			return map[int32]LogDirs{id: {Err: err}}
		}
		dirs, topics := make([]message.LogDir, len(response.Dirs)), make(map[string]int64)
		for i, dir := range response.Dirs {
			dirs[i] = readLogDir(dir, viewer, topics)
		}
		slices.SortFunc(dirs, func(a, b message.LogDir) int { return cmp.Compare(a.Path, b.Path) })
		return map[int32]LogDirs{id: {Dirs: dirs, Topics: topics}}
	})
}

// readLogDir also adds each topic's bytes to topics.
func readLogDir(dir kmsg.DescribeLogDirsResponseDir, viewer message.Caller, topics map[string]int64) message.LogDir {
	if err := ErrorFor(dir.ErrorCode, nil); err != nil {
		return message.LogDir{Path: dir.Dir, Problem: err.Error()}
	}
	var used int64
	for _, topic := range message.Permitted(viewer, message.ShowTopic, dir.Topics, func(t kmsg.DescribeLogDirsResponseDirTopic) string { return t.Topic }) {
		for _, partition := range topic.Partitions {
			used += partition.Size
			topics[topic.Topic] += partition.Size
		}
	}
	read := message.LogDir{Path: dir.Dir, UsedBytes: &used}
	if dir.TotalBytes >= 0 && dir.UsableBytes >= 0 { // older brokers do not say
		read.TotalBytes, read.UsableBytes = &dir.TotalBytes, &dir.UsableBytes
	}
	if !viewer.SeesEveryTopic() {
		read.UsableBytes = nil // it would tell how much the others hold
	}
	return read
}
