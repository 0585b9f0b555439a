package event

// Format is how a topic's keys, or its values, are declared to be stored.
type Format struct {
	Type   string `json:"type"`
	Schema string `json:"schema,omitempty"`
}

// Formats is a topic's declaration.
type Formats struct {
	Key   Format `json:"key"`
	Value Format `json:"value"`
}
