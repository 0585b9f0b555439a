package message

import "loupe/journal/event"

// AgainstPolicy is the kind of a refusal by the topic policy.
const AgainstPolicy Kind = "against the policy"

// GetPolicy asks for the topic policy.
type GetPolicy struct {
	Call[PolicyView]
	toTopics
	ForNewTopic bool // the caller asks as one who may create or request a topic
}

// SetPolicy replaces the topic policy.
type SetPolicy struct {
	Call[PolicyChange]
	toTopics
	Policy event.Policy
	DryRun bool
}

// PolicyChange is a policy and the one that it replaces.
type PolicyChange struct {
	Before event.Policy
	After  PolicyView
}

// PolicyView is the topic policy, and whether the cluster can meet it just now.
type PolicyView struct {
	event.Policy
	Problem string // why it cannot; empty if it can
}

// ProposeTopic asks that somebody else create a topic.
type ProposeTopic struct {
	Call[event.Proposal]
	OnTopic
	TopicLayout
	Description string
}

// ListProposals asks for proposals, newest first.
type ListProposals struct {
	Call[Paged[event.Proposal]]
	toTopics
	Status event.ProposalStatus // empty for all
	Page   Page
}

// GetProposal asks for one proposal.
type GetProposal struct {
	Call[event.Proposal]
	toTopics
	ID string
}

// DecideProposal ends a pending proposal. An approval creates its topic.
type DecideProposal struct {
	Call[event.Proposal]
	toTopics
	ID     string
	Status event.ProposalStatus // Approved, Rejected or Withdrawn
	Reason string
}
