package message

import (
	"slices"
	"strings"

	"loupe/journal/event"
)

// IsInternalTopic tells the topics of Kafka, Connect and the registry by their usual names.
func IsInternalTopic(name string) bool {
	return strings.HasPrefix(name, "__") || strings.HasPrefix(name, "_confluent") ||
		slices.Contains([]string{"_schemas", "connect-configs", "connect-offsets", "connect-status", "connect-statuses"}, name)
}

type toTopics struct{}

func (toTopics) To() Addressee { return Topics }

// ListTopics asks for topics in order of name.
type ListTopics struct {
	Call[Paged[*TopicView]]
	toTopics
	Page Page
	// AsDatasets orders them whatever their letter case, and WithoutInternal then leaves those out.
	AsDatasets, WithoutInternal bool
}

// GetTopic asks for one topic.
type GetTopic struct {
	Call[*TopicView]
	toTopics
	Name string
}

// TopicCommand is a question for one topic's monitor.
type TopicCommand interface {
	Asked
	Topic() string
	IsDryRun() bool
}

// OnTopic makes a question a TopicCommand.
type OnTopic struct {
	toTopics
	Name   string
	DryRun bool // check the change and describe it, but do not make it
	// ForProcessor creates or deletes a processor's internal topic, which no policy or guard concerns.
	ForProcessor bool
}

// Topic returns the topic's name.
func (o OnTopic) Topic() string { return o.Name }

// IsDryRun reports whether the change is only to be checked.
func (o OnTopic) IsDryRun() bool { return o.DryRun }

// TopicChange is what a command changes, or in a dry run would change.
type TopicChange struct {
	Changes       bool           // false if the topic is as wanted already
	Inferred      bool           // Kafka did not say yes, so somebody else may have made the same change
	Before, After *event.Topic   // nil where the topic does not exist
	Configs       []ConfigChange // only in a dry run
	Lost          []OffsetRange  // the records that go; for a whole topic, only in a dry run
	Problem       string         // why Lost is incomplete
}

// ConfigChange gives a config's values, whether they are overrides or the broker's. Nil is unknown.
type ConfigChange struct {
	Name          string
	Before, After *string
}

// NewTopic creates a topic.
type NewTopic struct {
	Call[TopicChange]
	OnTopic
	TopicLayout
	Description string
}

// TopicLayout is what a new topic should be like.
type TopicLayout struct {
	Partitions  *int64 // nil or -1 for the broker's default
	Replication *int64 // likewise
	Configs     map[string]string
}

// SetTopicConfigs sets some overrides and keeps the others.
type SetTopicConfigs struct {
	Call[TopicChange]
	OnTopic
	Configs map[string]string
}

// RemoveTopicConfigs removes some overrides, so that the broker's values apply.
type RemoveTopicConfigs struct {
	Call[TopicChange]
	OnTopic
	Keys []string
}

// ListConfigNames asks for the names of the configs that a topic can have.
type ListConfigNames struct {
	Call[[]string]
	toTopics
}

// GetTopicDefaults asks for the configs of a topic that is created without any.
type GetTopicDefaults struct {
	Call[[]ConfigView]
	toTopics
}

// AddPartitions raises a topic's partition count.
type AddPartitions struct {
	Call[TopicChange]
	OnTopic
	Total int64
}

// DeleteTopic deletes a topic.
type DeleteTopic struct {
	Call[TopicChange]
	OnTopic
}

// DeleteRecords deletes a partition's records below an offset.
type DeleteRecords struct {
	Call[TopicChange]
	OnTopic
	Partition int64
	Offset    int64
}

// TopicView is a topic as last seen.
type TopicView struct {
	Freshness
	Name        string
	ID          string
	Internal    bool // Kafka's own mark
	OfProcessor bool // a processor's changelog or repartition topic
	Replication int16
	Partitions  []PartitionView
	Configs     []ConfigView
	// ConfigsProblem says why Configs is old or empty.
	ConfigsProblem string
	// Span is the sum of end minus begin. Compaction and transaction markers take offsets,
	// so it is an upper bound on the records. It is nil if a partition was never measured.
	Span *int64
	// Rate is in offsets a second between the last two sweeps, or nil if that is unknown.
	Rate *float64
}

// IsInternal reports whether the topic is Kafka's, Connect's, the registry's or a processor's own.
func (v *TopicView) IsInternal() bool { return v.Internal || v.OfProcessor || IsInternalTopic(v.Name) }

// PartitionView is a partition as last seen.
type PartitionView struct {
	ID       int32
	Leader   *int32 // nil if it has none
	Replicas []int32
	InSync   []int32
	Offsets  *OffsetRange // nil if never measured; the last known if there is a Problem
	Problem  string
}

// ConfigView is one setting of a topic.
type ConfigView struct {
	Name        string
	Value       string
	Override    bool
	Default     string // what applies without an override; valid only if HasDefault
	HasDefault  bool
	Description string
}
