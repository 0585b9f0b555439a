package event

import "time"

// WantedTopic is a topic as somebody asked for it.
type WantedTopic struct {
	Name string `json:"name"`
	// Partitions and Replication are zero for the broker's default.
	Partitions  int32             `json:"partitions"`
	Replication int16             `json:"replication"`
	Configs     map[string]string `json:"configs"`
	Description string            `json:"description,omitempty"`
}

// Decision ends a proposal.
type Decision struct {
	Reason string `json:"reason,omitempty"`
}

// ProposalStatus says how far a proposal has come.
type ProposalStatus string

// The statuses of a proposal. Only a pending one can change.
const (
	Pending   ProposalStatus = "pending"
	Approved  ProposalStatus = "approved"
	Rejected  ProposalStatus = "rejected"
	Withdrawn ProposalStatus = "withdrawn"
)

// Proposal is a request for a topic, as its events leave it.
type Proposal struct {
	ID          string         `json:"id"`
	Seq         uint64         `json:"seq"` // of its submission
	Topic       WantedTopic    `json:"topic"`
	Status      ProposalStatus `json:"status"`
	RequestedBy string         `json:"requestedBy"`
	RequestedAt time.Time      `json:"requestedAt"`
	DecidedBy   string         `json:"decidedBy,omitempty"`
	DecidedAt   time.Time      `json:"decidedAt,omitzero"`
	Reason      string         `json:"reason,omitempty"`
}

// ProposalSubject names a proposal's stream.
func ProposalSubject(environment, id, topic string) Subject {
	return Subject{Environment: environment, Stream: "proposal/" + id, Topics: []string{topic}}
}

// The life of a proposal. An approval is journalled in one transaction with the topic's creation.
var (
	ProposalSubmitted = define[WantedTopic]("proposal.submitted")
	ProposalApproved  = define[Decision]("proposal.approved")
	ProposalRejected  = define[Decision]("proposal.rejected")
	ProposalWithdrawn = define[Decision]("proposal.withdrawn")
)
