package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// brokers is the actor for a cluster's brokers: their load, their configs and what they lead.
type brokers struct{ desk }

func (b brokers) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ListBrokers:
		read(b.desk, m, &m.Call, message.ViewKafkaSettings, func(ctx context.Context) ([]message.BrokerView, error) { return b.list(ctx, m.Caller) })
	case *message.CheckPartitions:
		read(b.desk, m, &m.Call, message.ShowTopic, func(ctx context.Context) (message.PartitionHealth, error) { return b.checkPartitions(ctx, m.Caller) })
	case *message.GetBrokerConfigs:
		read(b.desk, m, &m.Call, message.ViewKafkaSettings, func(ctx context.Context) (map[string]*string, error) { return b.configs(ctx, m) })
	case *message.SetBrokerConfigs:
		b.reconfigure(m, &m.Call, func(ctx context.Context) (configPlan, error) { return b.setConfigs(ctx, m) })
	case *message.RemoveBrokerConfigs:
		b.reconfigure(m, &m.Call, func(ctx context.Context) (configPlan, error) { return b.removeConfigs(ctx, m) })
	case *message.RevertBrokerConfigs:
		b.reconfigure(m, &m.Call, func(ctx context.Context) (configPlan, error) { return b.revertConfigs(ctx, m) })
	case *message.ElectLeaders:
		change(b.desk, m, &m.Call, func(ctx context.Context) ([]message.Election, error) { return b.elect(ctx, m) })
	default:
		entity.Unexpected(m)
	}
}

func (b brokers) operations() []entity.Settler {
	return []entity.Settler{b.reconfiguration(event.SetBrokerConfigs), b.reconfiguration(event.RemoveBrokerConfigs), b.election()}
}

func (b brokers) reconfigure(asked message.Asked, call *message.Call[configPlan], work func(context.Context) (configPlan, error)) {
	if err := call.Caller.Require(toRunBrokers); err != nil {
		call.Fail(err)
		return
	}
	change(b.desk, asked, call, work)
}

// metadataFor describes the cluster as if it had only the topics that the caller may see.
func (b brokers) metadataFor(ctx context.Context, caller message.Caller) (kafka.Metadata, error) {
	metadata, err := b.client.Everything(ctx)
	metadata.Topics = message.Permitted(caller, message.ShowTopic, metadata.Topics, func(t kafka.Topic) string { return t.Name })
	return metadata, err
}

func (b brokers) list(ctx context.Context, caller message.Caller) ([]message.BrokerView, error) {
	metadata, err := b.metadataFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	disks, views := b.client.LogDirs(ctx, caller), make(map[int32]message.BrokerView)
	for _, live := range metadata.Brokers {
		view := message.BrokerView{Broker: message.Broker(live), Live: true}
		if disk, asked := disks[live.ID]; !asked {
			view.Problem = "it has just left the cluster"
		} else if view.LogDirs = disk.Dirs; disk.Err != nil {
			view.Problem = disk.Err.Error()
		}
		views[live.ID] = view
	}
	for _, p := range placements(metadata.Topics...) {
		for _, id := range p.Replicas {
			view, listed := views[id]
			if !listed {
				view.ID, view.Problem = id, "it holds replicas, and is not among the live brokers"
			}
			if view.Replicas++; p.Leader != nil && *p.Leader == id {
				view.Leaders++
			}
			views[id] = view
		}
	}
	return slices.SortedFunc(maps.Values(views), func(x, y message.BrokerView) int { return cmp.Compare(x.ID, y.ID) }), nil
}

func (b brokers) checkPartitions(ctx context.Context, caller message.Caller) (message.PartitionHealth, error) {
	metadata, err := b.metadataFor(ctx, caller)
	health := message.PartitionHealth{Unknown: make(map[string]string)}
	for _, topic := range metadata.Topics {
		if topic.Err != nil {
			health.Unknown[topic.Name] = topic.Err.Error()
		}
	}
	for _, p := range placements(metadata.Topics...) {
		switch health.Partitions++; {
		case p.Leader == nil:
			health.Offline = append(health.Offline, p)
		case len(p.InSync) < len(p.Replicas):
			health.UnderReplicated = append(health.UnderReplicated, p)
		case !ledByPreferred(p):
			health.NotPreferred = append(health.NotPreferred, p)
		}
	}
	return health, err
}

// placements lists the topics' partitions in order.
func placements(topics ...kafka.Topic) (all []message.Placement) {
	for _, topic := range slices.SortedFunc(slices.Values(topics), func(a, b kafka.Topic) int { return cmp.Compare(a.Name, b.Name) }) {
		for _, p := range topic.Partitions {
			placed := message.Placement{Topic: topic.Name, Partition: p.ID, Replicas: p.Replicas, InSync: p.InSync}
			if p.Err == nil {
				placed.Leader = &p.Leader
			}
			all = append(all, placed)
		}
	}
	return all
}

func ledByPreferred(p message.Placement) bool {
	return p.Leader != nil && slices.Index(p.Replicas, *p.Leader) == 0
}
