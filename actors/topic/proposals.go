package topic

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// A proposal changes only in a turn of its topic's monitor, so no two decisions can overlap.

// mostPending bounds what one user can leave for others to go through.
const mostPending = 100

func canSee(caller message.Caller, p event.Proposal) bool {
	return caller.CanSeeTopic(p.Topic.Name) || p.RequestedBy == caller.User && caller.Can(message.RequestTopicCreation, p.Topic.Name)
}

// findProposal answers for a hidden proposal as for one that was never made.
func findProposal(self *entity.Self, caller message.Caller, id string) (event.Proposal, error) {
	proposal := entity.Slice(self, func(e state.Environment) event.Proposal { return e.Proposals[id] })
	if proposal.ID == "" || !canSee(caller, proposal) {
		return event.Proposal{}, message.NotFound.Errorf("topic request %.80q does not exist", id)
	}
	return proposal, nil
}

// proposalsWith returns those of a status, or all if it is empty, newest first.
func proposalsWith(self *entity.Self, status event.ProposalStatus) []event.Proposal {
	proposals := entity.Slice(self, func(e state.Environment) (found []event.Proposal) {
		for _, proposal := range e.Proposals {
			if status == "" || proposal.Status == status {
				found = append(found, proposal)
			}
		}
		return found
	})
	slices.SortFunc(proposals, func(a, b event.Proposal) int { return cmp.Compare(b.Seq, a.Seq) })
	return proposals
}

// proposalTurn runs work in a turn, and answers with the proposal as it is then.
func (m *monitor) proposalTurn(asked message.Asked, call *message.Call[event.Proposal], id string, work func(context.Context, *editor) error) {
	m.edit(asked, work, func(err error) {
		if m.self.Publish(); err != nil {
			call.Fail(err)
			return
		}
		call.Answer(findProposal(m.self, call.Caller, id))
	})
}

func (m *monitor) propose(c *message.ProposeTopic) {
	if err := c.Caller.Require(message.RequestTopicCreation, m.name); err != nil {
		c.Fail(err)
		return
	}
	id := uuid.NewString()
	m.proposalTurn(c, &c.Call, id, func(ctx context.Context, e *editor) error { return e.propose(ctx, c, id) })
}

func (m *monitor) decide(c *message.DecideProposal) {
	m.proposalTurn(c, &c.Call, c.ID, func(ctx context.Context, e *editor) error { return e.decide(ctx, c) })
}

func (e *editor) proposalSubject(id string) event.Subject {
	return event.ProposalSubject(e.self.Subject.Environment, id, e.name)
}

// propose takes only what could be created now. It keeps what was asked for, and leaves the
// defaults to the time of approval.
func (e *editor) propose(ctx context.Context, c *message.ProposeTopic, id string) error {
	wanted, err := wantedTopic(c.TopicLayout)
	if err := cmp.Or(e.self.Writable(), err, checkText("description", c.Description)); err != nil {
		return err
	}
	e.dryRun = true
	if err := e.createAs(ctx, c.Caller, wanted); err != nil {
		return err
	}
	own := 0
	for _, other := range proposalsWith(e.self, event.Pending) {
		if other.Topic.Name == e.name {
			return message.Conflict.Errorf("topic %q has a pending request already: %s, by %s", e.name, other.ID, other.RequestedBy)
		} else if other.RequestedBy == c.Caller.User {
			own++
		}
	}
	if own >= mostPending {
		return message.OverLimit.Errorf("user %q has %d pending topic requests, which is the most allowed", c.Caller.User, own)
	}
	return e.self.Record(event.ProposalSubmitted.New(e.proposalSubject(id), c.Caller.User, event.WantedTopic{
		Name: e.name, Partitions: wanted.Partitions, Replication: wanted.Replication, Configs: wanted.Configs, Description: c.Description,
	}))
}

func (e *editor) decide(ctx context.Context, c *message.DecideProposal) error {
	if err := e.settle(ctx); err != nil { // an approval in doubt may have created the topic
		return err
	}
	proposal, err := findProposal(e.self, c.Caller, c.ID)
	if err := cmp.Or(err, mayDecide(c, proposal), checkText("reason", c.Reason)); err != nil {
		return err
	} else if proposal.Status != event.Pending {
		return message.Conflict.Errorf("topic request %s was %s by %s already", c.ID, proposal.Status, proposal.DecidedBy)
	}
	ended, reason := event.ProposalWithdrawn, strings.TrimSpace(c.Reason)
	if wanted := proposal.Topic; c.Status == event.Approved {
		return e.createAs(ctx, c.Caller, event.Topic{
			Partitions: wanted.Partitions, Replication: wanted.Replication, Configs: wanted.Configs, Proposal: c.ID, Description: strings.TrimSpace(wanted.Description),
		})
	} else if c.Status == event.Rejected {
		if ended = event.ProposalRejected; reason == "" {
			return message.Invalid.Errorf("a rejection needs a reason")
		}
	}
	return e.self.Record(ended.New(e.proposalSubject(c.ID), c.Caller.User, event.Decision{Reason: reason}))
}

func mayDecide(c *message.DecideProposal, proposal event.Proposal) error {
	switch own := c.Caller.User == proposal.RequestedBy; {
	case c.Status == event.Withdrawn && own:
		return nil
	case c.Status == event.Withdrawn:
		return message.Forbidden.Errorf("only %s, who made topic request %s, can withdraw it", proposal.RequestedBy, c.ID)
	case own:
		return message.Forbidden.Errorf("topic request %s is your own, so another user must decide it; you can withdraw it", c.ID)
	}
	return c.Caller.Require(message.CreateTopic, proposal.Topic.Name)
}

func checkText(field, text string) error {
	if len(text) > longestText {
		return message.Invalid.Errorf("the %s is %d bytes long, and may have %d", field, len(text), longestText)
	}
	return nil
}
