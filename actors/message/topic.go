package message

import (
	"slices"
	"strings"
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
}

// OnTopic makes a question a TopicCommand.
type OnTopic struct {
	toTopics
	Name string
}

// Topic returns the topic's name.
func (o OnTopic) Topic() string { return o.Name }

// NewTopic creates a topic.
type NewTopic struct {
	Call[Done]
	OnTopic
	Partitions  *int64 // nil or -1 for the broker's default
	Replication *int64 // likewise
	Configs     map[string]string
}

// SetTopicConfigs sets some overrides and keeps the others.
type SetTopicConfigs struct {
	Call[Done]
	OnTopic
	Configs map[string]string
}

// AddPartitions raises a topic's partition count.
type AddPartitions struct {
	Call[Done]
	OnTopic
	Total int64
}

// DeleteTopic deletes a topic.
type DeleteTopic struct {
	Call[Done]
	OnTopic
}

// DeleteRecords deletes a partition's records below an offset.
type DeleteRecords struct {
	Call[Done]
	OnTopic
	Partition int64
	Offset    int64
}

// TopicView is a topic as last seen.
type TopicView struct {
	Freshness
	Name        string
	ID          string
	Internal    bool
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
