package event

// Policy is the rules for an environment's topics.
type Policy struct {
	Partitions    Bounds    `json:"partitions"`
	Replication   Bounds    `json:"replication"`
	RetentionSize Retention `json:"retentionSize"` // bytes
	RetentionTime Retention `json:"retentionTime"` // milliseconds
	Naming        Naming    `json:"naming,omitzero"`
}

// Bounds limits a count.
type Bounds struct {
	Min int64 `json:"min"`
	Max int64 `json:"max,omitempty"` // zero for none
}

// Unlimited is a retention without end.
const Unlimited = -1

// Retention limits one of a topic's retention settings. Either figure may be Unlimited.
type Retention struct {
	Default int64 `json:"default,omitempty"` // zero for the broker's
	Max     int64 `json:"max"`
}

// Naming is the rule for new topics' names.
type Naming struct {
	Pattern     string `json:"pattern"` // empty for any name
	Description string `json:"description"`
}

// EmptyPolicy allows everything. It applies until another is set.
var EmptyPolicy = Policy{
	Partitions: Bounds{Min: 1}, Replication: Bounds{Min: 1},
	RetentionSize: Retention{Max: Unlimited}, RetentionTime: Retention{Max: Unlimited},
}

// PolicySubject names the stream of the topic policy.
func PolicySubject(environment string) Subject {
	return Subject{Environment: environment, Stream: "policy/topic-policy"}
}

// PolicyChanged replaces the whole policy.
var PolicyChanged = define[Change[Policy]]("policy.changed")
