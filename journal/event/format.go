package event

// Format is how a topic's keys, or its values, are declared to be stored.
type Format struct {
	Type   string `json:"type"` // empty if this part is left to detection
	Schema string `json:"schema,omitempty"`
}

// Formats is a topic's declaration.
type Formats struct {
	// TopicID says which topic of this name is meant, since the journal may not have seen it yet.
	TopicID string `json:"topicId,omitempty"`
	Key     Format `json:"key"`
	Value   Format `json:"value"`
}

// FormatsSubject names the stream of a topic's declarations.
func FormatsSubject(environment, topic string) Subject {
	return Subject{Environment: environment, Stream: "formats/" + topic, Topics: []string{topic}}
}

// A declaration also ends with its topic, and that takes no event of its own.
var (
	FormatsDeclared = define[Change[Formats]]("formats.declared")
	FormatsRemoved  = define[Change[Formats]]("formats.removed")
)
