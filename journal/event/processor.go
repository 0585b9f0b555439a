package event

import "slices"

// Processor is a SQL processor's definition.
type Processor struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	SQL     string `json:"sql"`
	AppID   string `json:"appId,omitempty"`
	Runners int64  `json:"runners"` // zero leaves the work to workers that others start
	Paused  bool   `json:"paused,omitempty"`

	Mode      string `json:"mode"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Pipeline  string `json:"pipeline,omitempty"`

	Layout ProcessorLayout `json:"layout"`
	Notes  []string        `json:"notes,omitempty"` // what its author was told at its creation
}

// ProcessorLayout is what was found and decided at a processor's creation. With the SQL it fixes
// the topology, so that all runners agree on it whenever they start.
type ProcessorLayout struct {
	// Version is that of the internal topics' records.
	Version int64 `json:"version"`
	// Group is the consumer group. The internal topics' names and the transactional ids begin with it.
	Group   string           `json:"group"`
	Sources []ProcessorTopic `json:"sources"`
	// Targets has an entry for each INSERT, in order, and then one for the dead letters, if any.
	Targets  []ProcessorTopic `json:"targets"`
	Internal []InternalTopic  `json:"internal,omitempty"`
	// GroupMasks says how data policies masked the keys of each SELECT's GROUP BY. It is nil if they masked none.
	GroupMasks []string `json:"groupMasks,omitempty"`
}

// ProcessorTopic is a topic that a processor reads or writes.
type ProcessorTopic struct {
	Name       string `json:"name"`
	Partitions int32  `json:"partitions"`
	Key        Format `json:"key"`
	Value      Format `json:"value"`
	// Configs holds those of a target's settings that decide which records it accepts.
	Configs map[string]string `json:"configs,omitempty"`
	// CopiesKey and CopiesValue are set if a target takes an unchanged part's bytes, whichever
	// schema they name.
	CopiesKey   bool `json:"copiesKey,omitempty"`
	CopiesValue bool `json:"copiesValue,omitempty"`
	// MaskedKey is set if a data policy covered a source's keys.
	MaskedKey bool `json:"maskedKey,omitempty"`
	// Ends has, by partition, the offsets up to which a source that is a table loads first.
	Ends []int64 `json:"ends,omitempty"`
}

// InternalTopic is a changelog, which is compacted, or else a repartition topic.
type InternalTopic struct {
	Name       string `json:"name"`
	Partitions int32  `json:"partitions"`
	Changelog  bool   `json:"changelog,omitempty"`
}

// Topics lists its sources and targets, which decide who may see it.
func (l ProcessorLayout) Topics() []string {
	return sortedSet(TopicNames(slices.Concat(l.Sources, l.Targets)))
}

// IsInternal reports whether a topic is one of its changelogs or repartition topics.
func (l ProcessorLayout) IsInternal(topic string) bool {
	return slices.ContainsFunc(l.Internal, func(internal InternalTopic) bool { return internal.Name == topic })
}

// ClaimsTopic reports whether an event is the request for a processor with this internal topic.
func ClaimsTopic(e Event, topic string) bool {
	if e.Type != CreateProcessor.Requested.Name {
		return false
	}
	request, _ := CreateProcessor.Requested.Data(e)
	return request.Intended != nil && request.Intended.Layout.IsInternal(topic)
}

// TopicNames names each topic once, in the order given.
func TopicNames(topics []ProcessorTopic) []string {
	names := []string{}
	for _, topic := range topics {
		if !slices.Contains(names, topic.Name) {
			names = append(names, topic.Name)
		}
	}
	return names
}

// ProcessorRun is the part of a processor that can change.
type ProcessorRun struct {
	ID      string `json:"id"`
	Runners int64  `json:"runners"`
	Paused  bool   `json:"paused"`
}

// ProcessorFailure stops a processor until it is resumed.
type ProcessorFailure struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// ProcessorOffsets is a copy of a stopped processor's commits, which Kafka would let expire.
type ProcessorOffsets struct {
	ID      string            `json:"id"`
	Offsets []ProcessorOffset `json:"offsets"` // in order of topic and partition
}

// ProcessorOffset is one commit.
type ProcessorOffset struct {
	Topic     string `json:"topic"`
	TopicID   string `json:"topicId"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Counts    string `json:"counts,omitempty"` // the commit's metadata
}

// ProcessorToken replaces the token of a processor's pods.
type ProcessorToken struct {
	ID   string `json:"id"`
	Hash string `json:"hash"`
}

// What happens to a processor.
var (
	CreateProcessor  = defineAction[Processor]("processor", "create", "created")
	DeleteProcessor  = defineAction[Processor]("processor", "delete", "deleted")
	ProcessorPaused  = define[Change[ProcessorRun]]("processor.paused")
	ProcessorResumed = define[Change[ProcessorRun]]("processor.resumed")
	ProcessorScaled  = define[Change[ProcessorRun]]("processor.scaled")
	ProcessorFailed  = define[ProcessorFailure]("processor.failed")

	ProcessorOffsetsSaved = define[ProcessorOffsets]("processor.offsets_saved")
	ProcessorTokenIssued  = define[ProcessorToken]("processor.token_issued")
)

// ProcessorSubject names a processor's stream. Its topics are those of its layout.
func ProcessorSubject(environment, name string, topics []string) Subject {
	return Subject{Environment: environment, Stream: "processor/" + name, Topics: topics}
}

// ProcessorOffsetsSubject keeps the copies of a processor's offsets out of its own story.
func ProcessorOffsetsSubject(environment, name string, topics []string) Subject {
	return Subject{Environment: environment, Stream: "processor-offsets/" + name, Topics: topics}
}
