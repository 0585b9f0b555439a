package event

// Records counts records that are written. It never holds their content.
type Records struct {
	Count int64 `json:"count"`
	// InDoubt were sent and got no answer. They are not in Count.
	InDoubt int64     `json:"inDoubt,omitempty"`
	Offsets []Offsets `json:"offsets,omitempty"`
	// Query is the id of the query that wrote them, or zero for one that was published.
	Query int64 `json:"query,omitempty"`
	// Problem says why a write stopped before its end.
	Problem string `json:"problem,omitempty"`
}

// Offsets says where in a partition records went. Other producers' may lie between them.
type Offsets struct {
	Partition int32 `json:"partition"`
	First     int64 `json:"first"`
	Last      int64 `json:"last"`
}

// The writes to a topic. They are on the topic's stream.
var (
	InsertRecords   = defineAction[Records]("records", "insert", "inserted")
	WriteTombstones = defineAction[Records]("records", "tombstone", "tombstoned")
)
