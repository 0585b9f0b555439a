package http

import (
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

type proposal struct {
	ID          string               `json:"id"`
	Status      event.ProposalStatus `json:"status"`
	TopicName   string               `json:"topicName"`
	Partitions  int32                `json:"partitions,omitempty"` // absent for the broker's default
	Replication int16                `json:"replication,omitempty"`
	Configs     map[string]string    `json:"configs"`
	Description string               `json:"description"`
	RequestedBy string               `json:"requestedBy"`
	RequestedAt int64                `json:"requestedAt"`
	DecidedBy   string               `json:"decidedBy,omitempty"`
	DecidedAt   int64                `json:"decidedAt,omitempty"`
	Reason      string               `json:"reason,omitempty"`
}

func newProposal(p event.Proposal) proposal {
	shown := proposal{
		ID: p.ID, Status: p.Status, TopicName: p.Topic.Name, Partitions: p.Topic.Partitions, Replication: p.Topic.Replication,
		Configs: p.Topic.Configs, Description: p.Topic.Description,
		RequestedBy: p.RequestedBy, RequestedAt: p.RequestedAt.UnixMilli(), DecidedBy: p.DecidedBy, Reason: p.Reason,
	}
	if p.Status != event.Pending {
		shown.DecidedAt = p.DecidedAt.UnixMilli()
	}
	return shown
}

type listProposalsRequest struct {
	paging
	Status string `query:"status"`
}

func listProposals(c *call, in listProposalsRequest) (none listing[proposal], err error) {
	status := event.ProposalStatus(strings.ToLower(strings.TrimSpace(in.Status)))
	if !slices.Contains([]event.ProposalStatus{"", event.Pending, event.Approved, event.Rejected, event.Withdrawn}, status) {
		return none, message.Invalid.Errorf("status is %.80q, and must be pending, approved, rejected or withdrawn", in.Status)
	}
	page, err := in.page()
	if err != nil {
		return none, err
	}
	proposals, err := ask(c, &message.ListProposals{Status: status, Page: page})
	return newListing(proposals, page, newProposal), err
}

func proposeTopic(c *call, in struct{ Body topicToCreate }) (proposal, error) {
	made, err := ask(c, &message.ProposeTopic{OnTopic: message.OnTopic{Name: in.Body.TopicName}, TopicLayout: in.Body.layout(), Description: in.Body.Description})
	return newProposal(made), err
}

type proposalPath struct {
	ID string `path:"id"`
}

func getProposal(c *call, in proposalPath) (proposal, error) {
	found, err := ask(c, &message.GetProposal{ID: in.ID})
	return newProposal(found), err
}

func approveProposal(c *call, in proposalPath) (proposal, error) {
	decided, err := ask(c, &message.DecideProposal{ID: in.ID, Status: event.Approved})
	return newProposal(decided), err
}

type rejectProposalRequest struct {
	proposalPath
	Body struct {
		Reason string `json:"reason"`
	}
}

func rejectProposal(c *call, in rejectProposalRequest) (proposal, error) {
	decided, err := ask(c, &message.DecideProposal{ID: in.ID, Status: event.Rejected, Reason: in.Body.Reason})
	return newProposal(decided), err
}

func withdrawProposal(c *call, in proposalPath) (proposal, error) {
	decided, err := ask(c, &message.DecideProposal{ID: in.ID, Status: event.Withdrawn})
	return newProposal(decided), err
}
