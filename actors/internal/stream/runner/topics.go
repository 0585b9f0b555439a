package runner

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/stream"
)

const (
	choreInterval     = 15 * time.Second
	defaultBatchBytes = 1_000_012
	largestBatchBytes = 64 << 20
)

func (r *runner) inputTopics() (topics []string) {
	for _, stage := range r.Topology.Stages {
		for _, input := range stage.Inputs {
			topics = append(topics, input.Topic)
		}
	}
	return topics
}

func (r *runner) isInternal(topic string) bool {
	return slices.ContainsFunc(r.Topology.Stages, func(stage stream.Stage) bool {
		return stage.Changelog == topic || slices.ContainsFunc(stage.Inputs, func(in stream.Input) bool { return in.Repartition && in.Topic == topic })
	})
}

// describe asks a broker, where kadm would answer from a cache.
func describe(ctx context.Context, client *kgo.Client, topics ...string) (map[string]kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("reach Kafka: %w", err)
	}
	found := map[string]kmsg.MetadataResponseTopic{}
	for _, topic := range response.Topics {
		if topic.Topic == nil {
			continue
		} else if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return nil, fmt.Errorf("find the topic %s: %w", *topic.Topic, err)
		}
		found[*topic.Topic] = topic
	}
	return found, nil
}

// checkTopics fails if keys no longer go to the partitions that hold their state.
func (s *session) checkTopics(ctx context.Context) (map[string]kmsg.MetadataResponseTopic, error) {
	topics := s.inputTopics()
	for _, stage := range s.Topology.Stages {
		if stage.Changelog != "" {
			topics = append(topics, stage.Changelog)
		}
	}
	found, err := describe(ctx, s.kafka, topics...)
	if err != nil {
		return nil, err
	}
	for _, stage := range s.Topology.Stages {
		for _, input := range stage.Inputs {
			n := len(found[input.Topic].Partitions)
			if stage.Partitions == 0 || n == int(stage.Partitions) {
				continue
			}
			change := fmt.Sprintf("%s has %d partitions, and had %d when the processor was created", input.Topic, n, stage.Partitions)
			if n < int(stage.Partitions) { // this broker may not have heard of the others yet
				return nil, fmt.Errorf("%s; %w", change, errFewerPartitions)
			}
			return nil, stream.Failf("%s; %s", change, createAgain)
		}
	}
	return found, nil
}

// setting reads a topic's numeric setting. It gives otherwise if the runner may not, or there is none.
func (s *session) setting(ctx context.Context, topic, name string, otherwise int64) (int64, error) {
	described, err := s.admin.DescribeTopicConfigs(ctx, topic)
	if err != nil && !lasting(err) {
		return 0, fmt.Errorf("read the settings of %s: %w", topic, err)
	}
	for _, resource := range described {
		if kerr.IsRetriable(resource.Err) {
			return 0, fmt.Errorf("read the settings of %s: %w", topic, resource.Err)
		}
		for _, config := range resource.Configs {
			if config.Key != name {
				continue
			} else if n, err := strconv.ParseInt(config.MaybeValue(), 10, 64); err == nil {
				return n, nil
			}
		}
	}
	return otherwise, nil
}

// meet prepares for the first write to a topic, which must get no batch larger than it takes.
func (s *session) meet(topic string) error {
	if _, met := s.batchLimits.Load(topic); met {
		return nil
	}
	if _, err := describe(s.ctx, s.kafka, topic); err != nil {
		return err
	}
	limit, err := s.setting(s.ctx, topic, "max.message.bytes", defaultBatchBytes)
	if err == nil {
		s.batchLimits.Store(topic, int32(min(max(limit, 512), largestBatchBytes)))
	}
	return err
}

func (s *session) batchLimit(topic string) int32 {
	if limit, met := s.batchLimits.Load(topic); met {
		return limit.(int32)
	}
	return defaultBatchBytes
}

// purgeable holds the committed offsets of repartition topics, before which nothing is needed.
type purgeable struct {
	mu      sync.Mutex
	offsets kadm.Offsets
}

func (p *purgeable) add(topic string, partition int32, offset int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.offsets.AddOffset(topic, partition, offset, -1)
}

func (p *purgeable) take() (offsets kadm.Offsets) {
	p.mu.Lock()
	defer p.mu.Unlock()
	offsets, p.offsets = p.offsets, nil
	return offsets
}

func (s *session) doChores() {
	for sleep(s.ctx, choreInterval); s.ctx.Err() == nil; sleep(s.ctx, choreInterval) {
		if _, err := s.checkTopics(s.ctx); isFailure(err) || lasting(err) {
			s.end(err)
		}
		s.purge(s.ctx)
	}
}

func (s *session) purge(ctx context.Context) {
	offsets := s.purgeable.take()
	if len(offsets) == 0 {
		return
	}
	deleted, err := s.admin.DeleteRecords(ctx, offsets)
	if err == nil {
		err = deleted.Error()
	}
	if err != nil && ctx.Err() == nil {
		s.Log.Warn("cannot delete processed records from a repartition topic", "error", s.access.Explain(err))
	}
}

// listOffsets calls one of kadm's listings, and gives a look-up that fails for what is not in it.
func listOffsets(ctx context.Context, list func(context.Context, ...string) (kadm.ListedOffsets, error)) func(string, int32) (int64, error) {
	topics := map[string]kadm.ListedOffsets{}
	return func(topic string, partition int32) (_ int64, err error) {
		if topics[topic] == nil {
			topics[topic], err = list(ctx, topic)
		}
		listed, found := topics[topic].Lookup(topic, partition)
		if found {
			err = listed.Err
		} else if err == nil {
			err = kerr.LeaderNotAvailable
		}
		if err != nil {
			return 0, fmt.Errorf("list the offsets of partition %d of %s: %w", partition, topic, err)
		}
		return listed.Offset, nil
	}
}
