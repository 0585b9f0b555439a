package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (b brokers) elect(ctx context.Context, m *message.ElectLeaders) ([]message.Election, error) {
	if _, err := b.begin(ctx, event.LeadersSubject(b.environment(), event.Leaders{}), b.operations()); err != nil {
		return nil, err
	}
	chosen, err := b.choose(ctx, m)
	if err != nil {
		return nil, err
	}
	var (
		elections        = make([]message.Election, len(chosen))
		contested        = make(map[kafka.TopicPartition]*message.Election)
		before, intended event.Leaders
	)
	for i, p := range chosen {
		switch elections[i] = (message.Election{Placement: p, Result: message.Elected}); {
		case ledByPreferred(p):
			elections[i].Result = message.ElectionNotNeeded
		case len(p.Replicas) == 0 || !slices.Contains(p.InSync, p.Replicas[0]):
			elections[i].Result, elections[i].Reason = message.NotElected, "its preferred leader is not in sync"
		default:
			contested[kafka.TopicPartition{Topic: p.Topic, Partition: p.Partition}] = &elections[i]
			before.Partitions = append(before.Partitions, event.Leader{Topic: p.Topic, Partition: p.Partition, Broker: p.Leader})
			intended.Partitions = append(intended.Partitions, event.Leader{Topic: p.Topic, Partition: p.Partition, Broker: &p.Replicas[0]})
		}
	}
	if len(contested) == 0 {
		return elections, nil
	}
	about := b.self.About(event.LeadersSubject(b.environment(), intended))
	heard, err := b.client.LeaderOpinions(ctx, about.Subject.Topics)
	if err != nil {
		return nil, err
	}
	err = b.election().Perform(ctx, about, m.Caller.User, &before, &intended, func(ctx context.Context) error {
		err := b.hold(ctx, contested, heard)
		// The request is in the journal by now, and the outcome should name only what moved.
		stayed := func(l event.Leader) bool { return contested[partitionOf(l)].Result != message.Elected }
		before.Partitions, intended.Partitions = slices.DeleteFunc(before.Partitions, stayed), slices.DeleteFunc(intended.Partitions, stayed)
		if err == nil && len(intended.Partitions) == 0 {
			return noneElectedError{}
		}
		return err
	})
	if errors.Is(err, noneElectedError{}) {
		return elections, nil
	}
	return elections, err
}

// noneElectedError closes a request as failed. The caller still gets each partition's reason.
type noneElectedError struct{}

func (noneElectedError) Error() string { return "Kafka moved no leader" }
func (noneElectedError) Refused() bool { return true }

// hold asks Kafka for the elections, and marks those that it declines. If any is in doubt, so is the whole.
// heard is what the brokers showed just before.
func (b brokers) hold(ctx context.Context, contested map[kafka.TopicPartition]*message.Election, heard []leaders) error {
	outcomes, doubt := b.client.ElectPreferredLeaders(ctx, slices.Collect(maps.Keys(contested)))
	if doubt != nil {
		return doubt
	}
	for p, election := range contested {
		switch err := outcomes[p]; {
		case err == nil:
		case errors.Is(err, kerr.ElectionNotNeeded) && slices.ContainsFunc(heard, func(shown leaders) bool { return leads(shown, p, election.Replicas[0]) }):
			election.Result = message.ElectionNotNeeded
		case errors.Is(err, kerr.ElectionNotNeeded): // perhaps since this request has moved it: see kafka.AlreadySoError
			doubt = message.Unavailable.Errorf("partition %d of topic %q: Kafka answered that it has its preferred leader", p.Partition, p.Topic)
		case errors.Is(err, kerr.PreferredLeaderNotAvailable), !errors.Is(err, message.Unavailable):
			election.Result, election.Reason = message.NotElected, err.Error()
		default:
			doubt = fmt.Errorf("partition %d of topic %q: %w", p.Partition, p.Topic, err)
		}
	}
	return doubt
}

// choose returns the partitions that a command names, each once, or fails if one does not exist.
func (b brokers) choose(ctx context.Context, m *message.ElectLeaders) ([]message.Placement, error) {
	if !m.All && len(m.Partitions) == 0 {
		return nil, message.Invalid.Errorf("partitions is empty; leave it out to mean all")
	}
	for _, choice := range m.Partitions {
		if err := m.Caller.Require(message.ShowTopic, choice.Topic); err != nil {
			return nil, err
		}
	}
	metadata, err := b.metadataFor(ctx, m.Caller)
	if err != nil {
		return nil, err
	} else if m.All {
		return slices.DeleteFunc(placements(metadata.Topics...), ledByPreferred), nil
	}
	topics := make(map[string]kafka.Topic)
	for _, topic := range metadata.Topics {
		topics[topic.Name] = topic
	}
	whole, single := make(map[string]bool), make(map[kafka.TopicPartition]bool)
	for _, choice := range m.Partitions {
		switch topic, exists := topics[choice.Topic]; {
		case !exists:
			return nil, message.NoSuchTopic(choice.Topic)
		case topic.Err != nil:
			return nil, topic.Err
		case choice.Partition == nil:
			whole[topic.Name] = true
		case *choice.Partition < 0 || *choice.Partition >= int64(len(topic.Partitions)):
			return nil, message.NotFound.Errorf("topic %q has no partition %d; it has 0 to %d", topic.Name, *choice.Partition, len(topic.Partitions)-1)
		default:
			single[kafka.TopicPartition{Topic: topic.Name, Partition: int32(*choice.Partition)}] = true
		}
	}
	return slices.DeleteFunc(placements(metadata.Topics...), func(p message.Placement) bool {
		return !whole[p.Topic] && !single[kafka.TopicPartition{Topic: p.Topic, Partition: p.Partition}]
	}), nil
}

func (b brokers) election() entity.Operation[event.Leaders] {
	look := func(ctx context.Context, request event.Request[event.Leaders]) (entity.Finding[event.Leaders], error) {
		topics := event.LeadersSubject(b.environment(), *request.Intended).Topics
		ask := func(ctx context.Context) ([]leaders, error) { return b.client.LeaderOpinions(ctx, topics) }
		return judged(ctx, ask, func(now leaders) entity.Finding[event.Leaders] {
			moved := 0
			for _, intended := range request.Intended.Partitions {
				if leads(now, partitionOf(intended), *intended.Broker) {
					moved++
				}
			}
			return verdict(moved == len(request.Intended.Partitions), moved == 0, request.Intended)
		})
	}
	return entity.Operation[event.Leaders]{Action: event.ElectLeaders, Look: look}
}

// leaders is who leads each partition, as one broker shows it.
type leaders = map[kafka.TopicPartition]int32

func leads(shown leaders, p kafka.TopicPartition, broker int32) bool {
	leader, led := shown[p]
	return led && leader == broker
}

func partitionOf(l event.Leader) kafka.TopicPartition {
	return kafka.TopicPartition{Topic: l.Topic, Partition: l.Partition}
}
