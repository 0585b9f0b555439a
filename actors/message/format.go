package message

type toSchemas struct{}

func (toSchemas) To() Addressee { return Schemas }

// Format says how a topic's keys, or its values, are stored.
type Format struct {
	Type   string // such as AVRO; empty if nothing is known
	Schema string // empty if there is none
}

// TopicFormats is a topic's formats.
type TopicFormats struct {
	Topic      string
	Key, Value Format
	Declared   bool  // and not detected
	Notes      Notes // set only by GlanceAtFormats
	// KeyFields and ValueFields are set only by GetFormats.
	KeyFields, ValueFields []Field
}

// Field is a leaf of a record. A primitive key or value has one, with an empty path.
type Field struct {
	Path []string
	Type string
}

// GetFormats asks for a topic's declared formats, or else those of its newest records, or else
// those of its subjects in the registry.
type GetFormats struct {
	Call[TopicFormats]
	toSchemas
	Topic string
}

// DeclareFormats says how a topic is to be read and written from now on. One of the two types
// may be empty, which leaves that part to detection.
type DeclareFormats struct {
	Call[Done]
	toSchemas
	Topic      string
	Key, Value Format
	// Register first puts the schemas of the registry's formats under the topic's subjects.
	Register bool
	// DryRun only checks the formats and, with Register, that the registry would take the
	// schemas. The topic need not exist yet.
	DryRun bool
}

// RemoveFormats ends a topic's declaration, if it has one.
type RemoveFormats struct {
	Call[Done]
	toSchemas
	Topic string
}

// GetDeclaration asks for a topic's formats just as they were declared. It fails with NotFound if
// they were not.
type GetDeclaration struct {
	Call[TopicFormats]
	toSchemas
	Topic string
}

// ListDeclarations asks for all declarations, in order of topic.
type ListDeclarations struct {
	Call[Paged[TopicFormats]]
	toSchemas
	Page Page
}

// GlanceAtFormats asks for what is declared or already detected of some topics, by name, and for
// their notes. It waits only a moment for the rest, and a later glance finds them.
type GlanceAtFormats struct {
	Call[map[string]TopicFormats]
	toSchemas
	Topics []*TopicView
}
