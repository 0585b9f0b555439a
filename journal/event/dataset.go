package event

// Notes is what people have written about a topic or a subject.
type Notes struct {
	// TopicID says which topic of this name is meant, since the journal may not have seen it yet.
	TopicID     string   `json:"topicId,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

// SubjectNotesPrefix begins the name under which a subject's notes are kept. No topic's name can.
const SubjectNotesPrefix = "schema-registry/"

// TopicNotesSubject names the stream of a topic's notes.
func TopicNotesSubject(environment, topic string) Subject {
	return Subject{Environment: environment, Stream: "dataset/" + topic, Topics: []string{topic}}
}

// SubjectNotesSubject names the stream of the notes on a registry's subject.
func SubjectNotesSubject(environment, subject string) Subject {
	return Subject{Environment: environment, Stream: "dataset/" + SubjectNotesPrefix + subject}
}

// Notes also end with their topic or subject, and that takes no event of its own.
var (
	TopicAnnotated   = define[Change[Notes]]("dataset.topic_annotated")
	SubjectAnnotated = define[Change[Notes]]("dataset.subject_annotated")
)
