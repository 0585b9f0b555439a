package event

// Topic is the part of a topic that changes only when somebody changes it.
type Topic struct {
	ID string `json:"id,omitempty"` // empty before Kafka 2.8, and in a request to create one
	// Partitions and Replication are zero only in a request for the broker's default.
	Partitions  int32 `json:"partitions"`
	Replication int16 `json:"replication"`
	// Configs holds explicit overrides. It is nil while Loupe may not read them.
	Configs map[string]string `json:"configs"`
	// Proposal is set in a request to create the topic that a proposal asked for.
	Proposal string `json:"proposal,omitempty"`
	// Description is set only in a creation and its request. The fold moves it to the topic's Notes.
	Description string `json:"description,omitempty"`
}

// LogStart is the first offset that a partition still holds.
type LogStart struct {
	TopicID   string `json:"topicId,omitempty"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

// TopicSubject names a topic's stream.
func TopicSubject(environment, topic string) Subject {
	return Subject{Environment: environment, Stream: "topic/" + topic, Topics: []string{topic}}
}

// The changes that Loupe makes to topics. The same changes made by others are journalled
// with each action's Succeeded type, as user external.
var (
	CreateTopic      = defineAction[Topic]("topic", "create", "created")
	ReconfigureTopic = defineAction[Topic]("topic", "reconfigure", "reconfigured")
	RemoveOverrides  = defineAction[Topic]("topic", "remove_overrides", "reconfigured")
	AddPartitions    = defineAction[Topic]("topic", "add_partitions", "partitions_added")
	DeleteTopic      = defineAction[Topic]("topic", "delete", "deleted")
	DeleteRecords    = defineAction[LogStart]("topic", "delete_records", "records_deleted")
)

var (
	// TopicBaselined records how a topic was found, without claiming that anything changed.
	TopicBaselined = define[Change[Topic]]("topic.baselined")
	// ReplicationChanged follows a reassignment to more or fewer replicas.
	ReplicationChanged = define[Change[Topic]]("topic.replication_changed")
)
