package event

// Commits is a group's commits, by topic and partition. A partition with no commit is left out.
type Commits map[string]map[int32]int64

// Set adds a commit.
func (o Commits) Set(topic string, partition int32, offset int64) {
	if o[topic] == nil {
		o[topic] = make(map[int32]int64)
	}
	o[topic][partition] = offset
}

// OffsetsSubject names the stream of the changes that Loupe makes to a group.
func OffsetsSubject(environment, group string, topics []string) Subject {
	return Subject{Environment: environment, Stream: "offsets/" + group, Topics: topics}
}

// The changes to a group. Each holds only the partitions that it touches.
var (
	ResetOffsets  = defineAction[Commits]("offsets", "reset", "reset")
	DeleteOffsets = defineAction[Commits]("offsets", "delete", "deleted")
	DeleteGroup   = defineAction[Commits]("offsets", "delete_group", "group_deleted")
)
