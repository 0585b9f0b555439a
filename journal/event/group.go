package event

// GroupStatus is a verdict on how a consumer group is keeping up.
type GroupStatus string

// The statuses of a group.
const (
	GroupOK            GroupStatus = "ok"
	GroupFallingBehind GroupStatus = "falling_behind"
	GroupStalled       GroupStatus = "stalled"
	GroupStopped       GroupStatus = "stopped"
	GroupRewound       GroupStatus = "rewound"
)

// StatusChange is a group's new status.
type StatusChange struct {
	Before  GroupStatus `json:"before,omitempty"`
	After   GroupStatus `json:"after,omitempty"`
	Lag     *int64      `json:"lag,omitempty"` // in records, over the partitions where it is known
	Members int         `json:"members"`
}

// GroupSubject names a group's stream.
func GroupSubject(environment, group string, topics []string) Subject {
	return Subject{Environment: environment, Stream: "group/" + group, Topics: topics}
}

// The events of a consumer group.
var (
	GroupDiscovered    = define[StatusChange]("group.discovered")
	GroupStatusChanged = define[StatusChange]("group.status_changed")
	GroupDeleted       = define[StatusChange]("group.deleted")
)
