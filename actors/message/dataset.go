package message

// Notes is what people have written about a topic or a subject.
type Notes struct {
	Description string
	Tags        []string
}

// SetNotes changes the notes on a topic, or else on a subject in the registry.
type SetNotes struct {
	Call[Done]
	toSchemas
	Topic, Subject string
	Description    *string   // nil keeps it
	Tags           *[]string // likewise
	// OfNewTopic marks the description that comes with a creation, for which CreateTopic is enough.
	OfNewTopic bool
	// DryRun only checks the notes. The topic need not exist yet.
	DryRun bool
}
