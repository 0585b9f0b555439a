package event

// CursorUse counts calls of one kind by one user. The first is journalled at once, and its
// repeats are summed into one more event a minute. It holds no record content.
type CursorUse struct {
	Group   string `json:"group"`
	Count   int64  `json:"count"`
	Records int64  `json:"records"` // those that were sent
}

// CursorJump is a poll that could not go on from where its group had stopped.
type CursorJump struct {
	Group   string   `json:"group"`
	Reasons []string `json:"reasons"`
}

// CursorPlace is where a group stands after a poll whose commit failed.
type CursorPlace struct {
	Group   string          `json:"group"`
	Offsets map[int32]int64 `json:"offsets"` // by partition, the next to read
	Reason  string          `json:"reason"`
}

// CursorSubject names the stream of a group's place in a topic.
func CursorSubject(environment, group, topic string) Subject {
	return Subject{Environment: environment, Stream: "cursor/" + group + "/" + topic, Topics: []string{topic}}
}

// The events of a cursor.
var (
	CursorPolled       = define[CursorUse]("cursor.polled")
	CursorRead         = define[CursorUse]("cursor.read")
	CursorCommitted    = define[CursorUse]("cursor.committed")
	CursorJumped       = define[CursorJump]("cursor.jumped")
	CursorCommitFailed = define[CursorPlace]("cursor.commit_failed")
)
