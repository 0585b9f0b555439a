package event

// Policy is the rules for topics.
type Policy struct{}

// Proposal is a request for a topic.
type Proposal struct{}
