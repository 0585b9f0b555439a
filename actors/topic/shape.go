package topic

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"loupe/actors/internal/kafka"
	"loupe/journal/event"
)

// shapeOf returns what the journal keeps of a topic, or nil if it is absent.
// earlier, which may be nil, supplies what cannot be told just now.
func shapeOf(topic kafka.Topic, configs kafka.Configs, earlier *event.Topic) *event.Topic {
	if topic.Err != nil {
		return nil
	}
	shape := &event.Topic{ID: topic.ID.String(), Partitions: int32(len(topic.Partitions)), Configs: configs.Overrides()}
	if earlier != nil && sameTopic(earlier, shape) {
		shape.Replication = earlier.Replication
	}
	shape.Replication = replication(topic, shape.Replication)
	return shape
}

// replication is the fewest replicas that any partition has. It keeps an earlier figure, if
// there is one, while some are out of sync: a partition that is being moved lists its old
// and its new replicas.
func replication(topic kafka.Topic, earlier int16) (fewest int16) {
	for i, p := range topic.Partitions {
		if earlier != 0 && len(p.InSync) < len(p.Replicas) {
			return earlier
		} else if n := int16(len(p.Replicas)); i == 0 || n < fewest {
			fewest = n
		}
	}
	return fewest
}

// sameTopic is false if the name now belongs to a new topic. Old brokers have no ids, but a
// topic never loses partitions.
func sameTopic(before, after *event.Topic) bool {
	if before.ID != "" && after.ID != "" {
		return before.ID == after.ID
	}
	return after.Partitions >= before.Partitions
}

// configsCameIntoSight reports whether a known topic's configs have been read for the first time.
func configsCameIntoSight(before, after *event.Topic) bool {
	return before != nil && after != nil && before.ID == after.ID && sameTopic(before, after) &&
		before.Configs == nil && after.Configs != nil
}

func agree(before, after *event.Topic) bool {
	return len(differences(event.Subject{}, before, after)) == 0
}

// differences returns the events that lead from before to after, as changes made by others.
func differences(subject event.Subject, before, after *event.Topic) (drafts []event.Draft) {
	step := func(t event.Type[event.Change[event.Topic]], user string, next *event.Topic) {
		drafts = append(drafts, t.New(subject, user, event.Change[event.Topic]{Before: before, After: next}))
		before = next
	}
	if before != nil && (after == nil || !sameTopic(before, after)) {
		step(event.DeleteTopic.Succeeded, event.External, nil)
	}
	if after == nil {
		return drafts
	} else if before == nil {
		step(event.CreateTopic.Succeeded, event.External, after)
	}
	if filled, changed := withUnknownsFrom(*before, after); changed {
		step(event.TopicBaselined, event.Loupe, &filled)
	}
	if next := *before; after.Partitions > next.Partitions {
		next.Partitions = after.Partitions
		step(event.AddPartitions.Succeeded, event.External, &next)
	}
	if next := *before; after.Replication != next.Replication {
		next.Replication = after.Replication
		step(event.ReplicationChanged, event.External, &next)
	}
	if next := *before; after.Configs != nil && !maps.EqualFunc(next.Configs, after.Configs, sameValue) {
		next.Configs = after.Configs
		step(event.ReconfigureTopic.Succeeded, event.External, &next)
	}
	return drafts
}

// withUnknownsFrom fills in what was not known of a topic. Learning it is nobody's change.
func withUnknownsFrom(topic event.Topic, seen *event.Topic) (filled event.Topic, changed bool) {
	if topic.ID == "" && seen.ID != "" {
		topic.ID, changed = seen.ID, true
	}
	if topic.Partitions == 0 && seen.Partitions != 0 {
		topic.Partitions, changed = seen.Partitions, true
	}
	if topic.Replication == 0 && seen.Replication != 0 {
		topic.Replication, changed = seen.Replication, true
	}
	if topic.Configs == nil && seen.Configs != nil {
		topic.Configs, changed = seen.Configs, true
	}
	return topic, changed
}

// sameValue allows for Kafka respelling what it is given: "0.50" reads back as "0.5",
// "TRUE" as "true" and "compact, delete" as "compact,delete".
func sameValue(a, b string) bool {
	return a == b || slices.Equal(canonical(a), canonical(b))
}

func canonical(value string) (items []string) {
	for item := range strings.SplitSeq(strings.ToLower(value), ",") {
		item = strings.TrimSpace(item)
		// Wide enough for any int64, so that neighbours stay apart.
		if number, _, err := big.ParseFloat(item, 10, 128, big.ToNearestEven); err == nil {
			item = number.Text('p', 0)
		}
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// holds reports whether configs has every one of wanted.
func holds(configs, wanted map[string]string) bool {
	for key, value := range wanted {
		if actual, ok := configs[key]; !ok || !sameValue(actual, value) {
			return false
		}
	}
	return true
}
