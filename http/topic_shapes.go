package http

import (
	"math"
	"slices"
	"strings"

	"loupe/actors/message"
)

// topicExtras is what other actors know of some topics.
type topicExtras struct {
	readers   message.Readers
	formats   map[string]message.TopicFormats
	protected []string // protectedTopics
}

// topicFacts is what the full and the brief shape of a topic share.
type topicFacts struct {
	TopicName           string `json:"topicName"`
	TopicID             string `json:"topicId"`
	KeyType             string `json:"keyType"`
	ValueType           string `json:"valueType"`
	Partitions          int    `json:"partitions"`
	Replication         int16  `json:"replication"`
	IsControlTopic      bool   `json:"isControlTopic"`
	IsCompacted         *bool  `json:"isCompacted"`
	IsMarkedForDeletion bool   `json:"isMarkedForDeletion"`
	MessagesPerSecond   *int64 `json:"messagesPerSecond"` // rounded, since clients refuse a fraction
	// IsInternal goes by the name too, where IsControlTopic is Kafka's own mark.
	IsInternal  bool `json:"isInternal"`
	IsProtected bool `json:"isProtected"` // internal, or in protectedTopics
	// Rate is MessagesPerSecond before rounding.
	Rate          *float64 `json:"rate"`
	TotalMessages *int64   `json:"totalMessages"`
	// Offsets cannot show what compaction removed or what transaction markers took.
	TotalMessagesIsUpperBound bool `json:"totalMessagesIsUpperBound"`
	// UnavailablePartitions count in TotalMessages with their last known offsets.
	UnavailablePartitions int    `json:"unavailablePartitions"`
	Timestamp             *int64 `json:"timestamp"`
	// These say why the configs or the consumers may be old or incomplete.
	ConfigProblem    string `json:"configProblem,omitempty"`
	ConsumersProblem string `json:"consumersProblem,omitempty"`
	freshness
}

type topic struct {
	topicFacts
	datasetNotes
	KeySchema            *string          `json:"keySchema"`
	ValueSchema          *string          `json:"valueSchema"`
	Config               []configEntry    `json:"config"`
	Consumers            []group          `json:"consumers"`
	MessagesPerPartition []topicPartition `json:"messagesPerPartition"`
}

type topicSummary struct {
	topicFacts
	Configs   *int `json:"configs"` // overrides
	Consumers int  `json:"consumers"`
}

// configEntry has the key and the value twice, once for each generation of client.
type configEntry struct {
	Configuration string  `json:"configuration"`
	Name          string  `json:"name"`
	Value         string  `json:"value"`
	OriginalValue string  `json:"originalValue"`
	DefaultValue  *string `json:"defaultValue"`
	IsDefault     bool    `json:"isDefault"`
	Documentation string  `json:"documentation"`
}

type topicPartition struct {
	Partition      int32   `json:"partition"`
	Messages       *int64  `json:"messages"`
	Begin          *int64  `json:"begin"`
	End            *int64  `json:"end"`
	Leader         *int32  `json:"leader"`
	Replicas       []int32 `json:"replicas"`
	InSyncReplicas []int32 `json:"inSyncReplicas"`
	Problem        string  `json:"problem,omitempty"`
}

func newTopicFacts(view *message.TopicView, extras topicExtras) topicFacts {
	formats := extras.formats[view.Name]
	facts := topicFacts{
		TopicName: view.Name, TopicID: view.ID, KeyType: typeOf(formats.Key), ValueType: typeOf(formats.Value),
		Partitions: len(view.Partitions), Replication: view.Replication, IsControlTopic: view.Internal,
		Rate: view.Rate, TotalMessages: view.Span, TotalMessagesIsUpperBound: true, freshness: newFreshness(view.Freshness),
		ConfigProblem: view.ConfigsProblem, ConsumersProblem: extras.readers.Problem,
	}
	if configsKnown(view) {
		facts.IsCompacted = new(slices.ContainsFunc(view.Configs, func(c message.ConfigView) bool {
			return c.Name == "cleanup.policy" && strings.Contains(c.Value, "compact")
		}))
	}
	facts.Timestamp = facts.ObservedAt
	facts.IsInternal = view.IsInternal()
	facts.IsProtected = facts.IsInternal || message.AnyMatches(extras.protected, view.Name)
	if view.Rate != nil {
		facts.MessagesPerSecond = new(int64(math.Round(*view.Rate)))
	}
	for _, p := range view.Partitions {
		if p.Problem != "" {
			facts.UnavailablePartitions++
		}
	}
	return facts
}

func configsKnown(view *message.TopicView) bool {
	return view.Configs != nil || view.ConfigsProblem == ""
}

func newTopic(view *message.TopicView, extras topicExtras) topic {
	formats := extras.formats[view.Name]
	return topic{
		topicFacts: newTopicFacts(view, extras), Config: mapped(view.Configs, newConfigEntry),
		datasetNotes: newDatasetNotes(formats.Notes), KeySchema: schemaIn(formats.Key), ValueSchema: schemaIn(formats.Value),
		Consumers: mapped(extras.readers.Of(view), groupOn(view.Name)), MessagesPerPartition: mapped(view.Partitions, newTopicPartition),
	}
}

func newTopicSummary(view *message.TopicView, extras topicExtras) topicSummary {
	summary := topicSummary{topicFacts: newTopicFacts(view, extras), Consumers: len(extras.readers.Of(view))}
	if configsKnown(view) {
		summary.Configs = new(0)
	}
	for _, c := range view.Configs {
		if c.Override {
			*summary.Configs++
		}
	}
	return summary
}

func newConfigEntry(c message.ConfigView) configEntry {
	entry := configEntry{Configuration: c.Name, Name: c.Name, Value: c.Value, OriginalValue: c.Value, IsDefault: !c.Override, Documentation: c.Description}
	if c.HasDefault {
		entry.DefaultValue = &c.Default
	}
	return entry
}

func newTopicPartition(p message.PartitionView) topicPartition {
	partition := topicPartition{
		Partition: p.ID, Leader: p.Leader, Problem: p.Problem,
		Replicas: orEmpty(p.Replicas), InSyncReplicas: orEmpty(p.InSync),
	}
	if o := p.Offsets; o != nil {
		partition.Begin, partition.End, partition.Messages = &o.Begin, &o.End, new(o.End-o.Begin)
	}
	return partition
}
